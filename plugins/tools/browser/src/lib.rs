//! The built-in `browser` plugin.

mod chromium;
mod input;
mod loading;
mod page;
mod snapshot;
mod tree;

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use tenon_plugin::{Media, Reply, Result, invalid, tool};

use crate::page::{Page, text};
use crate::snapshot::Snapshot;

tenon_plugin::manifest!();

const TIME_TO_LOAD: Duration = Duration::from_secs(30);
const SCHEMES: [&str; 3] = ["http", "https", "file"];
/// Model APIs refuse taller images.
const TALLEST_IMAGE: f64 = 8000.0;

fn loaded_page() -> Result<Page> {
    let mut page = Page::open()?;
    page.finish_loading(TIME_TO_LOAD)?;
    Ok(page)
}

/// Opens a URL in the browser, and gives a snapshot of the page.
///
/// The browser runs in the Linux sandbox, so http://localhost:PORT is a server that was started there.
#[tool]
fn navigate(
    url: String,
    /// How long the page may take to load. Default: 30.
    #[schemars(range(min = 1, max = 300))]
    timeout_seconds: Option<u64>,
) -> Result<Reply<Snapshot>> {
    let scheme = url.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    if !scheme.is_some_and(|scheme| SCHEMES.contains(&&*scheme)) {
        return Err(invalid!("a URL has to begin with http://, https:// or file://"));
    }
    let mut page = Page::open()?;
    page.navigate(&url, timeout_seconds.map_or(TIME_TO_LOAD, Duration::from_secs))?;
    page.snapshot(0)
}

/// Gives the page as text. What can be clicked or typed in has a ref, such as [p1e7].
#[tool(read_only)]
fn snapshot(
    /// Where to go on in a long page.
    from_line: Option<usize>,
) -> Result<Reply<Snapshot>> {
    loaded_page()?.snapshot(from_line.unwrap_or(0))
}

/// Clicks an element or chooses an option, and gives a new snapshot.
#[tool]
fn click(
    /// From a snapshot, such as `p1e7`.
    #[serde(rename = "ref")]
    element: String,
    /// Accepts a dialog that this opens: the text for a prompt, or any text to confirm.
    dialog_answer: Option<String>,
) -> Result<Reply<Snapshot>> {
    act(dialog_answer, |page| page.click(&element))
}

/// Replaces the text in a field, and gives a new snapshot.
#[tool(name = "type")]
fn type_text(
    /// From a snapshot, such as `p1e7`.
    #[serde(rename = "ref")]
    element: String,
    text: String,
    /// Presses Enter afterwards.
    #[serde(default)]
    submit: bool,
    /// Accepts a dialog that this opens: the text for a prompt, or any text to confirm.
    dialog_answer: Option<String>,
) -> Result<Reply<Snapshot>> {
    act(dialog_answer, |page| {
        page.fill(&element, &text)?;
        if submit { page.press_enter() } else { Ok(()) }
    })
}

fn act(
    answer: Option<String>,
    action: impl FnOnce(&mut Page) -> Result<()>,
) -> Result<Reply<Snapshot>> {
    let mut page = loaded_page()?;
    page.answer = answer;
    action(&mut page)?;
    page.settle(TIME_TO_LOAD)?;
    page.snapshot(0)
}

/// Gives a picture of the page, 1280 by 800 pixels.
#[tool(read_only)]
fn screenshot(
    /// From the top of the page to its end, or to 8000 pixels.
    #[serde(default)]
    full_page: bool,
) -> Result<Reply> {
    let (mut page, mut request) = (loaded_page()?, json!({"format": "png"}));
    let document = page.document()?;
    if full_page {
        let layout = page.tell("Page.getLayoutMetrics", json!({}))?;
        let height = layout["cssContentSize"]["height"].as_f64().unwrap_or(TALLEST_IMAGE);
        let (width, height) =
            (&layout["cssLayoutViewport"]["clientWidth"], height.min(TALLEST_IMAGE));
        request["clip"] = json!({"x": 0, "y": 0, "width": width, "height": height, "scale": 1});
        request["captureBeyondViewport"] = true.into();
    }
    let image = page.tell("Page.captureScreenshot", request)?;
    let image = Media::new("image/png", BASE64_STANDARD.decode(text(&image["data"]))?);
    page.remarks.insert(0, format!("{:?} at {}", document.title, document.url));
    Ok(Reply::empty().text(page.remarks.join("\n")).media(image.named("screenshot.png")))
}
