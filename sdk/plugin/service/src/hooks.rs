//! What the host calls by itself.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use tenon_plugin::{Result, bail};

use crate::bindings::parse;
pub use crate::bindings::service::exports::tenon::service::hooks::{Event, Timer};
use crate::bindings::service::exports::tenon::service::hooks::{Guest, Run};

/// Write those that the service needs, and name the type in [`hooks!`](crate::hooks!).
#[expect(unused_variables, reason = "their names are documentation")]
pub trait Hooks {
    /// Brings the data from one `data_version` to the next. It runs for each step that a workspace
    /// is behind, on a copy that is used only if all of them succeed.
    fn migrate(to: u32) -> Result<()> {
        Ok(())
    }

    /// An error has it tried again later. It may also be repeated after it has succeeded.
    fn on_event(event: Event) -> Result<()> {
        Ok(())
    }

    /// The same holds for this.
    fn on_timer(timer: Timer) -> Result<()> {
        bail!("the service has no `on_timer`")
    }

    /// Text for an agent's instructions, in a run that begins with `message`.
    fn brief(message: &str) -> Result<String> {
        Ok(String::new())
    }
}

/// Exports a type's [`Hooks`].
#[macro_export]
macro_rules! hooks {
    ($hooks:ty) => {
        const _: () = {
            #[allow(dead_code, reason = "native linkers refuse the names of these exports")]
            type Exported = $crate::__private::Exported<$hooks>;
            #[cfg(target_family = "wasm")]
    $crate::__private::service::export!(Exported with_types_in $crate::__private::service);
        };
    };
}

impl Event {
    pub fn data<T: DeserializeOwned>(&self) -> Result<T> {
        parse(&self.data, &self.name)
    }

    /// For `host:person.removed`: the `id` of the person or the device whose data is to go.
    pub fn removed(&self) -> Option<String> {
        let data: serde_json::Value =
            self.data().ok().filter(|_| self.name == "host:person.removed")?;
        data["id"].as_str().map(Into::into)
    }
}

impl Timer {
    pub fn data<T: DeserializeOwned>(&self) -> Result<T> {
        parse(&self.data, &self.name)
    }
}

/// Hooks in the terms of the generated code.
pub struct Exported<H>(PhantomData<H>);

impl<H: Hooks> Guest for Exported<H> {
    fn migrate(from: u32, to: u32) -> Result<(), String> {
        (from + 1..=to).try_for_each(H::migrate).map_err(in_words)
    }

    fn on_event(event: Event) -> Result<(), String> {
        H::on_event(event).map_err(in_words)
    }

    fn on_timer(timer: Timer) -> Result<(), String> {
        H::on_timer(timer).map_err(in_words)
    }

    fn brief(run: Run) -> Result<String, String> {
        H::brief(&run.message).map_err(in_words)
    }
}

fn in_words(error: tenon_plugin::Error) -> String {
    format!("{error:#}")
}
