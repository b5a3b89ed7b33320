use base64::prelude::{BASE64_STANDARD, Engine as _};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tenon_peer::audio::wav;
use tenon_types::Result;
use tenon_types::limits::{MIB, SizeLimit};

use super::{Whom, cell, confirm, table};
use crate::client::Client;
use crate::methods::{Instance, Methods};
use crate::{input, terminal};

const RECORDING: SizeLimit = SizeLimit { what: "a recording", bytes: 2 * MIB, flag: None };

#[derive(Args)]
pub(crate) struct Voiceprint {
    #[command(flatten)]
    instance: Instance,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Learn a speaker's voice
    #[command(alias = "enroll")]
    Enrol {
        name: String,
        /// Each with a few seconds of that speaker alone
        #[arg(required = true, value_name = "WAV")]
        recordings: Vec<String>,
        /// Who has agreed to it, and how
        #[arg(long, value_name = "TEXT")]
        consent: String,
        /// Let the devices that you own know the voice too
        #[arg(long)]
        devices: bool,
    },
    /// Tell whose voice it is
    Identify {
        #[arg(value_name = "WAV")]
        recording: String,
    },
    /// List the speakers that you have enrolled
    #[command(alias = "ls")]
    List,
    /// Erase your prints, or as an admin another's
    Erase {
        /// Only this speaker's
        name: Option<String>,
        #[command(flatten)]
        whose: Whom,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
}

impl Voiceprint {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let service = Methods::of(client, "voiceprint", self.instance);
        match self.action {
            Action::Enrol { name, recordings, consent, devices } => {
                let recordings =
                    recordings.iter().map(|it| read(it)).collect::<Result<Vec<_>>>()?;
                let arguments = json!({ "name": name, "recordings": recordings, "consent": consent, "devices": devices });
                service.show("enrol", arguments, confirm("Enrolled", "name")).await
            }
            Action::Identify { recording } => {
                service.show("identify", json!({ "audio": read(&recording)? }), print_match).await
            }
            Action::List => {
                let print = table(
                    "You have enrolled nobody.",
                    ["name", "devices", "model", "enrolled_at", "consent"],
                );
                service.show("list", json!({}), print).await
            }
            Action::Erase { name, whose, yes } => {
                terminal::make_sure(yes || name.is_some(), "Erase all the prints?")?;
                let print = |erased| {
                    terminal::line(format_args!("Erased {}", terminal::count(erased, "print")))
                };
                service
                    .show(
                        "erase",
                        json!({ "name": name, "person": whose.id(client).await? }),
                        print,
                    )
                    .await
            }
        }
    }
}

/// In one channel and 16 bits, as an utterance is.
fn read(path: &str) -> Result<String> {
    let (samples, rate) =
        wav::read(&input::file_within(path, RECORDING)?).map_err(|it| it.context(path))?;
    Ok(BASE64_STANDARD.encode(wav::write(&samples, rate)?))
}

fn print_match(found: Value) {
    terminal::line(match (found["name"].is_null(), found["score"].as_f64()) {
        (_, None) => "Nobody: there is no print of this model to compare with".into(),
        (true, Some(score)) => format!("Nobody: the closest scores {score:.2}"),
        (false, Some(score)) => format!("{}, with a score of {score:.2}", cell(&found["name"])),
    });
}
