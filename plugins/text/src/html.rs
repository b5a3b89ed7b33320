//! Turns HTML into the Markdown that a model reads best: no scripts, and links that work.

use std::iter::successors;

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::{BulletListMarker, Options};
use htmd::{Element, HtmlToMarkdown};
use tenon_plugin::Result;
use url::{ParseError, Url};

use crate::table;

const UNSEEN: [&str; 8] =
    ["head", "script", "style", "template", "svg", "iframe", "canvas", "select"];
/// The converter recurses, and a guest's stack is small.
const DEEPEST: usize = 200;

pub struct Document {
    pub title: Option<String>,
    pub markdown: String,
}

/// Links are resolved against `url`. Without one, relative links stay as they are written.
///
/// With `main_only`, a page that marks its main content is reduced to that.
pub fn convert(html: &str, url: Option<&Url>, main_only: bool) -> Result<Document> {
    // Without scripts, a reader sees what `<noscript>` holds.
    let tree = HtmlToMarkdown::builder().scripting_enabled(false).build().html_to_tree(html)?;
    let root = tree.root();
    let first =
        |tag| descendants(&root).map(|(node, _)| node).find(|node| node.tag_name() == Some(tag));

    let base = first("base").and_then(|base| resolve(&base.attr("href")?, url).ok());
    let title = first("title").and_then(|title| Some(one_line(&title.first_child()?.text()?)));
    let content = main_only.then(|| first("main")).flatten().unwrap_or(tree.root());
    let markdown = if descendants(&content).any(|(_, depth)| depth > DEEPEST) {
        bare_text(&content)
    } else {
        without_needless_escapes(&converter(base.or_else(|| url.cloned())).convert(&content)?)
    };
    Ok(Document { title, markdown })
}

fn converter(base: Option<Url>) -> HtmlToMarkdown {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let image_base = base.clone();
    HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(UNSEEN.into())
        .add_handler(vec!["table"], table::convert)
        .add_handler(vec!["a"], move |handlers: &dyn Handlers, a: &Element| {
            link(handlers, a, base.as_ref())
        })
        .add_handler(vec!["img"], move |_: &dyn Handlers, img: &Element| {
            image(img, image_base.as_ref())
        })
        .build()
}

fn link(handlers: &dyn Handlers, element: &Element, base: Option<&Url>) -> Option<HandlerResult> {
    let content = handlers.walk_children_content(element.node, element.context);
    let target = element.node.attr("href").filter(|href| !href.starts_with('#'));
    let target = target.and_then(|href| destination(&href, base));
    let markdown = match (target, content.trim()) {
        (None, _) | (_, "") => content,
        _ if element.context.literal => content,
        // A card of several blocks cannot be the text of a link.
        (Some(target), blocks) if blocks.contains('\n') => format!("{content}\n\n<{target}>\n\n"),
        (Some(target), text) => content.replacen(text, &format!("[{text}]({target})"), 1),
    };
    Some(markdown.into())
}

/// An image without a description is decoration.
fn image(element: &Element, base: Option<&Url>) -> Option<HandlerResult> {
    let description = one_line(&element.node.attr("alt")?).replace(['[', ']'], "");
    let source = element.node.attr("src").and_then(|source| destination(&source, base));
    let markdown = format!("![{description}]({})", source.unwrap_or_default());
    (!description.is_empty()).then(|| markdown.into())
}

/// `None` for what cannot be followed, such as `javascript:` and the long `data:` URLs.
pub fn destination(reference: &str, base: Option<&Url>) -> Option<String> {
    let target = match resolve(reference, base) {
        Ok(url) if matches!(url.scheme(), "http" | "https" | "mailto") => url.into(),
        Err(ParseError::RelativeUrlWithoutBase) => one_line(reference).replace(' ', "%20"),
        _ => return None,
    };
    Some(target.replace('(', "%28").replace(')', "%29"))
}

fn resolve(reference: &str, base: Option<&Url>) -> Result<Url, ParseError> {
    Url::options().base_url(base).parse(reference)
}

/// The converter writes `max\_size` and `\$5`, which a model would copy as they stand.
fn without_needless_escapes(markdown: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(markdown.len()), markdown);
    while let Some(start) = rest.find(['\\', '`']) {
        plain += &rest[..start];
        rest = &rest[start..];
        let (dropped, kept) = match rest.as_bytes() {
            [b'\\', b'&' | b'$', ..] => (1, 1),
            [b'\\', b'_', ..] if plain.ends_with(char::is_alphanumeric) => (1, 1),
            [b'\\', b'\\' | b'`', ..] => (0, 2),
            [b'\\', ..] => (0, 1),
            _ => (0, length_of_code(rest)),
        };
        plain += &rest[dropped..][..kept];
        rest = &rest[dropped + kept..];
    }
    plain + rest
}

/// Of the span or block that `markdown` begins with. A backslash in there is the page's own.
fn length_of_code(markdown: &str) -> usize {
    let (fence, code) = markdown.split_at(markdown.find(|c| c != '`').unwrap_or(markdown.len()));
    fence.len() + code.find(fence).map_or(0, |end| end + fence.len())
}

fn bare_text(root: &Node<'_>) -> String {
    let is_seen = |node: &Node<'_>| {
        node.parent()
            .is_none_or(|parent| parent.tag_name().is_none_or(|tag| !UNSEEN.contains(&tag)))
    };
    let texts = descendants(root).filter(|(node, _)| is_seen(node));
    let lines = texts.filter_map(|(node, _)| Some(one_line(&node.text()?)));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// In document order, each with its depth below `root`, and without recursion.
pub(crate) fn descendants<'a>(
    root: &Node<'a>,
) -> impl Iterator<Item = (Node<'a>, usize)> + use<'a> {
    successors(root.first_child().map(|child| (child, 1)), |(node, depth)| {
        if let Some(child) = node.first_child() {
            return Some((child, depth + 1));
        }
        let mut upwards = successors(Some(node.clone()), Node::parent).zip((1..=*depth).rev());
        upwards.find_map(|(node, depth)| Some((node.next_sibling()?, depth)))
    })
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document(html: &str, main_only: bool) -> Document {
        convert(html, Some(&"https://a.test/docs/page".parse().unwrap()), main_only).unwrap()
    }

    #[test]
    fn a_page_reads_as_it_looks() {
        for (html, markdown) in [
            ("<h1>Hi</h1><script>x()</script><ul><li>a &amp; b</ul>", "# Hi\n\n- a & b"),
            ("see <a href='../x (1)'>this</a>.", "see [this](https://a.test/x%20%281%29)."),
            (r"max_size `$5 <code>a\_b \$</code> c\_d", r"max_size \`$5 `a\_b \$` c\\\_d"),
            ("<base href='//b.test/'><a href=x>x</a>", "[x](https://b.test/x)"),
            ("<a href='javascript:x()'>a</a> <a href='#top'>b</a>", "a b"),
            ("<img src=a.png alt=Cat><img src=b.png>", "![Cat](https://a.test/docs/a.png)"),
            ("<img src='data:image/png;base64,AAAA' alt=Dot>", "![Dot]()"),
            ("<pre><code>f(<a href=x>T</a>)</code></pre>", "```\nf(T)\n```"),
        ] {
            assert_eq!(document(html, false).markdown, markdown);
        }
    }

    #[test]
    fn without_an_address_relative_links_stay() {
        let html = "<a href='../a b.html'>a</a> <a href='javascript:x()'>b</a>";
        assert_eq!(convert(html, None, false).unwrap().markdown, "[a](../a%20b.html) b");
    }

    #[test]
    fn the_main_content_can_be_had_alone() {
        let page = document("<title> A\n page </title><nav>Menu</nav><main>Text</main>", true);
        assert_eq!((page.title.as_deref(), page.markdown.as_str()), (Some("A page"), "Text"));
        assert_eq!(document("<nav>Menu</nav>", true).markdown, "Menu");
    }

    #[test]
    fn a_page_nested_too_deeply_still_gives_its_text() {
        let html = format!("top<script>x()</script>{}bottom", "<span>".repeat(20_000));
        assert_eq!(document(&html, false).markdown, "top\nbottom");
    }
}
