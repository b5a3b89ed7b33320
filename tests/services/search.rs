use rustix::process::Signal;
use serde_json::{Value, json};

use super::{ask, each, with_ledger, write};
use crate::harness::Host;

#[track_caller]
fn found(host: &Host, query: Value) -> Vec<Value> {
    each(&ask(host, "search", query).result(), "key")
}

#[test]
fn words_are_found_whatever_their_case_ending_or_script() {
    let host = with_ledger("");
    let thing = |key: &str, text: &str, tag: &str| json!({"put": [key, {"text": text, "tags": [tag, "all"]}]});
    let things = [
        thing("a", "Brewing coffee at the café", "x"),
        thing("b", "The coffee, the COFFEE!", "y"),
        thing("c", "東京の天気", "x"),
    ];
    write(&host, json!(things)).result();
    assert_eq!(found(&host, json!({"text": "coffees"})), ["b", "a"]);
    assert_eq!(found(&host, json!({"text": "how is coffee brewed in a CAFE?"})), ["a", "b"]);
    assert_eq!(found(&host, json!({"text": "coffee", "tag": "x"})), ["a"]);
    assert_eq!(found(&host, json!({"text": "天気"})), ["c"]);
    for nothing in ["tea", "", "= ' \" \\ @@ --"] {
        assert_eq!(found(&host, json!({"text": nothing})), [] as [Value; 0]);
    }
    write(&host, json!([{"delete": "b"}, thing("a", "Tea", "x")])).result();
    assert_eq!(found(&host, json!({"text": "coffee tea"})), ["a"]);
}

#[test]
fn the_best_document_is_found_among_more_than_a_search_reads() {
    let host = with_ledger("");
    let thing = |n: usize| {
        let text = if n == 1400 {
            "red green blue"
        } else {
            ["red plain", "green plain", "blue plain"][n % 3]
        };
        json!({"put": [n.to_string(), {"text": format!("{text} number{}", n % 100)}]})
    };
    for start in [0, 500, 1000] {
        write(&host, (start..start + 500).map(thing).collect()).result();
    }
    assert_eq!(found(&host, json!({"text": "red green blue"}))[0], "1400");
    assert_eq!(
        found(&host, json!({"text": "plain number7", "limit": 15}))
            .iter()
            .filter(|it| it.as_str().unwrap().ends_with('7'))
            .count(),
        15
    );
    assert_eq!(found(&host, json!({"text": "plain"})).len(), 10);
}

#[test]
fn the_nearest_vectors_are_found_among_those_of_the_same_length() {
    let mut host = with_ledger("");
    let at =
        |degrees: usize| [(degrees as f32).to_radians().cos(), (degrees as f32).to_radians().sin()];
    let thing = |n: usize| json!({"put_with_vector": [n.to_string(), {"tags": [format!("t{}", n % 50)]}, at(n)]});
    write(&host, (0..180).map(thing).collect()).result();
    let near = |host: &Host, tag: Option<&str>| {
        found(host, json!({"vector": [1, -0.1], "limit": 3, "tag": tag}))
    };
    assert_eq!(near(&host, None), ["0", "1", "2"]);
    assert_eq!(near(&host, Some("t7")), ["7", "57", "107"]);
    assert_eq!(near(&host, Some("none")), [] as [Value; 0]);
    assert_eq!(
        ask(&host, "search", json!({"vector": [2, 0], "limit": 1})).result()[0]["score"],
        1.0
    );

    let changes = json!([{"delete": "0"}, {"put_with_vector": ["1", {}, [1, 2, 3]]}, {"put_with_vector": ["2", {}, []]}, {"put": ["3", {}]}]);
    write(&host, changes).result();
    host.restart(Signal::KILL, |_| {});
    assert_eq!(near(&host, None), ["3", "4", "5"]);
    assert_eq!(found(&host, json!({"vector": [1, 1, 1]})), ["1"]);
    assert_eq!(found(&host, json!({"vector": [1]})), [] as [Value; 0]);
}

#[test]
fn a_filter_that_many_pass_narrows_a_search_by_vector() {
    let host = with_ledger("");
    let thing = |n: usize| json!({"put_with_vector": [n.to_string(), {"tags": [if n.is_multiple_of(8) { "few" } else { "most" }]}, [1, n as f32 / 20.0]]});
    for start in [0, 600] {
        write(&host, (start..start + 600).map(thing).collect()).result();
    }
    assert_eq!(
        found(&host, json!({"vector": [1, -0.1], "limit": 3, "tag": "most"})),
        ["1", "2", "3"]
    );
}
