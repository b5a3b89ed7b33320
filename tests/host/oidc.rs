//! JWTs from an issuer that the test runs, so that it can also sign wrong ones.

use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::Method;
use serde_json::{Value, json};

use super::sessions::Session;
use crate::harness::{Host, Reply, Upstream, response};

struct Issuer {
    server: Upstream,
    published: Arc<Mutex<Vec<Value>>>,
    key: (String, EncodingKey),
}

fn new_key(id: &str) -> (String, EncodingKey) {
    let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
    (id.into(), EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref()))
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

impl Issuer {
    fn start() -> Self {
        let published = Arc::new(Mutex::new(vec![json!({"kty": "of a kind not yet invented"})]));
        let keys = published.clone();
        let server = Upstream::start(move |request| {
            let url = format!("http://{}", request.header("host"));
            let mut about = json!({"issuer": url, "jwks_uri": format!("{url}/keys"), "keys": *keys.lock().unwrap()});
            (about["authorization_endpoint"], about["token_endpoint"]) = (json!(url), json!(url));
            // The test chooses the ID token, by giving it as the code.
            let code = url::form_urlencoded::parse(&request.body).find(|(key, _)| key == "code");
            (about["id_token"], about["access_token"]) = (json!(code.map(|it| it.1)), json!("a"));
            response(200, &[], about.to_string())
        });
        let mut issuer = Self { server, published, key: new_key("") };
        issuer.rotate("first");
        issuer
    }

    fn rotate(&mut self, id: &str) {
        self.key = new_key(id);
        let mut key = json!(Jwk::from_encoding_key(&self.key.1, Algorithm::ES256).unwrap());
        key["kid"] = id.into();
        self.published.lock().unwrap().push(key);
    }

    fn host(&self, flags: &str) -> Host {
        let flags = format!("--oidc-issuer {} --oidc-audience tenon {flags}", self.server.url(""));
        Host::with(|serve: &mut Command| _ = serve.args(flags.split_whitespace()))
    }

    fn claims(&self, changes: Value) -> Value {
        let mut claims = json!({"iss": self.server.url(""), "aud": "tenon", "sub": "ada", "exp": now() + 600, "groups": ["eng"]});
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        claims
    }

    fn token(&self, changes: Value) -> String {
        sign(&self.key, Algorithm::ES256, &self.claims(changes))
    }
}

fn sign((id, key): &(String, EncodingKey), algorithm: Algorithm, claims: &Value) -> String {
    jsonwebtoken::encode(&Header { kid: Some(id.clone()), ..Header::new(algorithm) }, claims, key)
        .unwrap()
}

#[test]
fn groups_map_to_roles_and_a_person_can_be_disabled() {
    let issuer = Issuer::start();
    let host = issuer.host("--oidc-admin-group ops");
    let ada = issuer.token(json!({}));
    host.get_as(&ada, "W/tools").fails(403, &["`oidc:ada` has no role"]);
    host.get_as(&ada, "/v1/plugins").fails(403, &[]);
    host.run("user role group:eng viewer").ok();
    host.call_as(&ada, "time_now", json!({})).fails(403, &["a viewer may not"]);
    host.run("user role oidc:ada member").ok();
    host.call_as(&ada, "time_now", json!({})).result();
    assert_eq!(host.entries("logs --outcome ok")[0]["who"], "oidc:ada");
    host.run_as(&issuer.token(json!({"sub": "root", "groups": "ops"})), "workspace create theirs")
        .ok();

    let laptop = host.run_as(&ada, "token create --role member").ok().trim().to_owned();
    host.run("user disable oidc:ada").ok();
    host.get_as(&ada, "W/tools").fails(401, &["disabled"]);
    host.get_as(&laptop, "W/tools").fails(401, &[]);
}

#[test]
fn a_token_that_is_wrong_in_any_way_is_refused() {
    let issuer = Issuer::start();
    let host = issuer.host("--oidc-admin-group eng");
    let (good, claims) = (issuer.token(json!({})), issuer.claims(json!({})));
    assert_eq!(host.get_as(&good, "W/tools").status, 200);
    let part = |value: Value| BASE64_URL_SAFE_NO_PAD.encode(value.to_string());
    let [head, _, signature] = good.split('.').collect::<Vec<_>>()[..] else { unreachable!() };
    let public_key = issuer.published.lock().unwrap()[1].to_string();
    for (token, saying) in [
        (format!("{}.{}.", part(json!({"alg": "none"})), part(claims.clone())), "not a signed JWT"),
        (format!("{head}.{}.{signature}", part(issuer.claims(json!({"sub": "eve"})))), "signature"),
        (sign(&new_key("first"), Algorithm::ES256, &claims), "signature"),
        (sign(&new_key("other"), Algorithm::ES256, &claims), "no key"),
        (
            sign(
                &("first".into(), EncodingKey::from_secret(public_key.as_bytes())),
                Algorithm::HS256,
                &claims,
            ),
            "signature",
        ),
        (issuer.token(json!({"exp": now() - 60})), "expired"),
        (issuer.token(json!({"exp": null})), "`exp`"),
        (issuer.token(json!({"nbf": now() + 300})), "not valid yet"),
        (issuer.token(json!({"aud": ["another app"]})), "another app"),
        (issuer.token(json!({"aud": null})), "takes tokens for `tenon`"),
        (issuer.token(json!({"iss": "https://another.example"})), "its issuer"),
        (issuer.token(json!({"sub": null})), "`sub`"),
    ] {
        host.get_as(&token, "W/tools").fails(401, &[saying]);
    }
}

#[test]
fn a_new_key_is_fetched_and_unknown_ones_cannot_flood_the_issuer() {
    let mut issuer = Issuer::start();
    let host = issuer.host("--oidc-admin-group eng");
    assert_eq!(host.get_as(&issuer.token(json!({})), "W/tools").status, 200);
    issuer.rotate("second");
    assert_eq!(host.get_as(&issuer.token(json!({})), "W/tools").status, 200);
    for _ in 0..40 {
        host.get_as(&sign(&new_key("unknown"), Algorithm::ES256, &json!({})), "W/tools")
            .fails(401, &[]);
    }
    assert!(issuer.server.connections() < 40, "{}", issuer.server.connections());
}

#[test]
fn an_mcp_client_is_told_where_to_sign_in_and_its_token_serves_that_workspace_alone() {
    let issuer = Issuer::start();
    let host = issuer.host("--oidc-admin-group eng --public-url https://tenon.example");
    let (endpoint, metadata) =
        ("/v1/workspaces/default/mcp", "/.well-known/oauth-protected-resource");
    let challenge =
        Reply::to(host.anonymous(Method::POST, endpoint)).headers["www-authenticate"].clone();
    assert_eq!(
        challenge,
        format!("Bearer resource_metadata=\"https://tenon.example{metadata}{endpoint}\"")
    );
    let about = Reply::to(host.anonymous(Method::GET, &format!("{metadata}{endpoint}"))).body;
    assert_eq!(about["authorization_servers"], json!([issuer.server.url("")]));

    let token = issuer.token(json!({"aud": about["resource"]}));
    host.run("workspace create other").ok();
    host.call_as(&token, "time_now", json!({})).result();
    for path in ["/v1/workspaces/other/tools", "W/tokens", "/v1/plan"] {
        host.get_as(&token, path).fails(403, &[]);
    }
}

#[test]
fn an_mcp_session_outlasts_the_token_that_opened_it() {
    let issuer = Issuer::start();
    let host = issuer.host("--oidc-admin-group eng");
    let post = |token: String, session: Option<&str>, message: Value| {
        let request = host
            .anonymous(Method::POST, "W/mcp")
            .header("accept", "application/json, text/event-stream");
        let request =
            session.iter().fold(request, |request, id| request.header("mcp-session-id", *id));
        Reply::to(request.bearer_auth(token).json(&message))
    };
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let opened = post(
        issuer.token(json!({})),
        None,
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
    );
    let session = opened.headers["mcp-session-id"].to_str().ok();
    let list = || json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"});
    assert!(
        post(issuer.token(json!({"jti": "renewed"})), session, list()).text.contains("time_now")
    );
    assert_eq!(post(issuer.token(json!({"sub": "eve"})), session, list()).status, 404);
}

#[test]
fn an_issuer_that_is_down_or_half_configured_is_said_to_be() {
    let down = Upstream::start(|_| response(502, &[], ""));
    let host = Host::with(|serve| {
        _ = serve.args(["--oidc-issuer", &down.url(""), "--oidc-audience", "tenon"])
    });
    host.get_as(&sign(&new_key("any"), Algorithm::ES256, &json!({})), "W/tools")
        .fails(503, &["cannot get the keys"]);
    assert!(host.output().contains("502"));
    host.run(&format!("serve --data other --oidc-issuer {}", down.url("")))
        .fails(&["--oidc-audience"]);
}

#[test]
fn a_browser_signs_in_only_with_an_id_token_for_this_very_sign_in() {
    let issuer = Issuer::start();
    let host = issuer.host("--oidc-client-id console");
    let visit = Reply::to(host.anonymous(Method::POST, "/v1/session/oidc")).body;
    let url: url::Url = visit["url"].as_str().unwrap().parse().unwrap();
    let nonce = url.query_pairs().find(|(key, _)| key == "nonce").unwrap().1;
    let answer = |aud: &str, nonce: &str| {
        let code = issuer.token(json!({"aud": aud, "nonce": nonce}));
        json!({"oidc": {"code": code, "verifier": visit["verifier"]}})
    };
    Session::attempt(&host, answer("console", &nonce)).fails(403, &["`oidc:ada` has no role"]);
    host.run("user role group:eng member").ok();
    Session::attempt(&host, answer("tenon", &nonce)).fails(401, &["another client"]);
    Session::attempt(&host, answer("console", "other")).fails(401, &["another sign-in"]);

    let session = Session::begin(&host, answer("console", &nonce));
    assert_eq!(session.ask(&host, Method::GET, "/v1/me").body["roles"]["default"], "member");
    host.run("user disable oidc:ada").ok();
    session.ask(&host, Method::GET, "/v1/me").fails(401, &[]);
    Session::attempt(&host, answer("console", &nonce)).fails(401, &["disabled"]);
}
