//! The models are scripted: a loud stretch is heard as the next words of a list, and each letter is
//! spoken as 40 ms of one tone.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tenon_link::Frame;
use tenon_peer::audio::{Decoder, Encoder, wav};
use tenon_types::peer::Codec;

use super::peer::Peer;
use crate::agents::script::{Stage, call};
use crate::harness::{Received, Upstream, assert_mentions, response, wait_for};
use crate::models::vendor::{add, begin_stream, delta, failing, manual};

const LONG: &str = "One is short. The second sentence goes on and on and on for a very long while, so that someone can cut in before it has ended, however slow their machine is. The third is never heard.";

pub(super) struct Studio {
    pub(super) stage: Stage,
    /// What will be heard, last first. With none left, both models fail.
    words: Arc<Mutex<Vec<String>>>,
    pub(super) requests: std::sync::mpsc::Receiver<Received>,
    _server: Upstream,
}

pub(super) fn tone(samples: usize, rate: u32) -> Vec<f32> {
    (0..samples)
        .map(|n| 0.3 * (n as f32 * 400.0 * std::f32::consts::TAU / rate as f32).sin())
        .collect()
}

impl Studio {
    pub(super) fn new(stage: Stage, words: &[&str], flags: &str) -> Self {
        let words =
            Arc::new(Mutex::new(Vec::from_iter(words.iter().rev().map(ToString::to_string))));
        let coming = words.clone();
        let (_server, requests) = Upstream::recording(move |request| {
            let mut coming = coming.lock().unwrap();
            match serde_json::from_slice::<Value>(&request.body) {
                _ if coming.last().is_some_and(|it| it == "OUTAGE") => failing(401, "down", &[]),
                Ok(speech) => {
                    let sound = tone(960 * speech["input"].as_str().unwrap().len(), 24_000);
                    response(200, &[], &wav::write(&sound, 24_000).unwrap()[44..])
                }
                Err(_) => response(
                    200,
                    &[("content-type", "application/json")],
                    json!({"text": coming.pop()}).to_string(),
                ),
            }
        });
        ["ears", "mouth"].iter().for_each(|name| add(&stage, name, "openai", &_server, ""));
        stage.run(&format!("agent edit a --transcriber ears --speaker mouth {flags}")).ok();
        Self { stage, words, requests, _server }
    }

    /// Gives its thread's path too.
    fn device(&self, start: Value) -> (Peer, String) {
        let mut device = Peer::device(&self.stage, 1, "--name toy --agent a --owner administrator");
        let thread = device.ok("voice.start", start)["thread"].take();
        (device, format!("threads/{}", thread.as_str().unwrap()))
    }
}

impl Peer {
    fn sound(&mut self, codec: Codec, first: u32, samples: &[f32]) {
        let mut encoder = Encoder::new(codec, 16_000).unwrap();
        for (sequence, frame) in (first..).zip(samples.chunks(320)) {
            self.send(&Frame::Audio { sequence, sound: encoder.encode(frame).unwrap() });
        }
    }

    fn speak(&mut self) {
        self.tell("voice.press", json!({}));
        self.sound(Codec::Pcm, 0, &tone(8000, 16_000));
        self.tell("voice.release", json!({}));
    }

    fn until_state(&mut self, state: &str) {
        while self.event("voice.state")["state"] != state {}
    }

    fn caption(&mut self) -> String {
        let caption = self.event("voice.caption");
        format!("{}: {}", caption["role"].as_str().unwrap(), caption["text"].as_str().unwrap())
    }

    fn next_sound(&mut self) -> u32 {
        self.next(|it| if let Frame::Audio { sequence, .. } = it { Some(*sequence) } else { None })
    }

    /// All that has come so far.
    fn played(&mut self, codec: Codec) -> Vec<f32> {
        let mut decoder = Decoder::new(codec, 16_000).unwrap();
        let sounds = self
            .passed
            .iter()
            .filter_map(|it| if let Frame::Audio { sound, .. } = it { Some(sound) } else { None });
        let played = sounds.flat_map(|sound| decoder.decode(Some(sound))).collect();
        self.passed.retain(|frame| !matches!(frame, Frame::Audio { .. }));
        played
    }
}

#[test]
fn a_spoken_question_gets_a_spoken_answer_with_captions() {
    let script = json!([call("time_now", json!({})), "It is **noon**. Eat!"]).to_string();
    let studio = Studio::new(Stage::new(json!({})), &[&script], "--voice cori --language en");
    let (mut toy, thread) = studio.device(json!({}));
    toy.sound(Codec::Opus, 0, &tone(3200, 16_000));
    toy.tell("voice.press", json!({}));
    toy.sound(Codec::Opus, 10, &tone(8000, 16_000));
    toy.tell("voice.release", json!({}));
    let states = [(); 4].map(|()| toy.event("voice.state")["state"].take());
    assert_eq!(states, ["hearing", "thinking", "speaking", "idle"]);
    assert_eq!(
        [
            [toy.caption(), toy.caption().replace("user:", "")].concat(),
            toy.caption(),
            toy.caption()
        ],
        [&format!("user: {script}"), "assistant: It is noon.", "assistant: Eat!"]
    );

    let played = toy.played(Codec::Opus);
    let rises = played[1600..4800].windows(2).filter(|it| it[0] < 0.0 && it[1] >= 0.0).count();
    assert!(
        (15 * 640..17 * 640).contains(&played.len()) && (78..=82).contains(&rises),
        "{} {rises}",
        played.len()
    );
    let [heard, spoken] = [(); 2].map(|()| studio.requests.recv().unwrap().body);
    let file = heard.windows(4).position(|it| it == b"RIFF").unwrap();
    assert_eq!(
        wav::read(&heard[file..]).map(|(samples, rate)| (samples.len(), rate)).unwrap(),
        (8000, 16_000)
    );
    assert_mentions(
        &String::from_utf8_lossy(&[heard, spoken].concat()),
        &["\r\nen\r\n", r#""voice":"cori""#],
    );
    assert_mentions(&toy.settled(&thread), &["It is **noon**. Eat!", "tool_result"]);
    toy.fails("POST openai/audio/speech", json!({"model": "mouth", "input": "Hi"}), 403, "model");
}

#[test]
fn speech_is_detected_and_spoken_back_before_the_reply_has_ended() {
    let (server, streams) = manual();
    let studio = Studio::new(Stage::on(&server, json!({}), ""), &["Hello"], "");
    let (mut toy, thread) = studio.device(json!({"codec": "pcm", "detect": true, "pause": 3000}));
    toy.sound(Codec::Pcm, 0, &[vec![0.0; 16_000], tone(8000, 16_000), vec![0.0; 49_600]].concat());
    let mut stream = streams.recv().unwrap();
    begin_stream(&mut stream, &[delta(json!({"content": "Hi. And then a long"}), None)]);
    toy.next_sound();
    assert_eq!([toy.caption(), toy.caption()], ["user: Hello", "assistant: Hi."]);

    // The model is stopped too.
    toy.tell("voice.interrupt", json!({}));
    toy.until_state("idle");
    assert!(!toy.settled(&thread).contains("long"));
    assert_eq!(toy.ok(&format!("GET {thread}"), json!({}))["run"]["status"], "cancelled");
}

#[test]
fn barging_in_stops_the_sound_and_keeps_only_what_was_heard() {
    let studio = Studio::new(Stage::new(json!({})), &[&json!([LONG]).to_string(), "Stop"], "");
    let (mut toy, thread) = studio.device(json!({"codec": "pcm"}));
    toy.speak();
    // The first sentence has 27 frames.
    while toy.next_sound() < 27 + 50 {}
    toy.speak();
    let hushed_at = toy.event("voice.hush")["sequence"].as_u64().unwrap() as usize;
    toy.until_state("idle");
    let frames = 78 + toy.played(Codec::Pcm).len() / 320;
    assert!(
        (22..=24).contains(&(frames - hushed_at)),
        "only `Heard: Stop` follows: {frames} {hushed_at}"
    );

    let told = studio.stage.requests().pop().unwrap()["messages"].take();
    let heard =
        told.as_array().unwrap().iter().find(|it| it["role"] == "assistant").unwrap()["content"]
            .as_str()
            .unwrap();
    // Two frames are a letter.
    assert!(
        LONG.starts_with(&format!("{heard} ")) && heard.len().abs_diff(hushed_at / 2) < 14,
        "{heard} {hushed_at}"
    );
    let messages = toy.ok(&format!("GET {thread}/messages"), json!({}))["messages"].take();
    assert_eq!(messages[1]["parts"], json!([{"type": "text", "text": heard}]));
    let older = toy.ok(&format!("GET {thread}/messages?before={}", messages[2]["id"]), json!({}));
    assert_eq!(older["messages"][1], messages[1]);
}

#[test]
fn an_outage_gets_the_spoken_fallback_or_else_a_beep() {
    let studio = Studio::new(Stage::new(json!({})), &[], "--spoken-fallback Sorry.");
    let (mut toy, _) = studio.device(json!({"codec": "pcm"}));
    wait_for("the fallback to be made", || studio.stage.run("logs").ok().contains("model:mouth"));
    studio.words.lock().unwrap().push("OUTAGE".into());
    toy.speak();
    assert_eq!(toy.event("voice.failed")["error"]["code"], "auth");
    toy.until_state("idle");
    assert_eq!(
        (toy.caption(), toy.played(Codec::Pcm).len() / 640),
        ("assistant: Sorry.".into(), 6)
    );

    studio.stage.run("agent edit a --unset spoken-fallback").ok();
    toy.ok("voice.start", json!({"codec": "pcm"}));
    toy.speak();
    toy.until_state("idle");
    assert_eq!(toy.played(Codec::Pcm).len() / 640, 10);
}

#[test]
fn a_spent_budget_gets_the_fallback_too() {
    let stage = Stage::with(
        json!({}),
        "--price input=1000000 --price output=0",
        crate::agents::script::obey,
    );
    let studio = Studio::new(stage, &["Hello"], "--spoken-fallback Later.");
    let (mut toy, _) = studio.device(json!({"codec": "pcm"}));
    wait_for("the fallback to be made", || studio.stage.run("logs").ok().contains("model:mouth"));
    assert_eq!(
        studio
            .stage
            .ask(reqwest::Method::PUT, "W/budgets/b", json!({"limit": 0.01, "period": "daily"}))
            .status,
        204
    );
    toy.speak();
    assert_mentions(&toy.event("voice.failed").to_string(), &["budget"]);
    assert_eq!([toy.caption(), toy.caption()], ["user: Hello", "assistant: Later."]);
}

#[test]
fn a_trigger_speaks_to_a_device() {
    let studio = Studio::new(Stage::new(json!({})), &[], "");
    let (mut toy, _) = studio.device(json!({"codec": "pcm"}));
    let trigger =
        json!({"cron": "0 7 * * *", "tool": "device-toy_say", "arguments": {"text": "Wake up!"}});
    studio.stage.ask(reqwest::Method::PUT, "W/triggers/alarm", trigger).result();
    studio.stage.post("W/triggers/alarm/run", json!({}));
    assert_eq!(toy.caption(), "assistant: Wake up!");
    wait_for("the firing", || {
        studio.stage.get("W/triggers/alarm/history").text.contains(r#"\"heard\":true"#)
    });
    toy.ok("voice.stop", json!({}));
    studio
        .stage
        .call("device-toy_say", json!({"text": "Hi"}))
        .fails(404, &["only while it is connected"]);
}

#[test]
fn a_voice_that_cannot_work_is_refused_with_its_cause() {
    let stage = Stage::new(json!({}));
    let mut toy = Peer::device(&stage, 1, "--agent a");
    toy.fails("voice.start", json!({}), 409, "--transcriber");
    stage.run("agent edit a --speaker m").fails(&["both --transcriber and --speaker"]);
    stage.run("agent edit a --transcriber absent --speaker m").ok();
    toy.fails("voice.start", json!({}), 404, "absent");
    toy.fails("voice.start", json!({"rate": 44_100}), 400, "the rate is one of");
    toy.fails("voice.start", json!({"agent": "builder"}), 403, "not this device's agent");
    toy.speak();
    assert_eq!(toy.ok("GET threads", json!({}))["threads"], json!([]));
}

#[test]
fn an_interpreter_is_told_its_languages_and_has_no_tools() {
    let stage =
        Stage::new(json!({"workflow": "translate", "config": {"to": "French", "back": "German"}}));
    let studio = Studio::new(stage, &["Guten Tag"], "");
    let (mut toy, _) = studio.device(json!({"codec": "pcm"}));
    toy.speak();
    assert_eq!([toy.caption(), toy.caption()], ["user: Guten Tag", "assistant: Heard: Guten Tag"]);
    let asked = studio.stage.requests().remove(0);
    assert_mentions(&asked["messages"][0].to_string(), &["into French", "into German"]);
    assert!(asked["tools"].is_null());
}

#[test]
fn an_interruption_cancels_a_run_that_waits_for_an_approval() {
    let script = json!([call("probe_echo", json!({"value": 1}))]).to_string();
    let studio = Studio::new(Stage::new(json!({})), &[&script], "");
    studio.stage.run("policy ask probe_echo").ok();
    let (mut toy, thread) = studio.device(json!({"codec": "pcm"}));
    let status =
        |toy: &mut Peer| toy.ok(&format!("GET {thread}"), json!({}))["run"]["status"].take();
    toy.speak();
    wait_for("it to wait", || status(&mut toy) == "waiting");
    toy.tell("voice.interrupt", json!({}));
    toy.until_state("idle");
    assert_eq!(status(&mut toy), "cancelled");
}

#[test]
fn words_that_are_cut_off_by_more_words_are_kept_and_withdrawn_ones_are_not() {
    let studio = Studio::new(Stage::new(json!({})), &["Unlock it", "Tea", "and cake"], "");
    let (mut toy, _) = studio.device(json!({"codec": "pcm"}));
    // While this is held, the transcriber does not answer.
    let held = studio.words.lock().unwrap();
    toy.speak();
    toy.tell("voice.interrupt", json!({}));
    toy.ok("ping", json!({}));
    drop(held);
    toy.until_state("idle");

    let held = studio.words.lock().unwrap();
    toy.speak();
    toy.speak();
    ["thinking", "thinking"].iter().for_each(|state| toy.until_state(state));
    drop(held);
    assert_eq!([(); 4].map(|()| toy.caption())[3], "assistant: Heard: Tea and cake");
}
