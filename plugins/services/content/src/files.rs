//! `PUT /items/ID/LOCALE` and `GET /items/ID/LOCALE/VERSION`.

use std::io;

use http::{Method, Request, Response};
use serde::Deserialize;
use tenon_plugin::{Result, conflict, ensure, forbidden, invalid, not_found};
use tenon_plugin_service::blobs::{self, Upload};
use tenon_plugin_service::site::{self, Body};
use tenon_plugin_service::{caller, in_rfc3339, now, transaction, words};

use crate::entitlements::Rights;
use crate::item::{File, ITEMS, Item, Kind, id_of, locale_of};

/// A manifest reads them all.
const MOST_ITEMS: u64 = 2000;
const MOST_LOCALES: usize = 50;
/// Of one locale. The oldest is deleted.
const MOST_VERSIONS: usize = 10;

/// What is absent stays as it is.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    mime_type: Option<String>,
    kind: Option<Kind>,
    title: Option<String>,
    free: Option<bool>,
    /// With it, other bytes are refused.
    sha256: Option<String>,
}

pub(crate) fn answer(request: Request<Body>) -> Result<Response<Body>> {
    let path = request.uri().path().to_owned();
    match (request.method().clone(), &Vec::from_iter(path.split('/'))[..]) {
        (Method::PUT, ["", "items", id, locale]) => {
            site::result(&publish(id_of(id)?, &locale_of(locale)?, request)?)
        }
        (Method::GET | Method::HEAD, ["", "items", id, locale, version]) => {
            let (id, locale, rights) = (id_of(id)?, locale_of(locale)?, Rights::of_caller()?);
            let absent = || not_found!("there is no such item, locale or version");
            let item = ITEMS.get(&id)?.ok_or_else(absent)?;
            ensure!(
                rights.cover(&item) || caller().is_admin(),
                forbidden!("you are not entitled to `{id}`")
            );
            let file = item
                .locales
                .get(&locale)
                .and_then(|it| it.file(version.parse().ok()?))
                .ok_or_else(absent)?;
            let blob = blobs::open(&item.name_of(&locale, file.version))?.ok_or_else(absent)?;
            site::download(&request, blob, &file.mime_type)
        }
        _ => Err(not_found!(
            "a file is put at /items/ID/LOCALE, and is then at /items/ID/LOCALE/VERSION"
        )),
    }
}

fn publish(id: String, locale: &str, request: Request<Body>) -> Result<Item> {
    ensure!(caller().is_admin(), forbidden!("only an admin may publish content"));
    let Description { mime_type, kind, title, free, sha256 } = site::query(&request)?;
    let title = title.map(|title| words::label("a title", &title, 100)).transpose()?;
    let mime_type = mime_type.unwrap_or("application/octet-stream".into()).to_ascii_lowercase();
    ensure!(
        mime_type.len() <= 100 && mime_type.bytes().all(|it| it.is_ascii_graphic()),
        invalid!("`mime_type` is written as in audio/ogg")
    );
    let known = ITEMS.get(&id)?.map(|item| item.kind);
    ensure!(
        known.is_some() || ITEMS.by_key().count()? < MOST_ITEMS,
        conflict!("the catalog may have {MOST_ITEMS} items")
    );
    let evident = [("audio/", Kind::Audio), ("image/", Kind::Image)]
        .into_iter()
        .find(|(it, _)| mime_type.starts_with(it));
    let kind = kind.or(known).or(evident.map(|(_, kind)| kind));
    let kind = kind.ok_or_else(|| invalid!("say which `kind` it is: audio, image or animation"))?;

    let mut upload = Upload::new()?;
    let (size, blob) = (io::copy(&mut request.into_body(), &mut upload)?, upload.finish()?);
    ensure!(size > 0, invalid!("the file is empty"));
    ensure!(
        sha256.is_none_or(|it| it.eq_ignore_ascii_case(&blob.sha256)),
        invalid!("the file's SHA-256 is {}, and not the one that was given", blob.sha256)
    );
    transaction(|tx| {
        let new = || Item {
            id: id.clone(),
            kind,
            title: id.clone(),
            free: false,
            locales: Default::default(),
        };
        let mut item = tx.get(ITEMS, &id)?.unwrap_or_else(new);
        (item.kind, item.title, item.free) =
            (kind, title.clone().unwrap_or(item.title), free.unwrap_or(item.free));
        let mut edition = item.locales.remove(locale).unwrap_or_default();
        ensure!(
            item.locales.len() < MOST_LOCALES,
            conflict!("an item may have {MOST_LOCALES} locales")
        );
        if edition.file(edition.current).is_none_or(|it| it.sha256 != blob.sha256) {
            let version = edition.versions.last().map_or(1, |last| last.version + 1);
            let (sha256, mime_type, published_at) =
                (blob.sha256.clone(), mime_type.clone(), in_rfc3339(now()));
            edition.versions.push(File { version, size, sha256, mime_type, published_at });
            edition.current = version;
            tx.keep(&item.name_of(locale, version), &blob);
            if edition.versions.len() > MOST_VERSIONS {
                tx.delete_blob(&item.name_of(locale, edition.versions.remove(0).version));
            }
        }
        item.locales.insert(locale.into(), edition);
        tx.put(ITEMS, &id, &item).map(|()| item)
    })
}
