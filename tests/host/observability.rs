//! Request ids, the JSON log, metrics, and the set-up of traces. The suite `ops` checks the spans.

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Home, Host, Ran, Reply, Upstream, assert_mentions, response, wait_for};

fn id_of(reply: &Reply) -> &str {
    reply.headers["x-request-id"].to_str().unwrap()
}

#[test]
fn a_request_keeps_an_id_that_is_fit_for_a_log_and_otherwise_gets_one() {
    let host = Host::start();
    let with_id =
        |id: &str| Reply::to(host.request(Method::GET, "W/tools").header("x-request-id", id));
    for fit in ["Root=1-67891233-abc_def.0:1", &"a".repeat(128)] {
        assert_eq!(id_of(&with_id(fit)), fit);
    }
    let refused = Reply::to(host.anonymous(Method::GET, "W/tools"));
    let replies = [with_id(""), with_id("a \"b\""), with_id(&"a".repeat(129)), refused];
    let ids = std::collections::BTreeSet::from_iter(replies.iter().map(id_of));
    assert_eq!(ids.len(), replies.len());
    assert!(ids.iter().all(|id| id.len() == 16 && hex::decode(id).is_ok()), "{ids:?}");
}

#[test]
fn the_json_log_has_a_line_for_each_request_with_its_id_and_not_its_path() {
    let host = Host::with(|serve| _ = serve.args(["--log-format", "json"]));
    let call = Reply::to(host.request(Method::POST, "W/tools/time_now").json(&json!({})));
    let link = Reply::to(host.anonymous(Method::GET, "/shared/code-of-a-link"));
    let (probe, output) = (host.get("/healthz"), host.output());
    let line_of = |reply: &Reply| {
        let line = output.lines().find(|line| line.contains(id_of(reply)))?;
        let line: Value = serde_json::from_str(line).unwrap();
        assert_eq!(line["request_id"], id_of(reply));
        Some(json!([line["method"], line["route"], line["status"]]))
    };
    assert_eq!(
        line_of(&call),
        Some(json!(["POST", "/v1/workspaces/{workspace}/tools/{tool}", 200]))
    );
    assert_eq!(line_of(&link), Some(json!(["GET", "/shared/{code}", 404])));
    assert_eq!(line_of(&probe), None);
    assert!(!output.contains("code-of-a-link"));
}

#[test]
fn nothing_that_a_caller_makes_up_becomes_a_label() {
    let host = Host::with_probe("");
    host.call("probe_fail", json!({}));
    host.call("invented_tool", json!({}));
    host.get("/invented");
    Reply::to(host.request(Method::from_bytes(b"INVENTED").unwrap(), "W/tools"));
    assert!(!host.get("/metrics").text.to_lowercase().contains("invented"));
    for series in [
        r#"call_duration_seconds_count{plugin="probe"}"#,
        r#"call_errors_total{plugin="(none)",error="not_found"}"#,
        r#"requests_total{method="GET",route="none",status="404"}"#,
        r#"requests_total{method="_OTHER",route="/v1/workspaces/{workspace}/tools",status="405"}"#,
    ] {
        assert_eq!(host.metric(series), 1);
    }
}

#[test]
fn a_call_holds_slots_and_a_task_until_its_client_leaves() {
    let host = Host::with_probe("--timeout 24h");
    let held = || {
        let slots = ["instances", "memories", "tables", "stacks"]
            .map(|kind| host.metric(&format!(r#"guest_slots{{kind="{kind}"}}"#)));
        (slots, host.metric(r#"tasks{threads="guests"}"#))
    };
    let client = host.begin(&host.token, "default", "probe_spin", json!({}));
    wait_for("the call to hold them", || matches!(held(), (slots, 1..) if !slots.contains(&0)));
    assert!(host.metric(r#"tasks{threads="host"}"#) > 0);
    drop(client);
    wait_for("them to be given back", || held() == ([0; 4], 0));
}

#[test]
fn each_metric_of_the_dashboard_and_of_the_manual_exists() {
    let page = Host::start().get("/metrics").text;
    let is_metric = |word: &&str| {
        word.starts_with("tenon_") && *word != "tenon_requests"
            || word.starts_with("process_") && cfg!(target_os = "linux")
    };
    let dashboard = include_str!("../../deploy/grafana.json");
    serde_json::from_str::<Value>(dashboard).unwrap();
    for text in [dashboard, include_str!("../../docs/observability.md")] {
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        let names: Vec<&str> = words.filter(is_metric).collect();
        assert!(names.len() > 20);
        for name in names {
            let declared = match name.strip_suffix("_bucket") {
                Some(histogram) => format!("# TYPE {histogram} histogram"),
                None => format!("# TYPE {name} "),
            };
            assert!(page.contains(&declared), "{name}");
        }
    }
}

#[test]
fn a_host_that_stops_sends_its_last_spans_under_tls() {
    let (keep, kept) = std::sync::mpsc::channel();
    let (collector, certificate) = Upstream::with_tls(move |request| {
        keep.send(request).unwrap();
        response(200, &[], "")
    });
    let home = Home::new();
    let authority = home.write("collector.pem", certificate);
    let mut host = Host::in_home(home, |serve| {
        serve.env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("https://localhost:{}", collector.port));
        serve
            .env("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")
            .env("OTEL_BSP_SCHEDULE_DELAY", "600000");
        serve.env("TENON_EXTRA_CA", authority);
    });
    host.call("time_now", json!({})).result();
    assert!(kept.try_recv().is_err());
    assert_eq!(host.stop(Signal::TERM), Some(0));
    let batch = kept.try_recv().unwrap();
    assert_eq!(batch.path, "/v1/traces");
    assert_mentions(&String::from_utf8(batch.body).unwrap(), &["execute_tool time_now"]);
}

#[test]
fn a_setting_for_traces_that_cannot_be_used_stops_the_start() {
    let (home, collector) = (Home::new(), Upstream::start(|_| response(200, &[], "")));
    for (variable, value, saying) in [
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "set it to http/protobuf"),
        ("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "thrift", "http/protobuf or http/json"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "ada:hidden@localhost:1", "not an http or https URL"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "a=b,Bearer hidden", "entry 2"),
        ("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip", "must be none"),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "10s", "milliseconds"),
        ("OTEL_EXPORTER_OTLP_CERTIFICATE", "ca.pem", "--extra-ca"),
        ("OTEL_TRACES_EXPORTER", "zipkin", "otlp or none"),
        ("OTEL_TRACES_SAMPLER", "xray", "traceidratio"),
        ("OTEL_TRACES_SAMPLER_ARG", "10%", "from 0 to 1"),
        ("OTEL_PROPAGATORS", "b3", "tracecontext"),
        ("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "yes", "true or false"),
    ] {
        let mut serve = home.command("serve --exit-when-idle 1s");
        serve.env("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url(""));
        let ran = Ran::of(serve.env("OTEL_TRACES_SAMPLER", "traceidratio").env(variable, value));
        ran.fails(&[variable, saying]);
        assert!(!ran.stderr.contains("hidden") && !home.path("data").exists(), "{}", ran.stderr);
    }
}
