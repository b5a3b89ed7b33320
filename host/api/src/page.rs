//! The few web pages that a link leads to. They have no script, and load nothing.

use axum::response::{Html, IntoResponse, Response};
use http::{StatusCode, header};
use tenon_types::Error;

const STYLE: &str = "
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
main { max-width: 26rem; margin: 12vh auto; padding: 0 1.25rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem; margin: .25rem 0 1rem }
header, small { opacity: .75 }
label { display: block; margin-top: 1rem; font-weight: 600 }
input, button { box-sizing: border-box; width: 100%; padding: .55rem .7rem; border-radius: .4rem; font: inherit }
input { border: 1px solid GrayText }
button { margin-top: 1.5rem; border: 0; background: #2456c7; color: white; cursor: pointer }
code { padding: .1rem .3rem; border-radius: .25rem; background: #8882; font-size: .9em }
code span { display: inline-block }
main:has(article) { max-width: 44rem; margin-block: 2.5rem }
article { padding: .9rem 0; border-top: 1px solid #8884 }
article div { white-space: pre-wrap }
h2 { font-size: .85rem; margin: 0 0 .2rem; opacity: .75 }
[role=alert] { padding: .55rem .7rem; border-left: 3px solid #d33; background: #d332 }
";

pub(crate) struct Page {
    status: StatusCode,
    title: String,
    html: String,
}

impl Page {
    pub(crate) fn new(title: &str) -> Self {
        Self { status: StatusCode::OK, title: escape(title), html: String::new() }
    }

    /// A paragraph. What stands between backticks is set as code.
    pub(crate) fn say(self, text: &str) -> Self {
        self.paragraph("", text)
    }

    pub(crate) fn fail(self, error: &Error) -> Self {
        let page = Self { status: crate::failure::status(error.code), ..self };
        let page = page.paragraph(" role=alert", &sentence(&error.message));
        error.hint.iter().fold(page, |page, hint| page.say(&sentence(hint)))
    }

    /// `user` lets a password manager file the password under the right name.
    pub(crate) fn ask_for_password(mut self, user: &str) -> Self {
        let password = "type=password autocomplete=new-password minlength=10 required";
        self.html += &format!(
            "<form method=post><input hidden autocomplete=username value=\"{}\">\
             <label for=password>Password</label><input id=password name=password {password} autofocus>\
             <small>At least 10 characters.</small>\
             <label for=again>The same again</label><input id=again name=again {password}>\
             <button>Set password</button></form>",
            escape(user)
        );
        self
    }

    pub(crate) fn lead_to(mut self, path: &str, label: &str) -> Self {
        self.html += &format!("<p><a href=\"{}\">{}</a></p>", escape(path), escape(label));
        self
    }

    /// One message of a conversation, as it was written.
    pub(crate) fn turn(mut self, speaker: &str, text: &str, aside: Option<&str>) -> Self {
        let aside =
            aside.map(|aside| format!("<small>{}</small>", escape(aside))).unwrap_or_default();
        self.html += &format!(
            "<article><h2>{}</h2><div dir=auto>{}</div>{aside}</article>",
            escape(speaker),
            escape(text.trim())
        );
        self
    }

    fn paragraph(mut self, attributes: &str, text: &str) -> Self {
        let part = |(index, part)| match index % 2 {
            0 => escape(part),
            // A word stays whole where it fits, or a line could end within `--url`.
            _ => {
                format!("<code><span>{}</span></code>", escape(part).replace(' ', "</span> <span>"))
            }
        };
        self.html += &format!(
            "<p{attributes}>{}</p>",
            String::from_iter(text.split('`').enumerate().map(part))
        );
        self
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        let Self { status, title, html } = self;
        let headers = [
            (
                header::CONTENT_SECURITY_POLICY,
                "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
            ),
            // Its address holds a code. With `no-referrer`, a form would be sent with no origin.
            (header::REFERRER_POLICY, "same-origin"),
            (header::CACHE_CONTROL, "no-store"),
        ];
        let page = format!(
            "<!doctype html><html lang=en><meta charset=utf-8>\
             <meta name=viewport content=\"width=device-width, initial-scale=1\">\
             <title>{title} · Tenon</title><style>{STYLE}</style>\
             <main><header>Tenon</header><h1>{title}</h1>{html}</main></html>"
        );
        (status, headers, Html(page)).into_response()
    }
}

fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
