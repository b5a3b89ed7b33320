//! Carries a request for a preview's origin to its port. No route of the host is reached from there.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use hyper_util::rt::TokioIo;
use tenon_kernel::Connection;
use tenon_types::{Code, Error, Result};
use tokio::io::copy_bidirectional;
use tokio::time::timeout_at;

use crate::App;
use crate::page::Page;

/// They are about one hop. `Connection` and `Upgrade` go on, for WebSockets.
const NOT_PASSED_ON: [HeaderName; 3] = [header::PROXY_AUTHORIZATION, header::TE, header::EXPECT];

pub(crate) async fn answer(
    app: &App,
    connecting: impl Future<Output = Result<Connection>>,
    request: Request,
) -> Response {
    let answered = async { carry(app, connecting.await?, request).await }.await;
    answered.unwrap_or_else(|error| Page::new("No preview").fail(&error).into_response())
}

async fn carry(app: &App, connection: Connection, mut request: Request) -> Result<Response> {
    let Connection { stream, port, until, place } = connection;
    let (inner, place) = (format!("localhost:{port}"), Arc::new(place));
    let broken =
        |cause| Error::new(Code::Unavailable, format!("port {port} gave no answer: {cause}"));
    address_to(&inner, request.headers_mut());
    let client = hyper::upgrade::on(&mut request);

    let (mut sender, exchange) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(broken)?;
    let (held, stopping) = (place.clone(), app.stopping.child_token());
    tokio::spawn(stopping.clone().run_until_cancelled_owned(async move {
        let _ = timeout_at(until.into(), exchange.with_upgrades()).await;
        drop(held);
    }));
    let mut response = sender.send_request(request).await.map_err(broken)?;
    if response.status() == StatusCode::SWITCHING_PROTOCOLS {
        let server = hyper::upgrade::on(&mut response);
        app.connections.spawn(stopping.run_until_cancelled_owned(async move {
            if let Ok((client, server)) = tokio::try_join!(client, server) {
                let (mut client, mut server) = (TokioIo::new(client), TokioIo::new(server));
                let _ =
                    timeout_at(until.into(), copy_bidirectional(&mut client, &mut server)).await;
            }
            drop(place);
        }));
    }
    keep_redirects_here(&inner, response.headers_mut());
    confine(response.headers_mut());
    Ok(response.map(Body::new))
}

/// Development servers answer only to `localhost`, and take a WebSocket only from their own pages.
fn address_to(inner: &str, headers: &mut HeaderMap) {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let page = text(header::ORIGIN).and_then(|origin| Some(origin.split_once("://")?.1));
    if page.is_some() && page == text(header::HOST) {
        headers.extend(
            HeaderValue::try_from(format!("http://{inner}")).map(|it| (header::ORIGIN, it)),
        );
    }
    headers.extend(HeaderValue::try_from(inner).map(|it| (header::HOST, it)));
    NOT_PASSED_ON.iter().for_each(|name| drop(headers.remove(name)));
}

fn keep_redirects_here(inner: &str, headers: &mut HeaderMap) {
    let location = headers.get(header::LOCATION).and_then(|value| value.to_str().ok());
    let path = location.and_then(|it| it.strip_prefix("http://")?.strip_prefix(inner));
    let path =
        path.filter(|path| path.starts_with('/')).and_then(|it| HeaderValue::try_from(it).ok());
    headers.extend(path.map(|path| (header::LOCATION, path)));
}

pub(crate) fn confine(headers: &mut HeaderMap) {
    // The origin's name is the secret.
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    // Or one preview could set cookies for the others, and for the console.
    let names_domain = |cookie: &HeaderValue| {
        let mut attributes = cookie.as_bytes().split(|byte| *byte == b';').skip(1);
        attributes.any(|it| it.trim_ascii().to_ascii_lowercase().starts_with(b"domain"))
    };
    let cookies = headers.get_all(header::SET_COOKIE).iter().filter(|it| !names_domain(it));
    let cookies: Vec<_> = cookies.cloned().collect();
    headers.remove(header::SET_COOKIE);
    headers.extend(cookies.into_iter().map(|cookie| (header::SET_COOKIE, cookie)));
}
