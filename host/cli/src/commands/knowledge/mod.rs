mod adding;

use clap::{Args, Subcommand};
use serde::Deserialize;
use serde_json::{Value, json};
use tenon_types::Result;
use tenon_types::text::truncate;

use crate::client::Client;
use crate::methods::{Instance, Methods};
use crate::terminal;

#[derive(Args)]
pub(crate) struct Knowledge {
    #[command(flatten)]
    instance: Instance,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Add files, folders and URLs; one that is there already is read again
    Add(adding::Add),
    /// Find the passages that fit a question
    Search {
        #[arg(required = true)]
        query: Vec<String>,
        /// Only documents with all of these tags
        #[arg(long, value_delimiter = ',')]
        tag: Vec<String>,
        #[arg(long, default_value_t = 5)]
        limit: u32,
        /// By words, by meaning, or by both
        #[arg(long, default_value = "hybrid", ignore_case = true, value_parser = ["hybrid", "text", "vector"])]
        mode: String,
    },
    /// List the documents
    #[command(alias = "ls")]
    List {
        #[arg(long)]
        tag: Option<String>,
        #[arg(long, ignore_case = true, value_parser = ["pending", "indexing", "ready", "failed"])]
        status: Option<String>,
    },
    /// Show how far reading and embedding have come
    Status,
    /// Read documents again from the workspace's files, or from their URLs
    Update {
        /// Their sources or their ids
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        documents: Vec<String>,
        /// Every document
        #[arg(long)]
        all: bool,
        /// Return at once, and leave them to be read in the background
        #[arg(long)]
        no_wait: bool,
    },
    /// Replace a document's tags; with none, clear them
    Tag {
        /// Its source or its id
        document: String,
        #[arg(value_delimiter = ',')]
        tags: Vec<String>,
    },
    /// Remove documents; their files stay in the workspace
    #[command(aliases = ["rm", "delete"])]
    Remove {
        /// Their sources or their ids
        #[arg(required = true)]
        documents: Vec<String>,
    },
}

#[derive(Deserialize)]
struct Document {
    source: String,
    tags: Vec<String>,
    status: String,
    error: Option<String>,
    notes: Vec<String>,
    passages: usize,
}

#[derive(Deserialize)]
struct Overview {
    waiting: usize,
    ready: usize,
    failed: usize,
    passages: usize,
    embedding_model: Option<String>,
    embedded: usize,
    embedding_error: Option<String>,
}

#[derive(Deserialize)]
struct Found {
    passages: Vec<Passage>,
    note: Option<String>,
}

#[derive(Deserialize)]
struct Passage {
    source: String,
    headings: Vec<String>,
    text: String,
}

impl Knowledge {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let service = &Methods::of(client, "knowledge", self.instance);
        match self.action {
            Action::Add(add) => add.run(service).await,
            Action::Search { query, tag, limit, mode } => {
                let arguments = json!({ "query": query.join(" "), "tags": tag, "limit": limit, "mode": mode.to_lowercase() });
                service.show("search", arguments, print_found).await
            }
            Action::List { tag, status } => {
                let documents = list(
                    service,
                    json!({ "tag": tag, "status": status.map(|it| it.to_lowercase()) }),
                )
                .await?;
                client.show(&json!({ "documents": documents }), "documents", print_documents)
            }
            Action::Status => service.show("status", json!({}), print_overview).await,
            Action::Update { mut documents, all, no_wait } => {
                if all {
                    let listed = list(service, json!({})).await?;
                    documents =
                        listed.iter().filter_map(|it| Some(it["id"].as_str()?.into())).collect();
                }
                let mut asked = Vec::new();
                for documents in documents.chunks(200) {
                    asked.extend(
                        service
                            .call::<Vec<Value>>("update", json!({ "documents": documents }))
                            .await?,
                    );
                }
                adding::conclude(service, asked, Vec::new(), no_wait).await
            }
            Action::Tag { document, tags } => {
                let print = |it: Document| {
                    terminal::line(format_args!(
                        "{} has the tags: {}",
                        it.source,
                        terminal::list(it.tags)
                    ))
                };
                let tagged: Value =
                    service.call("tag", json!({ "document": document, "tags": tags })).await?;
                adding::wait(service).await?;
                client.show(&tagged, "", print)
            }
            Action::Remove { documents } => {
                let print = |sources: Vec<String>| {
                    sources.iter().for_each(|it| terminal::line(format_args!("Removed {it}")))
                };
                service.show("remove", json!({ "documents": documents }), print).await
            }
        }
    }
}

/// All its pages.
async fn list(service: &Methods<'_>, mut arguments: Value) -> Result<Vec<Value>> {
    let mut documents = Vec::new();
    arguments["limit"] = 256.into();
    loop {
        let mut page: Value = service.call("list", arguments.clone()).await?;
        documents.extend(service.client.part::<Vec<Value>>(&page, "items")?);
        arguments["after"] = page["next"].take();
        if arguments["after"].is_null() {
            return Ok(documents);
        }
    }
}

fn print_documents(documents: Vec<Document>) {
    let row = |it: &Document| {
        let error =
            truncate(it.error.as_deref().and_then(|it| it.lines().next()).unwrap_or_default(), 120);
        [
            it.source.clone(),
            it.status.clone(),
            it.passages.to_string(),
            it.tags.join(", "),
            error.into(),
        ]
    };
    let none = "No documents. `tenon knowledge add PATH` adds some.";
    terminal::table_or(
        none,
        ["SOURCE", "STATUS", "PASSAGES", "TAGS", "ERROR"],
        documents.iter().map(row),
    );
}

fn print_found(Found { passages, note }: Found) {
    note.iter().for_each(|note| terminal::warning(note));
    if passages.is_empty() {
        terminal::remark("No passage fits.");
    }
    for (number, Passage { source, headings, text }) in (1..).zip(passages) {
        let (gap, place) =
            (if number == 1 { "" } else { "\n" }, [vec![source], headings].concat().join(" > "));
        terminal::line(format_args!("{gap}{number}. {place}"));
        text.lines().for_each(|line| terminal::line(format!("   {line}").trim_end()));
    }
}

fn print_overview(it: Overview) {
    terminal::line(format_args!(
        "Documents: {} ready, {} waiting, {} failed",
        it.ready, it.waiting, it.failed
    ));
    terminal::line(match it.embedding_model {
        Some(model) => {
            format!("Passages: {}, of which `{model}` has embedded {}", it.passages, it.embedded)
        }
        None => format!(
            "Passages: {}, searched by their words alone, since there is no embedding model",
            it.passages
        ),
    });
    it.embedding_error.iter().for_each(|error| terminal::warning(error));
}
