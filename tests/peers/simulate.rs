use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;
use tenon_peer::audio::wav;

use super::voice::{Studio, tone};
use crate::agents::script::{Stage, call};
use crate::harness::assert_mentions;

#[test]
fn the_reference_device_talks_from_and_to_wav_files() {
    let script = json!([call("device_set_volume", json!({"percent": 20})), "Done."]).to_string();
    let Studio { stage, .. } =
        &Studio::new(Stage::new(json!({})), &[&script, "Bye", "Track", "Channel"], "");
    stage.write("in.wav", wav::write(&tone(22_050, 44_100), 44_100).unwrap());
    let token = stage.run("device token create --agent a").ok().trim().to_owned();
    let ran =
        stage.run(&format!("device simulate --registration {token} --say in.wav --out out.wav"));
    assert_mentions(
        ran.ok(),
        &["Connected as simulated", r#"set_volume: {"percent":20}"#, "Agent: Done."],
    );
    let (played, rate) = wav::read(&stage.read("out.wav")).unwrap();
    assert_eq!((played.len() / 640, rate), (5, 16_000));

    assert_mentions(
        stage.run("device simulate --say in.wav --pcm --detect").ok(),
        &["You: Bye", "Agent: Heard: Bye"],
    );
    for (flags, answer) in [("--detect", "Heard: Track"), ("--pcm", "Heard: Channel")] {
        let ran =
            stage.run(&format!("device simulate --webrtc {flags} --say in.wav --out out.wav"));
        assert_mentions(ran.ok(), &[answer]);
        assert_eq!(wav::read(&stage.read("out.wav")).unwrap().0.len() / 640, answer.len());
    }
    stage.write("quiet.wav", wav::write(&[0.0; 800], 8000).unwrap());
    stage.run("device simulate --say quiet.wav --detect").fails(&["no speech in quiet.wav"]);
    stage.run("device simulate --say device.key").fails(&["device.key", "not a WAV file"]);
}

#[test]
fn the_reference_device_pairs_comes_back_after_a_change_and_ends_when_blocked() {
    let stage = Stage::new(json!({}));
    let mut command = stage.command("device simulate --name lamp");
    let mut device = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(device.stdout.take().unwrap()).lines().map(Result::unwrap);
    let asked = lines.next().unwrap();
    stage.run(asked.split('`').nth(1).unwrap().trim_start_matches("tenon ")).ok();
    assert_eq!(lines.next().unwrap(), "Connected as lamp");
    stage.run("device edit lamp --owner administrator").ok();
    assert_eq!(lines.nth(1).unwrap(), "Connected as lamp");
    stage.run("device accept lamp").ok();
    assert_eq!(stage.call("device-lamp_get_volume", json!({})).result(), json!({"percent": 50}));
    stage.run("device block lamp").ok();
    assert_eq!(device.wait().unwrap().code(), Some(1));
}
