//! Guesses what is a credential. A wrong yes costs little: the value is then removed from results.

use url::Url;

const ENDINGS: [&str; 7] =
    ["TOKEN", "SECRET", "KEY", "PASSWORD", "PASSWD", "CREDENTIALS", "AUTHORIZATION"];
/// Too short to be told from the end of another word.
const LAST_WORDS: [&str; 6] = ["PAT", "PASS", "PWD", "AUTH", "COOKIE", "DSN"];
const BEGINNINGS: [&str; 10] =
    ["sk-", "sk_", "ghp_", "gho_", "github_pat_", "glpat-", "xox", "AKIA", "eyJ", "-----BEGIN"];
const SHORTEST_KEY: usize = 16;

pub(super) fn is_one(variable: &str, value: &str) -> bool {
    let name = variable.to_ascii_uppercase();
    let name = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_');
    let is_named = ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.rsplit('_').next().is_some_and(|last| LAST_WORDS.contains(&last));
    let is_switch = ["", "0", "1", "true", "false", "yes", "no", "on", "off", "none"]
        .contains(&value.trim().to_ascii_lowercase().as_str());
    is_named && !is_switch || is_in_word(value)
}

/// By its form, or by the flag that it is given to.
pub(super) fn is_in_command(words: &[String]) -> bool {
    words.iter().enumerate().any(|(place, word)| {
        let next = words.get(place + 1).map(String::as_str).filter(|it| !it.starts_with('-'));
        let (flag, value) = word.split_once('=').unwrap_or((word, next.unwrap_or_default()));
        is_in_word(word) || flag.starts_with("--") && is_one(&flag.replace('-', "_"), value)
    })
}

fn is_in_word(word: &str) -> bool {
    let value = word.strip_prefix('-').and_then(|it| it.split_once('=')).map_or(word, |it| it.1);
    let is_key = |text: &str| {
        text.len() >= SHORTEST_KEY && BEGINNINGS.iter().any(|start| text.starts_with(start))
    };
    is_key(word)
        || is_key(value)
        || word.contains("Bearer ")
        || Url::parse(value).is_ok_and(|url| url.password().is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_known_by_its_name_or_its_form() {
        assert!(is_one("apiKey", "abc") && is_one("GITHUB_PAT_2", "abc"));
        assert!(
            is_one("DATABASE", "postgres://ada:pw@db/x") && is_one("X", "ghp_0123456789abcdef")
        );
        assert!(!is_one("MAX_TOKENS", "4096") && !is_one("KEY_FILE", "/a"));
        assert!(!is_one("USE_AUTH", "true") && !is_one("COMPAT", "old"));
        let holds = |line: &str| is_in_command(&Vec::from_iter(line.split(' ').map(Into::into)));
        assert!(holds("run --api-key abc") && holds("run --token=abc"));
        assert!(!holds("run --no-auth --port 80") && !holds("key abc"));
    }
}
