use std::time::{SystemTime, UNIX_EPOCH};

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{ask, blob_files, keys, with_ledger, write};
use crate::harness::wait_for;

#[test]
fn an_index_gives_its_ranges_in_order_a_page_at_a_time() {
    let host = with_ledger("");
    let thing = |n: i64| json!({"put": [format!("k{n:02}"), {"group": if n % 2 == 0 { "even" } else { "odd" }, "rank": 5 - n / 4}]});
    write(&host, (0..40).map(thing).collect()).result();
    let range = json!({"index": "rank", "equal": ["even"], "from": -1, "below": 1.5});
    assert_eq!(keys(&host, range.clone()), ["k24", "k26", "k20", "k22", "k16", "k18"]);
    assert_eq!(ask(&host, "find", range).result()["count"], 6);
    assert_eq!(keys(&host, json!({"from": "k38"})), ["k38", "k39"]);

    for descending in [false, true] {
        let mut query = json!({"index": "rank", "equal": ["odd"], "descending": descending});
        let (whole, mut paged) = (keys(&host, query.clone()), Vec::new());
        query["limit"] = 3.into();
        while paged.is_empty() || !query["after"].is_null() {
            let mut page = ask(&host, "find", query.clone()).result();
            paged.extend(super::each(&page["items"], "key"));
            query["after"] = page["next"].take();
        }
        assert_eq!((paged.len(), &paged[0]), (20, &json!(if descending { "k03" } else { "k37" })));
        assert_eq!(paged, whole);
    }
    write(&host, json!([{"delete": "k37"}, {"put": ["k39", {"group": "even"}]}])).result();
    assert_eq!(keys(&host, json!({"index": "rank", "equal": ["odd"], "limit": 1})), ["k33"]);
    assert_eq!(keys(&host, json!({"index": "rank", "equal": ["even", null]})), ["k39"]);
}

#[test]
fn a_document_comes_back_as_it_was_written_whatever_its_key() {
    let mut host = with_ledger("");
    let value = json!({"big": u64::MAX, "id": "things:1", "when": "2027-01-01T00:00:00Z", "group": "it's \u{0} \\"});
    for key in ["", "'; REMOVE TABLE d_things; --", "\u{0}\u{1}", "⟨a⟩", "1"] {
        write(&host, json!([{"put": [key, value]}])).result();
        let found = ask(&host, "find", json!({"equal": [key]})).result();
        assert_eq!(
            (&found["items"], &found["count"]),
            (&json!([{"key": key, "value": value}]), &json!(1))
        );
    }
    host.restart(Signal::KILL, |_| {});
    assert_eq!(
        ask(&host, "find", json!({"index": "rank", "equal": [value["group"]]})).result()["count"],
        5
    );
}

#[test]
fn a_transaction_that_fails_or_breaks_a_unique_index_writes_nothing() {
    let host = with_ledger("");
    let owned = |key: &str| json!({"put": [key, {"owner": {"email": "a@example.com"}}]});
    write(&host, json!([owned("first"), {"put": ["none", {}]}, {"put": ["other", {}]}])).result();
    let more = json!({"put": ["more", 1]});
    write(&host, json!([more, {"keep": ["b", "x"]}, owned("second")]))
        .fails(409, &["unique index `email`"]);
    write(&host, json!([more, {"publish": ["ping.a", 1, null]}, {"fail": "no"}]))
        .fails(422, &["no"]);
    assert_eq!(keys(&host, json!({})), ["first", "none", "other"]);
    assert_eq!(keys(&host, json!({"index": "email", "equal": ["a@example.com"]})), ["first"]);
    wait_for("the unused upload to go", || blob_files(&host) == 0);
    write(&host, json!([{"delete": "first"}, owned("second")])).result();
}

#[test]
fn each_limit_is_refused_with_its_cause() {
    let host = with_ledger("");
    let many = |step: &dyn Fn(usize) -> Value, count: usize| Value::from_iter((0..count).map(step));
    let words = |n: usize| (0..7000).map(|word| format!("w{n}x{word} ")).collect::<String>();
    for (steps, cause) in [
        (json!([{"put": ["a", "x".repeat(256 << 10)]}]), "a document may be at most 256"),
        (json!([{"put": ["k".repeat(513), 1]}]), "a key or a name"),
        (json!([{"put": ["a", {"group": "x".repeat(3000)}]}]), "one index"),
        (json!([{"put": ["a", {"text": "x ".repeat(40_000)}]}]), "searchable text"),
        (json!([{"put_with_vector": ["a", 1, [0, 0]]}]), "not all of them 0"),
        (json!([{"put_with_vector": ["a", 1, vec![1; 4097]]}]), "up to 4096"),
        (json!([{"publish": ["Not:valid", 1, null]}]), "not a valid topic"),
        (json!([{"publish": ["a", "x".repeat(64 << 10), null]}]), "data of an event"),
        (json!([{"append": ["undeclared", "a", [[1, 1]]]}]), "no series"),
        (many(&|n| json!({"put": [n.to_string(), 1]}), 1001), "at most 1000"),
        (many(&|n| json!({"put": [n.to_string(), "x".repeat(200 << 10)]}), 45), "one transaction"),
        (many(&|n| json!({"put": [n.to_string(), {"text": words(n)}]}), 20), "too many words"),
    ] {
        let reply = write(&host, steps);
        assert!(
            [400, 422].contains(&reply.status) && reply.text.contains(cause),
            "{cause}: {}",
            reply.text
        );
    }
    assert_eq!(keys(&host, json!({})), [] as [Value; 0]);
    ask(&host, "find", json!({"limit": 257})).fails(400, &["from 1 to 256"]);
    ask(&host, "find", json!({"after": "zz"})).fails(400, &["not the `next`"]);
    ask(&host, "find", json!({"index": "nope"})).fails(422, &["no index `nope`"]);
    ask(&host, "find", json!({"index": "email", "equal": [1, 2]})).fails(400, &["more conditions"]);
}

#[test]
fn a_full_workspace_refuses_writes_and_still_deletes() {
    let host = with_ledger("");
    let used = || host.get("W/quota").body["storage_used"].as_u64().unwrap();
    let large = "x".repeat(100_000);
    write(&host, json!([{"put": ["a", large]}, {"keep": ["b", large]}])).result();
    assert!((200_000..220_000).contains(&used()), "{}", used());
    host.run("quota set --storage 250KB").ok();
    write(&host, json!([{"put": ["c", large]}]))
        .fails(422, &["storage is full", "tenon quota set"]);
    write(&host, json!([{"keep": ["c", "y".repeat(100_000)]}])).fails(422, &["storage is full"]);
    host.run("quota set --storage 4KiB").ok();
    write(&host, json!([{"put": ["a", large[1..]]}, {"publish": ["shrunk", 1, null]}]))
        .fails(422, &["is full"]);
    write(&host, json!([{"put": ["a", large[..9]]}, {"publish": ["shrunk", 1, null]}])).result();
    write(&host, json!([{"delete": "a"}, {"delete_blob": "b"}])).result();
    assert!(used() < 10_000);
}

#[test]
fn edges_are_followed_either_way() {
    let host = with_ledger("");
    let link = |source: &str, target: &str, data: u8| json!({"link": [source, target, data]});
    write(
        &host,
        json!([link("a", "c", 1), link("a", "b", 2), link("ab", "c", 3), link("a", "c", 4)]),
    )
    .result();
    let edges = |query: Value| ask(&host, "edges", query).result();
    assert_eq!(edges(json!({"source": "a"}))["items"], json!([["a", "b", 2], ["a", "c", 4]]));
    let first = edges(json!({"target": "c", "limit": 1}));
    assert_eq!(first["items"], json!([["a", "c", 4]]));
    assert_eq!(
        edges(json!({"target": "c", "after": first["next"]})),
        json!({"items": [["ab", "c", 3]], "next": null})
    );
    write(&host, json!([{"unlink": ["a", "c"]}])).result();
    assert_eq!(edges(json!({"source": "a", "target": "c"}))["items"], json!([]));
    assert_eq!(edges(json!({"source": "a", "target": "b"}))["items"], json!([["a", "b", 2]]));
}

#[test]
fn points_are_ordered_replaced_aggregated_and_expired() {
    let host = with_ledger("");
    let hour = 3_600_000_u64;
    let append = |series: &str, key: &str, points: Value| {
        write(&host, json!([{"append": [series, key, points]}])).result()
    };
    append("readings", "a", json!([[hour + 5, 4], [10, 1], [20, 9]]));
    append("readings", "a", json!([[20, 3], [15, -2]]));
    append("readings", "ab", json!([[12, 100]]));
    let read = |name: &str, from: u64, below: u64, width: Option<u64>| {
        ask(
            &host,
            "series",
            json!({"name": name, "key": "a", "from": from, "below": below, "width": width}),
        )
        .result()
    };
    assert_eq!(
        read("readings", 11, u64::MAX, None),
        json!([[15, -2.0], [20, 3.0], [hour + 5, 4.0]])
    );
    assert_eq!(read("readings", 0, 20, None), json!([[10, 1.0], [15, -2.0]]));
    let windows = json!([[0, 3, 2.0, -2.0, 3.0, 1.0, 3.0], [hour, 1, 4.0, 4.0, 4.0, 4.0, 4.0]]);
    assert_eq!(read("readings", 0, 2 * hour, Some(hour)), windows);

    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64;
    append("recent", "a", json!([[now - 2 * hour, 1], [now - hour + 3000, 2], [now, 3]]));
    wait_for("a point to expire", || read("recent", 0, u64::MAX, None) == json!([[now, 3.0]]));
    append("readings", "a", (0..10_000).map(|n| json!([5 * hour + n, 1])).collect());
    assert_eq!(read("readings", 5 * hour, 6 * hour, Some(hour))[0][1], 10_000);
}

#[test]
fn a_blobs_file_lasts_as_long_as_some_name_has_it() {
    let host = with_ledger("");
    write(
        &host,
        json!([{"keep": ["a", "same"]}, {"keep": ["b", "same"]}, {"keep": ["empty", ""]}]),
    )
    .result();
    assert_eq!(blob_files(&host), 2);
    write(&host, json!([{"keep": ["a", "other"]}, {"delete_blob": "empty"}])).result();
    assert_eq!(
        ["a", "b", "empty"].map(|name| ask(&host, "blob", json!({"name": name})).result()),
        [json!("other"), json!("same"), json!(null)]
    );
    write(&host, json!([{"delete_blob": "b"}])).result();
    wait_for("the unused files to go", || blob_files(&host) == 1);
}
