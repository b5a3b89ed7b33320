//! Reads the pages of `tools/list`, and names the tools that can be offered.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};
use tenon_plugin::{Context, Names, Result, bail, ensure, http};

use crate::era::Era;
use crate::message::Raw;
use crate::refusal::Refusal;
use crate::tool::Tool;

const MOST_PAGES: usize = 100;
const MOST_TOOLS: usize = 1000;
const LARGEST: usize = 8 << 20;
const MOST_WARNINGS: usize = 50;

#[derive(Debug)]
pub(crate) struct Catalog {
    /// Each with its name here, which may not be the server's.
    pub(crate) tools: Vec<(String, Tool)>,
    /// Why others are left out.
    pub(crate) warnings: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    tools: Vec<Raw>,
    next_cursor: Option<String>,
}

impl Catalog {
    /// `list` sends `tools/list` with the parameters that it is given.
    pub(crate) fn read(era: Era, mut list: impl FnMut(Value) -> Result<Raw>) -> Result<Self> {
        let (mut tools, mut warnings, mut seen) =
            (Vec::new(), Vec::new(), BTreeSet::<String>::new());
        let (mut params, mut size, mut left_out) = (json!({}), 0, 0);
        for _ in 0..MOST_PAGES {
            // An empty cursor is valid, but some servers mean the end by it. They refuse it, or start again.
            let may_be_over = params["cursor"] == "";
            let page = list(params).and_then(|page| {
                serde_json::from_str::<Page>(page.get()).context("the list is not MCP's")
            });
            let is_new = |listed: &Raw| {
                Tool::parse(listed.get(), era).is_ok_and(|tool| !seen.contains(&tool.remote_name))
            };
            let page = match page {
                Ok(page) if !may_be_over || page.tools.iter().any(is_new) => page,
                Err(error) if !may_be_over || error.is::<http::Error>() => return Err(error),
                // Failing would shut out a server that fails at every empty cursor.
                Err(error) if !error.downcast_ref().is_some_and(Refusal::blames_params) => {
                    warnings.push(format!(
                        "tools may be missing, since the page after an empty cursor failed: {error:#}"
                    ));
                    Page::default()
                }
                _ => Page::default(),
            };
            for listed in page.tools {
                let tool = Tool::parse(listed.get(), era).and_then(|tool| {
                    let name = &tool.remote_name;
                    ensure!(seen.insert(name.clone()), "a second `{name:.64}` is left out");
                    Ok(tool)
                });
                match tool {
                    Ok(tool) => {
                        size += serde_json::to_vec(&tool)?.len();
                        tools.push(tool);
                    }
                    Err(why) if warnings.len() < MOST_WARNINGS => warnings.push(format!("{why:#}")),
                    Err(_) => left_out += 1,
                }
                ensure!(tools.len() <= MOST_TOOLS, "there are more than {MOST_TOOLS}");
                ensure!(size <= LARGEST, "together they are larger than {} MiB", LARGEST >> 20);
            }
            let Some(cursor) = page.next_cursor else {
                warnings.extend((left_out > 0).then(|| format!("{left_out} more are left out")));
                return Ok(Self { tools: named(tools), warnings });
            };
            params = json!({"cursor": cursor});
        }
        bail!("the list has more than {MOST_PAGES} pages")
    }
}

fn named(mut tools: Vec<Tool>) -> Vec<(String, Tool)> {
    // A name that needs no change is claimed first, and the server's order decides nothing.
    tools.sort_by_cached_key(|Tool { remote_name, .. }| {
        (Names::default().claim(&[remote_name]) != *remote_name, remote_name.clone())
    });
    let mut names = Names::default();
    tools.into_iter().map(|tool| (names.claim(&[&tool.remote_name]), tool)).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde_json::value::{RawValue, to_raw_value};

    use super::*;

    fn page(names: &[String], next: Option<String>) -> Result<Raw> {
        let tools: Vec<_> = names.iter().map(|name| json!({"name": name})).collect();
        Ok(to_raw_value(&json!({"tools": tools, "nextCursor": next}))?)
    }

    #[test]
    fn a_bad_tool_is_left_out_alone() {
        let deep = format!("{}{}", "[".repeat(200), "]".repeat(200));
        let list = format!(
            r#"{{"tools": [7, {{"name": "half", "description": "\ud83d"}}, {{"name": "good"}},
                {{"name": "good"}}, {{"name": "deep", "inputSchema": {deep}}}]}}"#
        );
        let catalog = Catalog::read(Era::Sessions, |_| Ok(RawValue::from_string(list.clone())?));
        let Catalog { tools, warnings } = catalog.unwrap();
        assert_eq!((tools.len(), &*tools[0].0, warnings.len()), (1, "good", 4));
    }

    #[test]
    fn an_empty_cursor_is_followed_for_as_long_as_it_leads_to_more() {
        let empty = || Some(String::new());
        for (second, expected) in [(Some("b"), 2), (Some("a"), 1), (None, 1)] {
            let catalog = Catalog::read(Era::Sessions, |params| match params["cursor"].as_str() {
                None => page(&["a".into()], empty()),
                Some(_) => {
                    let refusal = Refusal::of_error(&json!({"code": -32602}));
                    page(&[second.ok_or(refusal)?.into()], empty())
                }
            });
            let Catalog { tools, warnings } = catalog.unwrap();
            assert_eq!((tools.len(), warnings.len()), (expected, 0), "{second:?}");
        }
    }

    #[test]
    fn a_failure_after_an_empty_cursor_is_warned_of_unless_it_refuses_the_cursor() {
        for (status, expected) in [(400_u16, 0), (401, 1), (429, 1), (500, 1)] {
            let catalog = Catalog::read(Era::Sessions, |params| match params["cursor"].as_str() {
                None => page(&["a".into()], Some(String::new())),
                Some(_) => Err(Refusal::of_status(status.try_into().unwrap(), b"").into()),
            });
            let Catalog { tools, warnings } = catalog.unwrap();
            assert_eq!((tools.len(), warnings.len()), (1, expected), "{status}");
            assert!(warnings.iter().all(|it| it.contains(&status.to_string())), "{warnings:?}");
        }
    }

    #[test]
    fn a_list_has_limits() {
        let endless = Catalog::read(Era::Sessions, |_| page(&[], Some("again".into())));
        assert!(endless.unwrap_err().to_string().contains("100 pages"));
        let names: Vec<_> = (0..=MOST_TOOLS).map(|number| number.to_string()).collect();
        let long = Catalog::read(Era::Sessions, |_| page(&names, None));
        assert!(long.unwrap_err().to_string().contains("1000"));
    }

    #[test]
    fn any_names_map_back_whatever_their_order_and_pages() {
        let pieces = ["a", "_", "_2", ".", "é", " ", &"long".repeat(15)];
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut name = || (0..random.usize(1..4)).map(|_| pieces[random.usize(..7)]).collect();
            let distinct: BTreeSet<String> = (0..20).map(|_| name()).collect();
            let mut remote = Vec::from_iter(distinct.clone());
            let mut mapping = || -> BTreeMap<_, _> {
                random.shuffle(&mut remote);
                let pages: Vec<_> = remote.chunks(random.usize(1..9)).collect();
                let catalog = Catalog::read(Era::Sessions, |params| {
                    let at = params["cursor"].as_str().map_or(0, |at| at.parse().unwrap());
                    page(pages[at], (at + 1 < pages.len()).then(|| (at + 1).to_string()))
                });
                let tools = catalog.unwrap().tools.into_iter();
                tools.map(|(name, tool)| (name, tool.remote_name)).collect()
            };
            let (first, second) = (mapping(), mapping());
            assert_eq!(first, second, "seed {seed}");
            assert_eq!(BTreeSet::from_iter(first.values().cloned()), distinct, "seed {seed}");
            let is_safe = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            for (name, remote) in first {
                assert!(is_safe(&name) && (1..=64).contains(&name.len()), "{name}");
                assert!(name == remote || !is_safe(&remote) || remote.len() > 56, "{remote}");
            }
        }
    }
}
