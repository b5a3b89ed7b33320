//! A model's address, and what differs between models.

use serde_json::Value;
use tenon_plugin_provider::chat::Reply;
use tenon_plugin_provider::{Endpoint, Failure, Post, Result, Sink};

use crate::reply::Candidate;

const OPTIONS: [&str; 5] = ["lowest_effort", "sampling", "speech_style", "task_type", "thinking"];
/// The families whose models, other than Pro, have the level `minimal`. All have `low`.
const WITH_MINIMAL: [&str; 4] = ["gemini-3-", "gemini-3.1-", "gemini-3.5-", "gemini-3.6-"];
/// The families that take the manner of a speech from its text. Later ones would read it aloud.
const STYLED_BY_PROMPT: [&str; 2] = ["gemini-2", "gemini-3.1-"];

pub(crate) struct Model<'a> {
    endpoint: &'a Endpoint,
    /// Such as `models/gemini-2.5-flash`.
    pub(crate) resource: String,
    /// Takes a number of tokens for thinking in place of a level.
    pub(crate) budgets: bool,
    /// It refuses to think less than this.
    pub(crate) lowest_effort: &'static str,
    pub(crate) sampling: bool,
    pub(crate) is_styled_by_prompt: bool,
    pub(crate) task_type: Option<&'a str>,
}

impl<'a> Model<'a> {
    pub(crate) fn at(endpoint: &'a Endpoint) -> Result<Self> {
        let (options, id) = (endpoint.options(&OPTIONS)?, &endpoint.model);
        if id.contains("..")
            || !id.chars().all(|it| it.is_ascii_alphanumeric() || "-._/@".contains(it))
        {
            return Err(Failure::bad_request(format!("`{id}` is not the id of a Gemini model")));
        }
        let usual = if id.contains("gemini-2") { "budget" } else { "level" };
        let budgets =
            options.choice("thinking", &["level", "budget"])?.unwrap_or(usual) == "budget";
        let is_of = |families: &[&str]| families.iter().any(|family| id.contains(family));
        let usual_lowest = match (budgets, id.contains("-pro")) {
            (true, false) => "none",
            (true, true) => "minimal",
            (false, false) if is_of(&WITH_MINIMAL) => "minimal",
            (false, _) => "low",
        };
        let lowest_effort = options.choice("lowest_effort", &["none", "minimal", "low"])?;
        let style = options.choice("speech_style", &["prompt", "metadata"])?;
        Ok(Self {
            endpoint,
            resource: if id.contains('/') { id.clone() } else { format!("models/{id}") },
            budgets,
            lowest_effort: lowest_effort.unwrap_or(usual_lowest),
            sampling: options.flag("sampling")?.unwrap_or(true),
            is_styled_by_prompt: style.map_or(is_of(&STYLED_BY_PROMPT), |it| it == "prompt"),
            task_type: options.text("task_type"),
        })
    }

    pub(crate) fn post(&self, method: &str) -> Post {
        Post::to(self.endpoint, &format!("/v1beta/{}:{method}", self.resource))
            .header("x-goog-api-key", self.endpoint.key.as_deref())
    }

    pub(crate) fn generate(&self, body: Value, streamed: bool, sink: &Sink) -> Result<Reply> {
        let method = if streamed { "streamGenerateContent?alt=sse" } else { "generateContent" };
        let response = self.post(method).json(&body)?;
        // The reply can use its memory.
        drop(body);
        response.decode(&mut Candidate::default(), streamed, sink)
    }
}

#[cfg(test)]
mod tests {
    use tenon_plugin_provider::testing::endpoint;

    use super::*;

    #[test]
    fn an_id_may_have_its_prefix_and_cannot_leave_its_path() {
        let url = |id: &str| {
            let endpoint = Endpoint { model: id.into(), ..endpoint("https://a.test", &[]) };
            Model::at(&endpoint).ok().map(|model| model.post("do").url)
        };
        assert_eq!(url("g-3.1").unwrap(), "https://a.test/v1beta/models/g-3.1:do");
        assert_eq!(url("models/g-3.1"), url("g-3.1"));
        assert_eq!([url("../files"), url("g?x=1")], [None, None]);
    }
}
