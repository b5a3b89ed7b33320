use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{ask, each};
use crate::agents::script::{Stage, call};
use crate::built_in::documents::PDF;
use crate::harness::{Host, Upstream, assert_mentions, response, wait_for};
use crate::models::vendor::failing;

const GUIDE: &str = "# Café guide\n\nWelcome.\n\n## Brewing\n\nSteep the leaves for three minutes.\n\n## Parking\n\nLeave your car behind the shop.\n";

fn with_knowledge() -> Host {
    let host = Host::start();
    host.run("enable knowledge --yes").ok();
    host.run("enable documents --yes").ok();
    host
}

#[track_caller]
fn search(host: &Host, arguments: Value) -> Value {
    ask(host, "knowledge.search", arguments).result()
}

#[track_caller]
fn sources(host: &Host, query: &str) -> Vec<Value> {
    each(&search(host, json!({"query": query}))["passages"], "source")
}

fn status(host: &Host) -> Value {
    ask(host, "knowledge.status", json!({})).result()
}

/// Its vectors say whether a text is of drink or of driving. The model `other` has them the other
/// way round, and both refuse a text that has `poison`.
fn embedder(is_down: Arc<AtomicBool>) -> Upstream {
    Upstream::start(move |request| {
        let request: Value = serde_json::from_slice(&request.body).unwrap();
        if is_down.load(SeqCst) || request["input"].to_string().contains("poison") {
            return failing(if is_down.load(SeqCst) { 401 } else { 400 }, "no", &[]);
        }
        let embed = |(index, text): (usize, &Value)| {
            let has = |words: [&str; 2]| {
                f32::from(words.iter().any(|it| text.as_str().unwrap().contains(it)))
            };
            let mut vector = [has(["Steep", "tea"]), 0.1, has(["car ", "vehicle"])];
            if request["model"] == "other" {
                vector.reverse();
            }
            json!({"index": index, "embedding": vector})
        };
        let data =
            Value::from_iter(request["input"].as_array().unwrap().iter().enumerate().map(embed));
        response(200, &[("content-type", "application/json")], json!({"data": data}).to_string())
    })
}

#[test]
fn a_folder_is_searched_by_its_words_with_citations_where_there_is_no_model() {
    let host = with_knowledge();
    host.write("docs/guide.md", GUIDE);
    host.write("docs/deep/report.PDF", PDF);
    host.write("docs/prices.csv", "item;price\r\nscone;3\r\n");
    host.write("docs/photo.jpg", [0xff, 0xd8, 0]);
    assert_mentions(host.run("knowledge add docs").ok(), &["Read 3 documents, of 5 passages"]);

    let found = search(&host, json!({"query": "How long do I steep it?"}));
    let cited = json!({"source": "knowledge/docs/guide.md", "title": "Café guide", "headings": ["Café guide", "Brewing"], "number": 1, "text": "Steep the leaves for three minutes."});
    for (field, expected) in cited.as_object().unwrap() {
        assert_eq!(&found["passages"][0][field], expected);
    }
    assert_eq!(found["mode"], "text");
    assert_mentions(
        host.run("knowledge search hello").ok(),
        &["1. knowledge/docs/deep/report.PDF > Page 1"],
    );
    assert_eq!(sources(&host, "scones"), ["knowledge/docs/prices.csv"]);
    let next =
        ask(&host, "knowledge.read", json!({"document": cited["source"], "from": 2})).result();
    assert_eq!(
        (each(&next["passages"], "text"), &next["total"]),
        (vec![json!("Leave your car behind the shop.")], &json!(3))
    );
    ask(&host, "knowledge.search", json!({"query": "a", "mode": "vector"}))
        .fails(400, &["no embedding model"]);
    assert_mentions(host.run("knowledge status").ok(), &["3 ready", "no embedding model"]);
}

#[test]
fn a_bad_document_fails_alone_with_its_reason() {
    let host = with_knowledge();
    let lock = format!(
        "/Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O <{0}> /U <{0}>>> /ID [<01> <01>] /Root",
        "ab".repeat(32)
    );
    host.write("in/good.txt", "Sound words.");
    host.write("in/scan.pdf", PDF.replace("BT /F 9 Tf (Hello) Tj ET", &" ".repeat(24)));
    host.write("in/locked.pdf", PDF.replace("/Root", &lock));
    host.write("in/corrupt.docx", b"PK\x03\x04broken");
    host.write("in/binary.md", [0, 1, 2, 0, 0, 0xff]);
    host.write("in/empty.md", "");
    let added = host.run("knowledge add in missing.md ftp://example.com/a");
    added.fails(&["7 of 8 could not be read", "missing.md", "only http and https"]);
    assert_mentions(&added.stdout, &["Read 1 document"]);
    let failed = host.run("knowledge list --status failed --json").json();
    let reasons = each(&failed["documents"], "error");
    for (reason, expected) in
        reasons.iter().zip(["it is not PDF", "damaged", "it has no text", "password", "OCR"])
    {
        assert_mentions(reason.as_str().unwrap(), &[expected]);
    }
    assert_eq!((reasons.len(), sources(&host, "words")), (5, vec![json!("knowledge/in/good.txt")]));
}

#[test]
fn a_file_saved_elsewhere_reads_like_a_clean_one() {
    let host = with_knowledge();
    let windows = format!("\u{feff}{}", GUIDE.replace('\n', "\r\n"));
    host.write("in/clean.md", GUIDE);
    host.write("in/windows.MD", &windows);
    host.write("in/utf16.md", Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)));
    host.write("in/latin1.md", Vec::from_iter(GUIDE.chars().map(|letter| letter as u8)));
    host.run("knowledge add in").ok();
    let read = |name: &str| {
        let passages =
            ask(&host, "knowledge.read", json!({"document": format!("knowledge/in/{name}")}))
                .result()["passages"]
                .take();
        ["title", "headings", "text"].map(|field| each(&passages, field))
    };
    for name in ["windows.MD", "utf16.md", "latin1.md"] {
        assert_eq!(read(name), read("clean.md"), "{name}");
    }
}

#[test]
fn documents_are_tagged_updated_and_removed() {
    let host = with_knowledge();
    host.write("a.md", "Apples are red.");
    host.write("b.md", "Apples are green.");
    host.run("knowledge add a.md --tag Fruit,red").ok();
    host.run("knowledge add b.md").ok();
    let tagged = |tag: &str| {
        each(&search(&host, json!({"query": "apple", "tags": [tag]}))["passages"], "source")
    };
    assert_eq!(tagged("FRUIT"), ["knowledge/a.md"]);
    host.run("knowledge tag knowledge/b.md fruit").ok();
    host.run("knowledge tag knowledge/a.md").ok();
    wait_for("the tags to move", || tagged("fruit") == ["knowledge/b.md"]);
    assert_eq!(
        each(&host.run("knowledge list --tag fruit --json").json()["documents"], "source"),
        ["knowledge/b.md"]
    );

    host.write("a.md", "Cherries are red.");
    host.run("knowledge add a.md").ok();
    assert_eq!(
        (sources(&host, "apples"), sources(&host, "cherry")),
        (vec![json!("knowledge/b.md")], vec![json!("knowledge/a.md")])
    );
    host.run("files rm knowledge/a.md").ok();
    host.run("knowledge update --all").fails(&["knowledge/a.md", "1 of 2"]);
    assert_eq!(sources(&host, "cherry"), ["knowledge/a.md"]);

    host.run("knowledge remove knowledge/a.md").ok();
    assert_eq!(sources(&host, "cherry"), [] as [Value; 0]);
    wait_for("its passages to go", || status(&host)["passages"] == 1);
    host.run("knowledge remove knowledge/a.md").fails(&["no document"]);
}

#[test]
fn a_url_is_read_through_the_fetch_and_documents_tools() {
    let host = with_knowledge();
    let site = Upstream::start(|request| match &*request.path {
        "/page" => response(
            200,
            &[("content-type", "text/html")],
            "<!doctype html><title>Hours</title><h2>Sunday</h2><p>Closed.",
        ),
        "/notes" => response(200, &[("content-type", "text/plain")], "Plain notes"),
        "/moved" => response(302, &[("location", "/a.pdf")], ""),
        "/a.pdf" => response(200, &[], PDF),
        _ => response(404, &[], ""),
    });
    let add = |path: &str| host.run(&format!("knowledge add {}", site.url(path)));
    add("/page").fails(&["tenon enable fetch"]);
    host.run(&format!("enable fetch --allow-host {} --allow-files write", site.address)).ok();
    for (path, word) in [("/page", "closed"), ("/notes", "plain"), ("/moved", "hello")] {
        add(path).ok();
        assert_eq!(sources(&host, word), [site.url(path)]);
    }
    add("/gone").fails(&["404"]);
    assert_eq!(host.get("W/files").body["entries"], json!([]));
}

#[test]
fn passages_are_embedded_once_there_is_a_model_and_again_when_it_changes() {
    let (host, is_down) = (with_knowledge(), Arc::new(AtomicBool::new(false)));
    let server = embedder(is_down.clone());
    host.write("guide.md", format!("{GUIDE}\n## Cellar\n\nRat poison.\n"));
    host.run("knowledge add guide.md").ok();
    let best = |query: &str| {
        let found = search(&host, json!({"query": query, "limit": 1}));
        (found["mode"].clone(), found["passages"][0]["headings"][1].clone())
    };
    assert_eq!(best("vehicle"), (json!("text"), json!(null)));
    for model in ["first", "other"] {
        host.run(&format!(
            "model add embed --provider openai --model {model} --base-url {}",
            server.url("/v1")
        ))
        .ok();
        wait_for(model, || {
            best("vehicle") == (json!("hybrid"), json!("Parking")) && best("tea").1 == "Brewing"
        });
        wait_for("all of them", || status(&host)["embedded"] == 4);
    }
    is_down.store(true, SeqCst);
    let found = search(&host, json!({"query": "poison"}));
    assert_eq!(
        (&found["mode"], &found["passages"][0]["text"]),
        (&json!("text"), &json!("Rat poison."))
    );
    assert_mentions(found["note"].as_str().unwrap(), &["only words were searched"]);
    host.write("more.md", "More.");
    assert_mentions(&host.run("knowledge add more.md").stderr, &["not all is embedded yet"]);
}

#[test]
fn reading_goes_on_after_a_kill_and_tells_of_its_progress() {
    let mut host = with_knowledge();
    host.write(
        "long.md",
        (0..700).map(|n| format!("## Part {n}\n\nThe word is w{n}.\n\n")).collect::<String>(),
    );
    assert_mentions(host.run("knowledge add long.md --no-wait").ok(), &["Queued 1 document"]);
    let document = |host: &Host| ask(host, "knowledge.list", json!({})).result()["items"][0].take();
    wait_for("some progress", || document(&host)["indexed"].as_u64() > Some(0));
    host.restart(Signal::KILL, |_| {});
    wait_for("the rest", || document(&host)["status"] == "ready");
    assert_eq!(
        (&document(&host)["indexed"], &status(&host)["passages"]),
        (&json!(700), &json!(700))
    );
    assert_eq!(search(&host, json!({"query": "w699"}))["passages"][0]["number"], 699);
}

#[test]
fn an_agent_searches_and_is_shown_the_sources() {
    let stage = Stage::new(json!({}));
    stage.run("knowledge list").fails(&["tenon enable knowledge"]);
    stage.run("enable knowledge --yes").ok();
    stage.write("guide.md", GUIDE);
    stage.run("knowledge add guide.md").ok();
    let thread = stage.begin(json!([call("knowledge_search", json!({"query": "parking"}))]));
    assert_mentions(
        &stage.answer(&thread),
        &["[knowledge/guide.md > Café guide > Parking, passage 2]\nLeave your car"],
    );
    let tools = stage.tool_names().into_iter().filter(|name| name.starts_with("knowledge"));
    assert_eq!(Vec::from_iter(tools), ["knowledge_read", "knowledge_search"]);
}

#[test]
fn a_command_tells_what_it_leaves_and_replaces_and_a_full_workspace_still_removes() {
    let host = with_knowledge();
    host.write("in/guide.md", GUIDE.repeat(40));
    host.write("in/deck.pptx", "slides");
    std::os::unix::fs::symlink(host.write("private.md", "Secret"), host.path("work/in/link.md"))
        .unwrap();
    let added = host.run("knowledge add in");
    assert_mentions(added.ok(), &["Read 1 document"]);
    assert_mentions(&added.stderr, &["deck.pptx, link.md"]);
    assert_mentions(&host.run("knowledge add in").stderr, &["Replacing knowledge/in/guide.md"]);
    host.run("knowledge tag knowledge/in/guide.md new").ok();
    assert_mentions(host.run("knowledge search steep --tag new").ok(), &["Brewing"]);

    host.run("quota set --storage 4KiB").ok();
    host.run("knowledge remove knowledge/in/guide.md").ok();
    wait_for("its passages to go", || status(&host)["passages"] == 0);
}
