//! The model is scripted: a voice is its pitch.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};
use tenon_peer::audio::wav;

use super::peer::Peer;
use super::voice::{Studio, tone};
use crate::agents::script::Stage;
use crate::harness::{Upstream, assert_mentions, response};
use crate::models::vendor::add;

fn embedding(input: &Value) -> Value {
    let bytes = BASE64_STANDARD
        .decode(input.as_str().unwrap().strip_prefix("data:audio/wav;base64,").unwrap());
    let (samples, rate) = wav::read(&bytes.unwrap()).unwrap();
    let rises = samples.windows(2).filter(|it| it[0] < 0.0 && it[1] >= 0.0).count();
    let angle = rises as f32 * rate as f32 / samples.len() as f32 / 200.0;
    json!({"embedding": [angle.cos(), angle.sin()]})
}

#[test]
fn a_speaker_is_named_only_with_consent_and_only_until_erased() {
    let Studio { stage, .. } =
        &Studio::new(Stage::new(json!({})), &["Hi", "Hi", "Hi"], "--recogniser voiceprint");
    let (server, asked) = Upstream::recording(|request| {
        let inputs = serde_json::from_slice::<Value>(&request.body).unwrap()["input"].take();
        let data = Value::from_iter(inputs.as_array().unwrap().iter().map(embedding));
        response(200, &[("content-type", "application/json")], json!({"data": data}).to_string())
    });
    add(stage, "voices", "openai", &server, "");
    stage.run("enable voiceprint --allow-model voices --config model=voices").ok();
    for (file, rate) in [("ada.wav", 16_000), ("other.wav", 8000)] {
        stage.write(file, wav::write(&tone(8000, rate), 16_000).unwrap());
    }
    let token =
        stage.run("device token create --agent a --owner administrator").ok().trim().to_owned();
    let talk = || {
        stage
            .run(&format!("device simulate --pcm --registration {token} --say ada.wav"))
            .ok()
            .to_owned()
    };

    stage.run_with("voiceprint enrol Ada ada.wav --consent", &[" "]).fails(&["consent"]);
    stage.run("voiceprint enrol Ada ada.wav --consent spoken").ok();
    assert_mentions(stage.run("voiceprint identify ada.wav").ok(), &["Ada, with"]);
    assert_mentions(stage.run("voiceprint identify other.wav").ok(), &["Nobody"]);
    assert_mentions(&talk(), &["Heard: Hi"]);
    stage.run("voiceprint enrol ada ada.wav --consent spoken --devices").ok();
    assert_mentions(&talk(), &["ada: Hi", "Heard: [ada] Hi"]);
    let audio = BASE64_STANDARD.encode(stage.read("ada.wav"));
    assert!(Peer::device(stage, 9, "").ask("voiceprint.identify", json!({"audio": audio[..8000]}))["name"].is_null());
    assert!(!stage.has_written(&audio[100..200]));

    assert_mentions(stage.run("voiceprint erase").ok(), &["1 print"]);
    asked.try_iter().for_each(drop);
    assert_mentions(&talk(), &["Heard: Hi"]);
    assert!(asked.try_recv().is_err());
}
