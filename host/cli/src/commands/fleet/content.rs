use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tenon_types::limits::{GIB, SizeLimit};
use tenon_types::{Digest, Result};

use super::{Whom, cell, cells, entries, items, mime_type_of, size};
use crate::client::{Client, segment};
use crate::methods::{Instance, Methods};
use crate::{input, terminal};

const FILE: SizeLimit = SizeLimit { what: "an item's file", bytes: GIB, flag: None };

#[derive(Args)]
pub(crate) struct Content {
    #[command(flatten)]
    instance: Instance,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Publish a file as an item's next version
    Publish {
        #[arg(value_parser = segment)]
        id: String,
        file: String,
        /// As in en or pt-BR
        #[arg(long, default_value = "any", value_parser = segment)]
        locale: String,
        /// [default: by the file's name]
        #[arg(long, value_parser = ["audio", "image", "animation"], ignore_case = true)]
        kind: Option<String>,
        #[command(flatten)]
        terms: Terms,
    },
    /// List the catalog
    #[command(alias = "ls")]
    List,
    /// Change an item, or go back to an earlier version
    Edit {
        id: String,
        #[command(flatten)]
        terms: Terms,
        /// The one that devices are to get
        #[arg(long, value_name = "N")]
        current: Option<u32>,
        /// That of the version [default: any]
        #[arg(long, requires = "current")]
        locale: Option<String>,
    },
    /// Download one version
    Get {
        #[arg(value_parser = segment)]
        id: String,
        #[arg(value_name = "VERSION")]
        number: u32,
        file: PathBuf,
        #[arg(long, default_value = "any", value_parser = segment)]
        locale: String,
    },
    /// Delete an item with all its versions
    #[command(alias = "rm")]
    Remove {
        id: String,
        /// Only this one
        #[arg(long)]
        locale: Option<String>,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// Entitle a device, or a person and their devices, to items
    Entitle {
        #[command(flatten)]
        entitlement: Entitlement,
        /// As in 30d [default: for ever]
        #[arg(long = "for", value_name = "TIME")]
        term: Option<String>,
    },
    /// Take an entitlement back
    Revoke(Entitlement),
    /// List who is entitled to what
    Entitlements,
}

#[derive(Args)]
struct Terms {
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Give it to all devices and members
    #[arg(long)]
    free: bool,
    /// Give it only to those who are entitled, as a new item is
    #[arg(long, conflicts_with = "free")]
    restricted: bool,
}

#[derive(Args)]
struct Entitlement {
    /// An id, or the start of some with * after it
    #[arg(requires = "whom")]
    items: String,
    #[command(flatten)]
    holder: Whom,
}

impl Terms {
    fn is_free(&self) -> Option<bool> {
        (self.free || self.restricted).then_some(self.free)
    }
}

impl Content {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let service = Methods::of(client, "content", self.instance);
        let print_one = |item: Value| print_items(json!([item]));
        let print_holding = |holding: Value| print_holdings(json!([holding]));
        match self.action {
            Action::Publish { id, file, locale, kind, terms } => {
                let bytes = input::file_within(&file, FILE)?;
                let query = json!({
                    "mime_type": mime_type_of(&file), "kind": kind.map(|it| it.to_lowercase()),
                    "title": terms.title, "free": terms.is_free(), "sha256": Digest::of(&bytes).hex(),
                });
                client.show(
                    &service.upload(&["items", &id, &locale], query, bytes).await?,
                    "",
                    print_one,
                )
            }
            Action::List => {
                client.show(&service.pages("catalog", json!({})).await?, "", print_items)
            }
            Action::Edit { id, terms, current, locale } => {
                let change = json!({ "id": id, "title": terms.title, "free": terms.is_free(), "version": current, "locale": locale });
                service.show("edit", change, print_one).await
            }
            Action::Get { id, number, file, locale } => {
                service.download(&["items", &id, &locale, &number.to_string()], &file).await
            }
            Action::Remove { id, locale, yes } => {
                let name = locale.as_ref().map_or(id.clone(), |locale| format!("{id} in {locale}"));
                terminal::make_sure(yes, &format!("Delete {name}, with all its versions?"))?;
                service
                    .show("remove", json!({ "id": id, "locale": locale }), |_: Value| {
                        terminal::line(format_args!("Deleted {name}"))
                    })
                    .await
            }
            Action::Entitle { entitlement: Entitlement { items, holder }, term } => {
                service
                    .show(
                        "entitle",
                        json!({ "holder": holder.id(client).await?, "items": items, "term": term }),
                        print_holding,
                    )
                    .await
            }
            Action::Revoke(Entitlement { items, holder }) => {
                let print = |_: Value| terminal::line(format_args!("Revoked {items}"));
                service
                    .show(
                        "revoke",
                        json!({ "holder": holder.id(client).await?, "items": items }),
                        print,
                    )
                    .await
            }
            Action::Entitlements => {
                client.show(&service.pages("entitlements", json!({})).await?, "", print_holdings)
            }
        }
    }
}

fn print_items(catalog: Value) {
    let rows = items(&catalog).flat_map(|item| {
        entries(&item["locales"]).map(move |(locale, edition)| {
            let current =
                items(&edition["versions"]).find(|it| it["version"] == edition["current"]);
            let [id, kind, free, title] = cells(item, ["id", "kind", "free", "title"]);
            [
                id,
                locale.clone(),
                cell(&edition["current"]),
                kind,
                current.map(|it| size(&it["size"])).unwrap_or_default(),
                free,
                title,
            ]
        })
    });
    terminal::table_or(
        "No items. `tenon content publish` makes one.",
        ["ITEM", "LOCALE", "VERSION", "KIND", "SIZE", "FREE", "TITLE"],
        rows,
    );
}

fn print_holdings(holdings: Value) {
    let rows = items(&holdings).flat_map(|holding| {
        items(&holding["entitlements"])
            .map(|it| [cell(&holding["holder"]), cell(&it["items"]), cell(&it["expires_at"])])
    });
    terminal::table_or(
        "Nobody is entitled to anything that is not free.",
        ["HOLDER", "ITEMS", "EXPIRES"],
        rows,
    );
}
