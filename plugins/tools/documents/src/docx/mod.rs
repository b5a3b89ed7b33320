//! Word documents, as they read with all tracked changes accepted.

mod blocks;
mod numbering;
mod paragraph;
mod references;
mod spans;
mod styles;
#[cfg(test)]
mod tests;
mod xml;

use std::collections::BTreeMap;

use roxmltree::Node;
use tenon_plugin::{Context, Result};

use self::blocks::Blocks;
use self::numbering::Numbering;
use self::references::{Links, Notes};
use self::styles::Styles;
use self::xml::{Element, Parser};
use crate::document::Document;
use crate::markdown;
use crate::package::Package;

/// The second is from Word on the web.
const MAIN_PARTS: [&str; 2] = ["document", "document2"];
const NOTE_PARTS: [&str; 3] = ["footnotes", "endnotes", "comments"];

pub(crate) fn convert(bytes: &[u8]) -> Result<Document> {
    let mut package = Package::open(bytes)?;
    package.verify()?;
    let main = MAIN_PARTS.into_iter().find(|name| package.has(&format!("word/{name}.xml")));
    let main = main.context("it is damaged: the part `word/document.xml` is missing")?;

    let mut read = |name| part(&mut package, &format!("word/{name}.xml"));
    let (body, styles, numbering) = (read(main)?, read("styles")?, read("numbering")?);
    let notes = NOTE_PARTS.into_iter().map(read).collect::<Result<Vec<_>>>()?;

    let mut parser = Parser::default();
    let (body, styles) = (parser.parse(&body)?, parser.parse(&styles)?);
    let numbering = parser.parse(&numbering)?;
    let notes = notes.iter().map(|text| parser.parse(text)).collect::<Result<Vec<_>>>()?;

    let mut document = Document::default();
    let mut blocks = Blocks {
        styles: Styles::new(styles.root_element()),
        numbering: Numbering::new(numbering.root_element()),
        links: links(&mut package, &mut parser, main)?,
        notes: Notes::default(),
    };
    blocks.write(body.root_element(), &mut document)?;
    for (name, tree) in NOTE_PARTS.into_iter().zip(&notes) {
        blocks.links = links(&mut package, &mut parser, name)?;
        write_notes(tree.root_element(), &mut blocks, &mut document)?;
    }
    if body.descendants().any(|node| matches!(node.name(), "ins" | "del" | "moveTo")) {
        document.note("It has tracked changes, which are shown as accepted.");
    }
    Ok(document)
}

fn write_notes<'a>(
    root: Node<'a, 'a>,
    blocks: &mut Blocks<'a>,
    document: &mut Document,
) -> Result<()> {
    let mentioned = root.children().filter_map(|note| Some((blocks.notes.number_of(note)?, note)));
    for (number, note) in mentioned.collect::<BTreeMap<_, _>>() {
        let text = markdown::unmarked(&blocks.one_line(note)?);
        let author =
            note.get("author").map(|name| format!("Comment by {}: ", markdown::inline(name)));
        document.block(&format!("[^{number}]: {}{text}", author.unwrap_or_default()))?;
    }
    Ok(())
}

fn links(package: &mut Package<'_>, parser: &mut Parser, name: &str) -> Result<Links> {
    let text = part(package, &format!("word/_rels/{name}.xml.rels"))?;
    Ok(Links::new(parser.parse(&text)?.root_element()))
}

/// One that is absent reads as empty.
fn part(package: &mut Package<'_>, name: &str) -> Result<String> {
    Ok(package.text(name)?.unwrap_or_else(|| "<absent/>".into()))
}
