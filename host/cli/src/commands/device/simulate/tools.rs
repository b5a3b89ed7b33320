//! The two tools that it serves.

use serde_json::{Value, json};
use tenon_types::{Error, Result, json};

pub(super) struct Hardware {
    volume: u64,
}

impl Default for Hardware {
    fn default() -> Self {
        Self { volume: 50 }
    }
}

impl Hardware {
    pub(super) fn declaration() -> Value {
        let percent = json!({ "type": "integer", "minimum": 0, "maximum": 100 });
        let schema = json!({ "type": "object", "properties": { "percent": percent }, "required": ["percent"] });
        json!({ "tools": [
            { "name": "set_volume", "description": "Sets the speaker's volume.", "input_schema": schema, "idempotent": true },
            { "name": "get_volume", "description": "Gives the speaker's volume.", "read_only": true },
        ] })
    }

    /// The host has checked the arguments against the schema.
    pub(super) fn serve(&mut self, method: &str, arguments: &[u8]) -> Result<Value> {
        match method {
            "POST tools/set_volume" => {
                self.volume =
                    json::parse_arguments(arguments)?["percent"].as_u64().unwrap_or(self.volume)
            }
            "POST tools/get_volume" => {}
            _ => return Err(Error::not_found("this device has no such method")),
        }
        Ok(json!({ "percent": self.volume }))
    }
}
