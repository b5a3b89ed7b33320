//! A request whose destination has passed its policy. Only such a one can be given a secret, or sent.

use std::sync::Arc;

use http::request::Parts;
use http::{Method, Request, header};
use tenon_observe::spans::{self, Operation, Outbound, method_name};
use tenon_types::SecretTerms;

use crate::policy::{Policy, Target};
use crate::{Body, Error, Scrubber, SecretValue, secret};

pub struct Checked {
    head: Parts,
    body: Body,
    target: Target,
    scrubber: Scrubber,
}

impl Checked {
    pub(crate) fn new(request: Request<Body>, policy: &Policy) -> Result<Self, Error> {
        let (mut head, body) = request.into_parts();
        let is = |method: &str| head.method.as_str().eq_ignore_ascii_case(method);
        if head.method == Method::CONNECT {
            return Err(Error::BadRequest("CONNECT would open a raw connection".into()));
        }
        if is("TRACE") || is("TRACK") {
            return Err(Error::BadRequest("TRACE would have a secret sent back".into()));
        }
        let target = Target::of(&head.uri)?;
        policy.check_target(&target)?;
        head.uri = target.rewrite(head.uri)?;
        // hyper fills it in from the checked URL, so a request cannot name another virtual host.
        head.headers.remove(header::HOST);
        Ok(Self { head, body, target, scrubber: Scrubber::default() })
    }

    /// `host:port`.
    pub fn destination(&self) -> String {
        format!("{}:{}", self.target.host, self.target.port)
    }

    /// Whether `terms` let a secret go where this request does.
    pub fn is_within(&self, terms: &SecretTerms) -> bool {
        let Target { host, port, is_encrypted, .. } = &self.target;
        terms.hosts.iter().any(|bound| bound.allows(host, *port, *is_encrypted))
    }

    /// Whether [`fill`](Self::fill) would use a value.
    pub fn wants(&self, placeholder: &str, terms: &SecretTerms) -> bool {
        self.is_within(terms) && secret::is_in_place(&self.head, placeholder, terms)
    }

    /// Whether `placeholder` is anywhere in the URL or the headers.
    pub fn holds(&self, placeholder: &str) -> bool {
        secret::holds(&self.head, placeholder)
    }

    /// Puts `value` where `terms` allow, if anywhere, and keeps it out of the response.
    pub fn fill(
        &mut self,
        placeholder: &str,
        terms: &SecretTerms,
        value: &Arc<SecretValue>,
    ) -> Result<(), Error> {
        self.watch_for(terms, value);
        if !self.is_within(terms) {
            return Ok(());
        }

        secret::inject(&mut self.head, placeholder, terms, value.concealed().reveal())
    }

    /// Keeps `value` out of the response.
    pub fn watch_for(&mut self, terms: &SecretTerms, value: &Arc<SecretValue>) {
        self.scrubber.add(value);
        // A page that repeats the value could be read a few bytes at a time. HTTP lets any server
        // pass over a range and send the whole.
        if self.is_within(terms) {
            self.head.headers.remove(header::RANGE);
            self.head.headers.remove("request-range");
        }
    }

    /// Also names that span to the server, as the parent of its own.
    pub(crate) fn begin_span(&mut self) -> Operation {
        if !spans::are_exported() {
            return Operation::none();
        }
        let (method, mut host) = (method_name(&self.head.method), self.target.host.to_string());
        // Under a wildcard, a guest chooses the name.
        self.scrubber.text(&mut host);
        Outbound { method, host: &host, port: self.target.port, headers: &mut self.head.headers }
            .begin()
    }

    pub(crate) fn parts_mut(&mut self) -> (&Parts, &mut Body) {
        (&self.head, &mut self.body)
    }

    pub(crate) fn into_parts(mut self) -> (Request<Body>, Scrubber) {
        if !self.scrubber.is_empty() {
            secret::ask_for_scannable(&mut self.head.headers);
        }
        (Request::from_parts(self.head, self.body), self.scrubber)
    }
}
