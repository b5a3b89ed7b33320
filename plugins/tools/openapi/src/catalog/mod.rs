//! Chooses the operations that become tools, and names and describes them.

use std::collections::BTreeSet;

use serde_json::Value;
use tenon_plugin::{Definition, Names, Result, bail, ensure};

use crate::document::{Document, elements, fields, text_of};
use crate::operation::Operation;
use crate::reader::{self, Reading};
use crate::settings::{METHODS, Settings};

/// The host's limit.
const MOST_TOOLS: usize = 1000;
const LARGEST_SCHEMAS_MIB: usize = 8;
const LONGEST_DESCRIPTION: usize = 2048;
const MOST_WARNINGS: usize = 20;
const MOST_TAGS_SHOWN: usize = 200;
const NARROW: &str = "choose fewer with the settings `tags` and `methods`";

pub(crate) struct Catalog {
    pub(crate) tools: Vec<(Definition, Operation)>,
    /// What is not a tool, and why.
    left_out: Vec<String>,
}

/// An operation where it stands in the document.
pub(crate) struct Endpoint<'a> {
    pub(crate) method: &'static str,
    pub(crate) path: &'a str,
    /// What the operations of its path share.
    pub(crate) item: &'a Value,
    pub(crate) operation: &'a Value,
    name: String,
}

impl Catalog {
    pub(crate) fn of(document: &Document, settings: &Settings) -> Result<Self> {
        let mut catalog = Self { tools: Vec::new(), left_out: Vec::new() };
        let mut schemas_size = 0;
        for endpoint in choose(catalog.endpoints(document), settings)? {
            match reader::read(document, &endpoint, settings) {
                Ok(Reading { operation, input_schema, schema_size }) => {
                    schemas_size += schema_size;
                    catalog.tools.push((endpoint.define(input_schema), operation));
                }
                Err(why) => {
                    catalog.left_out.push(format!("`{}` is left out: {why:#}", endpoint.name))
                }
            }
            ensure!(
                schemas_size <= LARGEST_SCHEMAS_MIB << 20,
                "the tools' schemas take more than {LARGEST_SCHEMAS_MIB} MiB; {NARROW}"
            );
        }
        match (catalog.tools.is_empty(), catalog.left_out.first()) {
            (true, Some(first)) => bail!("no operation can be a tool, and {first}"),
            (true, None) => bail!("the document has no operations"),
            (false, _) => Ok(catalog),
        }
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        let more = self.left_out.len().saturating_sub(MOST_WARNINGS);
        let rest = (more > 0).then(|| format!("{more} more operations are left out"));
        self.left_out.iter().take(MOST_WARNINGS).cloned().chain(rest)
    }

    /// Names all of them, so that no filter changes which operation a name stands for.
    fn endpoints<'a>(&mut self, document: &'a Document) -> Vec<Endpoint<'a>> {
        let (mut endpoints, mut names) = (Vec::new(), Names::default());
        let paths = fields(&document.root["paths"]).filter(|(path, _)| !path.starts_with("x-"));
        for (path, item) in paths {
            let item = match document.resolve(item) {
                Ok(item) => item,
                Err(why) => {
                    self.left_out.push(format!("`{path}` is left out: {why}"));
                    continue;
                }
            };
            for method in METHODS.into_iter().filter(|method| item[method].is_object()) {
                let operation = &item[method];
                let id = operation["operationId"].as_str().unwrap_or_default();
                let name = names.claim(&[id, &format!("{method} {path}")]);
                endpoints.push(Endpoint { method, path, item, operation, name });
            }
        }
        endpoints
    }
}

fn choose<'a>(mut endpoints: Vec<Endpoint<'a>>, settings: &Settings) -> Result<Vec<Endpoint<'a>>> {
    let Settings { tags, methods, .. } = settings;
    let known: BTreeSet<String> = endpoints.iter().flat_map(Endpoint::tags).collect();
    let is_known = |wanted: &String| known.iter().any(|tag| tag.to_lowercase() == *wanted);
    if let Some(unknown) = tags.iter().find(|wanted| !is_known(wanted)) {
        bail!("no operation has the tag `{unknown}`; {}", in_words(&known));
    }
    let had_any = !endpoints.is_empty();
    endpoints.retain(|it| {
        (methods.is_empty() || methods.iter().any(|method| method == it.method))
            && (tags.is_empty() || it.tags().any(|tag| tags.contains(&tag.to_lowercase())))
    });
    if had_any && endpoints.is_empty() {
        bail!("no operation matches the settings `tags` and `methods`; {}", in_words(&known));
    }
    ensure!(
        endpoints.len() <= MOST_TOOLS,
        "{} operations are more than the {MOST_TOOLS} tools of a plugin; {NARROW}; {}",
        endpoints.len(),
        in_words(&known)
    );
    Ok(endpoints)
}

fn in_words(tags: &BTreeSet<String>) -> String {
    let shown: Vec<_> = tags.iter().take(MOST_TAGS_SHOWN).map(|tag| format!("`{tag}`")).collect();
    match tags.len() - shown.len() {
        _ if tags.is_empty() => "the document has no tags".into(),
        0 => format!("the tags are {}", shown.join(", ")),
        more => format!("the tags are {} and {more} more", shown.join(", ")),
    }
}

impl Endpoint<'_> {
    fn tags(&self) -> impl Iterator<Item = String> {
        elements(&self.operation["tags"]).map(text_of)
    }

    fn define(self, input_schema: Value) -> Definition {
        Definition {
            description: self.description(),
            input_schema,
            // Real responses stray from their documents, and the host would refuse those.
            output_schema: None,
            read_only: matches!(self.method, "get" | "head" | "options"),
            idempotent: !matches!(self.method, "post" | "patch"),
            name: self.name,
        }
    }

    fn description(&self) -> String {
        let text = |key| self.operation[key].as_str().or(self.item[key].as_str()).map(str::trim);
        let deprecated = (self.operation["deprecated"] == true).then_some("Deprecated.");
        let paragraphs = [deprecated, text("summary"), text("description")].into_iter().flatten();
        let mut paragraphs: Vec<&str> = paragraphs.filter(|it| !it.is_empty()).collect();
        paragraphs.dedup();
        let mut prose = paragraphs.join("\n\n");
        if prose.len() > LONGEST_DESCRIPTION {
            prose.replace_range(prose.floor_char_boundary(LONGEST_DESCRIPTION).., "…");
        }
        format!("{prose}\n\n{} {}", self.method.to_uppercase(), self.path).trim_start().into()
    }
}

#[cfg(test)]
mod tests;
