use serde_json::{Value, json};

use super::with_project;
use crate::harness::{Editor, Host};

#[test]
fn doc_comments_types_and_options_reach_an_editor() {
    let host = Host::start();
    let listed = Editor::open(&mut host.command("mcp")).ask("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    let tool = |name: &str| -> &Value { tools.iter().find(|tool| tool["name"] == name).unwrap() };

    let convert = tool("time_convert");
    assert!(convert["description"].as_str().unwrap().starts_with("Gives a time as it reads"));
    assert_eq!(convert["inputSchema"]["required"], json!(["time", "to"]));
    assert!(convert["inputSchema"]["properties"]["to"]["description"].is_string());
    assert_eq!(convert["outputSchema"]["properties"]["unix"]["type"], "integer");
    assert_eq!(convert["annotations"]["readOnlyHint"], true);
    assert_eq!(tool("files_move")["annotations"]["readOnlyHint"], false);
}

#[test]
fn a_reply_has_text_or_an_image_for_models_beside_its_value() {
    let host = with_project("files", "");
    host.write("a.txt", "one\r\ntwo\r\n");
    host.write("a.gif", "GIF89a");
    let mut editor = Editor::open(&mut host.command("mcp"));

    let text = editor.call("files_read", json!({"path": "a.txt"}));
    assert_eq!(text["content"], json!([{"type": "text", "text": "1\tone\n2\ttwo\n"}]));
    assert_eq!(text["structuredContent"]["content"], "one\r\ntwo\r\n");
    let image = editor.call("files_read", json!({"path": "a.gif"}));
    let part = json!({"type": "image", "mimeType": "image/gif", "data": "R0lGODlh"});
    assert!(image["content"].as_array().unwrap().contains(&part), "{image}");
}

#[test]
fn a_misspelt_argument_is_refused_also_in_a_flattened_struct() {
    let host = with_project("fetch", "");
    host.call("fetch_url", json!({"url": "", "ofset": 1})).fails(400, &["ofset"]);
}

#[test]
fn a_tool_without_a_folder_is_told_the_grant() {
    let host = Host::start();
    host.run("enable files --reset").ok();
    host.call("files_list", json!({})).fails(422, &["not granted", "--allow-files"]);
}
