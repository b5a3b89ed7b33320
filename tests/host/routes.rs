//! Every route of the OpenAPI document, tried by every kind of holder.

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use self::Least::*;
use crate::harness::{Host, Reply};

/// Each holder may use the routes of their own rank and those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Least {
    Nobody,
    AnyToken,
    /// Anyone with a role in some workspace, and a token for more than tools.
    SomeViewer,
    SomeAdmin,
    Viewer,
    Member,
    Admin,
    HostAdmin,
}

/// A route that is missing here fails the test. `+` marks those open to a token for some tools only.
const ROUTES: [(Least, &str); 8] = [
    (
        Nobody,
        "GET /healthz, GET /readyz, GET /openapi.json, POST /v1/login, POST /v1/invitations/{code},
         GET /v1/session, POST /v1/session, POST /v1/session/oidc,
         GET W/peers/websocket, GET W/peers/webrtc, POST W/peers/webrtc, DELETE W/peers/webrtc/{id},
         GET /shared/{code}, POST /v1/hooks/{workspace}/{name},
         GET /invite/{code}, POST /invite/{code}, GET /oauth/callback,
         GET /.well-known/oauth-protected-resource, GET /.well-known/oauth-protected-resourceW/mcp",
    ),
    (AnyToken, "+GET /v1/me, +POST /v1/logout, +POST /v1/session/link, +GET /v1/workspaces"),
    (SomeViewer, "GET /v1/plugins, GET /v1/plugins/{plugin}"),
    (SomeAdmin, "GET /v1/users"),
    (
        Viewer,
        "+GET W/tools, +GET W/calls, +GET W/activity, +GET W/approvals, +GET W/mcp, +POST W/mcp, +DELETE W/mcp,
         +GET W/mcp/stdio, GET W/plugins, GET W/files, GET W/files/{path}, GET W/policy, GET W/quota,
         GET W/models, +GET W/usage, +GET W/openai/models, +GET W/openai/models/{model},
         +GET W/approvals/{id}, +GET W/agents, GET W/agents/{name}, GET W/agents/{name}/versions,
         GET W/agents/{name}/compare, +GET W/projects, +GET W/projects/{project}, +GET W/threads,
         +GET W/threads/{id}, +GET W/threads/{id}/messages, +GET W/threads/{id}/events,
         +GET W/threads/{id}/export, +GET W/threads/{id}/links, +GET W/threads/{id}/blobs/{blob},
         GET W/sandboxes, GET W/sandboxes/{id}, +GET W/services, +GET W/openapi.json",
    ),
    (
        Member,
        "+POST W/tools/{tool}, +GET W/secrets, +PUT W/secrets/{secret}/mine,
         +DELETE W/secrets/{secret}/mine, +POST W/secrets/{secret}/connect, PUT W/files/{path},
         DELETE W/files/{path}, +POST W/openai/chat/completions, +POST W/openai/responses,
         +POST W/openai/embeddings, +POST W/openai/audio/transcriptions, +POST W/openai/audio/speech,
         POST W/agents, PUT W/agents/{name}, DELETE W/agents/{name}, POST W/agents/{name}/activate,
         POST W/agents/{name}/rollback, POST W/projects, PATCH W/projects/{project},
         DELETE W/projects/{project}, +POST W/threads, +PATCH W/threads/{id}, +DELETE W/threads/{id},
         +POST W/threads/{id}/messages, +POST W/threads/{id}/cancel, +POST W/threads/{id}/retry,
         POST W/threads/{id}/links, +DELETE W/threads/{id}/links/{link}, GET W/triggers,
         GET W/triggers/{name}, PUT W/triggers/{name}, DELETE W/triggers/{name},
         POST W/triggers/{name}/pause, POST W/triggers/{name}/resume, POST W/triggers/{name}/run,
         GET W/triggers/{name}/history, POST W/sandboxes, DELETE W/sandboxes/{id},
         POST W/sandboxes/{id}/renew, POST W/sandboxes/{id}/exec, POST W/sandboxes/{id}/previews,
         +POST W/services/{service}/methods/{method}, +GET W/services/{service}/events,
         +GET W/services/{service}/http/{path}, +PUT W/services/{service}/http/{path},
         GET W/devices, GET W/devices/{device}, PATCH W/devices/{device}, DELETE W/devices/{device},
         POST W/pairings/{code}",
    ),
    (
        Admin,
        "POST W/plugins/{name}, DELETE W/plugins/{name}, GET W/tokens, POST W/tokens,
         DELETE W/tokens/{id}, POST W/end-user-tokens, PUT W/secrets/{secret},
         DELETE W/secrets/{secret}, PUT W/members/{member}, DELETE W/members/{member},
         PUT W/policy/{tools}, DELETE W/policy/{tools}, POST W/approvals/{id}/approve,
         POST W/approvals/{id}/deny, GET W/audit, DELETE W/secrets/{secret}/values/{holder},
         PUT W/models/{name}, DELETE W/models/{name}, GET W/budgets, PUT W/budgets/{name},
         DELETE W/budgets/{name}, GET W/services/{service}/dead-letters,
         POST W/services/{service}/dead-letters/{id}/retry, DELETE W/services/{service}/dead-letters/{id},
         POST W/devices, GET W/pairings, GET W/registrations, POST W/registrations, DELETE W/registrations/{id}",
    ),
    (
        HostAdmin,
        "GET /v1/catalog, GET /metrics, GET /v1/audit, POST /v1/plugins, DELETE /v1/plugins/{plugin},
         POST /v1/plugins/{plugin}/promote,
         POST /v1/plugins/{plugin}/rollback, GET /v1/plugins/{plugin}/component, POST /v1/workspaces,
         DELETE W, PUT W/quota, POST /v1/users, PATCH /v1/users/{user}, DELETE /v1/users/{user},
         POST /v1/users/{user}/reset-password, POST /v1/master-key/rotate, GET /v1/plan, POST /v1/plan,
         POST /v1/backups, GET /v1/nodes",
    ),
];

/// Who may use `route`, and whether a token for some tools only may too.
fn rule(route: &str) -> (Least, bool) {
    let listed =
        ROUTES.iter().flat_map(|(least, routes)| routes.split(',').map(|it| (*least, it.trim())));
    let found = listed.into_iter().find(|(_, listed)| listed.trim_start_matches('+') == route);
    let (least, listed) = found.unwrap_or_else(|| panic!("say in ROUTES who may use {route}"));
    (least, listed.starts_with('+'))
}

/// Well-formed, so that only rights stand in its way.
fn body(route: &str) -> Value {
    match route {
        "POST W/tokens" | "PUT W/members/{member}" => json!({"role": "viewer"}),
        "POST W/end-user-tokens" => json!({"subject": "7", "tools": []}),
        "PUT W/secrets/{secret}" => json!({"terms": {}}),
        "PUT W/secrets/{secret}/mine" => json!({"value": "a value"}),
        "PUT W/models/{name}" => json!({"provider": "none", "model": "a"}),
        "PUT W/budgets/{name}" => json!({"limit": 1, "period": "daily"}),
        "POST W/devices" => json!({"devices": []}),
        "POST W/agents" => json!({"name": "a", "model": "none"}),
        "PUT W/agents/{name}" => json!({"model": "none"}),
        "POST W/agents/{name}/activate" => json!({"version": 1}),
        "PATCH W/threads/{id}" => json!({"title": "A"}),
        "PUT W/policy/{tools}" => json!({"policy": "allow"}),
        "POST /v1/workspaces" | "POST /v1/users" => json!({"name": "default"}),
        _ => json!({}),
    }
}

#[test]
fn every_route_admits_exactly_those_who_have_its_right() {
    let mut host = Host::start();
    host.run("workspace create other").ok();
    let made = |flags| Some(host.new_token(flags));
    let end_user = host.run("token mint 7 --tool tool").ok().trim().to_owned();
    let holders = [
        ("no token", None, Nobody),
        ("an unknown token", Some("tenon_wrong".into()), Nobody),
        ("another workspace's viewer", made("--role viewer -w other"), SomeViewer),
        ("another workspace's admin", made("--role admin -w other"), SomeAdmin),
        ("a viewer", made("--role viewer"), Viewer),
        ("a member", made("--role member"), Member),
        ("a token for tools", made("--role member --tool tool"), Member),
        ("an end user, for tools", Some(end_user), Member),
        ("an admin", made("--role admin"), Admin),
        ("the host's administrator", Some(host.token.clone()), HostAdmin),
    ];
    let (document, mut walked) = (host.get("/openapi.json").body, 0);
    // Holder by holder, since the last one rotates the key that end users' tokens hang on.
    for (holder, token, rank) in &holders {
        // Together they would pass the limit on requests that have no valid token.
        host.restart(Signal::KILL, |_| {});
        for (path, item) in document["paths"].as_object().unwrap() {
            for (method, operation) in item.as_object().unwrap() {
                let method: Method = method.to_uppercase().parse().unwrap();
                let route = format!("{method} {}", path.replace("/v1/workspaces/{workspace}", "W"));
                let (least, is_for_tools) = rule(&route);
                assert_eq!(operation["security"].is_null(), least == Nobody, "{route}");

                let path = path.replace("{workspace}", "default").replace(['{', '}'], "");
                let request = host.anonymous(method, &path).json(&body(&route));
                let reply =
                    Reply::to(token.iter().fold(request, |request, it| request.bearer_auth(it)));
                let may = match least {
                    Nobody => true,
                    _ if holder.ends_with("for tools") => is_for_tools,
                    SomeAdmin => *rank == SomeAdmin || *rank >= Admin,
                    least => *rank >= least,
                };
                let expected = if may {
                    None
                } else if *rank == Nobody {
                    Some(401)
                } else {
                    Some(403)
                };
                let refusal =
                    Some(reply.status).filter(|status| [401, 403, 429, 500].contains(status));
                assert_eq!(refusal, expected, "{holder}: {route}: {}", reply.text);
                assert_eq!(reply.headers.contains_key("www-authenticate"), refusal == Some(401));
                walked += 1;
            }
        }
    }
    let listed: usize = ROUTES.iter().map(|(_, routes)| routes.split(',').count()).sum();
    assert_eq!(walked, listed * holders.len());
}

#[test]
fn a_call_that_skips_the_router_is_answered_as_one_that_does_not() {
    let host = Host::with_probe("");
    for (route, body) in [
        ("tools/probe_echo", r#"{"value": 1}"#),
        ("tools/probe_echo", "{"),
        ("tools/probe_fail", ""),
        ("tools/", ""),
        ("tools/a/b", ""),
        ("mcp", "{}"),
        ("mcp/", ""),
    ] {
        let [short, long] = ["", "?logs=false"].map(|query| {
            let mut reply =
                Reply::to(host.request(Method::POST, &format!("W/{route}{query}")).body(body));
            reply.headers.remove("date");
            reply.headers.remove("x-request-id").unwrap();
            (reply.status, reply.headers, reply.text)
        });
        assert_eq!(short, long);
    }
}
