//! The Rust SDK's peer, on each transport.

use std::time::Duration;

use futures::TryStreamExt;
use rustix::process::Signal;
use serde_json::{Value, json};
use tenon_client::peer::{Device, News, Tool, Transport};
use tenon_client::{Tenon, Update, Workspace};
use tenon_types::Code;
use tokio::runtime::Runtime;

use super::peer::Key;
use crate::agents::script::{Stage, call};
use crate::harness::{Host, wait_for};

pub(super) const ALL: [Transport; 3] =
    [Transport::WebSocket, Transport::WebRtc, Transport::WebRtcWithTrack];

pub(super) fn workspace(url: &str, token: &str) -> Workspace {
    Tenon::new(url, token).unwrap().workspace("default")
}

/// It signs what `alter` makes of the text.
pub(super) fn device(seed: u8, alter: fn(&str) -> String) -> Device {
    let key = Key::new(seed);
    let public = hex::decode(key.public()).unwrap().try_into().unwrap();
    Device::new(public, move |text| key.sign(&alter(str::from_utf8(text).unwrap())))
}

/// Calls both ways, a large file both ways, and a stream.
pub(super) async fn exercise(workspace: Workspace, transport: Transport) {
    let double =
        Tool::new("double", "Doubles.", async |it: Value| Ok(json!(2 * it["n"].as_u64().unwrap())));
    let double = double.schema(json!({"properties": {"n": {"type": "integer"}}}));
    let (peer, _) = workspace.peer().transport(transport).tool(double).connect().await.unwrap();
    let here = peer.workspace();
    assert_eq!(here.call("page_double", &json!({"n": 4})).await.unwrap().result, 8);
    assert_eq!(here.call("absent", &json!({})).await.unwrap_err().code(), Some(Code::NotFound));

    let mut random = fastrand::Rng::with_seed(1);
    let bytes = bytes::Bytes::from_iter((0..700_000).map(|_| random.u8(..)));
    let pieces =
        Vec::from_iter(bytes.chunks(50_000).map(|it| Ok::<_, std::io::Error>(it.to_vec())));
    let file = |method| here.request(method, &["files", "a b.bin"]);
    file(reqwest::Method::PUT)
        .body(reqwest::Body::wrap_stream(futures::stream::iter(pieces)))
        .send()
        .await
        .unwrap();
    assert!(file(reqwest::Method::GET).bytes().await.unwrap() == bytes);

    let thread = here.agent("a").start().await.unwrap();
    let script = json!([call("page_double", json!({"n": 21}))]).to_string();
    let updates: Vec<Update> = thread.chat(&*script).try_collect().await.unwrap();
    assert!(format!("{updates:?}").contains("Heard: 42"), "{updates:?}");
}

#[test]
fn the_client_does_on_each_transport_what_it_does_on_http_and_leaves_nothing_behind() {
    let (stage, runtime) = (Stage::new(json!({})), Runtime::new().unwrap());
    for transport in ALL {
        runtime.block_on(exercise(workspace(&stage.url, &stage.token), transport));
    }
    wait_for("the peers to be gone", || !stage.tool_names().contains(&"page_double".into()));
    wait_for("their connections to end", || stage.metric("connections") <= 2);
}

#[test]
fn a_peer_comes_back_after_a_restart_and_its_stream_goes_on() {
    let (mut host, runtime) = (Host::start(), Runtime::new().unwrap());
    host.add("ledger", "");
    host.run_with("service call ledger open", &[r#"{"accounts": ["a", "b"], "points": 9}"#]).ok();
    let address = host.url.clone();
    let (peer, _) = runtime
        .block_on(workspace(&host.url, &host.token).peer().transport(Transport::WebRtc).connect())
        .unwrap();
    let mut events = peer.workspace().service("ledger").events(Some(0), Some("moved"));
    for id in ["before", "after"] {
        let transfer = json!({"id": id, "from": "a", "to": "b", "amount": 1}).to_string();
        host.run_with("service call ledger transfer", &[&transfer]).ok();
        assert_eq!(runtime.block_on(events.try_next()).unwrap().unwrap().data["id"], id);
        if id == "before" {
            host.restart(Signal::TERM, |serve| _ = serve.env("TENON_LISTEN", &address));
        }
    }
}

#[test]
fn a_signature_holds_only_for_its_own_offer_and_answer_and_a_block_ends_the_connection() {
    let (host, runtime) = (Host::start(), Runtime::new().unwrap());
    host.run(&format!("device add {} --name lamp", Key::new(1).public())).ok();
    let connect = |alter| {
        let anyone = Tenon::builder(host.url.parse().unwrap())
            .token("tenon_stale")
            .patience(Duration::ZERO)
            .build()
            .unwrap();
        runtime.block_on(
            anyone
                .workspace("default")
                .peer()
                .transport(Transport::WebRtc)
                .device(device(1, alter))
                .connect(),
        )
    };
    let forgeries: [fn(&str) -> String; 2] = [
        |text| format!("{}websocket", text.split("webrtc").next().unwrap()),
        |text| format!("{}{}", &text[..text.len() - 64], "0".repeat(64)),
    ];
    for alter in forgeries {
        assert!(connect(alter).err().unwrap().to_string().contains("the signature is not"));
    }
    let (_peer, mut news) = connect(|text| text.into()).unwrap();
    assert!(
        matches!(news.blocking_recv(), Some(News::Connected(it)) if it.name.as_deref() == Some("lamp"))
    );
    host.run("device block lamp").ok();
    assert!(
        matches!(news.blocking_recv(), Some(News::Left(cause)) if cause.to_string().contains("blocked"))
    );
    assert!(news.blocking_recv().is_none());
}
