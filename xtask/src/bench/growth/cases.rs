//! What is made ten times as large, and the request that is timed.

use std::thread;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Case, Client, Request};
use crate::bench::{mock, words};

const IN_STEP: f64 = 10.0;
const NOT_AT_ALL: f64 = 2.0;
const PAGE: usize = 50;

pub(super) const CASES: &[Case] = &[
    Case { name: "10 MB of arguments", usual: 1_000_000, growth: IN_STEP, prepare: arguments },
    Case {
        name: "a file of 100 MB, up and down",
        usual: 10_000_000,
        growth: IN_STEP,
        prepare: file,
    },
    Case { name: "a search of 5,000 files", usual: 500, growth: IN_STEP, prepare: folder },
    Case {
        name: "a table of 50,000 rows, as Markdown",
        usual: 5000,
        growth: IN_STEP,
        prepare: table,
    },
    Case {
        name: "the newest of 10,000 threads",
        usual: 1000,
        growth: NOT_AT_ALL,
        prepare: threads,
    },
    Case {
        name: "the newest of 1,000,000 calls",
        usual: 100_000,
        growth: NOT_AT_ALL,
        prepare: calls,
    },
];

fn arguments(_: &mut Client, bytes: usize) -> Result<Request> {
    let (path, count) = (format!("tools/{}", words::TOOL), bytes / "word ".len());
    let arguments = json!({"text": "word ".repeat(count)}).to_string();
    Ok(Box::new(move |client| {
        let reply = client.json("POST", &path, &arguments)?;
        ensure!(reply["result"] == count, "a wrong count: {reply}");
        Ok(())
    }))
}

fn file(_: &mut Client, bytes: usize) -> Result<Request> {
    let content = "0123456789".repeat(bytes / 10);
    Ok(Box::new(move |client| {
        client.text("PUT", "files/large.txt", &content)?;
        ensure!(client.text("GET", "files/large.txt", "")? == content, "the file has changed");
        Ok(())
    }))
}

fn folder(client: &mut Client, files: usize) -> Result<Request> {
    for number in 0..files {
        let content = format!("{}note {number}.\n", "Nothing of interest here.\n".repeat(40));
        client.text("PUT", &format!("files/{}/{number}.txt", number / 100), &content)?;
    }
    let last = format!("note {}.", files - 1);
    let arguments = json!({"pattern": last, "literal": true}).to_string();
    Ok(Box::new(move |client| {
        let reply = client.text("POST", "tools/files_grep", &arguments)?;
        ensure!(reply.contains(&last), "it was not found: {reply}");
        Ok(())
    }))
}

fn table(client: &mut Client, rows: usize) -> Result<Request> {
    let lines = (0..rows).map(|row| format!("{row},oak,{},in stock\n", row % 97));
    let content = String::from_iter(["id,wood,length,state\n".into()].into_iter().chain(lines));
    client.text("PUT", "files/stock.csv", &content)?;
    Ok(Box::new(|client| {
        let reply = client.text("POST", "tools/documents_read", r#"{"path": "stock.csv"}"#)?;
        ensure!(reply.contains("| 1 | oak | 1 | in stock |"), "a wrong table: {reply}");
        Ok(())
    }))
}

fn threads(client: &mut Client, count: usize) -> Result<Request> {
    // No thread has a message, so the model is never asked.
    mock::add_model(client.host, "http://127.0.0.1:9", &[])?;
    client.text("POST", "agents", &json!({"name": "idle", "model": mock::MODEL}).to_string())?;
    for number in 0..count {
        let new = json!({"agent": "idle", "title": format!("Thread {number}")});
        client.text("POST", "threads", &new.to_string())?;
    }
    Ok(newest_page("threads", "threads"))
}

fn calls(client: &mut Client, count: usize) -> Result<Request> {
    const CLIENTS: usize = 4;
    let (host, post) = (client.host, words::post(client.host));
    let call_often = || {
        let mut client = Client::of(host)?;
        (0..count / CLIENTS).try_for_each(|_| post.once(&mut client.connection))
    };
    thread::scope(|scope| {
        let clients = [(); CLIENTS].map(|()| scope.spawn(call_often));
        clients.into_iter().try_for_each(|it| it.join().expect("a client does not panic"))
    })?;
    Ok(newest_page("calls", "entries"))
}

fn newest_page(route: &'static str, list: &'static str) -> Request {
    Box::new(move |client| {
        let page = client.json("GET", &format!("{route}?limit={PAGE}"), "")?;
        ensure!(page[list].as_array().is_some_and(|it| it.len() == PAGE), "a wrong page: {page}");
        Ok(())
    })
}
