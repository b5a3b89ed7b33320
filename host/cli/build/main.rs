mod link;
mod sdk;

fn main() -> anyhow::Result<()> {
    link::shrink()?;
    sdk::embed()?;
    tenon_guest_build::embed(&[
        "tenon-files",
        "tenon-fetch",
        "tenon-time",
        "tenon-web-search",
        "tenon-openapi",
        "tenon-documents",
        "tenon-openai",
        "tenon-openai-responses",
        "tenon-anthropic",
        "tenon-gemini",
        "tenon-mcp",
        "tenon-chat",
        "tenon-plan",
        "tenon-translate",
        "tenon-js",
        "tenon-bubblewrap",
        "tenon-run-js",
        "tenon-run-python",
        "tenon-shell",
        "tenon-browser",
        "tenon-android",
        "tenon-docker",
        "tenon-daytona",
        "tenon-e2b",
        "tenon-knowledge",
        "tenon-memory",
        "tenon-skills",
        "tenon-pet",
        "tenon-voiceprint",
        "tenon-ota",
        "tenon-telemetry",
        "tenon-content",
        "tenon-social",
        "tenon-gameplay",
    ])
}
