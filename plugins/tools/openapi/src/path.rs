//! Fills a path's template so that no argument can lead to another path.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use tenon_plugin::{Context, Result, ensure, invalid};

const NOT_IN_A_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

/// The names between braces. Fails for a template that [`fill`] cannot use.
pub(crate) fn variables(template: &str) -> Result<Vec<String>> {
    ensure!(template.starts_with('/'), "its path does not start with a slash");
    ensure!(!template.contains('?'), "its path holds a query");
    let mut names = Vec::new();
    fill(template, false, |name| {
        names.push(name.into());
        Ok("x".into())
    })?;
    Ok(names)
}

/// `value_of` gives a variable's text, percent-encoded.
pub(crate) fn fill(
    template: &str,
    allow_slashes: bool,
    mut value_of: impl FnMut(&str) -> Result<String>,
) -> Result<String> {
    let mut segment = |template: &str| {
        let (mut filled, mut rest) = (String::new(), template);
        while let Some((literal, opened)) = rest.split_once('{') {
            let (name, after) = opened.split_once('}').context("its path has an open brace")?;
            let value = value_of(name)?;
            ensure!(
                !value.is_empty(),
                invalid!("`{name}` is part of the path, and cannot be empty")
            );
            filled.extend(utf8_percent_encode(literal, NOT_IN_A_PATH));
            filled.push_str(&value);
            rest = after;
        }
        filled.extend(utf8_percent_encode(rest, NOT_IN_A_PATH));
        if template.contains('{') {
            check(template, &filled, allow_slashes)?;
        }
        Ok(filled)
    };
    Ok(template.split('/').map(&mut segment).collect::<Result<Vec<_>>>()?.join("/"))
}

/// Encoding is not enough, since many servers and proxies decode a path before they route it.
fn check(template: &str, segment: &str, allow_slashes: bool) -> Result<()> {
    let decoded = percent_decode_str(segment).decode_utf8_lossy();
    ensure!(
        allow_slashes || !decoded.contains(['/', '\\']),
        invalid!("`{template}` cannot hold a slash, unless the setting `allow_slashes` is true")
    );
    // Servlet containers read `..;x` as `..`.
    let is_dots = |step: &str| matches!(step.split(';').next(), Some("." | ".."));
    ensure!(
        !decoded.split(['/', '\\']).any(|step| step.is_empty() || is_dots(step)),
        invalid!(
            "`{template}` cannot hold `.`, `..` or an empty step, which would change the path"
        )
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use tenon_plugin::InvalidArguments;
    use url::Url;

    use super::*;
    use crate::style::encode;

    #[test]
    fn a_template_names_its_variables_or_its_fault() {
        assert_eq!(variables("/a/{b}/{c}.{d}:run/").unwrap(), ["b", "c", "d"]);
        for template in ["a", "/a/{b", "/a?b={b}"] {
            assert!(variables(template).is_err(), "{template}");
        }
    }

    #[test]
    fn slashes_need_a_setting_and_dots_are_never_allowed() {
        let filled = |value, slashes| fill("/café/{id}", slashes, |_| Ok(encode(value))).ok();
        assert_eq!(filled("group/app", true).unwrap(), "/caf%C3%A9/group%2Fapp");
        assert_eq!(filled("group/app", false), None);
        for value in ["", ".", "..", "..;x", "a/../b", "..\\b", "/a"] {
            assert_eq!(filled(value, true), None, "{value}");
        }
    }

    #[test]
    fn any_value_is_refused_or_stays_within_its_segment() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = [".", "/", "\\", "%2e", "?", "#", "{id}", "a", "\n", "é"];
        for _ in 0..3000 {
            let value: String =
                (0..random.usize(..4)).map(|_| pieces[random.usize(..10)]).collect();
            match fill("/pets/{id}/toys", false, |_| Ok(encode(&value))) {
                Ok(path) => {
                    let url = Url::parse(&format!("https://example.com{path}")).unwrap();
                    let decoded = percent_decode_str(url.path()).decode_utf8().unwrap();
                    assert_eq!(
                        decoded.split('/').collect::<Vec<_>>(),
                        ["", "pets", &value, "toys"]
                    );
                }
                Err(error) => assert!(error.is::<InvalidArguments>()),
            }
        }
    }
}
