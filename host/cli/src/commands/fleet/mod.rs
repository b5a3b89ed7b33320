//! The commands of the built-in services for devices. Each prints what a method gives.

pub(super) mod content;
pub(super) mod gameplay;
pub(super) mod ota;
pub(super) mod social;
pub(super) mod telemetry;
pub(super) mod voiceprint;

use clap::Args;
use reqwest::Method;
use serde_json::Value;
use tenon_types::device::Device;
use tenon_types::{Actor, Error, Result};

use crate::client::{Client, segment};
use crate::terminal;

#[derive(Args)]
#[group(multiple = false, id = "whom")]
struct Whom {
    /// A device, by its name or id
    #[arg(long, value_name = "DEVICE", value_parser = segment)]
    device: Option<String>,
    /// A person, as `tenon whoami` names them
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
}

impl Whom {
    /// As a service knows them.
    async fn id(self, client: &Client) -> Result<Option<String>> {
        match (self.device, self.person) {
            (Some(device), _) => device_id(client, &device).await.map(Some),
            (_, Some(person)) => person_id(client, person.trim()).await.map(Some),
            _ => Ok(None),
        }
    }
}

/// The host has no list of those with a `:`, such as end users.
async fn person_id(client: &Client, person: &str) -> Result<String> {
    if person.contains(':') {
        return Ok(person.into());
    }
    let (name, users) =
        (person.to_lowercase(), client.ask(client.request(Method::GET, &["users"])).await?);
    let is_known =
        name == *Actor::administrator().who || items(&users["users"]).any(|it| it["name"] == *name);
    let unknown =
        Error::not_found(format!("there is no user `{name}`")).hint("`tenon user list` lists them");
    if is_known { Ok(name) } else { Err(unknown) }
}

async fn device_id(client: &Client, device: &str) -> Result<String> {
    let Device { id, .. } = client.part(&client.get(&["devices", device]).await?, "")?;
    Ok(format!("device:{id}"))
}

/// A field as a person reads it.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::String(text) => text.clone(),
        Value::Bool(flag) => if *flag { "yes" } else { "no" }.into(),
        Value::Number(number) if let Some(real) = number.as_f64().filter(|_| number.is_f64()) => {
            ((real * 1e6).round() / 1e6).to_string()
        }
        other => other.to_string(),
    }
}

fn cells<const N: usize>(object: &Value, fields: [&str; N]) -> [String; N] {
    fields.map(|field| cell(&object[field]))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// A row for each of a list's objects, with each field under its own name.
fn table<const N: usize>(none: &str, fields: [&str; N]) -> impl FnOnce(Value) {
    move |list| {
        let headings = fields.map(|field| field.replace('_', " ").to_uppercase());
        terminal::table_or(
            none,
            headings.each_ref().map(String::as_str),
            items(&list).map(|it| cells(it, fields)),
        );
    }
}

/// One line: `done`, and the field that names what it was done to.
fn confirm(done: &str, field: &str) -> impl FnOnce(Value) {
    move |it| terminal::line(format_args!("{done} {}", cell(&it[field])))
}

fn size(bytes: &Value) -> String {
    tenon_types::text::size(bytes.as_u64().unwrap_or(0))
}

fn mime_type_of(file: &str) -> Option<&'static str> {
    mime_guess::from_path(file).first_raw()
}
