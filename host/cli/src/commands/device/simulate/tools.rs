//! The two tools that it serves.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::{Value, json};
use tenon_client::peer::Tool;

use super::Screen;

pub(super) fn all(screen: Screen) -> [Tool; 2] {
    let volume = Arc::new(AtomicU64::new(50));
    let tool = |name: &'static str, description| {
        let volume = volume.clone();
        Tool::new(name, description, move |arguments: Value| {
            arguments["percent"].as_u64().inspect(|percent| volume.store(*percent, Relaxed));
            let result = json!({ "percent": volume.load(Relaxed) });
            screen.tell("tool", json!({ "name": name, "result": result }), || {
                format!("{name}: {result}")
            });
            std::future::ready(Ok(result))
        })
    };
    let percent = json!({ "type": "integer", "minimum": 0, "maximum": 100 });
    let schema =
        json!({ "type": "object", "properties": { "percent": percent }, "required": ["percent"] });
    [
        tool("set_volume", "Sets the speaker's volume.").schema(schema).idempotent(),
        tool("get_volume", "Gives the speaker's volume.").read_only(),
    ]
}
