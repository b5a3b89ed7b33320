//! A transcriber, a chat model and a speaker that answer at once, in OpenAI's shapes.

use anyhow::Result;
use axum::routing::post;
use axum::serve::ListenerExt as _;
use axum::{Json, Router};
use bytes::Bytes;
use serde_json::json;
use tokio::net::TcpListener;

pub(crate) const ANSWER: &str = "A tenon fits a mortise.";
pub(crate) const ANSWER_SECONDS: u32 = 4;

pub(crate) async fn serve() -> Result<()> {
    let sound = voice(ANSWER_SECONDS, 24_000).flat_map(|it| ((it * 32_767.0) as i16).to_le_bytes());
    let sound = Bytes::from_iter(sound);
    let chunk = json!({
        "choices": [{ "index": 0, "delta": { "content": ANSWER }, "finish_reason": "stop" }],
        "usage": { "prompt_tokens": 20, "completion_tokens": 6 },
    });
    let reply =
        ([("content-type", "text/event-stream")], format!("data: {chunk}\n\ndata: [DONE]\n\n"));
    let app = Router::new()
        .route(
            "/v1/audio/transcriptions",
            post(async |_: Bytes| Json(json!({ "text": "What is a tenon?" }))),
        )
        .route("/v1/audio/speech", post(move |_: Bytes| std::future::ready(sound.clone())))
        .route("/v1/chat/completions", post(move |_: Bytes| std::future::ready(reply.clone())));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), app).await?)
}

/// A buzz whose pitch and loudness wander, which gives a speech codec about the work of a vowel.
pub(crate) fn voice(seconds: u32, rate: u32) -> impl Iterator<Item = f32> {
    (0..seconds * rate).map(move |n| {
        let time = n as f32 / rate as f32;
        let phase = 140.0 * time + 4.0 * (5.0 * time).sin();
        (phase.fract() - 0.5) * (0.4 + 0.2 * (17.0 * time).sin())
    })
}
