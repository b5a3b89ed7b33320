//! `tenon run`: a component with no host.

use serde_json::json;

use crate::harness::{Home, Host, Ran, assert_mentions, fixture};

fn run(home: &Home, name: &str, more: &str) -> Ran {
    Host::fill_cache();
    Ran::of(home.command("run").arg(fixture(name)).args(more.split_whitespace()))
}

#[test]
fn it_lists_the_tools_or_calls_one_and_leaves_no_data_folder() {
    let home = Home::new();
    assert_mentions(run(&home, "word-count", "").ok(), &["word-count_count", "text"]);
    assert_eq!(
        run(&home, "word-count", "--json").json()["tools"][0]["input_schema"]["required"],
        json!(["text"])
    );
    for function in ["count", "word-count_count"] {
        assert_eq!(
            run(&home, "word-count", &format!(r#"{function} {{"text":"a\tb"}}"#)).ok(),
            "2\n"
        );
    }
    let quiet = run(&home, "word-count", r#"count {"text":""}"#);
    assert_eq!(
        (quiet.ok(), quiet.stderr.lines().all(|line| line.starts_with("Compiling"))),
        ("0\n", true)
    );
    assert_eq!(run(&home, "shapes", r#"echo_u8 {"value":1}"#).json(), 1);
    run(&home, "word-count", "cuont").fails(&["no function `cuont`", "`count`"]);
    assert!(!home.path("data").exists());
}

#[test]
fn it_takes_grant_flags_and_its_hints_name_them() {
    let home = Home::new();
    home.write("here.txt", "here");
    let read = r#"fs_read {"path":"here.txt"}"#;
    run(&home, "probe", read).fails(&["run it again with `--allow-files"]);
    assert_eq!(run(&home, "probe", &format!("{read} --allow-files read")).json(), "here");
    assert_eq!(run(&home, "probe", "env --config a=b").json()["a"], "b");
    run(&home, "probe", "spin --timeout 100ms").fails(&["time limit of 100ms"]);
}

#[test]
fn an_image_is_pointed_out_and_printed_on_request() {
    let home = Home::new();
    assert_mentions(&run(&home, "probe", "image").stderr, &["--full"]);
    assert_eq!(run(&home, "probe", "image --full").json()["content"][0]["mime_type"], "image/gif");
}

#[test]
#[cfg(target_os = "linux")]
fn with_little_address_space_it_does_without_the_pool_and_says_so() {
    let home = Home::new();
    let tenon = home.command("");
    let mut limited = std::process::Command::new("/bin/sh");
    limited.args(["-c", r#"ulimit -v 8000000 && exec "$@""#, "sh"]).arg(tenon.get_program());
    limited.envs(tenon.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let ran = Ran::of(limited.args(["run", fixture("word-count"), "count", r#"{"text":"a b c"}"#]));
    assert_eq!(ran.json(), 3);
    assert_mentions(&ran.stderr, &["cannot reserve the instance pool"]);
}
