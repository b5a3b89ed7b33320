//! The console's files, and a browser's sign-in. `interop console` drives a real browser.

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Host, PASSWORD, Reply};

/// What a browser holds.
pub(super) struct Session {
    cookie: String,
    key: String,
}

impl Session {
    pub(super) fn attempt(host: &Host, credentials: Value) -> Reply {
        Reply::to(host.anonymous(Method::POST, "/v1/session").json(&credentials))
    }

    #[track_caller]
    pub(super) fn begin(host: &Host, credentials: Value) -> Self {
        let reply = Self::attempt(host, credentials);
        reply.result();
        let (cookie, flags) =
            reply.headers["set-cookie"].to_str().unwrap().split_once(';').unwrap();
        assert!(flags.contains("HttpOnly") && flags.contains("SameSite=Strict"), "{flags}");
        Self { cookie: cookie.into(), key: reply.body["key"].as_str().unwrap().into() }
    }

    pub(super) fn ask(&self, host: &Host, method: Method, path: &str) -> Reply {
        // A cookie is named for its host's port, and a restart here takes another.
        let port = host.url.rsplit_once(':').unwrap().1;
        let cookies = format!("a=b; tenon-{port}={}", self.cookie.split_once('=').unwrap().1);
        let request = host.anonymous(method, path).header("cookie", cookies);
        Reply::to(request.header("tenon-session", &self.key))
    }
}

fn link_in(text: &str) -> Value {
    json!({"link": text.split_once("#link=").unwrap().1.split_whitespace().next()})
}

#[test]
fn neither_half_of_a_session_works_alone_or_from_another_site() {
    let host = Host::start();
    host.new_user("ada", "--role viewer");
    let login = |password| json!({"password": {"user": "ada", "password": password}});
    Session::attempt(&host, login("not her password")).fails(401, &["wrong"]);
    let session = Session::begin(&host, login(PASSWORD));
    assert_eq!(session.ask(&host, Method::GET, "/v1/me").body["who"], "ada");

    let me = || host.anonymous(Method::GET, "/v1/me");
    Reply::to(me().header("cookie", &session.cookie)).fails(401, &[]);
    Reply::to(me().header("tenon-session", &session.key)).fails(401, &[]);
    host.get_as(session.cookie.split_once('=').unwrap().1, "/v1/me").fails(401, &[]);
    let both = me().header("cookie", &session.cookie).header("tenon-session", &session.key);
    Reply::to(both.header("origin", "http://localhost:1")).fails(403, &["may not use this host"]);

    let ended = session.ask(&host, Method::POST, "/v1/logout");
    assert!(ended.headers["set-cookie"].to_str().unwrap().contains("Max-Age=0"));
    session.ask(&host, Method::GET, "/v1/me").fails(401, &[]);
}

#[test]
fn the_first_link_works_once_and_its_session_ends_with_the_administrators_token() {
    let mut host = Host::start();
    let link = link_in(&host.output());
    let session = Session::begin(&host, link.clone());
    Session::attempt(&host, link).fails(401, &["has been used", "tenon console"]);
    host.restart(Signal::KILL, |_| {});
    assert!(!host.output().contains("#link="));
    let me = session.ask(&host, Method::GET, "/v1/me").body;
    assert_eq!((&me["who"], &me["host_admin"]), (&json!("administrator"), &json!(true)));

    std::fs::remove_file(host.path("data/admin.token")).unwrap();
    host.restart(Signal::KILL, |_| {});
    session.ask(&host, Method::GET, "/v1/me").fails(401, &[]);
}

#[test]
fn a_link_gives_no_more_than_its_maker_has() {
    let host = Host::start();
    host.run_as(&host.new_token("--role admin"), "console").fails(&["an API token cannot"]);
    let ada = host.new_user("ada", "--role viewer");
    let session = Session::begin(&host, link_in(host.run_as(&ada, "console").ok()));
    assert_eq!(
        session.ask(&host, Method::GET, "/v1/me").body["roles"],
        json!({"default": "viewer"})
    );

    let late = link_in(host.run_as(&ada, "console").ok());
    host.run_as(&ada, "user logout").ok();
    Session::attempt(&host, late).fails(401, &["never valid"]);
}

#[test]
fn the_consoles_files_are_served_under_a_strict_policy_and_nothing_beside_them() {
    let home = crate::harness::Home::new();
    home.write("dist/index.html", "<title>page</title>");
    home.write("dist/assets/a.js", "script");
    home.write("secret", "beside it");
    home.run("serve --console nowhere").fails(&["no index.html"]);
    let host = Host::in_home(home, |serve| _ = serve.args(["--console", "dist"]));
    let get = |path| Reply::to(host.anonymous(Method::GET, path));
    for path in ["/", "/console/w/default/chat", "/console/..%2Fsecret", "/console//etc/passwd"] {
        let page = get(path);
        assert_eq!(page.text, "<title>page</title>", "{path}");
        let policy = page.headers["content-security-policy"].to_str().unwrap();
        assert!(policy.contains("default-src 'none'") && !policy.contains("unsafe"));
    }
    assert_eq!(get("/console/assets/a.js").headers["content-type"], "text/javascript");
    get("/console/assets/gone.js").fails(404, &[]);
}

#[test]
fn the_built_in_console_is_served_or_its_page_says_what_is_missing() {
    let host = Host::start();
    let page = Reply::to(host.anonymous(Method::GET, "/console/"));
    match tenon_console::FILES {
        Ok(_) => assert!(page.text.contains("/console/assets/"), "{}", page.text),
        Err(cause) => {
            eprintln!("skipped in part: this build has no console, since {cause}");
            assert_eq!((page.status, page.text.contains("Node.js 20.19")), (503, true));
        }
    }
}
