//! The mouse and the keyboard, on the element that a ref names.

use serde_json::{Value, json};
use tenon_plugin::{Result, invalid};

use crate::page::{Page, Refusal, text};
use crate::tree::Ref;

const PREPARE: &str = include_str!("prepare.js");

impl Page {
    pub(crate) fn click(&mut self, element: &str) -> Result<()> {
        let point = self.prepare(element, Value::Null)?;
        if point["done"] != true {
            let (x, y) = (&point["x"], &point["y"]);
            self.tell("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": x, "y": y}))?;
            for kind in ["mousePressed", "mouseReleased"] {
                let event =
                    json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
                self.tell("Input.dispatchMouseEvent", event)?;
            }
        }
        Ok(())
    }

    pub(crate) fn fill(&mut self, element: &str, text: &str) -> Result<()> {
        match (self.prepare(element, text.into())?["done"] == true, text) {
            (true, _) => Ok(()),
            (_, "") => self.press("Delete", 46, ""),
            _ => self.tell("Input.insertText", json!({"text": text})).map(drop),
        }
    }

    pub(crate) fn press_enter(&mut self) -> Result<()> {
        self.press("Enter", 13, "\r")
    }

    fn press(&mut self, key: &str, code: u8, text: &str) -> Result<()> {
        for kind in ["keyDown", "keyUp"] {
            let event = json!({
                "type": kind, "key": key, "code": key, "windowsVirtualKeyCode": code, "text": text,
            });
            self.tell("Input.dispatchKeyEvent", event)?;
        }
        Ok(())
    }

    /// For a click, or with `typed` for typing.
    fn prepare(&mut self, element: &str, typed: Value) -> Result<Value> {
        let stale = || invalid!("`{element}` is no longer on the page: take a new snapshot");
        let Some(Ref { document, node }) = Ref::parse(element) else {
            return Err(invalid!("`{element}` is not a ref: a snapshot gives them, as in `p1e7`"));
        };
        self.identify()?;
        if document != self.chromium.note.document {
            return Err(stale());
        }
        let found = self.tell("DOM.resolveNode", json!({"backendNodeId": node}));
        let found = found.map_err(|error| if error.is::<Refusal>() { stale() } else { error })?;
        let call = json!({
            "objectId": found["object"]["objectId"],
            "functionDeclaration": PREPARE,
            "arguments": [{"value": typed}],
            "returnByValue": true,
        });
        let outcome = self.tell("Runtime.callFunctionOn", call)?["result"]["value"].take();
        match text(&outcome["fault"]) {
            "stale" => Err(stale()),
            "" if outcome.is_object() => Ok(outcome),
            "" => Err(invalid!("`{element}` cannot be used")),
            fault => Err(invalid!("`{element}` {fault}")),
        }
    }
}
