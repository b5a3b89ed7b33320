//! `tenon doctor`.

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;

use crate::harness::{Home, Host, Ran, Upstream, answering, assert_mentions};

/// One line for each, as `status check: message hint`.
#[track_caller]
fn findings(doctor: &mut Command) -> String {
    let ran = Ran::of(doctor.arg("--json"));
    let report: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    let line = |finding: &Value| {
        let [status, check, message, hint] =
            ["status", "check", "message", "hint"].map(|it| finding[it].as_str().unwrap_or(""));
        assert!(status == "ok" || !hint.is_empty(), "{finding} does not say how to mend it");
        format!("{status} {check}: {message} {hint}\n")
    };
    let text: String = report["findings"].as_array().unwrap().iter().map(line).collect();
    let has_failed = text.lines().any(|line| line.starts_with("failure"));
    assert_eq!((ran.code, report["ok"] == false), (Some(has_failed.into()), has_failed), "{text}");
    text
}

#[test]
fn a_new_machine_passes_and_is_left_as_it_was() {
    let home = Home::new();
    assert_mentions(
        home.run("doctor").ok(),
        &["ok    data folder", "the first start makes", "none is running", "0 failures"],
    );
    assert!(!home.path("data").exists());
}

#[test]
fn it_names_every_fault_at_once() {
    let (home, taken) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    home.write("../data/format", "999");
    let mut doctor = home.command("doctor --watch absent --cache ../data/format --extra-ca no.pem");
    doctor.env("OTEL_TRACES_EXPORTER", "zipkin");
    doctor.env("TENON_LISTEN", taken.local_addr().unwrap().to_string());
    assert_mentions(
        &findings(doctor.env("TENON_MASTER_KEY", "short").env("PATH", "/nowhere")),
        &[
            "failure data folder: a newer Tenon",
            "failure cache:",
            "failure watch:",
            "failure traces: OTEL_TRACES_EXPORTER",
            "failure authorities:",
            "failure port: cannot listen",
            "failure master key:",
            #[cfg(target_os = "linux")]
            "`bwrap` is not on the PATH",
        ],
    );
    home.write("tenon.toml", "lisen = 80");
    assert_mentions(
        &findings(&mut home.command("doctor --config tenon.toml")),
        &["failure config: tenon.toml:1", "did you mean `listen`?"],
    );
}

#[test]
fn it_reads_the_dates_of_a_certificate() {
    let home = Home::new();
    for (years, saying) in [
        ([2001, 2002], "failure TLS: host.pem expired at 2002-01-01"),
        ([2998, 2999], "failure TLS: host.pem is not valid until 2998-01-01"),
        ([2001, 2999], "ok TLS: host.pem is valid until 2999-01-01"),
    ] {
        let mut wanted = rcgen::CertificateParams::new(["localhost".into()]).unwrap();
        [wanted.not_before, wanted.not_after] = years.map(|it| rcgen::date_time_ymd(it, 1, 1));
        let key = rcgen::KeyPair::generate().unwrap();
        home.write("host.pem", wanted.self_signed(&key).unwrap().pem());
        home.write("host.key", key.serialize_pem());
        let mut doctor = home.command("doctor --tls-cert host.pem --tls-key host.key");
        assert_mentions(&findings(&mut doctor), &[saying]);
    }
}

#[test]
fn it_asks_a_running_host_of_its_token_and_plugins() {
    let mut host = Host::start();
    let well = findings(&mut host.command("doctor"));
    assert_mentions(&well, &[&format!("is ready at {}", host.url), "ok token", "ok plugins"]);
    assert_mentions(&findings(host.command("doctor").env("TENON_TOKEN", "x")), &["failure token"]);
    let mut remote = Home::new().command(&format!("doctor --url {}", host.url));
    remote.current_dir("/").env("TENON_TOKEN", &host.token);
    assert!(findings(&mut remote).starts_with("ok host"));

    host.install("one", &answering(1, "")).ok();
    let digest = host.run("enable one --json").json()["digest"].take();
    let blob = host.path("data/blobs").join(&digest.as_str().unwrap()["sha256:".len()..]);
    fs::write(blob, "damaged").unwrap();
    host.restart(Signal::TERM, |serve| _ = serve.env_remove("TENON_CACHE"));
    fs::set_permissions(host.path("data/master.key"), Permissions::from_mode(0o644)).unwrap();
    assert_mentions(
        &findings(&mut host.command("doctor")),
        &["failure plugins: `one` cannot be loaded", "warning master key", "chmod o-rwx"],
    );
}

#[test]
fn it_tries_the_servers_of_a_cluster_and_prints_no_password() {
    let (home, server) = (Home::new(), Upstream::listen(|_| Ok(())));
    // It is bound and does not listen, so nothing else can have its port.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let closed = closed.local_addr().unwrap();
    let doctor = |variables: &[(&str, String)]| {
        let text = findings(home.command("doctor").envs(variables.iter().cloned()));
        assert!(!text.contains("hunter2"), "{text}");
        text
    };
    let variables = [
        ("TENON_DATABASE", format!("ws://root:hunter2@{closed}/tenon")),
        ("TENON_NATS", format!("nats://{},nats://{closed}", server.address)),
        ("TENON_BLOBS", "s3://bucket/prefix".into()),
        ("AWS_ENDPOINT", server.url("")),
        ("AWS_ALLOW_HTTP", "true".into()),
    ];
    assert_mentions(&doctor(&variables[..1]), &["also needs --nats and --blobs"]);
    assert_mentions(&doctor(&variables[..4]), &["failure blobs", "AWS_ALLOW_HTTP=true"]);
    assert_mentions(
        &doctor(&variables),
        &[
            &format!("failure database: cannot reach {closed}"),
            "ok NATS",
            "failure NATS",
            "ok blobs",
            "warning shared folder",
        ],
    );
}
