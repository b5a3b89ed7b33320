//! `PUT /voice?to=…` and `GET /voice/ID`.

use std::io::{self, Read};

use http::{Method, Request, Response};
use serde::Deserialize;
use tenon_plugin::{Result, ensure, forbidden, invalid, not_found};
use tenon_plugin_service::blobs::{self, Upload};
use tenon_plugin_service::caller;
use tenon_plugin_service::site::{self, Body};

use crate::inbox::{MESSAGES, Voice, key_of};
use crate::sending::{Content, deliver};

const LARGEST_SOUND: u64 = 2 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope {
    to: String,
    mime_type: String,
    request: Option<String>,
}

pub(crate) fn answer(request: Request<Body>) -> Result<Response<Body>> {
    ensure!(!caller().is_anonymous(), forbidden!("this needs a token"));
    if request.method() == Method::PUT && request.uri().path() == "/voice" {
        return send(request);
    }
    let absent = || not_found!("you have no such voice message");
    let id = request
        .uri()
        .path()
        .strip_prefix("/voice/")
        .and_then(|id| id.parse().ok())
        .ok_or_else(absent)?;
    let key = key_of(&caller().id, id);
    let (voice, sound) =
        MESSAGES.get(&key)?.and_then(|it| it.voice).zip(blobs::open(&key)?).ok_or_else(absent)?;
    site::download(&request, sound, &voice.mime_type)
}

fn send(request: Request<Body>) -> Result<Response<Body>> {
    let Envelope { to, mime_type, request: key } = site::query(&request)?;
    let is_plain = mime_type.len() <= 64 && mime_type.bytes().all(|it| it.is_ascii_graphic());
    ensure!(
        is_plain && mime_type.starts_with("audio/"),
        invalid!("`mime_type` is that of a sound, as in audio/ogg")
    );
    let mut upload = Upload::new()?;
    let size = io::copy(&mut request.into_body().take(LARGEST_SOUND + 1), &mut upload)?;
    ensure!((1..=LARGEST_SOUND).contains(&size), invalid!("a voice message has 1 byte to 2 MiB"));
    let content = Content::Voice(Voice { size, mime_type, path: String::new() }, upload.finish()?);
    site::result(&deliver(&to, &content, key.as_deref())?)
}
