//! Keeps one [`Session`] for each caller, so that a server's state lasts and is never shared.

use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenon_plugin::Result;
use tenon_plugin::kv::Bucket;

use crate::endpoint::Endpoint;
use crate::message::Raw;
use crate::pin::digest;
use crate::session::Session;

/// A session is forgotten once this many have been started after it.
const MOST_KEPT: u64 = 10_000;

/// A lock that lasts through all the tries belongs to a call that the host has stopped.
const LOCK_TRIES: u32 = 40;
const LOCK_PAUSE: Duration = Duration::from_millis(50);

pub(crate) struct Sessions<'a> {
    endpoint: &'a Endpoint<'a>,
    bucket: &'a Bucket,
    /// Where this caller's session is kept. `None` without a caller.
    key: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    session: Session,
    /// The key that holds this one's, until a later session takes it.
    slot: String,
}

impl<'a> Sessions<'a> {
    pub(crate) fn new(endpoint: &'a Endpoint, bucket: &'a Bucket, caller: Option<&str>) -> Self {
        Self { endpoint, bucket, key: caller.map(|caller| format!("session/{}", digest(caller))) }
    }

    /// Sends once more only where the server has refused the session, and so has not run the
    /// request. The outer error is that of getting a session, and the inner one the request's.
    pub(crate) fn run(&self, send: impl Fn(&Session) -> Result<Raw>) -> Result<Result<Raw>> {
        let attempt = |lost: Option<&Session>| -> Result<_> {
            let session = match &self.key {
                Some(key) => self.kept_or_new(key, lost)?,
                None => Session::open(self.endpoint)?,
            };
            let outcome = send(&session);
            if self.key.is_none() {
                session.close(self.endpoint);
            }
            Ok((session, outcome))
        };
        match attempt(None)? {
            (session, Err(error)) if session.was_lost(&error) => Ok(attempt(Some(&session))?.1),
            (session, Err(error)) if session.was_ended(&error) => {
                self.forget(&session)?;
                Ok(Err(error))
            }
            (_, outcome) => Ok(outcome),
        }
    }

    fn forget(&self, session: &Session) -> Result<()> {
        let Some(key) = self.key.as_deref() else { return Ok(()) };
        self.locked(key, || {
            if self.bucket.get_json::<Kept>(key)?.is_some_and(|kept| kept.session == *session) {
                self.bucket.delete(key)?;
            }
            Ok(())
        })
    }

    fn kept_or_new(&self, key: &str, lost: Option<&Session>) -> Result<Session> {
        let usable = || -> Result<_> {
            let kept = self.bucket.get_json::<Kept>(key)?;
            Ok(kept.map(|kept| kept.session).filter(|session| Some(session) != lost))
        };
        if let Some(session) = usable()? {
            return Ok(session);
        }
        let new = Session::open(self.endpoint)?;
        // Of a caller's calls that start at once, all must end up in one session.
        let (session, spare) = self.locked(key, || match usable()? {
            Some(earlier) => Ok((earlier, Some(new))),
            None => Ok((self.keep(key, new)?, None)),
        })?;
        if let Some(spare) = spare.filter(|spare| *spare != session) {
            spare.close(self.endpoint);
        }
        Ok(session)
    }

    /// Takes the next of a ring of slots, and forgets the session that had it.
    fn keep(&self, key: &str, session: Session) -> Result<Session> {
        let slot = format!("slot/{}", self.bucket.increment("sessions", 1)? % MOST_KEPT);
        if let Some(owner) = self.bucket.get(&slot)?.and_then(|key| String::from_utf8(key).ok())
            && self.bucket.get_json::<Kept>(&owner)?.is_some_and(|kept| kept.slot == slot)
        {
            self.bucket.delete(&owner)?;
        }
        let kept = Kept { session, slot: slot.clone() };
        self.bucket.set_many(&[(slot, key.into()), (key.into(), serde_json::to_vec(&kept)?)])?;
        Ok(kept.session)
    }

    /// A counter serves as the lock, since storage has no other atomic step.
    fn locked<T>(&self, key: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let lock = format!("lock/{key}");
        for _ in 0..LOCK_TRIES {
            if self.bucket.increment(&lock, 1)? == 1 {
                break;
            }
            thread::sleep(LOCK_PAUSE);
        }
        let outcome = work();
        self.bucket.delete(&lock)?;
        outcome
    }
}
