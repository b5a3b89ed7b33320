//! The spans of calls, and the content that spans may be given.

use tenon_observe::spans::{self, Content, Operation, Thread, ToolCall};
use tenon_types::{Digest, Outcome};

use crate::call::Via;
use crate::{Call, Kernel, Principal};

impl Principal {
    pub(crate) fn thread(&self) -> Option<Thread<'_>> {
        self.errand().map(|errand| Thread { agent: &errand.agent, id: &errand.thread })
    }
}

impl Kernel {
    pub(crate) fn begin_span(
        &self,
        principal: &Principal,
        call: &Call<'_>,
        via: &Via,
    ) -> Operation {
        if !spans::are_exported() {
            return Operation::none();
        }
        let (&Call { workspace, tool, .. }, is_a_clients) = (call, matches!(via, Via::Tool));
        let operation =
            ToolCall { workspace, tool, thread: principal.thread(), is_a_clients }.begin();
        self.keep_content(&operation, workspace, Content::Arguments(&call.arguments));
        operation
    }

    pub(crate) fn end_span(
        &self,
        mut operation: Operation,
        workspace: &str,
        code: Option<Digest>,
        outcome: &Outcome,
    ) {
        if !operation.is_traced() {
            return;
        }
        let (word, content) = match &outcome.result {
            Ok(output) => ("ok".into(), Content::Result(&output.value)),
            Err(error) => (error.outcome(), Content::Failure(&error.message)),
        };
        operation.has_called(&word, code);
        self.keep_content(&operation, workspace, content);
    }

    /// Without any of the workspace's secrets, and not only those of the call: a caller may have
    /// pasted one.
    pub(crate) fn keep_content(
        &self,
        operation: &Operation,
        workspace: &str,
        content: Content<'_>,
    ) {
        if operation.wants_content()
            && let Some(workspace) = self.snapshot.load().workspaces.get(workspace)
        {
            let scrubber = workspace.scrubber();
            operation.keep(content, &|value| scrubber.json(value));
        }
    }
}
