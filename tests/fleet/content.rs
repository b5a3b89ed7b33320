use reqwest::Method;
use serde_json::{Value, json};

use super::{Peer, host_with};
use crate::harness::{Host, Reply};

fn publish(host: &Host, text: &str, line: &str) {
    host.write("file.ogg", text);
    host.run(&format!("content publish {line} file.ogg")).ok();
}

/// Gives what it has fetched and dropped.
fn sync(device: &mut Peer, have: &mut Value) -> Vec<String> {
    let manifest =
        device.ask("content.manifest", json!({"locales": ["fr_CA", "en"], "have": have}));
    let mut done = Vec::new();
    for item in manifest["fetch"].as_array().unwrap() {
        done.push(device.download("content", &item["path"], None).1);
        have[item["id"].as_str().unwrap()] = item["sha256"].as_str().unwrap()[..8].into();
    }
    for id in manifest["remove"].as_array().unwrap() {
        have.as_object_mut().unwrap().remove(id.as_str().unwrap());
        done.push(format!("drop {}", id.as_str().unwrap()));
    }
    done
}

#[test]
fn a_device_syncs_only_what_has_changed_and_only_what_it_may_have() {
    let (host, have) = (host_with("content"), &mut json!({}));
    let lamp = &mut Peer::device(&host, 1, "--name lamp --owner administrator");
    for (text, line) in [
        ("ding", "chime --free"),
        ("fox", "story-fox --locale en"),
        ("renard", "story-fox --locale FR"),
        ("step", "dance"),
    ] {
        publish(&host, text, line);
    }
    assert_eq!(sync(lamp, have), ["ding"]);
    assert_eq!(lamp.download("content", &json!("items/dance/any/1"), None).0, "403");
    host.run("content entitle story-* --person administrator --for 30d").ok();
    host.run("content entitle dance --device lamp").ok();
    assert_eq!(sync(lamp, have), ["step", "renard"]);

    publish(&host, "ding", "chime");
    assert_eq!(sync(lamp, have), [""; 0]);
    publish(&host, "dong", "chime");
    host.run("content revoke dance --device lamp").ok();
    host.run("content remove story-fox --locale fr").ok();
    assert_eq!(sync(lamp, have), ["dong", "fox", "drop dance"]);
    host.run("content edit chime --current 1").ok();
    assert_eq!(sync(lamp, have), ["ding"]);
    lamp.fails("PUT services/content/http/items/chime/any", json!({}), 403, "admin");
}

#[test]
fn a_services_download_is_never_a_page_and_needs_a_token_unless_its_manifest_says() {
    let host = host_with("content");
    let put = host.request(
        Method::PUT,
        "W/services/content/http/items/page/any?kind=image&free=true&mime_type=text/html",
    );
    Reply::to(put.body("<script>")).result();
    let path = "W/services/content/http/items/page/any/1";
    let page = host.get_as(&host.new_token("--role member"), path);
    let fields = ["content-type", "content-security-policy"]
        .map(|name| page.headers[name].to_str().unwrap());
    assert_eq!((&*page.text, fields), ("<script>", ["application/octet-stream", "sandbox"]));
    Reply::to(host.anonymous(Method::GET, path)).fails(401, &["needs a token"]);
    host.add("ledger", "");
    host.get("W/services/ledger/http/who").fails(403, &["not for this caller"]);
}
