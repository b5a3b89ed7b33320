// What Tenon does not pass of the conformance suite, and why. Only features that it does not offer
// belong here, never faults. docs/compatibility.md gives the same reasons.

const TOOLS_ONLY = "Tenon serves tools, not resources, prompts or completions";
const NO_QUESTIONS = "a tool cannot ask its caller for input, a model's reply or roots";

export const excusedScenarios = byName({
  [TOOLS_ONLY]: [
    "completion-complete",
    "prompts-get-embedded-resource",
    "prompts-get-simple",
    "prompts-get-with-args",
    "prompts-get-with-image",
    "prompts-list",
    "resources-list",
    "resources-read-binary",
    "resources-read-text",
    "resources-subscribe",
    "resources-templates-read",
    "resources-unsubscribe",
    "sep-2164-resource-not-found",
  ],
  [NO_QUESTIONS]: [
    "elicitation-sep1034-defaults",
    "elicitation-sep1330-enums",
    "input-required-result-basic-elicitation",
    "input-required-result-basic-list-roots",
    "input-required-result-basic-sampling",
    "input-required-result-capability-check",
    "input-required-result-ignore-extra-params",
    "input-required-result-missing-input-response",
    "input-required-result-multi-round",
    "input-required-result-multiple-input-requests",
    "input-required-result-non-tool-request",
    "input-required-result-request-state",
    "input-required-result-result-type",
    "input-required-result-tampered-state",
    "tools-call-elicitation",
    "tools-call-sampling",
  ],
});

/** Single checks, in scenarios whose other checks must pass. */
export const excusedChecks = byName({
  [TOOLS_ONLY]: [
    "sep-2549-prompts-list-caching-hints",
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
  ],
  [NO_QUESTIONS]: [
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-missing-capability-http-400",
    "sep-2575-server-rejects-undeclared-capability",
  ],
  "a tool cannot close its own stream, so resumption.test.ts breaks one instead": [
    "server-sse-disconnect-resume",
  ],
});

function byName(namesByReason: Record<string, string[]>): Map<string, string> {
  const entries = Object.entries(namesByReason);
  return new Map(entries.flatMap(([reason, names]) => names.map((name) => [name, reason])));
}
