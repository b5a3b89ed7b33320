//! Webhooks in and out, signed as standardwebhooks.com describes.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::hmac;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use http::{Request, StatusCode, header};
use serde::{Deserialize, Serialize};
use tenon_egress::Reach;
use tenon_store::{Document, Write};
use tenon_types::agent::Firing;
use tenon_types::{Code, Digest, Error, Result, Timestamp, WorkspaceId};

use super::Armed;
use super::fire::Shot;
use super::jobs::{self, Task};
use crate::{Kernel, random};

const SECRET_PREFIX: &str = "whsec_";
const HOW_TO_SIGN: &str = "sign it with the trigger's secret, as standardwebhooks.com describes";
const TOLERANCE_SECONDS: u64 = 5 * 60;
/// A sender that tries again signs anew, under the same id.
const REMEMBERED_FOR: Duration = Duration::from_secs(3 * 24 * 60 * 60);

/// A request, by its headers `webhook-id`, `webhook-timestamp` and `webhook-signature`.
pub struct Hook<'a> {
    pub id: &'a str,
    pub timestamp: &'a str,
    pub signatures: &'a str,
    pub body: &'a [u8],
}

/// What the first request with an id was answered. This is a stored format.
#[derive(Serialize, Deserialize)]
struct Seen(Firing);

impl Document for Seen {
    const KIND: &'static str = "webhook";
}

pub(super) fn generate_secret() -> Result<String> {
    Ok(format!("{SECRET_PREFIX}{}", BASE64_STANDARD.encode(random::<32>()?)))
}

impl Hook<'_> {
    fn signed_part(&self) -> Vec<u8> {
        [self.id.as_bytes(), self.timestamp.as_bytes(), self.body].join(&b'.')
    }

    fn is_signed_with(&self, key: &hmac::Key) -> bool {
        let given = self.signatures.split(' ').take(8).filter_map(|it| it.strip_prefix("v1,"));
        let (mut given, signed) =
            (given.flat_map(|it| BASE64_STANDARD.decode(it)), self.signed_part());
        given.any(|signature| hmac::verify(key, &signed, &signature).is_ok())
    }
}

impl Armed {
    fn key(&self) -> Option<hmac::Key> {
        let digits = self.secret.as_ref()?.reveal().strip_prefix(SECRET_PREFIX)?;
        Some(hmac::Key::new(hmac::HMAC_SHA256, &BASE64_STANDARD.decode(digits).ok()?))
    }

    /// What is worth another try fails with `unavailable`.
    pub(super) async fn deliver(&self, url: &str, id: &str, payload: &str) -> Result<StatusCode> {
        let key = self.key().ok_or_else(|| Error::conflict("the trigger has no secret"))?;
        let timestamp = (Timestamp::now().millis() / 1000).to_string();
        let hook = Hook { id, timestamp: &timestamp, signatures: "", body: payload.as_bytes() };
        let signature = BASE64_STANDARD.encode(hmac::sign(&key, &hook.signed_part()));
        let request = Request::post(url)
            .header(header::CONTENT_TYPE, "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", &timestamp)
            .header("webhook-signature", format!("v1,{signature}"))
            .body(payload.to_owned().into())
            .map_err(|fault| Error::invalid(format!("its URL is invalid: {fault}")))?;
        let reach = if self.record.is_trusted { Reach::Anywhere } else { Reach::PublicInternet };
        match tenon_egress::ask(request, reach).await.map(|response| response.status()) {
            Ok(status) if status.is_success() => Ok(status),
            Ok(status) => Err(Error::new(Code::Unavailable, format!("answered with {status}"))),
            Err(error) if error.needs().is_some() => Err(Error::forbidden(error.to_string())
                .hint("only a host administrator's trigger may reach a private address")),
            Err(error) => Err(Error::new(Code::Unavailable, error.to_string())),
        }
    }
}

impl Kernel {
    /// A request with an id that has been seen is answered as the first was, and fires nothing.
    pub async fn receive_hook(
        self: &Arc<Self>,
        workspace: &str,
        name: &str,
        hook: Hook<'_>,
    ) -> Result<Firing> {
        if [hook.id, hook.timestamp, hook.signatures].contains(&"") {
            return Err(Error::invalid(
                "a webhook needs the headers webhook-id, webhook-timestamp and webhook-signature",
            )
            .hint(HOW_TO_SIGN));
        }
        let place = self.snapshot.load().workspaces.get(workspace).cloned();
        let trigger = place.as_ref().and_then(|place| place.triggers.get(name));
        // The same whether or not it exists.
        let trigger = trigger
            .filter(|it| {
                it.record.definition.webhook
                    && it.key().is_some_and(|key| hook.is_signed_with(&key))
            })
            .ok_or_else(|| {
                Error::forbidden("no webhook of this name takes that signature").hint(HOW_TO_SIGN)
            })?;
        let (record, now) = (&trigger.record, Timestamp::now());
        if !hook
            .timestamp
            .parse()
            .is_ok_and(|it: u64| it.abs_diff(now.millis() / 1000) <= TOLERANCE_SECONDS)
        {
            return Err(Error::forbidden("the webhook's timestamp is over five minutes off"));
        }
        if record.definition.paused {
            return Err(Error::conflict(format!("the trigger `{name}` is paused")));
        }
        let payload = String::from_utf8(hook.body.into());
        let shot = Shot::new(
            record,
            "webhook",
            payload.map_err(|_| Error::invalid("the body is not UTF-8"))?,
        )?;
        let (documents, firing) =
            (self.store.documents(Some(&record.workspace)), shot.firing().clone());
        let seen = format!("{}/{}", record.id, Digest::of(hook.id).hex());
        let forget = Task::Forget { seen: seen.clone() };
        let mut writes =
            vec![self.job(&jobs::key(now + REMEMBERED_FOR, &seen), &record.workspace, forget)?];
        writes.extend(self.load_shot(record, shot, now)?);
        if documents
            .apply_fenced(documents.put(&seen, &Seen(firing.clone()))?, 0, 0, writes)
            .await?
        {
            self.jobs_are_due();
            return Ok(firing);
        }
        Ok(documents.get(&seen).await?.map_or(firing, |Seen(first)| first))
    }

    pub(super) fn forget_hook(&self, workspace: &WorkspaceId, seen: &str) -> Write {
        self.store.documents(Some(workspace)).delete::<Seen>(seen)
    }
}
