//! `tenon:service/storage`, and the caller that a service is told of.

use tenon_types::limits::ENTRY_OVERHEAD;
use tenon_types::service::{
    Audience, Edge, EdgeQuery, Mutation, Page, Point, Probe, Query, Read, Search, Span, Stored,
    Window,
};
use tenon_types::{Error, Result};
use wasmtime::component::{HasSelf, Linker};
use wasmtime::format_err;

use super::{Blob, Upload};
use crate::instance::State;
use crate::service::imported::tenon::service::{context, storage as wit, types};

const NO_SERVICE: &str = "only a service's calls have this: its manifest needs a [service] table";

/// The storage of one service in one workspace. A change is durable when it returns.
#[async_trait::async_trait]
pub trait Depot: Send + Sync {
    async fn get(&self, collection: &str, keys: &[String]) -> Result<Vec<Option<Stored>>>;

    async fn find(&self, query: &Query) -> Result<Page<Stored>>;

    async fn count(&self, query: &Query) -> Result<u64>;

    async fn search(&self, search: Search) -> Result<Vec<(Stored, f32)>>;

    async fn edges(&self, query: EdgeQuery) -> Result<Page<Edge>>;

    async fn points(&self, span: &Span, limit: u32) -> Result<Vec<Point>>;

    async fn aggregate(&self, span: &Span, width: u64) -> Result<Vec<Window>>;

    async fn commit(&self, reads: Vec<Read>, writes: Vec<Mutation>) -> Result<bool>;

    /// Whether `writes` take away at least as much as they add.
    async fn would_not_grow(&self, writes: &[Mutation]) -> Result<bool>;

    async fn upload(&self) -> Result<Box<dyn Upload>>;

    async fn blob(&self, name: &str) -> Result<Option<Box<dyn Blob>>>;
}

/// A refusal goes to the guest, and a bad handle traps.
pub(super) type Told<T> = wasmtime::Result<Result<T, types::Error>>;

pub(super) async fn told<T>(work: impl Future<Output = Result<T>>) -> Told<T> {
    Ok(work
        .await
        .map_err(|error| types::Error { code: error.code.name(), message: error.with_hint() }))
}

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    types::add_to_linker::<_, HasSelf<State>>(linker, |state| state)?;
    context::add_to_linker::<_, HasSelf<State>>(linker, |state| state)?;
    wit::add_to_linker::<_, HasSelf<State>>(linker, |state| state)
}

impl State {
    pub(super) fn depot(&self) -> Result<Box<dyn Depot>> {
        self.host.as_ref().and_then(|host| host.depot()).ok_or_else(|| Error::forbidden(NO_SERVICE))
    }

    async fn search(&mut self, search: wit::Search, probe: Probe) -> Told<Vec<wit::Hit>> {
        let (depot, wit::Search { collection, filters, limit, .. }) = (self.depot(), search);
        let hit = |(document, score): (Stored, f32)| wit::Hit { document: document.into(), score };
        let search = Search { collection, filters, limit, probe };
        told(async { Ok(depot?.search(search).await?.into_iter().map(hit).collect()) }).await
    }
}

impl types::Host for State {}

impl context::Host for State {
    fn current(&mut self) -> wasmtime::Result<context::Caller> {
        let caller = self.host.as_ref().and_then(|host| host.service_caller());
        let it = caller.ok_or_else(|| format_err!("it asked for its caller, and {NO_SERVICE}"))?;
        let (kind, id, agent, thread, plugin) =
            (it.kind.into(), it.id, it.agent, it.thread, it.plugin);
        Ok(context::Caller { kind, id, agent, thread, plugin, extra: it.extra })
    }
}

impl wit::Host for State {
    async fn get(
        &mut self,
        collection: String,
        keys: Vec<String>,
    ) -> Told<Vec<Option<wit::Document>>> {
        let (depot, document) = (self.depot(), |stored: Option<Stored>| stored.map(Into::into));
        told(async {
            Ok(depot?.get(&collection, &keys).await?.into_iter().map(document).collect())
        })
        .await
    }

    async fn find(&mut self, query: wit::Query) -> Told<wit::Page> {
        let depot = self.depot();
        told(async {
            let Page { items, next } = depot?.find(&query.into()).await?;
            Ok(wit::Page { documents: items.into_iter().map(Into::into).collect(), next })
        })
        .await
    }

    async fn count(&mut self, query: wit::Query) -> Told<u64> {
        let depot = self.depot();
        told(async { depot?.count(&query.into()).await }).await
    }

    async fn search_text(&mut self, search: wit::Search, text: String) -> Told<Vec<wit::Hit>> {
        self.search(search, Probe::Text(text)).await
    }

    async fn search_vector(
        &mut self,
        search: wit::Search,
        vector: Vec<f32>,
    ) -> Told<Vec<wit::Hit>> {
        self.search(search, Probe::Vector(vector)).await
    }

    async fn edges(&mut self, query: wit::EdgeQuery) -> Told<wit::EdgePage> {
        let (depot, wit::EdgeQuery { label, source, target, after, limit, .. }) =
            (self.depot(), query);
        let edge = |Edge { label, source, target, data }| wit::Edge { label, source, target, data };
        told(async {
            let Page { items, next } =
                depot?.edges(EdgeQuery { label, source, target, after, limit }).await?;
            Ok(wit::EdgePage { edges: items.into_iter().map(edge).collect(), next })
        })
        .await
    }

    async fn points(&mut self, span: wit::Span, limit: u32) -> Told<Vec<wit::Point>> {
        let (depot, point) = (self.depot(), |(at, value)| wit::Point { at, value });
        told(async {
            Ok(depot?.points(&span.into(), limit).await?.into_iter().map(point).collect())
        })
        .await
    }

    async fn aggregate(&mut self, span: wit::Span, width: u64) -> Told<Vec<wit::Window>> {
        let depot = self.depot();
        let window = |Window { start, count, sum, min, max, first, last }| wit::Window {
            start,
            count,
            sum,
            min,
            max,
            first,
            last,
        };
        told(async {
            Ok(depot?.aggregate(&span.into(), width).await?.into_iter().map(window).collect())
        })
        .await
    }

    async fn commit(&mut self, reads: Vec<wit::Read>, writes: Vec<wit::Write>) -> Told<bool> {
        let (depot, ledger) = (self.depot(), self.ledger.clone());
        let read = |wit::Read { collection, key, version }| Read { collection, key, version };
        let writes: Vec<Mutation> = writes.into_iter().map(Into::into).collect();
        // With a generous share for its indexes, since the quota's estimate may only err upward.
        let bytes: u64 =
            writes.iter().filter_map(Mutation::size).map(|it| it + ENTRY_OVERHEAD).sum();
        told(async {
            let depot = depot?;
            // A workspace that is full has to be able to get rid of things.
            if bytes > 0
                && let Err(refusal) = ledger.charge(bytes, 3 * bytes).await
                && !depot.would_not_grow(&writes).await?
            {
                return Err(refusal);
            }
            depot.commit(reads.into_iter().map(read).collect(), writes).await
        })
        .await
    }
}

impl From<Stored> for wit::Document {
    fn from(Stored { key, value, version }: Stored) -> Self {
        Self { key, value, version }
    }
}

impl From<wit::Query> for Query {
    fn from(query: wit::Query) -> Self {
        let wit::Query { collection, index, equal, from, below, descending, after, limit, .. } =
            query;
        Self { collection, index, equal, from, below, descending, after, limit }
    }
}

impl From<wit::Span> for Span {
    fn from(wit::Span { series, key, from, below, .. }: wit::Span) -> Self {
        Self { series, key, from, below }
    }
}

impl From<wit::Write> for Mutation {
    fn from(write: wit::Write) -> Self {
        use wit::Write;
        match write {
            Write::Put(wit::Put { collection, key, value, vector }) => {
                Self::Put { collection, key, value, vector }
            }
            Write::Delete((collection, key)) => Self::Delete { collection, key },
            Write::Link(wit::Edge { label, source, target, data }) => {
                Self::Link(Edge { label, source, target, data })
            }
            Write::Unlink((label, source, target)) => Self::Unlink { label, source, target },
            Write::Append((series, key, points)) => {
                let points = points.into_iter().map(|point| (point.at, point.value)).collect();
                Self::Append { series, key, points }
            }
            Write::KeepBlob((name, sha256)) => Self::KeepBlob { name, sha256 },
            Write::DeleteBlob(name) => Self::DeleteBlob { name },
            Write::Publish(wit::Announcement { topic, data, audience }) => {
                let audience = match audience {
                    wit::Audience::Admins => Audience::Admins,
                    wit::Audience::Members => Audience::Members,
                    wit::Audience::Only(people) => Audience::Only(people),
                };
                Self::Publish { topic, data, audience }
            }
            Write::SetTimer(wit::Alarm { name, at, data }) => Self::SetTimer { name, at, data },
            Write::CancelTimer(name) => Self::CancelTimer { name },
        }
    }
}
