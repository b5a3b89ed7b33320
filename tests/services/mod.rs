//! Services, through the `ledger` fixture and the three built-ins.

mod backup;
mod callers;
mod events;
mod knowledge;
mod memory;
mod migrations;
mod points;
mod search;
mod site;
mod skills;
mod storage;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Host, Reply, fixture};

fn with_ledger(flags: &str) -> Host {
    let host = Host::start();
    host.add("ledger", flags);
    host
}

/// The fixture with parts of its manifest replaced, each by a text that is no longer.
fn ledger_with(changes: &[(&str, &str)]) -> Vec<u8> {
    let mut component = std::fs::read(fixture("ledger")).unwrap();
    for (old, new) in changes {
        let place = component.windows(old.len()).rposition(|it| it == old.as_bytes()).unwrap();
        component[place..][..old.len()].copy_from_slice(format!("{new:0$}", old.len()).as_bytes());
    }
    component
}

/// `method` is `SERVICE.METHOD`, or one of the ledger's.
fn ask_as(host: &Host, token: &str, method: &str, arguments: Value) -> Reply {
    let (service, method) = method.split_once('.').unwrap_or(("ledger", method));
    let request = host.anonymous(Method::POST, &format!("W/services/{service}/methods/{method}"));
    Reply::to(request.bearer_auth(token).json(&arguments))
}

fn ask(host: &Host, method: &str, arguments: Value) -> Reply {
    ask_as(host, &host.token, method, arguments)
}

/// One transaction of the ledger's.
fn write(host: &Host, steps: Value) -> Reply {
    ask(host, "write", json!({"steps": steps}))
}

/// The field `name` of each item.
fn each(items: &Value, name: &str) -> Vec<Value> {
    items.as_array().unwrap().iter().map(|item| item[name].clone()).collect()
}

#[track_caller]
fn keys(host: &Host, query: Value) -> Vec<Value> {
    each(&ask(host, "find", query).result()["items"], "key")
}

fn blob_files(host: &Host) -> usize {
    let folders = host.path("data/services/blobs").read_dir().into_iter().flatten().flatten();
    folders.map(|folder| folder.path().read_dir().map_or(0, Iterator::count)).sum()
}
