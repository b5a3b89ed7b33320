use tenon_types::device::{Device, DeviceConnection, Pairing};
use tenon_types::peer::PeerTool;

use crate::terminal;

pub(super) fn devices(devices: Vec<Device>) {
    let row = |it: Device| {
        let (status, terms) = (status(&it), it.terms);
        [
            it.name.to_string(),
            status,
            terminal::list(terms.owner),
            terminal::list(terms.agent),
            it.id,
        ]
    };
    let none = "No devices. `tenon device pair`, `add` or `token create` lets one join.";
    terminal::table_or(
        none,
        ["DEVICE", "STATUS", "OWNER", "AGENT", "ID"],
        devices.into_iter().map(row),
    );
}

pub(super) fn device(it: Device) {
    terminal::line(format_args!("{}, {}", it.name, status(&it)));
    terminal::fields([
        ("id", Some(it.id)),
        ("key", Some(it.key.to_string())),
        ("owner", it.terms.owner),
        ("agent", it.terms.agent.map(|it| it.to_string())),
        ("may call", (!it.terms.tools.is_empty()).then(|| terminal::list(&it.terms.tools))),
        ("joined", Some(it.created_at.to_the_second())),
        ("blocked by", it.blocked_by),
    ]);
    if let Some(DeviceConnection { tools: declared, is_accepted, .. }) =
        it.connection.filter(|it| !it.tools.is_empty())
    {
        terminal::line("");
        tools(&declared);
        if !is_accepted {
            terminal::hint(&format!(
                "its owner gets these after `tenon device accept {}`",
                it.name
            ));
        }
    }
}

/// With their arguments' schemas, since a model reads those too.
pub(super) fn tools(tools: &[PeerTool]) {
    for PeerTool { name, description, input_schema, .. } in tools {
        terminal::line(name);
        let arguments = input_schema.as_ref().map(|schema| serde_json::json!(schema).to_string());
        terminal::fields([("description", Some(description.clone())), ("arguments", arguments)]);
    }
}

pub(super) fn pairings(pairings: Vec<Pairing>) {
    let row = |it: Pairing| {
        [it.code, terminal::list(it.name), it.key.id(), it.expires_at.to_the_second()]
    };
    terminal::table_or(
        "No device is waiting.",
        ["CODE", "NAME", "ID", "EXPIRES"],
        pairings.into_iter().map(row),
    );
}

pub(super) fn joined(how: &str, Device { name, terms, .. }: &Device) {
    terminal::line(format_args!("{how} {name}"));
    if terms.agent.is_none() {
        terminal::hint(&format!(
            "it can talk to no agent until `tenon device edit {name} --agent NAME`"
        ));
    }
}

fn status(device: &Device) -> String {
    match (&device.blocked_by, &device.connection, device.last_seen) {
        (Some(_), ..) => "blocked".into(),
        (_, Some(connection), _) => format!("online since {}", connection.since.to_the_second()),
        (.., Some(left)) => format!("offline since {}", left.to_the_second()),
        _ => "offline".into(),
    }
}
