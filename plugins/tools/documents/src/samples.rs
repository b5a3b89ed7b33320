//! What the tests build their files with, and read the results by.

use std::io::{Cursor, Write};

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::Value;
use tenon_plugin::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::document::Document;
use crate::read::convert;

pub(crate) fn document(name: &str, bytes: impl AsRef<[u8]>, options: Value) -> Result<Document> {
    Ok(convert(name, bytes.as_ref().into(), &serde_json::from_value(options)?)?.1)
}

pub(crate) fn markdown(name: &str, bytes: impl AsRef<[u8]>, options: Value) -> String {
    document(name, bytes, options).unwrap().markdown().into()
}

pub(crate) fn refusal(name: &str, bytes: impl AsRef<[u8]>, options: Value) -> String {
    format!("{:#}", document(name, bytes, options).err().unwrap())
}

pub(crate) fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Full of markup and separators. Never empty, and without space at its ends.
pub(crate) fn awkward_text(random: &mut fastrand::Rng) -> String {
    let pieces: Vec<&str> =
        "a/é/1/ /\n/\\/`/*/_/[/]/(/)/</>/|/~/#/-/+/=/./!/&/amp;/,/;/\"/:".split('/').collect();
    let text: String = (0..random.usize(1..8)).map(|_| *random.choice(&pieces).unwrap()).collect();
    if text.trim().is_empty() { "a".into() } else { text.trim().into() }
}

/// The text of each paragraph and cell, as a Markdown parser sees it.
pub(crate) fn rendered(markdown: &str) -> Vec<String> {
    let mut blocks: Vec<String> = Vec::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match (event, blocks.last_mut()) {
            (Event::Start(Tag::Paragraph | Tag::TableCell), _) => blocks.push(String::new()),
            (Event::Text(text), Some(block)) => *block += &text,
            (Event::InlineHtml(tag), Some(block)) if &*tag == "<br>" => block.push('\n'),
            _ => {}
        }
    }
    blocks
}
