//! OpenAI's shapes have no place for another vendor's signatures, nor for the order of a turn's
//! parts. So a turn that has opaque data is also handed to the client whole, as one string.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde_json::{Value, json};
use tenon_types::model::Part;

const PREFIX: &str = "tenon1.";

pub(super) fn pack(parts: &[Part]) -> Option<String> {
    let is_needed = parts.iter().any(|part| part.opaque.is_some());
    let json = is_needed.then(|| serde_json::to_vec(parts))?.ok()?;
    Some(format!("{PREFIX}{}", BASE64.encode(json)))
}

/// The turn as it was, unless the client has since edited what it sees of it.
pub(super) fn restore(packed: Option<&str>, seen: Vec<Part>) -> Vec<Part> {
    let unpack = || {
        serde_json::from_slice::<Vec<Part>>(&BASE64.decode(packed?.strip_prefix(PREFIX)?).ok()?)
            .ok()
    };
    let Some(mut whole) = unpack().filter(|whole| outline(whole) == outline(&seen)) else {
        return seen;
    };
    if let Some(last) = whole.last_mut() {
        last.cache = seen.iter().any(|part| part.cache);
    }
    whole
}

/// Clients trim texts, and write arguments anew.
fn outline(parts: &[Part]) -> Value {
    let text: String = parts.iter().filter_map(Part::text).collect();
    let calls = parts.iter().filter_map(Part::call);
    let calls: Value =
        calls.map(|it| json!([it.id, it.name, it.arguments.parse::<Value>().ok()])).collect();
    json!({ "text": text.trim(), "calls": calls })
}

#[cfg(test)]
mod tests {
    use tenon_types::model::{Content, Opaque};

    use super::*;

    #[test]
    fn a_turn_comes_back_whole_or_as_the_client_has_it() {
        let text = |text: &str| Part::from(Content::Text(text.into()));
        let opaque = Some(Opaque { giver: "a".into(), data: "{}".into() });
        let whole = vec![Part { opaque, ..Content::Reasoning("hm".into()).into() }, text("Hi ")];
        let packed = pack(&whole).unwrap();
        assert_eq!(restore(Some(&packed), vec![text("Hi")]), whole);
        assert_eq!(restore(Some(&packed), vec![text("Ho")]), [text("Ho")]);

        let mut random = fastrand::Rng::with_seed(12);
        for _ in 0..2000 {
            let mut damaged = packed.clone().into_bytes();
            damaged[random.usize(..packed.len())] = random.alphanumeric() as u8;
            let restored = restore(str::from_utf8(&damaged).ok(), vec![text("Hi")]);
            assert_eq!(outline(&restored)["text"], "Hi");
        }
    }
}
