//! The secrets of one call: put into its requests, and taken out of all that it gives back.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use tenon_egress::{Checked, Scrubber, SecretValue};
use tenon_store::BindingRecord;
use tenon_types::{
    Code, Concealed, Digest, Error, ModelName, Outcome, PLACEHOLDER, Part, PluginName, Result,
    SecretName, WorkspaceId,
};

use super::oauth::Session;
use super::{Secret, Source};
use crate::snapshot::Workspace;
use crate::{Kernel, Principal, random};

/// What one grant's guest holds in place of each of its secrets.
#[derive(Clone)]
pub(crate) struct Placeholders {
    holder: Holder,
    by_secret: Arc<BTreeMap<SecretName, String>>,
}

#[derive(Clone)]
enum Holder {
    Binding(PluginName),
    Model(ModelName),
    /// A grant that is still being made, in the workspace as it is about to be.
    Draft(Arc<Workspace>),
    Nobody,
}

pub(crate) struct CallSecrets {
    kernel: Arc<Kernel>,
    workspace: WorkspaceId,
    who: Arc<str>,
    placeholders: Placeholders,
    seen: Mutex<Scrubber>,
    /// The last access token of each OAuth secret that was sent.
    sent: Mutex<BTreeMap<SecretName, Sent>>,
}

struct Sent {
    destination: String,
    session: Arc<Session>,
    token: Arc<SecretValue>,
    needs_consent: bool,
}

impl Placeholders {
    pub(crate) fn of(record: &BindingRecord) -> Self {
        let BindingRecord { workspace, name: plugin, salt, grant, .. } = record;
        let placeholder = |name: &SecretName| {
            let digits = Digest::of(format!("{workspace}/{plugin}/{name}/{salt}")).hex();
            (name.clone(), format!("{PLACEHOLDER}{}", &digits[..32]))
        };
        Self {
            holder: Holder::Binding(plugin.clone()),
            by_secret: Arc::new(grant.secrets.values().map(placeholder).collect()),
        }
    }

    pub(crate) fn of_model(model: &ModelName, secret: Option<&SecretName>) -> Result<Self> {
        let placeholder = format!("{PLACEHOLDER}{}", hex::encode(random::<16>()?));
        let by_secret =
            Arc::new(secret.map(|name| (name.clone(), placeholder)).into_iter().collect());
        Ok(Self { holder: Holder::Model(model.clone()), by_secret })
    }

    pub(crate) fn none() -> Self {
        Self { holder: Holder::Nobody, by_secret: Arc::default() }
    }

    pub(crate) fn of_draft(record: &BindingRecord, workspace: &Workspace) -> Self {
        Self { holder: Holder::Draft(Arc::new(workspace.clone())), ..Self::of(record) }
    }

    /// For a model, which has one secret at most.
    pub(crate) fn only(&self) -> Option<String> {
        self.by_secret.values().next().cloned()
    }

    fn is_granted(&self, workspace: &Workspace, secret: &SecretName) -> bool {
        match &self.holder {
            Holder::Draft(_) => true,
            Holder::Nobody => false,
            Holder::Binding(name) => workspace
                .bindings
                .get(name)
                .is_some_and(|it| it.record.grant.secrets.values().any(|it| it == secret)),
            Holder::Model(name) => workspace
                .record
                .models
                .get(name)
                .is_some_and(|it| it.secret.as_ref() == Some(secret)),
        }
    }

    /// By the variables that the guest reads.
    pub(crate) fn variables(
        &self,
        record: &BindingRecord,
    ) -> impl Iterator<Item = (String, String)> {
        let secrets = record.grant.secrets.iter();
        secrets.filter_map(|(variable, name)| {
            Some((variable.clone(), self.by_secret.get(name)?.clone()))
        })
    }
}

impl CallSecrets {
    /// Refuses a call for which a secret has no value. `None` where the grant has no secret.
    pub(crate) fn gather(
        kernel: &Arc<Kernel>,
        workspace: &Workspace,
        principal: &Principal,
        placeholders: &Placeholders,
    ) -> Result<Option<Arc<Self>>> {
        if placeholders.by_secret.is_empty() {
            return Ok(None);
        }
        let (who, mut seen) = (principal.actor().who.clone(), Scrubber::default());
        for name in placeholders.by_secret.keys() {
            // Not "not found", which would be taken to be about the tool.
            let lacking = |error| Error { code: Code::Conflict, ..error };
            let (secret, source) = workspace.secret_for(name, &who).map_err(lacking)?;
            known_values(secret, &source).for_each(|value| seen.add(&value));
        }
        Ok(Some(Arc::new(Self {
            kernel: kernel.clone(),
            workspace: workspace.record.id.clone(),
            who,
            placeholders: placeholders.clone(),
            seen: Mutex::new(seen),
            sent: Mutex::default(),
        })))
    }

    /// Each placeholder with its value, where the secret's terms let a sandbox have that.
    pub(crate) fn revealed(&self, workspace: &Workspace) -> Vec<(String, Result<Concealed>)> {
        let value = |name| match workspace.secret_for(name, &self.who)? {
            (secret, Source::Key(value)) if secret.record.terms.in_sandbox => {
                Ok(value.concealed().clone())
            }
            _ => Err(Error::forbidden(format!(
                "a program in a sandbox would need the value of `{name}` itself"
            ))
            .hint(format!(
                "to allow that, run `tenon secret set {name} --in-sandbox{}`",
                self.workspace.name().flag()
            ))),
        };
        let placeholders = self.placeholders.by_secret.iter();
        placeholders.map(|(name, placeholder)| (placeholder.clone(), value(name))).collect()
    }

    pub(crate) fn scrubber(&self) -> Scrubber {
        self.seen.lock().clone()
    }

    /// The guest never had a value from the host, but its caller or a file may have given it one.
    pub(crate) fn scrub(&self, outcome: &mut Outcome) {
        let scrubber = self.scrubber();
        outcome.logs.iter_mut().for_each(|line| scrubber.text(&mut line.message));
        match &mut outcome.result {
            Ok(output) => {
                scrubber.json(&mut output.value);
                output.parts.iter_mut().for_each(|part| scrub_part(&scrubber, part));
            }
            Err(Error { message, hint, value, .. }) => {
                [message].into_iter().chain(hint).for_each(|text| scrubber.text(text));
                value.iter_mut().for_each(|value| scrubber.json(value));
            }
        }
    }

    async fn value(
        &self,
        secret: &Arc<Secret>,
        source: &Source<'_>,
        destination: String,
    ) -> Result<Arc<SecretValue>> {
        let session = match source {
            Source::Key(value) => return Ok(Arc::clone(value)),
            Source::Session(session) => session,
        };
        let value = self.kernel.access_token(&self.workspace.name(), secret, session).await?;
        if secret.record.terms.oauth.is_some() {
            let (session, needs_consent) =
                (Arc::clone(session), secret.record.terms.needs_consent());
            let sent = Sent { destination, session, token: value.clone(), needs_consent };
            self.sent.lock().insert(secret.record.name.clone(), sent);
        }
        Ok(value)
    }

    fn withheld(&self, secret: &Secret, request: &Checked) -> Error {
        let (name, terms) = (&secret.record.name, &secret.record.terms);
        let cause = match request.is_within(terms) {
            true => {
                format!("the secret `{name}` was withheld, as its placeholder was not in its place")
            }
            false => format!("the secret `{name}` was withheld from {}", request.destination()),
        };
        let flag = self.workspace.name().flag();
        if self.kernel.one_shot {
            return Error::forbidden(cause)
                .hint(format!("here it goes only in the usual headers, under `{terms}`"));
        }
        Error::forbidden(cause).hint(format!(
            "its terms are `{terms}`, and `tenon secret set {name}{flag}` sets others"
        ))
    }
}

#[async_trait::async_trait]
impl tenon_runtime::Secrets for CallSecrets {
    /// Reads each secret anew, so that deleting one or its grant also reaches the calls that are running.
    async fn fill(&self, request: &mut Checked) -> Result<Vec<Error>> {
        let workspace = match &self.placeholders.holder {
            Holder::Draft(workspace) => workspace.clone(),
            _ => self.kernel.snapshot.load().still(&self.workspace)?.clone(),
        };
        let mut withheld = Vec::new();

        for (name, placeholder) in self.placeholders.by_secret.iter() {
            if !self.placeholders.is_granted(&workspace, name) {
                return Err(Error::forbidden(format!("the secret `{name}` is no longer granted")));
            }
            let (secret, source) = workspace.secret_for(name, &self.who)?;
            let terms = &secret.record.terms;
            if request.wants(placeholder, terms) {
                let value = self.value(secret, &source, request.destination()).await?;
                request
                    .fill(placeholder, terms, &value)
                    .map_err(|it| Error::invalid(it.to_string()))?;
                self.seen.lock().add(&value);
            } else if request.holds(placeholder) {
                withheld.push(self.withheld(secret, request));
            }
            known_values(secret, &source).for_each(|value| request.watch_for(terms, &value));
        }
        Ok(withheld)
    }

    fn were_refused(&self, destination: &str) {
        for sent in self.sent.lock().values().filter(|sent| sent.destination == destination) {
            sent.session.doubt(&sent.token, !sent.needs_consent);
        }
    }
}

pub(super) fn known_values(
    secret: &Secret,
    source: &Source<'_>,
) -> impl Iterator<Item = Arc<SecretValue>> + use<> {
    let own = match source {
        Source::Key(_) => None,
        Source::Session(session) => session.latest(),
    };
    secret.value.clone().into_iter().chain(own)
}

fn scrub_part(scrubber: &Scrubber, part: &mut Part) {
    match part {
        Part::Text { text } => scrubber.text(text),
        Part::Media { mime_type, data, name } => {
            [mime_type].into_iter().chain(name).for_each(|text| scrubber.text(text));
            let bytes = BASE64_STANDARD.decode(&data).unwrap_or_default();
            if let Cow::Owned(clean) = scrubber.bytes(&bytes) {
                *data = BASE64_STANDARD.encode(clean);
            }
        }
    }
}
