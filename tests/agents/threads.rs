use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::script::{Stage, call, path_of};
use crate::harness::{Reply, assert_mentions, wait_for};

#[test]
fn a_stream_resumes_after_any_event() {
    let stage = Stage::new(json!({}));
    let thread = stage.begin(json!(vec![call("probe_echo", json!({})); 30]));
    let ids = |after| {
        let events =
            stage.follow(&stage.token, &thread, after).take_while(|(kind, _)| kind != "run_ended");
        events.filter_map(|(_, data)| data["id"].as_u64()).collect::<Vec<_>>()
    };
    assert_eq!(ids(0), Vec::from_iter(1..=93));
    for after in [0, 1, 3, 4, 70, 93] {
        assert_eq!(ids(after), Vec::from_iter(after + 1..=93));
    }
    stage.get(&format!("{thread}/events?after=95")).fails(400, &["last event is 94"]);
}

#[test]
fn a_request_with_a_key_has_its_effect_once() {
    let mut stage = Stage::new(json!({}));
    let send = |stage: &Stage, path: &str, body| {
        Reply::to(stage.request(Method::POST, path).header("idempotency-key", "k").json(&body))
    };
    let new = json!({"agent": "a", "message": {"text": "One"}});
    let thread = path_of(&send(&stage, "W/threads", new.clone()).body);
    stage.answer(&thread);
    stage.host.restart(Signal::KILL, |_| {});
    assert_eq!(path_of(&send(&stage, "W/threads", new).body), thread);
    send(&stage, "W/threads", json!({"agent": "a"})).fails(409, &["another request"]);

    let other = stage.begin("One");
    let messages = format!("{other}/messages");
    let [first, second] = [(); 2].map(|()| send(&stage, &messages, json!({"text": "Two"})).body);
    assert_eq!(first, second);
    send(&stage, &messages, json!({"text": "Three"})).fails(409, &["another request"]);
    stage.answer(&other);
    assert_eq!([&thread, &other].map(|it| stage.events_of(it, "run_started").len()), [1, 2]);
}

#[test]
fn threads_and_messages_come_in_pages() {
    let stage = Stage::new(json!({}));
    let pages = |path: &str, key: &str| {
        let next = |page: &Value| {
            let cursor =
                Some(page["next"].to_string().replace('"', "")).filter(|it| it != "null")?;
            Some(stage.get(&format!("{path}?limit=2&before={cursor}")).body)
        };
        let pages = std::iter::successors(Some(stage.get(&format!("{path}?limit=2")).body), next);
        pages.map(|page| page[key].as_array().unwrap().clone()).collect::<Vec<_>>()
    };
    let threads: Vec<_> =
        (0..5).map(|_| stage.begin(json!([vec![call("probe_echo", json!({})); 2]]))).collect();
    stage.answer(&threads[0]);
    assert_eq!(
        pages("W/threads", "threads").concat().iter().rev().map(path_of).collect::<Vec<_>>(),
        threads
    );
    let messages: Vec<_> = pages(&format!("{}/messages", threads[0]), "messages")
        .into_iter()
        .rev()
        .flatten()
        .collect();
    assert_eq!(
        Vec::from_iter(messages.iter().map(|it| &it["role"])),
        ["user", "assistant", "tool", "tool", "assistant"]
    );
    stage.get("W/threads?limit=0").fails(400, &["1 to 200"]);
}

#[test]
fn a_thread_gets_a_title_unless_it_has_been_given_one() {
    let stage = Stage::new(json!({"titles": true}));
    let named = path_of(
        &stage.post("W/threads", json!({"agent": "a", "title": "Mine", "message": {"text": "Hi"}})),
    );
    stage.answer(&named);
    let thread = stage.begin("  How do I\tcut a tenon?\r\nBy hand.");
    assert_eq!(stage.follow(&stage.token, &thread, 0).until("title")["title"], "In brief");
    assert_eq!((stage.requests().len(), &stage.get(&named).body["title"]), (3, &json!("Mine")));
    stage.add_agent("a", json!({"titles": false})).result();
    assert_eq!(
        stage.get(&stage.begin("  How do I\tcut a tenon?\r\nBy hand.")).body["title"],
        "How do I cut a tenon?"
    );
}

#[test]
fn a_link_shows_the_words_so_far_as_text_until_it_is_revoked() {
    let stage = Stage::new(json!({}));
    let thread = stage.begin("<script>alert(1)</script>\n## Agent");
    stage.answer(&thread);
    let link = stage.post(&format!("{thread}/links"), json!({}));
    stage.send(&thread, "Afterwards", None);
    let open = |link: &Value| {
        Reply::to(
            stage.anonymous(Method::GET, &link["url"].as_str().unwrap().replace(&stage.url, "")),
        )
    };
    let page = open(&link).text;
    assert!(
        page.contains("Heard: &lt;script&gt;")
            && !page.contains("<script")
            && !page.contains("Afterwards")
    );
    assert_mentions(
        &stage.get(&format!("{thread}/export?format=Markdown")).text,
        &["# \\<script", "\n> ## Agent"],
    );
    stage.ask(
        Method::DELETE,
        &format!("{thread}/links/{}", link["id"].as_str().unwrap()),
        json!({}),
    );
    assert_eq!(open(&link).status, 404);

    let (link, mut events) =
        (stage.post(&format!("{thread}/links"), json!({})), stage.follow(&stage.token, &thread, 0));
    assert_eq!(stage.ask(Method::DELETE, &thread, json!({})).status, 204);
    assert_eq!(events.until("error")["error"]["code"], "not_found");
    assert_eq!([open(&link).status, stage.get(&thread).status], [404; 2]);
}

#[test]
fn deleting_a_thread_stops_its_run_and_deleting_frees_storage() {
    let stage = Stage::new(json!({}));
    let used = || stage.get("W/quota").body["storage_used"].as_u64().unwrap();
    let thread = stage.begin(json!([
        call("probe_big", json!({"bytes": 500_000})),
        call("probe_sleep", json!({"ms": 60_000}))
    ]));
    wait_for("the blob", || stage.events_of(&thread, "tool_started").len() == 2);
    assert!(used() > 500_000);
    stage.ask(Method::DELETE, &thread, json!({}));
    stage.wait_for_running_calls(0);
    wait_for("the blob to go", || used() < 100_000);

    stage.run("workspace create other").ok();
    let other = "/v1/workspaces/other";
    stage.post(&format!("{other}/projects"), json!({"name": "p"}));
    stage.ask(Method::PUT, &format!("{other}/files/f?project=p"), json!("marker")).result();
    stage.run("workspace delete other").ok();
    stage.run("workspace create other").ok();
    stage.get(&format!("{other}/projects/p")).fails(404, &[]);
    assert_eq!(stage.path("data/projects").read_dir().unwrap().count(), 1);
}

#[test]
fn messages_count_toward_the_workspaces_storage() {
    let stage = Stage::new(json!({}));
    stage.run("quota set --storage 1MiB").ok();
    let text = json!(["Short", "x".repeat(600_000)]).to_string();
    let thread = stage.begin(&*text);
    stage.answer(&thread);
    stage
        .ask(Method::POST, &format!("{thread}/messages"), json!({"text": text}))
        .fails(413, &["of storage"]);
}

#[test]
fn a_stream_can_be_asked_to_end_at_an_event() {
    let stage = Stage::new(json!({}));
    let thread = stage.begin("Hello");
    stage.answer(&thread);
    let text = stage.get(&format!("{thread}/events?after=1&through=3")).text;
    assert_eq!(Vec::from_iter(text.lines().filter(|it| it.starts_with("id:"))), ["id: 2", "id: 3"]);
}
