//! Devices by their keys: one, or a file of them.

use reqwest::Method;
use serde_json::json;
use tenon_types::device::{DeviceTerms, ImportedDevices, NewDevice};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::text::excerpt;
use tenon_types::{Error, Result};

use super::view;
use crate::client::Client;
use crate::{input, terminal};

const FILE: SizeLimit = SizeLimit { what: "a list of devices", bytes: 256 * MIB, flag: None };
const COLUMNS: [&str; 4] = ["key", "name", "owner", "agent"];
/// With the longest terms that people write, they fit one request.
const PER_REQUEST: usize = 2000;

pub(super) async fn add(client: &Client, device: NewDevice) -> Result<()> {
    let imported = send(client, &[device]).await.map_err(|error| Error { path: None, ..error })?;
    if let Some(known) = imported.known.first() {
        return Err(Error::conflict(format!("that is the key of `{}`", known.name))
            .hint(format!("change it with `tenon device edit {}`", known.name)));
    }
    client.show(&json!(imported.added.first()), "", |it| view::joined("Added", &it))
}

/// `usual` holds where a row has no owner or agent of its own.
pub(super) async fn import(client: &Client, file: &str, usual: &DeviceTerms) -> Result<()> {
    let at = |line: u64, error: Error| Error {
        path: None,
        ..error.context(format_args!("{file}:{line}"))
    };
    let rows = read(&input::text(file, FILE)?, usual).map_err(|(line, error)| at(line, error))?;
    let (lines, devices): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let mut all = ImportedDevices { added: Vec::new(), known: Vec::new() };
    for (lines, devices) in lines.chunks(PER_REQUEST).zip(devices.chunks(PER_REQUEST)) {
        let ImportedDevices { added, known } = send(client, devices).await.map_err(|error| {
            if !all.added.is_empty() {
                terminal::warning(&format!(
                    "the lines before {} are in; importing them again does no harm",
                    lines[0]
                ));
            }
            let place = error.path.as_ref().and_then(|path| path.first()?.parse::<usize>().ok());
            match place.and_then(|place| lines.get(place)) {
                Some(line) => at(*line, error),
                None => error,
            }
        })?;
        all.added.extend(added);
        all.known.extend(known);
    }
    client.show(&json!(all), "", |ImportedDevices { added, known }| {
        terminal::line(format_args!("Added {}", terminal::count(added.len(), "device")));
        if !known.is_empty() {
            terminal::line(format_args!(
                "Left {} that had joined already",
                terminal::count(known.len(), "device")
            ));
        }
    })
}

async fn send(client: &Client, devices: &[NewDevice]) -> Result<ImportedDevices> {
    let request =
        client.in_workspace(Method::POST, &["devices"]).json(&json!({ "devices": devices }));
    client.part(&client.ask(request).await?, "")
}

/// Each with its line. With no heading, the columns are in the order of [`COLUMNS`].
fn read(text: &str, usual: &DeviceTerms) -> Result<Vec<(u64, NewDevice)>, (u64, Error)> {
    let text = text.replace('\r', "\n");
    let is_row = |line: &&str| {
        // Excel may begin with a line that names the separator.
        !line.trim().is_empty()
            && !line.starts_with('#')
            && !line.trim_start_matches('"').starts_with("sep=")
    };
    let first = text.lines().find(is_row).ok_or((1, Error::invalid("it lists no device")))?;
    let separator =
        b"\t;,".iter().copied().find(|it| first.as_bytes().contains(it)).unwrap_or(b',');
    let mut settings = csv::ReaderBuilder::new();
    settings.has_headers(false).flexible(true).delimiter(separator).trim(csv::Trim::All);
    let (mut columns, mut devices) = (None, Vec::new());
    // A line at a time, since the reader's own count of lines leaves out the blank ones before a row.
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| is_row(line)) {
        let cells = settings
            .from_reader(line.as_bytes())
            .into_records()
            .flatten()
            .next()
            .unwrap_or_default();
        if cells.iter().all(str::is_empty) {
            continue;
        }
        let names = || Vec::from_iter(cells.iter().map(str::to_lowercase));
        if columns.is_none() && names().iter().any(|name| name == "key") {
            let others =
                names().into_iter().filter(|name| !name.is_empty() && !COLUMNS.contains(&&**name));
            others.for_each(|name| {
                terminal::warning(&format!("the column `{}` is passed over", excerpt(&name)))
            });
            columns = Some(COLUMNS.map(|wanted| names().iter().position(|name| name == wanted)));
            continue;
        }
        let places = columns.get_or_insert(std::array::from_fn(Some));
        let [key, name, owner, agent] =
            places.map(|place| cells.get(place?).filter(|cell| !cell.is_empty()));
        let device = || {
            let agent =
                agent.map(|it| it.to_lowercase().parse()).transpose()?.or(usual.agent.clone());
            let terms = DeviceTerms {
                owner: owner.map(Into::into).or(usual.owner.clone()),
                agent,
                tools: usual.tools.clone(),
            };
            let name = name.map(|it| it.to_lowercase().parse()).transpose()?;
            Ok(NewDevice { key: key.unwrap_or_default().parse()?, name, terms })
        };
        devices.push((number, device().map_err(|error| (number, error))?));
    }
    if devices.is_empty() { Err((1, Error::invalid("it lists no device"))) } else { Ok(devices) }
}
