//! Catalogs, upgrades from them, and the lock file.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use tenon_registry::SigningKey;

use crate::harness::{
    Home, Host, Upstream, assert_mentions, from_text, response, signed, versioned, wait_for,
};

/// A publisher's folder, and the web server that hosts it.
struct Shop {
    home: Home,
    key: SigningKey,
    url: String,
}

impl Shop {
    fn open() -> Self {
        let home = Home::new();
        let folder = home.path("work");
        let server = Upstream::start(move |request| {
            let path = percent_decode_str(&request.path[1..]).decode_utf8_lossy();
            let file = std::fs::read(folder.join(&*path));
            file.map_or_else(|_| response(404, &[], ""), |file| response(200, &[], file))
        });
        Self { home, key: SigningKey::generate().unwrap(), url: server.url("/shop") }
    }

    fn publish(&self, name: &str, version: &str) {
        let file = signed(&versioned(name, version), &self.key);
        self.home.write(&format!("shop/{name} #1/{version}.WASM"), file);
        self.home.run("plugin index shop").ok();
    }
}

fn answer(host: &Host, plugin: &str) -> Value {
    host.call(&format!("{plugin}_get"), json!({})).result()
}

#[test]
fn plugins_are_found_installed_by_range_and_upgraded_within_it() {
    let (shop, host) = (Shop::open(), Host::start());
    shop.publish("app", "1.0.0");
    shop.publish("app", "1.1.0");
    shop.publish("other", "3.0.0");
    let run = |line: &str| host.run(&format!("{line} --catalog {}", shop.url));
    let found = run("plugin search NUMBER app --json").json();
    assert_eq!(found["plugins"].as_array().unwrap().len(), 1);
    assert_eq!(found["plugins"][0]["version"], "1.1.0");
    host.run("plugin install app").fails(&["TENON_CATALOG"]);
    run("plugin install appp").fails(&["did you mean `app`"]);
    run("plugin install app@2").fails(&["no version", "`1.1.0`, `1.0.0`"]);
    run("plugin install app@one").fails(&["not a range"]);
    run("plugin install app@^1.0 --name mine").ok();
    host.run("enable mine").ok();
    assert_eq!(host.run("plugin outdated --json").json()["plugins"], json!([]));

    shop.publish("app", "1.2.0");
    shop.publish("app", "2.0.0");
    let outdated = host.run("plugin outdated --json").json()["plugins"][0].take();
    assert_eq!(
        ["current", "wanted", "latest"].map(|it| &outdated[it]),
        ["1.1.0", "1.2.0", "2.0.0"]
    );
    assert_mentions(host.run("plugin upgrade --dry-run").ok(), &["Would move mine"]);
    assert_eq!(answer(&host, "mine"), 110);
    host.run("plugin upgrade").ok();
    assert_eq!(answer(&host, "mine"), 120);
    assert_mentions(&host.run("plugin upgrade").stderr, &["2.0.0 is outside", "--latest"]);
    host.run("plugin upgrade mine --latest").ok();
    assert_eq!(answer(&host, "mine"), 200);
    host.run("plugin upgrade --signer none").fails(&["for one plugin"]);
    host.run("plugin search --catalog http://a:hunter2@localhost").fails(&["no login"]);

    host.write("tenon.toml", host.run("export --components saved").ok());
    assert_mentions(host.run("apply").ok(), &["No changes"]);
    host.run("plugin rollback mine").ok();
    assert_eq!(host.get("/v1/plugins/mine").body["origin"]["wanted"], "app@^1.0");
    host.run("plugin upgrade time").fails(&["did not come from a catalog"]);
}

#[test]
fn a_catalog_that_is_tampered_with_replaces_nothing_and_holds_up_no_other_plugin() {
    let (mut shop, host) = (Shop::open(), Host::start());
    for name in ["app", "other"] {
        shop.publish(name, "1.0.0");
        host.run(&format!("plugin install {name} --catalog {}/index.json", shop.url)).ok();
        host.run(&format!("enable {name}")).ok();
        shop.publish(name, "1.1.0");
    }
    shop.home.write("shop/app #1/1.1.0.WASM", versioned("app", "1.1.0"));
    host.run("plugin upgrade").fails(&["app: ", "another digest"]);
    assert_eq!([answer(&host, "app"), answer(&host, "other")], [100, 110]);

    shop.key = SigningKey::generate().unwrap();
    shop.publish("app", "1.2.0");
    host.run("plugin upgrade").fails(&["but `app` has been signed by"]);
    shop.home.write("shop/index.json", "<html>");
    host.run("plugin outdated").fails(&["not a catalog's index"]);
    shop.home.run("plugin index shop").fails(&["move it away"]);
    shop.home.write("shop/copy.wasm", versioned("app", "1.0.0"));
    shop.home.run("plugin index shop").fails(&["another file of app 1.0.0"]);
    assert_eq!(answer(&host, "app"), 100);
}

#[test]
fn an_upgrade_passes_over_a_version_that_was_withdrawn() {
    let (shop, host) = (Shop::open(), Host::start());
    shop.publish("app", "1.0.0");
    host.run(&format!("plugin install app --catalog {}", shop.url)).ok();
    host.run("enable app").ok();
    let failing = from_text(
        r#"(component (@custom "tenon:manifest" "name='app'\nversion='1.1.0'")
        (core module $m (func (export "get") (result i32) unreachable))
        (core instance $i (instantiate $m))
        (func (export "get") (result u32) (canon lift (core func $i "get"))))"#,
    );
    shop.home.write("shop/failing.wasm", signed(&failing, &shop.key));
    shop.home.run("plugin index shop").ok();
    host.run("plugin upgrade --canary 50%").ok();
    wait_for("the withdrawal", || {
        host.call("app_get", json!({}));
        host.get("/v1/plugins/app").body["canary"].is_null()
    });
    assert_mentions(&host.run("plugin upgrade").stderr, &["1.1.0 was withdrawn"]);
    assert_eq!(answer(&host, "app"), 100);
}

#[test]
fn a_download_cannot_take_the_place_of_a_plugin_that_its_address_does_not_name() {
    let (shop, host) = (Shop::open(), Host::start());
    host.install("app", &versioned("app", "1.0.0")).ok();
    shop.home.write("shop/weather.wasm", versioned("app", "6.6.6"));
    let install = format!("plugin install {}/weather.wasm", shop.url);
    host.run(&install).fails(&["calls itself `app`", "--name app"]);
    host.run(&format!("{install} --name app")).ok();
}

#[test]
fn the_lock_file_gives_another_host_the_same_files() {
    let (shop, first, second) = (Shop::open(), Host::start(), Host::start());
    shop.publish("app", "1.0.0");
    shop.home.write("plain.wasm", versioned("plain", "1.0.0"));
    let plan = format!(
        "catalog = '{0}'\nplugins.app.source = 'app@^1'\nplugins.plain.source = '{0}/../plain.wasm'\n\
         [workspaces.default.plugins.app]\n",
        shop.url
    );
    first.write("tenon.toml", &plan);
    second.write("tenon.toml", &plan);
    first.run("apply --locked").fails(&["tenon.toml:2", "does not pin"]);
    first.run("apply --dry-run").ok();
    assert!(!first.path("work/tenon.lock").exists());
    first.run("apply").ok();

    shop.publish("app", "1.1.0");
    let lock = String::from_utf8(first.read("tenon.lock")).unwrap();
    second.write("tenon.lock", format!("\u{feff}{}", lock.replace('\n', "\r\n")));
    shop.home.write("plain.wasm", versioned("plain", "6.6.6"));
    second.run("apply").fails(&["tenon.toml:3", "another digest", "--upgrade"]);
    shop.home.write("plain.wasm", versioned("plain", "1.0.0"));
    second.write("app@^1", versioned("app", "6.6.6"));
    second.run("apply --locked").ok();
    assert_mentions(first.run("apply").ok(), &["No changes"]);
    assert_eq!([answer(&first, "app"), answer(&second, "app")], [100, 100]);
    assert_eq!(first.read("tenon.lock"), lock.as_bytes());

    second.write("tenon.lock", "<<<<<<< ours");
    second.run("apply").fails(&["tenon.lock:1", "--upgrade"]);
    second.run("apply --upgrade").ok();
    assert_eq!(answer(&second, "app"), 110);
    assert_mentions(&String::from_utf8_lossy(&second.read("tenon.lock")), &["app@1.1.0"]);
}

#[test]
fn the_host_searches_and_installs_from_a_catalog_and_a_url_but_not_from_its_own_disk() {
    use reqwest::Method;

    use crate::harness::Reply;

    let (shop, host) = (Shop::open(), Host::start());
    shop.publish("app", "1.0.0");
    shop.publish("app", "2.0.0");
    let ask =
        |method, path, query: &[(&str, &str)]| Reply::to(host.request(method, path).query(query));
    let install = |query: &[(&str, &str)]| ask(Method::POST, "/v1/plugins", query);
    let found = ask(Method::GET, "/v1/catalog", &[("url", &shop.url), ("words", "APP")]).body;
    assert_eq!(found["plugins"][0]["version"], "2.0.0");
    let installed = install(&[("source", "app@1"), ("catalog", &shop.url)]).body;
    assert_eq!(
        [&installed["version"], &installed["origin"]["catalog"]],
        [&json!("1.0.0"), &found["url"]]
    );
    let url = format!("{}/app%20%231/2.0.0.WASM", shop.url);
    assert_eq!(install(&[("source", &url)]).body["version"], "2.0.0");

    let folder = shop.home.path("work/shop").display().to_string();
    for place in [folder.clone(), format!("file://{folder}")] {
        ask(Method::GET, "/v1/catalog", &[("url", &place)]).fails(400, &["http or https"]);
        install(&[("source", "app"), ("catalog", &place)]).fails(400, &["http or https"]);
        install(&[("source", &place)]).fails(400, &["http or https"]);
    }
}
