//! Links to a port of a sandbox. Each has an origin of its own, whose name is its secret.

use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use tenon_types::view::Preview;
use tenon_types::{Code, Error, Place, Result, Timestamp, random};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream};
use tokio::sync::OwnedSemaphorePermit;

use crate::output::LARGEST_CHUNK;
use crate::{Channel, Command, JobHandle, Lease, Sandboxes, unavailable};

const MOST_LINKS: usize = 64;
const CODE_BYTES: usize = 16;

pub(crate) struct Link {
    pub(crate) lease: Weak<Lease>,
    pub(crate) until: Instant,
    port: u16,
}

pub trait Stream: AsyncRead + AsyncWrite + Send {}

impl<T: AsyncRead + AsyncWrite + Send> Stream for T {}

pub struct Connection {
    pub stream: Pin<Box<dyn Stream>>,
    pub port: u16,
    /// When its link expires, and it has to be closed.
    pub until: Instant,
    /// To be held for as long as the stream.
    pub place: OwnedSemaphorePermit,
}

impl Sandboxes {
    /// `origin` has a `*` where a link's code goes, as in `https://*.preview.example.com`.
    pub fn serve_previews_at(&self, origin: String) {
        let _ = self.preview_origin.set(origin);
    }

    /// The code in a request's `Host`, if that is a preview's.
    pub fn preview_code<'a>(&self, host: &'a str) -> Option<&'a str> {
        let without_port = |text: &'a str| text.split(':').next();
        let (code, domain) = without_port(host)?.split_at_checked(2 * CODE_BYTES)?;
        let ours = self.preview_origin.get()?.split_once('*')?.1.split(':').next()?;
        domain.eq_ignore_ascii_case(ours).then_some(code)
    }

    pub async fn follow_preview(&self, code: &str) -> Result<Connection> {
        let found = self.links.lock().get(&code.to_ascii_lowercase()).and_then(|link| {
            let lease = link.lease.upgrade().filter(|_| link.until > Instant::now())?;
            Some((lease, link.port, link.until))
        });
        let (lease, port, until) =
            found.ok_or_else(|| Error::not_found("this preview has ended"))?;
        let place = lease.connections.clone().try_acquire_owned().map_err(|_| {
            Error::new(Code::TooManyCalls, "this preview has too many connections at once")
        })?;
        let sandbox = lease.ready().await?;
        let stream: Pin<Box<dyn Stream>> = match sandbox.site.keeper() {
            Some(keeper) => Box::pin(keeper.connect(port).await.map_err(|_| silent(port))?),
            None => {
                let script = sandbox.driver().port(&sandbox.site, port).await?;
                let command = Command { script, is_interactive: true, ..Command::default() };
                let (ours, theirs) = tokio::io::duplex(LARGEST_CHUNK);
                tokio::spawn(carry(lease.start(None, command).await?, ours));
                Box::pin(theirs)
            }
        };
        Ok(Connection { stream, port, until, place })
    }
}

impl Lease {
    pub fn preview(self: &Arc<Self>, port: u16, term: Duration) -> Result<Preview> {
        let (term, code) = (Self::check_term(term)?, hex::encode(random::<CODE_BYTES>()?));
        let origin = self.pool.preview_origin.get();
        let origin = origin.ok_or_else(|| unavailable("this host serves no previews"))?;
        if port == 0 || self.template.traits.place == Place::Wasm {
            return Err(Error::invalid(format!("this sandbox has no port {port}")));
        }
        let (mut links, lease) = (self.pool.links.lock(), Arc::downgrade(self));
        self.check_open()?;
        if links.values().filter(|link| link.lease.ptr_eq(&lease)).count() >= MOST_LINKS {
            return Err(Error::conflict(format!("a sandbox has at most {MOST_LINKS} previews")));
        }
        let url = format!("{}/", origin.replacen('*', &code, 1));
        links.insert(code, Link { lease, until: Instant::now() + term, port });
        Ok(Preview { url, expires_at: Timestamp::now() + term })
    }
}

fn silent(port: u16) -> Error {
    unavailable(format!("nothing in the sandbox listens on port {port}"))
}

async fn carry(job: JobHandle, stream: DuplexStream) {
    let (mut from, mut to) = tokio::io::split(stream);
    let inward = async {
        let mut buffer = vec![0; LARGEST_CHUNK];
        while let Ok(length @ 1..) = from.read(&mut buffer).await {
            // What it has answered before it stopped reading still has to go out.
            let _ = job.write(buffer[..length].into()).await;
        }
    };
    let outward = async {
        loop {
            let news = job.read(Duration::MAX).await;
            for (_, bytes) in news.chunks.iter().filter(|(channel, _)| *channel == Channel::Stdout)
            {
                to.write_all(bytes).await?;
            }
            if news.ending.is_some() {
                return to.shutdown().await;
            }
        }
    };
    tokio::select! {
        () = inward => {}
        _ = outward => {}
    }
}
