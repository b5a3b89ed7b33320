//! `tenon doctor`: what would keep `serve`, with the same settings, from starting or from working
//! well. It changes nothing.

mod cluster;
mod folders;
mod listener;
mod machine;
mod report;
mod running;

use clap::Args;
use tenon_api::Console;
use tenon_kernel::DataFolder;
use tenon_observe::TraceSettings;
use tenon_types::{Error, Result};

use self::report::Report;
use super::Serve;
use crate::options::Options;

#[derive(Args)]
pub(crate) struct Doctor {
    #[command(flatten)]
    serve: Serve,
}

impl Doctor {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let (mut report, data) = (Report::default(), options.data()?);
        if let Err(error) = options.trust_extra_authorities() {
            report.fail("authorities", error.hint("name a PEM file of certificates in --extra-ca"));
        }
        let own_url = data.address().and_then(|it| it.url.parse().ok());
        // This machine says nothing of a host elsewhere.
        let is_elsewhere = options.url()?.is_some_and(|url| Some(url) != own_url);
        if !is_elsewhere {
            check_set_up(&mut report, self.serve, &data).await;
        }
        match is_elsewhere || own_url.is_some() {
            true => running::check(&mut report, options).await,
            false if data.is_locked() => report.warn(
                "host",
                Error::conflict("the data folder is locked by a host that has no address yet")
                    .hint("it is starting or stopping, so try again in a moment"),
            ),
            false => {
                report.pass("host", "none is running, so its token and plugins are not checked")
            }
        }
        report.finish(options.json)
    }
}

/// The other checks would be of settings that nobody means.
pub(crate) fn report_bad_config(error: Error, is_json: bool) -> ! {
    let mut report = Report::default();
    report.fail("config", error);
    report.finish(is_json)
}

async fn check_set_up(report: &mut Report, serve: Serve, data: &DataFolder) {
    match serve.config.as_ref().filter(|path| !path.is_empty()) {
        Some(path) => report.pass("config", path.display()),
        None => report.pass("config", "no file, only flags and variables"),
    }
    let used = serve.cluster.settings().and_then(|it| data.clone().used_by(it.is_some()));
    let used = used.map_err(|error| report.fail("cluster", error)).ok();
    let data = used.as_ref().unwrap_or(data);
    folders::check_data(report, data);
    folders::check_cache(report, &serve.cache(data));
    if let Some(folder) = serve.watch.as_ref().filter(|folder| !folder.is_dir()) {
        let error = Error::not_found(format!("there is no folder {}", folder.display()));
        report.fail("watch", error.hint("make it, or name another with --watch"));
    }
    match TraceSettings::from_environment() {
        Ok(_) => {}
        Err(error) if error.hint.is_some() => report.fail("traces", error),
        Err(error) => report.fail("traces", error.hint("change it, or unset it")),
    }
    listener::check(report, &serve.network, data.is_locked());
    match serve.console() {
        Ok(Console::Missing(cause)) => report.warn(
            "console",
            Error::not_found(format!("this binary has none, since {cause}"))
                .hint("build it with TENON_BUILD_CONSOLE=require, or serve one with --console"),
        ),
        Ok(_) => {}
        Err(error) => report.fail("console", error),
    }
    let has_tls = serve.network.certificate.tls_cert.is_some();
    // With TLS, a host that is given no public URL makes one up.
    let public_url = serve.network.public_url.as_deref().or(has_tls.then_some("https://localhost"));
    match serve.security.into_settings(public_url) {
        Ok(settings) => folders::check_master_key(report, &settings, data),
        Err(error) => report.fail("keys", error),
    }
    if used.is_some() {
        cluster::check(report, &serve.cluster, data).await;
    }
    machine::check(report).await;
}
