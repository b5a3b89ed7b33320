//! Turns the API's response into the call's result, or into its failure.

use std::io::Read;

use serde_json::{Map, Value, json};
use tenon_plugin::http::{HeaderMap, Response, StatusCode, header};
use tenon_plugin::{Context, Media, Reply, Result, bail, ensure};

use crate::media_type::{essence, is_json};

const LARGEST_MIB: usize = 4;
/// Of the body that comes with a failure.
const LONGEST_EXCERPT: usize = 4096;
/// What a caller needs for its next step. Others, such as `Set-Cookie`, are not its business.
const HEADERS_SHOWN: [&str; 5] = ["etag", "link", "location", "retry-after", "x-total-count"];

pub(crate) fn reply(response: Response<impl Read>, has_key: bool) -> Result<Reply<Value>> {
    let (head, body) = response.into_parts();
    let (status, headers) = (head.status, shown(&head.headers));
    if !status.is_success() {
        bail!(failure(status, &headers, body, has_key));
    }
    // The status is named, since the request has had its effect and should not be repeated.
    let (mut bytes, most) = (Vec::new(), LARGEST_MIB << 20);
    let read = body.take(most as u64 + 1).read_to_end(&mut bytes);
    read.with_context(|| format!("the API answered {status}, but its body did not arrive"))?;
    ensure!(bytes.len() <= most, "the API answered {status}, with more than {LARGEST_MIB} MiB");

    let mut reply = Reply::new(json!({"status": status.as_u16()}));
    if !headers.is_empty() {
        reply.value["headers"] = headers.into();
    }
    if bytes.is_empty() {
        return Ok(reply);
    }
    let media_type = head.headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok());
    match String::from_utf8(bytes) {
        Ok(text) => {
            let parse = || serde_json::from_str(text.trim_start_matches('\u{feff}')).ok();
            let parsed = media_type.is_none_or(is_json).then(parse).flatten();
            reply.value["body"] = parsed.unwrap_or(Value::String(text));
            Ok(reply)
        }
        Err(binary) => {
            let media_type = essence(media_type.unwrap_or("application/octet-stream"));
            Ok(reply.media(Media::new(media_type, binary.into_bytes())))
        }
    }
}

fn shown(headers: &HeaderMap) -> Map<String, Value> {
    let entry = |name: &str| {
        let values: Vec<_> = headers.get_all(name).iter().flat_map(|it| it.to_str()).collect();
        (!values.is_empty()).then(|| (name.into(), values.join(", ").into()))
    };
    HEADERS_SHOWN.into_iter().filter_map(entry).collect()
}

fn failure(
    status: StatusCode,
    headers: &Map<String, Value>,
    body: impl Read,
    has_key: bool,
) -> String {
    let mut message = format!("the API answered {status}");
    for (name, value) in
        ["location", "retry-after"].iter().flat_map(|it| headers.get_key_value(*it))
    {
        message += &format!(", with {name} {value}");
    }
    if status == StatusCode::UNAUTHORIZED && !has_key {
        message += ", and the plugin was enabled without `--secret API_KEY=NAME`";
    }
    let mut bytes = Vec::new();
    let is_whole = body.take(LONGEST_EXCERPT as u64).read_to_end(&mut bytes);
    let more = if is_whole.is_ok_and(|length| length < LONGEST_EXCERPT) { "" } else { "…" };
    match String::from_utf8_lossy(&bytes).trim() {
        "" => message,
        excerpt => format!("{message}: {excerpt}{more}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn result(status: u16, header: (&str, &str), body: &[u8]) -> Result<Value, String> {
        let response = Response::builder().status(status).header(header.0, header.1);
        let replied = reply(response.body(body).unwrap(), false);
        replied.map(|reply| reply.value).map_err(|error| error.to_string())
    }

    #[test]
    fn a_body_is_json_only_where_it_says_so_and_is() {
        let body = |kind, body| result(200, ("content-type", kind), body).unwrap()["body"].take();
        assert_eq!(body("application/hal+json; charset=utf-8", b"\xef\xbb\xbf[1]"), json!([1]));
        assert_eq!(body("application/json", b"[1"), "[1");
        assert_eq!(body("text/plain", b"007"), "007");
        assert_eq!(body("image/png", b"\x89PNG"), Value::Null);
    }

    #[test]
    fn only_useful_headers_are_shown() {
        let created = result(201, ("location", "/pets/1"), b"").unwrap();
        assert_eq!(created, json!({"status": 201, "headers": {"location": "/pets/1"}}));
        assert_eq!(result(204, ("set-cookie", "id=1"), b"").unwrap(), json!({"status": 204}));
    }

    #[test]
    fn a_failure_shows_the_status_and_the_start_of_the_body() {
        let failure = |status, body| result(status, ("retry-after", "7"), body).unwrap_err();
        assert_eq!(
            failure(429, b"slow down\n"),
            r#"the API answered 429 Too Many Requests, with retry-after "7": slow down"#
        );
        assert!(failure(401, b"").contains("--secret API_KEY"));
        let huge = vec![b'x'; 5 << 20];
        assert!(failure(500, &huge).ends_with("x…"));
        assert!(failure(200, &huge).contains("200 OK, with more than 4 MiB"));
    }
}
