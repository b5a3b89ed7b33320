//! `files_read`: a page of text, an image, or a range of bytes.

mod page;

use std::fs::File;
use std::io::{Read as _, Seek, SeekFrom};

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::workspace::{Explain, Location, Workspace};
use tenon_plugin::{Media, Reply, Result, ensure, invalid, tool};

use self::page::{Page, Window};
use crate::{MIB, tree};

/// What model APIs accept.
const LARGEST_IMAGE: u64 = 5 * MIB as u64;
const LONGEST_RANGE: u64 = 4 * MIB as u64;

/// Reads a text file, or shows a PNG, JPEG, GIF or WebP image.
///
/// Gives up to 2,000 lines or 50,000 characters, and says how to continue. Each line is shown after
/// its number and a tab, which are not part of the file. UTF-8, UTF-16 and Latin-1 are detected.
#[tool(read_only)]
fn read(#[arguments] read: Read) -> Result<Reply<Content>> {
    read.run(&crate::workspace()?)
}

#[derive(Deserialize, JsonSchema)]
struct Read {
    /// From the workspace's root, as in `src/main.rs`.
    path: String,
    /// The first line to read, counted from 1. Negative counts from the end: -50 gives the last 50.
    offset: Option<i64>,
    /// How many lines to read. Default: 2,000.
    #[schemars(range(min = 1))]
    limit: Option<u64>,
    /// The character to start at in the first line, counted from 1. For very long lines.
    #[schemars(range(min = 1))]
    column: Option<usize>,
    /// Reads raw bytes in place of lines, and gives them as base64. For binary files.
    bytes: Option<ByteRange>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
struct ByteRange {
    /// Counted from 0.
    #[serde(default)]
    start: u64,
    #[schemars(range(min = 1, max = LONGEST_RANGE))]
    length: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Content {
    path: String,
    /// Of the whole file, in bytes.
    size: u64,
    #[serde(flatten)]
    body: Body,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
enum Body {
    Text(Page),
    Bytes { base64: String },
    Image { mime_type: &'static str },
}

impl Read {
    fn run(self, workspace: &Workspace) -> Result<Reply<Content>> {
        let file = workspace.resolve(&self.path)?;
        let size = tree::size_of_file(&file)?;
        let reply = |body| Reply::new(Content { path: file.to_string(), size, body });

        if let Some(ByteRange { start, length }) = self.bytes {
            ensure!(
                self.offset.is_none() && self.limit.is_none() && self.column.is_none(),
                invalid!("give either `bytes`, or `offset`, `limit` and `column`")
            );
            ensure!(start <= size, invalid!("`{file}` has only {size} bytes"));
            let base64 = BASE64_STANDARD.encode(read_bytes(&file, start, length)?);
            return Ok(reply(Body::Bytes { base64 }));
        }
        if let Some(mime_type) = Media::image_type(&read_bytes(&file, 0, 16)?) {
            ensure!(
                size <= LARGEST_IMAGE,
                "`{file}` is an image of {size} bytes; at most {} MiB can be shown",
                LARGEST_IMAGE / MIB as u64
            );
            let image = Media::new(mime_type, read_bytes(&file, 0, size)?).named(file.name());
            return Ok(reply(Body::Image { mime_type }).media(image));
        }
        let window = Window::new(self.offset, self.limit, self.column);
        let page = Page::read(&file, size, window)?;
        let shown = page.to_string();
        Ok(reply(Body::Text(page)).text(shown))
    }
}

fn read_bytes(file: &Location, start: u64, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length as usize);
    let mut opened = File::open(file).explain("read", file)?;
    opened.seek(SeekFrom::Start(start)).explain("read", file)?;
    opened.take(length).read_to_end(&mut bytes).explain("read", file)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::project::{Project, arguments};
    use crate::text::Encoding;

    fn read(content: impl AsRef<[u8]>, mut request: Value) -> Result<Value> {
        request["path"] = "a.txt".into();
        let reply = arguments::<Read>(request).run(&Project::with(&[("a.txt", content)]))?;
        Ok(json!(reply.value))
    }

    #[test]
    fn a_range_is_counted_from_either_end() {
        for (request, content, next) in [
            (json!({}), "1\n2\n3\n4", json!(null)),
            (json!({"offset": 2, "limit": 2}), "2\n3\n", json!({"offset": 4})),
            (json!({"offset": -2}), "3\n4", json!(null)),
            (json!({"offset": -9, "limit": 4}), "1\n2\n3\n4", json!(null)),
        ] {
            let page = read("1\n2\n3\n4", request).unwrap();
            assert_eq!((&page["content"], &page["next"]), (&json!(content), &next));
            assert_eq!(page["total_lines"], 4);
        }
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        let utf16 = |big_endian, bom| Encoding::Utf16 { big_endian, bom };
        let bom = Encoding::Utf8 { bom: true };
        for encoding in [bom, utf16(false, true), utf16(true, false), Encoding::Latin1] {
            let page = read(encoding.encode("thé\r\ncafé\r\n").unwrap(), json!({})).unwrap();
            assert_eq!(page["content"], "thé\r\ncafé\r\n");
            assert_eq!(page["encoding"], encoding.to_string());
        }
    }

    #[test]
    fn following_next_gives_every_character_once() {
        let mut random = fastrand::Rng::with_seed(2);
        let line =
            |_| "é".repeat(random.choice([0, 10, 49_999, 50_000, 120_000]).unwrap()) + "\r\n";
        let text: String = (0..12).map(line).collect();
        let (mut joined, mut request) = (String::new(), json!({}));
        while !request.is_null() {
            let page = read(&text, request).unwrap();
            joined += page["content"].as_str().unwrap();
            request = page["next"].clone();
        }
        assert!(joined == text);
    }

    #[test]
    fn a_binary_file_is_read_as_bytes() {
        let error = read(b"\0\x01\x02\x03", json!({})).unwrap_err().to_string();
        assert!(error.contains("is a binary file") && error.contains("`bytes`"), "{error}");
        let range = read(b"\0\x01\x02\x03", json!({"bytes": {"start": 1, "length": 9}})).unwrap();
        assert_eq!(range["base64"], "AQID");
    }

    #[test]
    fn an_offset_past_the_end_is_told_the_length() {
        let error = read("1\n2\n", json!({"offset": 3})).unwrap_err();
        assert_eq!(error.to_string(), "there is no line 3: `a.txt` ends at line 2");
        assert_eq!(read("", json!({})).unwrap()["total_lines"], 0);
    }
}
