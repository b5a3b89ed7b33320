//! The one page: requests to it, and what happens to it meanwhile.

use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenon_plugin::{Result, bail};

use crate::chromium::{Chromium, Message};
use crate::tree::clip;

/// A page that takes longer over one request is stuck in a script.
const PATIENCE: Duration = Duration::from_secs(20);
/// A first start may have to index the fonts.
const TIME_TO_START: Duration = Duration::from_secs(90);
const MOST_REMARKS: usize = 8;

pub(crate) struct Page {
    pub(crate) chromium: Chromium,
    pub(crate) loading: Loading,
    pub(crate) has_opened_tab: bool,
    /// With one, dialogs are accepted.
    pub(crate) answer: Option<String>,
    /// The question of a dialog that was dismissed.
    pub(crate) dismissed: Option<String>,
    pub(crate) remarks: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Loading {
    Done,
    /// The old document is still shown.
    Requested,
    Arriving,
}

impl Page {
    pub(crate) fn open() -> Result<Self> {
        let mut page = Self {
            chromium: Chromium::open()?,
            loading: Loading::Done,
            has_opened_tab: false,
            answer: None,
            dismissed: None,
            remarks: Vec::new(),
        };
        if page.chromium.note.session.is_empty() {
            page.set_up()?;
        }
        // Its answer comes after all that has happened since the last call.
        page.tell("Browser.getVersion", json!({}))?;
        page.dismissed = None;
        Ok(page)
    }

    fn set_up(&mut self) -> Result<()> {
        let deadline = Instant::now() + TIME_TO_START;
        let blank = json!({"url": "about:blank"});
        let Some(made) = self.ask_until::<Value>(deadline, "Target.createTarget", blank)? else {
            return Err(self.chromium.abandon("Chromium did not start in time"));
        };
        self.tell("Browser.setDownloadBehavior", json!({"behavior": "deny"}))?;
        self.attach(text(&made["targetId"]))
    }

    /// Makes `target` the page, and closes all others.
    pub(crate) fn attach(&mut self, target: &str) -> Result<()> {
        let attached =
            self.tell("Target.attachToTarget", json!({"targetId": target, "flatten": true}))?;
        self.chromium.note.target = target.into();
        self.chromium.note.session = text(&attached["sessionId"]).into();
        self.tell("Page.enable", json!({}))?;
        let size = json!({"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.tell("Emulation.setDeviceMetricsOverride", size)?;
        self.tell("Emulation.setFocusEmulationEnabled", json!({"enabled": true}))?;
        for other in self.other_tabs()? {
            self.chromium.send("Target.closeTarget", json!({"targetId": other}))?;
        }
        Ok(())
    }

    pub(crate) fn other_tabs(&mut self) -> Result<Vec<String>> {
        let all = self.tell("Target.getTargets", json!({"filter": [{"type": "page"}]}))?;
        let ids = all["targetInfos"].as_array().into_iter().flatten().map(|it| &it["targetId"]);
        Ok(ids.map(text).filter(|id| *id != self.chromium.note.target).map(String::from).collect())
    }

    pub(crate) fn tell(&mut self, method: &str, params: Value) -> Result<Value> {
        self.ask(method, params)
    }

    pub(crate) fn ask<T: DeserializeOwned>(&mut self, method: &str, params: Value) -> Result<T> {
        let answer = self.ask_until(Instant::now() + PATIENCE, method, params)?;
        answer.ok_or_else(|| self.chromium.abandon("the page has stopped responding"))
    }

    pub(crate) fn ask_until<T: DeserializeOwned>(
        &mut self,
        deadline: Instant,
        method: &str,
        params: Value,
    ) -> Result<Option<T>> {
        let id = self.chromium.send(method, params)?;
        while let Some(message) = self.next(deadline)? {
            match (message.id == Some(id), message.result, message.error) {
                (true, Some(result), _) => return Ok(Some(serde_json::from_str(result.get())?)),
                (true, _, Some(error)) => bail!(Refusal(text(&error["message"]).into())),
                _ => {}
            }
        }
        Ok(None)
    }

    pub(crate) fn next(&mut self, deadline: Instant) -> Result<Option<Message>> {
        let Some(message) = self.chromium.receive(deadline)? else {
            return Ok(None);
        };
        let (params, ours) = (&message.params, &self.chromium.note.target);
        let is_ours = params["frameId"] == **ours || params["frame"]["id"] == **ours;
        match &*message.method {
            "Page.frameStartedLoading" if is_ours => self.loading = Loading::Requested,
            "Page.frameNavigated" if is_ours => self.loading = Loading::Arriving,
            "Page.frameStoppedLoading" if is_ours => self.loading = Loading::Done,
            "Page.windowOpen" => self.has_opened_tab = true,
            "Page.javascriptDialogOpening" => self.close_dialog(params)?,
            "Target.detachedFromTarget" if params["sessionId"] == self.chromium.note.session => {
                return Err(self.chromium.abandon("the page has closed its tab"));
            }
            "Inspector.targetCrashed" => return Err(self.chromium.abandon("the page has crashed")),
            _ => {}
        }
        Ok(Some(message))
    }

    /// An open dialog would block every request.
    fn close_dialog(&mut self, dialog: &Value) -> Result<()> {
        let (kind, words) = (text(&dialog["type"]), clip(text(&dialog["message"]), 500));
        let accept = self.answer.is_some() || matches!(kind, "alert" | "beforeunload");
        let fate = if accept { "accepted" } else { "dismissed" };
        self.remark(format!("A dialog was {fate}: {kind} {words:?}"));
        if !accept {
            self.dismissed = Some(words);
        }
        let reply = json!({"accept": accept, "promptText": self.answer.as_deref().unwrap_or("")});
        self.chromium.send("Page.handleJavaScriptDialog", reply).map(drop)
    }

    pub(crate) fn remark(&mut self, remark: String) {
        if self.remarks.len() < MOST_REMARKS {
            self.remarks.push(remark);
        }
    }
}

/// Chromium has answered a request with an error, and goes on.
#[derive(Debug)]
pub(crate) struct Refusal(String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Chromium refused: {}", self.0)
    }
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
