use std::path::{Path, PathBuf};

use aws_lc_rs::signature::KeyPair;
use clap::{Args, Subcommand, ValueEnum};
use serde::Serialize;
use serde_json::{Value, json};
use tenon_types::limits::{GIB, SizeLimit};
use tenon_types::{Digest, Error, Result};

use super::{cell, cells, device_id, items, size, table};
use crate::client::{Client, segment};
use crate::methods::{Instance, Methods};
use crate::options::Options;
use crate::{input, seed, terminal};

const IMAGE: SizeLimit = SizeLimit { what: "an image", bytes: GIB, flag: None };
const KEY: &str = "a key for firmware";

#[derive(Args)]
pub(crate) struct Ota {
    #[command(flatten)]
    instance: Instance,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make a key to sign firmware with, and print its public half
    NewKey {
        #[arg(default_value = "firmware.key")]
        file: PathBuf,
    },
    /// Sign an image and publish it, on the channel `develop` unless told
    Publish {
        #[command(flatten)]
        release: Release,
        /// Its file
        image: String,
        #[command(flatten)]
        signer: Signer,
        #[command(flatten)]
        stage: Stage,
        /// For devices to show
        #[arg(long, value_name = "TEXT")]
        notes: Option<String>,
    },
    /// List releases, and how their rollouts are going
    #[command(alias = "ls")]
    List { model: Option<String> },
    /// Change which devices get a release, and when it halts
    Rollout {
        #[command(flatten)]
        release: Release,
        #[command(flatten)]
        stage: Stage,
    },
    /// Offer a release to no further device
    Pause(Release),
    /// Go on with a rollout that is paused or has halted
    Resume(Release),
    /// End a rollout for good, and send its devices back to an earlier release
    Rollback {
        #[command(flatten)]
        release: Release,
        /// The earlier one
        #[arg(long, value_name = "VERSION", value_parser = version)]
        to: String,
        #[command(flatten)]
        signer: Signer,
    },
    /// Delete a release and its image
    #[command(alias = "rm")]
    Remove {
        #[command(flatten)]
        release: Release,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// List what devices run, and how their last update went
    Devices {
        model: Option<String>,
        #[arg(value_parser = version)]
        version: Option<String>,
    },
    /// Put a device on a channel
    Assign {
        #[arg(value_parser = segment)]
        device: String,
        #[arg(ignore_case = true)]
        channel: Channel,
    },
}

#[derive(Args, Serialize)]
struct Release {
    /// The hardware that it is for
    #[arg(value_parser = |text: &str| segment(&text.to_ascii_lowercase()))]
    model: String,
    /// Three numbers, as in 1.4.0
    #[arg(value_parser = version, id = "release")]
    #[arg(value_name = "VERSION")]
    version: String,
}

#[derive(Args)]
struct Signer {
    /// The file of the key to sign with
    #[arg(long, value_name = "FILE", env = "TENON_FIRMWARE_KEY", default_value = "firmware.key")]
    key: PathBuf,
    /// A signature that was made elsewhere, in place of that
    #[arg(long, value_name = "HEX")]
    signature: Option<String>,
}

#[derive(Args, Serialize)]
struct Stage {
    /// With --percent. Devices on the channels before it get it too: develop, then beta, then stable
    #[arg(long, ignore_case = true, requires = "percent")]
    channel: Option<Channel>,
    /// The share of that channel's devices
    #[arg(long, value_name = "N", value_parser = percent)]
    percent: Option<u8>,
    /// Halt once more than this percentage of the reports are failures [at first: 10]
    #[arg(long, value_name = "N", value_parser = percent)]
    halt_above: Option<u8>,
    /// With fewer reports, that percentage is of this number [at first: 20]
    #[arg(long, value_name = "N")]
    sample: Option<u32>,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
enum Channel {
    Stable,
    Beta,
    Develop,
}

impl Ota {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        if let Action::NewKey { file } = &self.action {
            return new_key(file, options);
        }
        let client = &Client::new(options)?;
        let service = Methods::of(client, "ota", self.instance);
        match self.action {
            Action::NewKey { .. } => Ok(()),
            Action::Publish {
                release: Release { model, version },
                image,
                signer,
                stage,
                notes,
            } => {
                let image = input::file_within(&image, IMAGE)?;
                let (size, sha256) = (image.len(), Digest::of(&image).hex());
                let signature = signer
                    .sign(&format!("tenon-firmware-1\n{model}\n{version}\n{size}\n{sha256}"))?;
                let claim = joined(
                    stage,
                    json!({ "size": size, "sha256": sha256, "signature": signature, "notes": notes }),
                );
                client.show(
                    &service.upload(&["firmware", &model, &version], claim, image).await?,
                    "",
                    print_release,
                )
            }
            Action::List { model } => {
                service.show("releases", json!({ "model": model }), print_releases).await
            }
            Action::Rollout { release, stage } => {
                service.show("rollout", joined(release, json!(stage)), print_release).await
            }
            Action::Pause(release) => service.show("pause", json!(release), print_release).await,
            Action::Resume(release) => service.show("resume", json!(release), print_release).await,
            Action::Rollback { release, to, signer } => {
                let signature = signer.sign(&format!(
                    "tenon-rollback-1\n{}\n{}\n{to}",
                    release.model, release.version
                ))?;
                service
                    .show(
                        "rollback",
                        joined(release, json!({ "to": to, "signature": signature })),
                        print_release,
                    )
                    .await
            }
            Action::Remove { release, yes } => {
                let name = format!("{} {}", release.model, release.version);
                terminal::make_sure(yes, &format!("Delete {name}?"))?;
                service
                    .show("remove", json!(release), |_: Value| {
                        terminal::line(format_args!("Deleted {name}"))
                    })
                    .await
            }
            Action::Devices { model, version } => {
                let devices =
                    service.pages("devices", json!({ "model": model, "version": version })).await?;
                let fields = ["name", "model", "version", "channel", "update", "outcome", "error"];
                client.show(&devices, "", table("No such device has asked for an update.", fields))
            }
            Action::Assign { device, channel } => {
                let print = |it: Value| {
                    terminal::line(format_args!("{device} is on {}", cell(&it["channel"])))
                };
                service
                    .show(
                        "assign",
                        json!({ "device": device_id(client, &device).await?, "channel": channel }),
                        print,
                    )
                    .await
            }
        }
    }
}

impl Signer {
    fn sign(self, text: &str) -> Result<String> {
        let sign = || {
            let key = seed::open(&self.key, KEY).map_err(|it| {
                it.hint("name it with --key, or make one with `tenon ota new-key`")
            })?;
            Ok(hex::encode(key.sign(text.as_bytes())))
        };
        self.signature.clone().map_or_else(sign, Ok)
    }
}

fn new_key(file: &Path, options: &Options) -> Result<()> {
    let is_new = !file.exists();
    if is_new {
        seed::create(file)
            .map_err(|cause| Error::invalid(format!("cannot write {}: {cause}", file.display())))?;
    }
    let public = hex::encode(seed::open(file, KEY)?.public_key());
    match options.json {
        true => terminal::json(&json!({ "key": public, "created": is_new })),
        false => terminal::line(&public),
    }
    match is_new {
        true => terminal::aside(format_args!(
            "Keep {} secret, and back it up: devices take nothing that it has not signed.",
            file.display()
        )),
        false => {
            terminal::warning(&format!("{} exists, and has been left as it is", file.display()))
        }
    }
    Ok(())
}

/// The fields of both.
fn joined(one: impl Serialize, mut other: Value) -> Value {
    super::entries(&json!(one)).for_each(|(name, value)| other[name] = value.clone());
    other
}

fn status(release: &Value) -> String {
    match &release["rollback"]["to"] {
        Value::String(to) => format!("rolled back to {to}"),
        _ => cell(&release["status"]),
    }
}

fn print_release(release: Value) {
    let [model, version, channel, percent, halt_above] =
        cells(&release, ["model", "version", "channel", "percent", "halt_above"]);
    terminal::line(match release["status"].as_str() {
        Some("rolling") => format!(
            "{model} {version} goes to {percent}% of {channel}, and halts past {halt_above}% of failures"
        ),
        _ => format!("{model} {version} is {}", status(&release)),
    });
}

fn print_releases(releases: Value) {
    let row = |it: &Value| {
        let [model, version, channel, percent, installed, failed, running] =
            cells(it, ["model", "version", "channel", "percent", "installed", "failed", "running"]);
        [
            model,
            version,
            status(it),
            format!("{percent}% of {channel}"),
            installed,
            failed,
            running,
            size(&it["size"]),
        ]
    };
    let headings =
        ["MODEL", "VERSION", "STATUS", "STAGE", "INSTALLED", "FAILED", "RUNNING", "SIZE"];
    terminal::table_or(
        "No releases. `tenon ota publish` makes one.",
        headings,
        items(&releases).map(row),
    );
}

/// As it is signed.
fn version(text: &str) -> Result<String, &'static str> {
    let numbers = text.trim().trim_start_matches(['v', 'V']).split('.').map(|it| it.parse().ok());
    match numbers.collect::<Option<Vec<u32>>>().as_deref() {
        Some([major, minor, patch]) => Ok(format!("{major}.{minor}.{patch}")),
        _ => Err("a version is three numbers, as in 1.4.0"),
    }
}

fn percent(text: &str) -> Result<u8, &'static str> {
    text.trim()
        .trim_end_matches('%')
        .parse()
        .ok()
        .filter(|it| *it <= 100)
        .ok_or("it is a whole number from 0 to 100")
}
