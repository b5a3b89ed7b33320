//! Secrets whose value is an access token. A real OAuth server is in tests/interop/identity.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine as _;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;
use url::{Url, form_urlencoded};

use crate::harness::{Host, Received, Reply, Upstream, response};

const CLIENT_SECRET: &str = "client+secret/1";

#[derive(Default)]
struct State {
    issued: u32,
    /// Of the tokens that it issues. With 0, each is due for renewal at once.
    life: u64,
    /// Each works once, and names whom it is for.
    refresh_tokens: HashMap<String, String>,
    refuses_up_to: u32,
    takes_basic: bool,
    withholds_refresh: bool,
}

/// An OAuth server at `/token`, and elsewhere an API that says whose token it got. A code is a
/// person's name, a space, and the PKCE challenge.
struct Vendor {
    server: Upstream,
    state: Arc<Mutex<State>>,
}

impl Vendor {
    fn start(life: u64) -> Self {
        let state = Arc::new(Mutex::new(State { life, takes_basic: true, ..State::default() }));
        let shared = state.clone();
        Self {
            server: Upstream::start(move |request| answer(&mut shared.lock().unwrap(), &request)),
            state,
        }
    }

    fn host(&self, flags: &str) -> Host {
        let (host, address) = (Host::start(), &self.server.address);
        let set = format!(
            "secret set API --host {address} --token-url http://{address}/token --client-id app {flags}"
        );
        host.pipe(&set, CLIENT_SECRET.as_bytes()).ok();
        host.add("probe", &format!("--allow-host {address} --secret API"));
        host
    }

    fn call(&self, host: &Host, token: &str) -> Reply {
        let request =
            json!({"url": self.server.url("/api"), "header": "authorization", "variable": "API"});
        host.call_as(token, "probe_http_with", request)
    }

    fn says(&self, host: &Host, token: &str) -> String {
        self.call(host, token).result()["body"].as_str().unwrap().into()
    }
}

fn answer(state: &mut State, request: &Received) -> Vec<u8> {
    if request.path != "/token" {
        let token = request.header("authorization");
        let (person, number) = token.strip_prefix("access-").unwrap().rsplit_once('-').unwrap();
        let status = if number.parse::<u32>().unwrap() <= state.refuses_up_to { 401 } else { 200 };
        return response(status, &[], format!("{person} {number} {token}"));
    }
    let form: HashMap<String, String> =
        form_urlencoded::parse(&request.body).into_owned().collect();
    let is_client = match state.takes_basic {
        true => {
            request.header("authorization")
                == format!("Basic {}", BASE64_STANDARD.encode("app:client%2Bsecret%2F1"))
        }
        false => form.get("client_secret").is_some_and(|it| it == CLIENT_SECRET),
    };
    if !is_client {
        return response(401, &[], r#"{"error": "invalid_client"}"#);
    }
    let person = match form["grant_type"].as_str() {
        "client_credentials" => Some(form["scope"].replace(' ', "+")),
        "refresh_token" => state.refresh_tokens.remove(&form["refresh_token"]),
        _ => {
            let challenge =
                BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, form["code_verifier"].as_bytes()));
            form["code"].strip_suffix(&format!(" {challenge}")).map(Into::into)
        }
    };
    let Some(person) = person else {
        return response(
            400,
            &[],
            json!({"error": "invalid_grant", "error_description": format!("{form:?}")}).to_string(),
        );
    };
    state.issued += 1;
    let (access, refresh) =
        (format!("access-{person}-{}", state.issued), format!("refresh-{}", state.issued));
    state.refresh_tokens.insert(refresh.clone(), person);
    let refresh = Some(refresh).filter(|_| !state.withholds_refresh);
    response(
        200,
        &[],
        json!({"access_token": access, "refresh_token": refresh, "expires_in": state.life})
            .to_string(),
    )
}

/// Does what a browser would with the link, and gives the address that it comes back to.
fn authorise(host: &Host, token: &str, person: &str) -> String {
    let link = Url::parse(host.run_as(token, "secret connect API").ok()).unwrap();
    let asked: HashMap<_, _> = link.query_pairs().collect();
    assert_eq!(asked["redirect_uri"], format!("{}/oauth/callback", host.url));
    format!("/oauth/callback?state={}&code={person}+{}", asked["state"], asked["code_challenge"])
}

fn visit(host: &Host, path: &str) -> Reply {
    Reply::to(host.anonymous(Method::GET, path))
}

#[test]
fn client_credentials_give_one_token_until_it_is_due_or_refused() {
    let vendor = Vendor::start(3600);
    let host = vendor.host("--scope read --scope write");
    host.call("probe_echo", json!({})).result();
    assert_eq!(vendor.server.connections(), 0);
    std::thread::scope(|calls| {
        for _ in 0..8 {
            calls.spawn(|| assert_eq!(vendor.says(&host, &host.token), "read+write 1 [redacted]"));
        }
    });
    let mut state = vendor.state.lock().unwrap();
    (state.refuses_up_to, state.life, state.takes_basic) = (1, 0, false);
    drop(state);
    assert_eq!(vendor.call(&host, &host.token).result()["status"], 401);
    for number in [2, 3] {
        assert_eq!(vendor.says(&host, &host.token), format!("read+write {number} [redacted]"));
    }
}

#[test]
fn an_authorisation_is_renewed_and_its_latest_refresh_token_survives_a_kill() {
    let vendor = Vendor::start(0);
    let mut host = vendor.host(&format!("--authorize-url {}", vendor.server.url("/authorize")));
    vendor.call(&host, &host.token).fails(409, &["tenon secret connect API"]);
    host.run_as(&host.new_token("--role member"), "secret connect API").fails(&["may not"]);
    let back = authorise(&host, &host.token, "team");
    assert!(visit(&host, &back).text.contains("<h1>Connected"));
    assert_eq!(visit(&host, &back).status, 404);

    assert_eq!(vendor.says(&host, &host.token), "team 2 [redacted]");
    host.restart(Signal::KILL, |_| {});
    assert_eq!(vendor.says(&host, &host.token), "team 3 [redacted]");

    vendor.state.lock().unwrap().refresh_tokens.clear();
    let revoked = vendor.call(&host, &host.token);
    revoked.fails(422, &["invalid_grant", "tenon secret connect API"]);
    assert!(
        !revoked.text.contains("refresh-3")
            && !host.has_written("refresh-")
            && !host.has_written(CLIENT_SECRET)
    );

    vendor.state.lock().unwrap().withholds_refresh = true;
    visit(&host, &authorise(&host, &host.token, "team"));
    vendor.call(&host, &host.token).fails(422, &["no refresh token", "offline_access"]);
}

#[test]
fn each_person_authorises_a_personal_secret_for_themselves() {
    let vendor = Vendor::start(3600);
    let host =
        vendor.host(&format!("--personal --authorize-url {}", vendor.server.url("/authorize")));
    let [ada, bob] = ["ada", "bob"].map(|name| host.new_user(name, ""));
    visit(&host, &authorise(&host, &ada, "ada"));
    vendor.call(&host, &bob).fails(409, &["`bob` has not authorised", "tenon secret connect API"]);
    assert_eq!(visit(&host, &(authorise(&host, &bob, "bob") + "x")).status, 403);
    visit(&host, &authorise(&host, &bob, "bob"));
    assert_eq!(
        [&ada, &bob].map(|token| vendor.says(&host, token)),
        ["ada 1 [redacted]", "bob 2 [redacted]"]
    );

    let page = visit(&host, "/oauth/callback?error=%3Cscript%3Ealert(1)%3C/script%3E");
    assert!(page.status == 400 && !page.text.contains("alert(1)"));
}

#[test]
fn a_workspace_admin_cannot_aim_the_token_request_at_a_private_address() {
    let (vendor, internal) = (Vendor::start(3600), Upstream::start(|_| response(200, &[], "")));
    let host = vendor.host("--scope read");
    let set = format!(
        "secret set API --host {} --client-id app --token-url {}",
        vendor.server.address,
        internal.url("/")
    );
    host.pipe_as(&host.new_token("--role admin"), &set, CLIENT_SECRET).ok();
    vendor.call(&host, &host.token).fails(422, &["private address", "host administrator"]);
    assert_eq!(internal.connections(), 0);
    host.pipe(
        "secret set API --host a.example --client-id app --token-url http://a.example/",
        b"secret",
    )
    .fails(&["https"]);
}
