//! Goes from one document to the next, and tells why it could not.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tenon_plugin::{Error, Result, anyhow, bail};

use crate::page::{Loading, Page, text};
use crate::tree::clip;

/// How long a page has to react to an action, or to begin a redirect.
const LULL: Duration = Duration::from_millis(250);
const FORBIDDEN: u64 = 403;
const FACTS: &str = "({title: document.title.toWellFormed(), state: document.readyState, \
    status: performance.getEntriesByType('navigation')[0]?.responseStatus})";

pub(crate) struct Document {
    pub(crate) url: String,
    pub(crate) title: String,
    pub(crate) status: Option<u64>,
}

impl Page {
    pub(crate) fn navigate(&mut self, url: &str, patience: Duration) -> Result<()> {
        let deadline = Instant::now() + patience;
        let Some(begun) =
            self.ask_until::<Value>(deadline, "Page.navigate", json!({"url": url}))?
        else {
            let silent = format!("{url} gave no answer in {} s", patience.as_secs());
            self.tell("Page.stopLoading", json!({}))?;
            bail!(silent);
        };
        if begun["isDownload"] == true {
            bail!("{url} is a file to download, and the browser saves none");
        }
        self.wait_for_load(deadline)?;
        match begun["errorText"].as_str() {
            Some(cause) => Err(self.failure(url, cause)),
            None => Ok(()),
        }
    }

    /// Waits for what an action has set off.
    pub(crate) fn settle(&mut self, patience: Duration) -> Result<()> {
        let deadline = Instant::now() + patience;
        self.wait_for_load(deadline)?;
        if self.has_opened_tab
            && let Some(tab) = self.other_tabs()?.pop()
        {
            self.attach(&tab)?;
            self.remark("A new tab has taken the place of the old one.".into());
            // Its first events came before anyone was listening.
            let is_loaded = self.facts()?["state"] == "complete";
            self.loading = if is_loaded { Loading::Done } else { Loading::Arriving };
            self.wait_for_load(deadline)?;
        }
        match &self.dismissed {
            Some(question) => bail!(
                "the page asked {question:?} in a dialog, which was dismissed: to accept it, do \
                 the same again with `dialog_answer`"
            ),
            None => Ok(()),
        }
    }

    /// Also one that began between two calls, since the page answers nothing meanwhile.
    pub(crate) fn finish_loading(&mut self, patience: Duration) -> Result<()> {
        match self.loading {
            Loading::Done => Ok(()),
            _ => self.wait_for_load(Instant::now() + patience),
        }
    }

    fn wait_for_load(&mut self, deadline: Instant) -> Result<()> {
        loop {
            while self.loading != Loading::Done {
                if self.next(deadline)?.is_none() {
                    return self.give_up();
                }
            }
            let quiet = deadline.min(Instant::now() + LULL);
            while self.loading == Loading::Done {
                if self.next(quiet)?.is_none() {
                    return Ok(());
                }
            }
        }
    }

    fn give_up(&mut self) -> Result<()> {
        let has_arrived = self.loading == Loading::Arriving;
        self.tell("Page.stopLoading", json!({}))?;
        if !has_arrived {
            bail!("the next page gave no answer in time, so the browser stays on this one");
        }
        self.remark("The page did not finish loading in time, and was stopped.".into());
        Ok(())
    }

    /// Fails if what is shown is an error of Chromium's or of the proxy's.
    pub(crate) fn document(&mut self) -> Result<Document> {
        let (frame, facts) = (self.identify()?, self.facts()?);
        if let Some(url) = frame["unreachableUrl"].as_str() {
            return Err(self.failure(url, "it could not be loaded"));
        }
        let url = format!("{}{}", text(&frame["url"]), text(&frame["urlFragment"]));
        let status = facts["status"].as_u64().filter(|status| *status > 0);
        if status == Some(FORBIDDEN) && self.denial(&url).is_some() {
            return Err(self.failure(&url, "it is forbidden"));
        }
        Ok(Document { url: clip(&url, 2000), title: clip(text(&facts["title"]), 200), status })
    }

    /// Gives the main frame, and a new number to a document that is new.
    pub(crate) fn identify(&mut self) -> Result<Value> {
        let frame = self.tell("Page.getFrameTree", json!({}))?["frameTree"]["frame"].take();
        let note = &mut self.chromium.note;
        if frame["loaderId"] != note.loader {
            (note.loader, note.document) = (text(&frame["loaderId"]).into(), note.document + 1);
        }
        Ok(frame)
    }

    fn facts(&mut self) -> Result<Value> {
        let script = json!({"expression": FACTS, "returnByValue": true});
        Ok(self.tell("Runtime.evaluate", script)?["result"]["value"].take())
    }

    fn denial(&self, url: &str) -> Option<&String> {
        let authority = url.split('/').nth(2).filter(|it| !it.is_empty())?;
        self.chromium.note.denials.iter().rfind(|denial| denial.contains(authority))
    }

    fn failure(&self, url: &str, cause: &str) -> Error {
        let cause = match self.denial(url) {
            Some(denial) => denial.as_str(),
            None if cause.contains("ERR_TUNNEL") => {
                "the sandbox's proxy could not reach it, or the driver's grant does not allow it"
            }
            None => cause,
        };
        anyhow!("cannot open {}: {cause}", clip(url, 2000))
    }
}
