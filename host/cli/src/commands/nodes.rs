use reqwest::Method;
use tenon_types::view::{Node, Nodes};
use tenon_types::{Result, json};

use crate::client::Client;
use crate::terminal;

pub(super) async fn list(client: &Client) -> Result<()> {
    let reply = client.ask(client.request(Method::GET, &["nodes"])).await?;
    client.show(&reply, "", |Nodes { nodes, own }| {
        let Some(own) = own else {
            return terminal::line("This host is a single machine, and no cluster");
        };
        let row = |Node { id, machine, url, version, state, started_at }| {
            let id = if id == own { format!("{id} *") } else { id };
            [
                id,
                json::variant_name(state),
                machine,
                url.unwrap_or("-".into()),
                version,
                started_at.to_the_second(),
            ]
        };
        terminal::table(
            ["NODE", "STATE", "MACHINE", "URL", "VERSION", "STARTED"],
            nodes.into_iter().map(row),
        );
    })
}
