//! The `knowledge` service's searches, on a host with 100,000 passages and on one with 10,000.

use std::cell::Cell;
use std::fs;
use std::net::TcpStream;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Client;
use super::corpus::{Corpus, Vector, dot};
use crate::bench::http::Connection;
use crate::bench::report::{Report, Target};
use crate::bench::{Comparison, median, mock};
use crate::host::Host;
use crate::process::{CommandExt as _, wait_for};
use crate::workspace::Workspace;

const SIZES: [usize; 2] = [100_000, 10_000];
const PER_DOCUMENT: usize = 500;
const QUERIES_PER_RUN: usize = 100;
const RESULTS: usize = 10;
const FILLING: Duration = Duration::from_secs(2 * 3600);

pub(super) fn measure(workspace: &Workspace, report: &mut Report) -> Result<()> {
    let corpus = Arc::new(Corpus::new());
    let embedder = mock::listen(&corpus, serve_embeddings)?;
    let began = Instant::now();
    let large = Library::fill(workspace, &embedder, SIZES[0])?;
    let filling = began.elapsed();
    let small = Library::fill(workspace, &embedder, SIZES[1])?;

    for mode in ["hybrid", "text", "vector"] {
        let figures = Comparison::measure(
            &format!("a {mode} search, median µs"),
            || large.median_microseconds(mode),
            || small.median_microseconds(mode),
        )?;
        let name = format!("a {mode} search of 100,000 against 10,000, median µs");
        report.relative(&name, figures, Target::AtMost(3.0));
    }
    let vectors = Vec::from_iter((0..SIZES[0]).map(|it| corpus.embed(&Corpus::passage(it))));
    let recall = |library: &Library| library.recall(&corpus, &vectors[..library.size]);
    report.absolute("vector recall@10 among 100,000", recall(&large)?, Target::AtLeast(0.95));
    report.absolute("vector recall@10 among 10,000", recall(&small)?, Target::AtLeast(0.95));
    report.aside("adding and indexing 100,000, s", filling.as_secs_f64());
    let resident = large.host.process.resident_bytes()? as f64 / 1e6;
    report.aside("that host after the searches, MB resident", resident);
    Ok(())
}

struct Library {
    host: Host,
    size: usize,
    /// No query is asked twice, and both libraries are asked the same ones.
    asked: Cell<usize>,
}

impl Library {
    fn fill(workspace: &Workspace, embedder: &str, size: usize) -> Result<Self> {
        let host =
            Host::start(workspace, workspace.release_host()?, &format!("bench-search-{size}"))?;
        host.tenon()
            .args(["model", "add", "embed", "--provider", "openai", "--model", "made-up"])
            .args(["--base-url", embedder])
            .read()?;
        host.tenon().args(["enable", "knowledge", "--yes"]).read()?;
        let folder = TempDir::with_prefix_in("corpus-", workspace.tools())?;
        for first in (0..size).step_by(PER_DOCUMENT) {
            let section = |number| format!("## {number}\n\n{}\n\n", Corpus::passage(number));
            let text: String = (first..first + PER_DOCUMENT).map(section).collect();
            fs::write(folder.path().join(format!("{first}.md")), text)?;
        }
        host.tenon().args(["knowledge", "add", "--no-wait"]).arg(folder.path()).read()?;

        let library = Self { host, size, asked: Cell::new(0) };
        wait_for("the passages to be indexed", FILLING, || {
            let before = library.host.process.ticks()?;
            sleep(Duration::from_secs(10));
            // The database builds its graph of vectors later, in the background.
            let is_idle = library.host.process.ticks()? - before < 50;
            let status = library.client()?.call("status", &json!({}))?;
            ensure!(status["failed"] == 0 && status["embedding_error"].is_null(), "{status}");
            eprintln!("  {} passages, {} embedded", status["passages"], status["embedded"]);
            Ok((is_idle && status["embedded"] == size).then_some(()))
        })?;
        Ok(library)
    }

    fn client(&self) -> Result<Client> {
        Client::to(&self.host.url, "knowledge", &self.host.token)
    }

    fn next_queries(&self, count: usize) -> impl Iterator<Item = String> {
        let first = self.asked.replace(self.asked.get() + count);
        (first..first + count).map(Corpus::query)
    }

    fn median_microseconds(&self, mode: &str) -> Result<f64> {
        let mut client = self.client()?;
        let time = |query: String| Ok(search(&mut client, &query, mode)?.1.as_secs_f64() * 1e6);
        Ok(median(self.next_queries(QUERIES_PER_RUN).map(time).collect::<Result<_>>()?))
    }

    /// The share of the nearest passages that its searches give.
    fn recall(&self, corpus: &Corpus, vectors: &[Vector]) -> Result<f64> {
        let (mut client, count, mut found) = (self.client()?, 5 * QUERIES_PER_RUN, 0);
        for query in self.next_queries(count) {
            let (given, _) = search(&mut client, &query, "vector")?;
            let wanted = corpus.embed(&query);
            let mut exact = Vec::from_iter(vectors.iter().map(|it| dot(it, &wanted)).enumerate());
            let (nearest, ..) =
                exact.select_nth_unstable_by(RESULTS, |(_, a), (_, b)| b.total_cmp(a));
            found += nearest.iter().filter(|(number, _)| given.contains(number)).count();
        }
        Ok(found as f64 / (count * RESULTS) as f64)
    }
}

/// Gives the numbers of the passages, once it has checked them, and how long they took to come.
fn search(client: &mut Client, query: &str, mode: &str) -> Result<(Vec<usize>, Duration)> {
    let (arguments, began) =
        (json!({"query": query, "mode": mode, "limit": RESULTS}), Instant::now());
    let found = client.call("search", &arguments)?;
    let took = began.elapsed();
    let number = |passage: &Value| {
        let number = passage["headings"][0].as_str()?.parse().ok()?;
        let text = Corpus::passage(number);
        let fits =
            mode != "text" || text.split(' ').any(|word| query.split(' ').any(|it| it == word));
        (passage["text"] == text && fits).then_some(number)
    };
    let numbers: Option<Vec<usize>> =
        found["passages"].as_array().and_then(|passages| passages.iter().map(number).collect());
    let numbers = numbers.filter(|numbers| numbers.len() == RESULTS && found["mode"] == mode);
    Ok((numbers.with_context(|| format!("a wrong reply to `{query}`: {found}"))?, took))
}

fn serve_embeddings(corpus: &Corpus, stream: TcpStream) -> Result<()> {
    let mut connection = Connection::accepted(stream)?;
    loop {
        let request: Value = serde_json::from_str(&connection.receive()?.1)?;
        let embed = |(index, text): (usize, &Value)| {
            // A passage comes below its headings.
            let text = text.as_str().and_then(|text| text.lines().last()).unwrap_or_default();
            format!(r#"{{"index":{index},"embedding":{:?}}}"#, corpus.embed(text))
        };
        let texts = request["input"].as_array().context("no list of texts")?;
        let data = Vec::from_iter(texts.iter().enumerate().map(embed)).join(",");
        connection.send(&mock::json_reply("200 OK", &format!(r#"{{"data":[{data}]}}"#)))?;
    }
}
