//! The header of a signed request.

#[allow(unused, unreachable_pub)]
#[path = "../../../host/kernel/src/identity/signature_header.rs"]
mod subject;

use tenon_types::Code;

use self::subject::Signature;

/// It is refused as unauthorised, or it reads back and its nonce adds no line to the signed text.
pub(crate) fn header(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    match text.parse::<Signature>() {
        Ok(signature) => {
            assert!(!signature.nonce.contains(char::is_whitespace), "{text:?}");
            let header = written(&signature);
            let again = header.parse::<Signature>().expect("it reads back");
            assert_eq!(written(&again), header);
        }
        Err(error) => assert_eq!(error.code, Code::Unauthorized),
    }
}

fn written(Signature { key, time, nonce, body, signature }: &Signature) -> String {
    let (key, body, signature) = (key.hex(), body.hex(), hex::encode(signature));
    format!("key={key},timestamp={time},nonce={nonce},body={body},signature={signature}")
}
