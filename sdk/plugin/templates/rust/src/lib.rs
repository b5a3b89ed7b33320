use tenon_plugin::{Result, config, tool};

/// Greets someone.
#[tool(read_only)]
fn greet(
    /// Whom to greet.
    name: String,
) -> Result<String> {
    let greeting: String = config::require("greeting")?;
    Ok(format!("{greeting}, {name}!"))
}
