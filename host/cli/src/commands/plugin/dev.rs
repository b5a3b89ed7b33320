//! `dev`: the plugin on a host, replaced at each save.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use reqwest::Method;
use tenon_types::view::{Enable, Enabled, Installed, NewSecret};
use tenon_types::{Code, Digest, Error, Grant, Manifest, PluginName, Result, SecretName, Signer};
use tokio::sync::watch;

use crate::client::Client;
use crate::commands::{enable, logs};
use crate::grant_flags::{self, GrantFlags};
use crate::options::Options;
use crate::project::{Built, Changes, Project, Purpose};
use crate::{input, launch, process, terminal};

#[derive(Args)]
#[command(
    after_help = "It uses the running host, or starts one. The plugin is granted all that its manifest asks for, \
    and its secrets come from the environment variables of their names."
)]
pub(crate) struct Dev {
    /// The plugin's folder, or one within it
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    #[command(flatten)]
    grant: GrantFlags,
}

struct Session {
    client: Client,
    project: Project,
    given: Grant,
    /// That of the version which is running.
    manifest: Option<Manifest>,
    /// Those that it has stored on the host.
    secrets: BTreeSet<SecretName>,
}

impl Dev {
    pub(super) async fn run(self, options: &Options) -> Result<()> {
        let (project, given) = (Project::find(&self.folder)?, self.grant.into_grant()?);
        let mut changes = Changes::watch(&project.folder)?;
        if options.url()?.is_none() {
            launch::ensure_host(options)?;
        }
        let stop = process::stop_on_signal()?;
        let mut session = Session {
            client: Client::new(options)?,
            project,
            given,
            manifest: None,
            secrets: BTreeSet::new(),
        };
        let (running, followed) = watch::channel(None);
        let reload = async {
            loop {
                match session.reload().await {
                    Ok(name) => drop(running.send_replace(Some(name))),
                    Err(error)
                        if matches!(
                            error.code,
                            Code::Unavailable | Code::Unauthorized | Code::Forbidden
                        ) =>
                    {
                        return error;
                    }
                    Err(error) => {
                        terminal::error(&error);
                        let state = if session.manifest.is_some() {
                            "The last good version is still running. "
                        } else {
                            ""
                        };
                        terminal::remark(format_args!("{state}Waiting for a change…"));
                    }
                }
                changes.next().await;
            }
        };
        let ended = tokio::select! {
            error = reload => Err(error),
            followed = logs::follow_plugin(options, followed) => followed,
            () = stop.cancelled() => Ok(()),
        };
        let cleared = session.clear_up().await;
        ended.and(cleared)
    }
}

impl Session {
    async fn reload(&mut self) -> Result<PluginName> {
        let began = Instant::now();
        let Built { manifest, component } = self.project.build(Purpose::Trying).await?;
        let (name, built_in) = (manifest.name.clone(), began.elapsed());
        if self.manifest.as_ref().is_none_or(|before| before.name != name) {
            self.check_unused(&name).await?;
            self.clear_up().await?;
        }
        let is_changed = self.manifest.as_ref() != Some(&manifest);
        // A grant that suits one version may not suit the other.
        if is_changed {
            self.disable().await?;
        }
        let swapped = async {
            let request = self.client.request(Method::POST, &["plugins"]).query(&[("quick", true)]);
            let reply = self.client.ask(request.body(component)).await?;
            if is_changed {
                enable::report(&self.enable(&manifest).await?, &self.client.workspace);
            }
            self.client.part::<Installed>(&reply, "")
        };
        let installed = match swapped.await {
            Ok(installed) => installed,
            Err(error) => {
                // With a changed manifest, it is the earlier grant that has to come back.
                if let Some(before) = self.manifest.take_if(|_| is_changed) {
                    self.manifest = self.enable(&before).await.ok().map(|_| before);
                }
                return Err(error);
            }
        };
        self.manifest = Some(manifest);
        installed.plugin.warnings.iter().for_each(|warning| terminal::warning(warning));
        let (label, tools) = (
            installed.plugin.summary.label(),
            terminal::count(installed.plugin.tools.len(), "tool"),
        );
        terminal::line(format_args!(
            "Running {name} {label}, with {tools}: built in {built_in:.1?}, loaded in {:.1?}",
            began.elapsed() - built_in
        ));
        Ok(name)
    }

    /// A plugin is installed for the whole host, and others may rely on it.
    async fn check_unused(&self, name: &PluginName) -> Result<()> {
        let plugins = self.client.installed_plugins().await?;
        let Some(installed) = plugins.iter().find(|it| it.name == *name) else { return Ok(()) };
        if installed.signer != Signer::Nobody {
            return Err(Error::forbidden(format!("this host has a signed `{name}`, which a save cannot replace")).hint(format!(
        "run `tenon plugin remove {name}`, or use another host, with `--data DIR` here and in the commands that call it")));
        }
        let Some(place) = installed.workspaces.first() else { return Ok(()) };
        Err(Error::forbidden(format!("each save would replace `{name}`, which workspace `{place}` uses")).hint(format!(
            "run `tenon disable {name}{}`, or use another host, with `--data DIR` here and in the commands that call it",
            place.flag()
        )))
    }

    async fn enable(&mut self, manifest: &Manifest) -> Result<Enabled> {
        let mut grant = manifest.requests(&self.given);
        grant.extend(self.given.clone());
        for (variable, name) in std::mem::take(&mut grant.secrets) {
            let Some(value) = input::secret_from_environment(&name) else {
                terminal::warning(&format!(
                    "{name} is not set in the environment, so the plugin gets no such secret"
                ));
                continue;
            };
            // Under a name of its own, so that none of the workspace's is replaced.
            let stored: SecretName = format!(
                "dev-{name:.40}-{}",
                Digest::of(format!("{} {name}", manifest.name)).short()
            )
            .parse()?;
            let secret =
                NewSecret { terms: grant_flags::terms_within(&grant, &name)?, value: Some(value) };
            self.client
                .send(self.client.in_workspace(Method::PUT, &["secrets", &stored]).json(&secret))
                .await?;
            self.secrets.insert(stored.clone());
            grant.secrets.insert(variable, stored);
        }
        let request = self.client.in_workspace(Method::POST, &["plugins", &manifest.name]);
        let reply = self
            .client
            .ask(request.json(&Enable { grant, reset: true, ..Enable::default() }))
            .await?;
        self.client.part(&reply, "")
    }

    async fn disable(&self) -> Result<()> {
        let Some(Manifest { name, .. }) = &self.manifest else { return Ok(()) };
        match self.client.send(self.client.in_workspace(Method::DELETE, &["plugins", name])).await {
            Err(error) if error.code != Code::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    async fn clear_up(&mut self) -> Result<()> {
        self.disable().await?;
        self.manifest = None;
        while let Some(name) = self.secrets.pop_first() {
            self.client.send(self.client.in_workspace(Method::DELETE, &["secrets", &name])).await?;
        }
        Ok(())
    }
}
