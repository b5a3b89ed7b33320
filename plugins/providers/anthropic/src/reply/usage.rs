use serde_json::Value;
use tenon_plugin_provider::{Answer, Usage};

/// Each report is a running total of the counts that it has, and says nothing of the others.
#[derive(Default)]
pub(super) struct Counts {
    uncached: u64,
    usage: Usage,
}

impl Counts {
    pub(super) fn update(&mut self, report: &Value, answer: &mut Answer) {
        if !report.is_object() {
            return;
        }
        let Self { uncached, usage } = self;
        for (count, reported) in [
            (&mut *uncached, &report["input_tokens"]),
            (&mut usage.cache_read_tokens, &report["cache_read_input_tokens"]),
            (&mut usage.cache_write_tokens, &report["cache_creation_input_tokens"]),
            (&mut usage.output_tokens, &report["output_tokens"]),
            (&mut usage.reasoning_tokens, &report["output_tokens_details"]["thinking_tokens"]),
        ] {
            *count = reported.as_u64().unwrap_or(*count);
        }
        usage.input_tokens = uncached
            .saturating_add(usage.cache_read_tokens)
            .saturating_add(usage.cache_write_tokens);
        answer.usage(usage.clone());
    }
}
