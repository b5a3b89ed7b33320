//! Reads `SKILL.md`: YAML between two lines of `---`, and then the instructions.

use std::collections::BTreeMap;

use serde_json::Value;
use tenon_plugin::{Context, Result, bail, ensure};

const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;
const LONGEST_YAML: usize = 16 * 1024;

#[derive(Debug, PartialEq)]
pub(crate) struct FrontMatter {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) license: Option<String>,
    pub(crate) compatibility: Option<String>,
}

/// Gives the YAML and the instructions.
pub(crate) fn split(text: &str) -> Result<(&str, &str)> {
    let is_fence = |line: &&str| line.trim_end() == "---";
    let text = text.trim_start();
    let mut lines = text.split_inclusive('\n');
    let first = lines
        .next()
        .filter(is_fence)
        .context("it does not begin with a line of `---`, and a name and a description")?;
    let length: usize = lines.take_while(|line| !is_fence(line)).map(str::len).sum();
    let (yaml, rest) = text[first.len()..].split_at(length);
    ensure!(!rest.is_empty(), "its front matter has no closing line of `---`");
    Ok((yaml, rest.split_once('\n').unwrap_or_default().1.trim()))
}

pub(crate) fn read(text: &str) -> Result<FrontMatter> {
    let (yaml, _) = split(text)?;
    ensure!(yaml.len() <= LONGEST_YAML, "its front matter is over {} KiB", LONGEST_YAML / 1024);
    let parse = |yaml: &str| serde_saphyr::from_str::<Option<BTreeMap<String, Value>>>(yaml);
    let fields = match parse(yaml)
        .or_else(|fault| parse(&with_quotes(&yaml.replace('\u{a0}', " "))).map_err(|_| fault))
    {
        Ok(fields) => fields.unwrap_or_default(),
        Err(fault) => bail!(
            "its front matter is not YAML: {}",
            fault.to_string().lines().next().unwrap_or_default()
        ),
    };
    let field = |name: &str| {
        let (_, value) = fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => return None,
        };
        Some(Vec::from_iter(text.split_whitespace()).join(" ")).filter(|text| !text.is_empty())
    };
    let name = field("name").context("its front matter has no `name`")?.to_lowercase();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(char::is_alphanumeric);
    ensure!(
        name.chars().count() <= LONGEST_NAME && name.split('-').all(is_word),
        "its `name` has to be up to {LONGEST_NAME} letters and digits, with single hyphens between words"
    );
    let description = field("description")
        .context("its front matter has no `description`, by which agents choose it")?;
    ensure!(
        description.chars().count() <= LONGEST_DESCRIPTION,
        "its `description` is over {LONGEST_DESCRIPTION} characters"
    );
    Ok(FrontMatter {
        name,
        description,
        license: field("license"),
        compatibility: field("compatibility"),
    })
}

/// Many skills have `description: Use when: …`, which is not YAML, and which other hosts take.
fn with_quotes(yaml: &str) -> String {
    let quoted = |line: &str| match line.split_once(": ") {
        Some((key, value))
            if !key.starts_with([' ', '#'])
                && !value.trim().starts_with(['"', '\'', '|', '>'])
                && !value.trim().is_empty() =>
        {
            format!("{key}: {}\n", Value::from(value.trim()))
        }
        _ => format!("{line}\n"),
    };
    yaml.lines().map(quoted).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn front_matter_is_read_as_people_write_it() {
        let expected =
            read("---\nname: pdf-forms\ndescription: 'Use when: forms'\n---\nBody").unwrap();
        for text in [
            "\n--- \nName: PDF-Forms\ndescription: Use when: forms\n---",
            "---\nname: pdf-forms\ndescription: >\n  Use when:\n  forms\nmetadata:\n  version: 1.0\nallowed-tools: Read\n---\n",
        ] {
            assert_eq!(read(text).unwrap(), expected, "{text}");
        }
        assert_eq!(
            split("---\na: b\n---\n\nOne\n---\nTwo\n").unwrap(),
            ("a: b\n", "One\n---\nTwo")
        );
    }

    #[test]
    fn a_fault_is_named() {
        for (text, complaint) in [
            ("# Title", "does not begin"),
            ("---\nname: a\n", "no closing line"),
            ("---\n---", "no `name`"),
            ("---\nname: a\n---", "no `description`"),
            ("---\nname: ../a\ndescription: b\n---", "single hyphens"),
            ("---\nname: a--b\ndescription: b\n---", "single hyphens"),
            ("---\n- a\n---", "not YAML"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.contains(complaint), "{text}: {error}");
        }
    }

    #[test]
    fn damage_gives_a_valid_name_or_an_error() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let mut letters: Vec<char> =
                "---\nname: a-b\ndescription: c é\n---\nd".chars().collect();
            for _ in 0..random.u8(1..4) {
                letters.insert(
                    random.usize(..letters.len()),
                    random.choice(['\n', '-', ':', ' ', '/', 'é', '"', '&']).unwrap(),
                );
            }
            if let Ok(front) = read(&String::from_iter(letters)) {
                assert!(!front.name.contains(['/', ' ', '"']) && !front.description.contains('\n'));
            }
        }
    }
}
