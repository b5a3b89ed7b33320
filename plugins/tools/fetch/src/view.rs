//! `fetch_url`: a response as a model can read it.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;

use mime::Mime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::http::{Body, HeaderMap, HeaderName, StatusCode, header};
use tenon_plugin::{Context, Media, Reply, Result, ensure, invalid, tool};
use tenon_text::{Page, charset, html};
use url::Url;

use crate::request::{Exchange, Request};
use crate::{MIB, compression};

/// Once decompressed. Parsed HTML takes many times its size in memory.
const LARGEST_BODY: usize = 8 * MIB;
/// What model APIs accept.
const LARGEST_IMAGE: usize = 5 * MIB;
const DEFAULT_CHARACTERS: usize = 20_000;
const MOST_CHARACTERS: usize = 1_000_000;
/// Those that say what the body is, or what to do next.
const TELLING_HEADERS: [HeaderName; 5] = [
    header::CONTENT_TYPE,
    header::LINK,
    header::LOCATION,
    header::RETRY_AFTER,
    header::WWW_AUTHENTICATE,
];

/// Reads a web page or calls an HTTP API, with any method.
///
/// HTML is given as Markdown, other text as it is, and an image is shown. Any status is a result, so
/// check it. Long content comes in pages. Scripts are not run. For files, and bodies over 8 MiB,
/// use the download tool.
#[tool]
fn url(#[arguments] view: View) -> Result<Reply<Viewed>> {
    let View { request, presentation, show_headers } = view;
    let is_repeatable = request.is_repeatable();
    ensure!(
        presentation.offset == 0 || is_repeatable,
        invalid!("each page sends the request again, so `offset` is only for GET")
    );
    let Exchange { url, response } = request.send(&[
        (header::ACCEPT, "text/html, application/json, */*;q=0.8"),
        (header::ACCEPT_ENCODING, compression::ACCEPTED),
    ])?;
    let (head, body) = response.into_parts();
    let body = read_body(body, &head.headers).with_context(|| {
        format!("the server answered {}, but its body is left out", head.status)
    })?;

    let mut viewed = Viewed {
        url: url.to_string(),
        status: head.status.as_u16(),
        headers: select_headers(&head.headers, show_headers || body.is_empty()),
        title: None,
        page: Page::default(),
        note: None,
    };
    if let Some(mime_type) = Media::image_type(&body).filter(|_| body.len() <= LARGEST_IMAGE) {
        return Ok(Reply::displayed(viewed).media(Media::new(mime_type, body)));
    }
    let mime = viewed.headers.get("content-type").and_then(|text| text.parse().ok());
    match charset::decode(&body, mime.as_ref()) {
        Some(text) => {
            (viewed.title, viewed.page) = presentation.apply(&text, mime.as_ref(), &url)?;
            viewed.note = viewed.page.next_offset.map(|next| how_to_continue(next, is_repeatable));
        }
        None => {
            viewed.note = Some(format!("The body is {} binary bytes: download it.", body.len()))
        }
    }
    Ok(Reply::displayed(viewed))
}

#[derive(Deserialize, JsonSchema)]
struct View {
    #[serde(flatten)]
    request: Request,
    #[serde(flatten)]
    presentation: Presentation,
    /// Gives all of the response's headers, and not only the telling ones.
    #[serde(default)]
    show_headers: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Presentation {
    /// For HTML: `markdown` (the default), `main` for only the page's main content where it marks
    /// that, or `raw` for the source.
    format: Option<Format>,
    /// The character to start at, as the previous page gives it.
    #[serde(default)]
    offset: usize,
    /// The most characters to give. Default: 20,000.
    #[schemars(range(min = 1, max = MOST_CHARACTERS))]
    limit: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    Markdown,
    Main,
    Raw,
}

#[derive(Serialize, JsonSchema)]
struct Viewed {
    /// After redirects.
    url: String,
    status: u16,
    /// With names in lower case.
    headers: BTreeMap<String, String>,
    /// Of an HTML page.
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(flatten)]
    page: Page,
    /// What `content` leaves out, and how to get it.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl Presentation {
    /// Returns the title too, if the text has one.
    fn apply(&self, text: &str, mime: Option<&Mime>, url: &Url) -> Result<(Option<String>, Page)> {
        let page = |text| Page::of(text, self.offset, self.limit.unwrap_or(DEFAULT_CHARACTERS));
        if self.format == Some(Format::Raw) || !is_html(text, mime) {
            return Ok((None, page(text)?));
        }
        let document = html::convert(text, Some(url), self.format == Some(Format::Main))?;
        Ok((document.title, page(&document.markdown)?))
    }
}

fn read_body(body: Body, headers: &HeaderMap) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let decompressed = compression::decompress(body, &compression::codings(headers))?;
    decompressed.take(LARGEST_BODY as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= LARGEST_BODY, "it is over {} MiB; download it", LARGEST_BODY / MIB);
    Ok(bytes)
}

fn is_html(text: &str, mime: Option<&Mime>) -> bool {
    let begins_with = |start: &str| {
        text.trim_start().get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
    };
    match mime {
        Some(mime) => matches!(mime.subtype().as_str(), "html" | "xhtml"),
        None => begins_with("<!doctype html") || begins_with("<html"),
    }
}

fn select_headers(headers: &HeaderMap, all: bool) -> BTreeMap<String, String> {
    let joined = |name| {
        let values =
            headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        values.collect::<Vec<_>>().join(", ")
    };
    let names = headers.keys().filter(|name| all || TELLING_HEADERS.contains(name));
    names.map(|name| (name.to_string(), joined(name))).collect()
}

fn how_to_continue(next: usize, is_repeatable: bool) -> String {
    if is_repeatable {
        format!("Continue with offset {next}.")
    } else {
        "The rest is cut. Only a new request with a higher `limit` would give it.".into()
    }
}

impl fmt::Display for Viewed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason =
            StatusCode::from_u16(self.status).ok().and_then(|code| code.canonical_reason());
        writeln!(f, "{} {} from {}", self.status, reason.unwrap_or_default(), self.url)?;
        self.headers.iter().try_for_each(|(name, value)| writeln!(f, "{name}: {value}"))?;
        self.title.iter().try_for_each(|title| writeln!(f, "title: {title}"))?;
        if !self.page.content.is_empty() {
            writeln!(f, "\n{}", self.page.content.trim_end())?;
        }
        match (&self.note, self.page.total_characters) {
            (Some(note), 0) => writeln!(f, "[{note}]"),
            (Some(note), total) => writeln!(f, "[The content has {total} characters. {note}]"),
            (None, _) => Ok(()),
        }
    }
}
