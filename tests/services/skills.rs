use serde_json::json;

use super::{ask, ask_as, blob_files, each};
use crate::agents::script::{Stage, call};
use crate::harness::{Host, assert_mentions, wait_for};
use crate::sandboxes::has_bubblewrap;

fn instructions(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Use when: greeting\n---\n{body}\n")
}

fn add_greeter(host: &Host) {
    host.run("enable skills --yes").ok();
    host.write(
        "greet/SKILL.md",
        format!("\u{feff}{}", instructions("greet", "Run the script.").replace('\n', "\r\n")),
    );
    host.write("greet/references/word.txt", "Hello");
    host.write(
        "greet/scripts/greet.sh",
        "#!/bin/sh\r\necho \"$(cat \"$SKILL_DIR/references/word.txt\"), $1\" | tee out.txt\r\n",
    );
    host.write("greet/scripts/sum.js", "console.log(1 + 2)");
    assert_mentions(host.run("skill add greet").ok(), &["Added greet, version 1"]);
}

#[test]
fn an_agent_sees_descriptions_and_gets_a_body_only_when_it_asks() {
    let stage = Stage::new(json!({}));
    add_greeter(&stage);
    let read = call("skills_read", json!({"name": "Greet", "path": "./references/WORD.txt"}));
    let sum = call("skills_run", json!({"name": "greet", "script": "scripts/sum.js"}));
    let thread = stage.begin(json!([call("skills_load", json!({"name": "greet"})), read, sum]));
    stage.answer(&thread);
    let requests = stage.requests();
    assert!(requests.iter().all(|it| {
        it["messages"][0]["content"].to_string().contains("- greet: Use when: greeting")
    }));
    assert!(!requests[0].to_string().contains("Run the script"));
    let results = stage.results(&thread);
    assert_mentions(&results[0], &["ok: Run the script.", "references/word.txt, scripts/greet.sh"]);
    assert_eq!(results[1..], ["ok: Hello", "ok: 3"]);
}

#[test]
fn a_script_runs_in_the_agents_sandbox_with_its_files_beside_it() {
    let stage = Stage::new(json!({}));
    add_greeter(&stage);
    let greet =
        json!({"name": "greet", "script": "scripts/greet.sh", "arguments": ["$(Ada); 'x'"]});
    stage.call("skills_run", greet.clone()).fails(422, &["linux"]);
    if !has_bubblewrap() {
        return;
    }
    stage.run("enable bubblewrap --yes").ok();
    let thread = stage.begin(json!([call("skills_run", greet.clone()), call("skills_run", greet)]));
    assert_eq!(stage.answer(&thread), "Heard: Hello, $(Ada); 'x'");
    assert_eq!(stage.get("W/files/out.txt?project=personal").text, "Hello, $(Ada); 'x'\n");
    stage
        .call("skills_run", json!({"name": "greet", "script": "references/word.txt"}))
        .fails(422, &["not a script"]);
    stage
        .call("skills_run", json!({"name": "greet", "script": "../../bin/sh"}))
        .fails(404, &["has no file"]);
}

#[test]
fn skills_have_versions_and_only_admins_change_them() {
    let host = Host::start();
    add_greeter(&host);
    assert_mentions(host.run("skill add greet").ok(), &["unchanged"]);
    host.write("greet/SKILL.md", instructions("greet", "Wave."));
    assert_mentions(host.run("skill add greet").ok(), &["version 2"]);
    assert_eq!(blob_files(&host), 5);
    assert_mentions(host.run("skill show greet").ok(), &["version 2", "Wave."]);
    host.run("skill activate greet 1").ok();
    assert_eq!(
        ask(&host, "skills.load", json!({"name": "greet"})).result()["instructions"],
        "Run the script."
    );
    assert_eq!(each(&host.run("skill versions greet --json").json(), "version"), [2, 1]);
    host.run("skill activate greet 3").fails(&["no version 3"]);

    let member = host.new_token("--role member");
    assert_mentions(host.run_as(&member, "skill list").ok(), &["greet"]);
    host.run_as(&member, "skill add greet").fails(&["admins"]);
    ask_as(&host, &member, "skills.remove", json!({"name": "greet"})).fails(403, &["admins"]);
    host.run("skill remove greet --yes").ok();
    host.run("skill show greet").fails(&["no skill `greet`"]);
    wait_for("its files to go", || blob_files(&host) == 0);
}

#[test]
fn an_archive_a_lone_file_and_a_folder_of_skills_go_in_and_a_bad_one_fails_alone() {
    let host = Host::start();
    host.run("enable skills --yes").ok();
    host.write("all/good/SKILL.md", instructions("good", ""));
    host.write("all/bad/SKILL.md", "---\nname: bad\n---\n");
    host.write(
        "lone.md",
        Vec::from_iter(
            format!("\u{feff}{}", instructions("lone", "Ja"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        ),
    );
    host.call(
        "files_write",
        json!({"path": "packed/SKILL.md", "content": instructions("packed", "")}),
    )
    .result();
    host.call("files_zip", json!({"paths": ["packed"], "to": "packed.skill"})).result();
    host.run("files get packed.skill packed.skill").ok();
    host.write("broken.zip", b"PK\x03\x04");
    let added = host.run("skill add all lone.md packed.skill broken.zip missing");
    added.fails(&[
        "3 of 6",
        "all/bad: SKILL.md: its front matter has no `description`",
        "broken.zip: it is not a ZIP",
        "missing",
    ]);
    assert_eq!(each(&host.run("skill list --json").json(), "name"), ["good", "lone", "packed"]);
}
