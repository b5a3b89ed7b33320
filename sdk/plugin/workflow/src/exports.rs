//! The trait, and how it meets the contract.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bindings::contract::Guest;
use crate::{Action, Decision, Event, Result};

/// The state of one run. It begins as the default, and is kept as at most 64 KiB of JSON.
///
/// Nothing else lasts from one step to the next, since each has a fresh instance.
pub trait Workflow: Default + Serialize + DeserializeOwned {
    fn step(&mut self, event: Event) -> Result<Vec<Action>>;
}

/// One step as the host calls it, from stored state to stored state.
pub fn step<W: Workflow>(state: &[u8], event: Event) -> Result<Decision> {
    let mut workflow = match state {
        [] => W::default(),
        _ => serde_json::from_slice(state).map_err(|it| format!("cannot read the state: {it}"))?,
    };
    let actions = workflow.step(event)?;
    let state =
        serde_json::to_vec(&workflow).map_err(|it| format!("cannot store the state: {it}"))?;
    Ok(Decision { state, actions })
}

/// Exports a type's [`Workflow`].
#[macro_export]
macro_rules! export {
    ($workflow:ty) => {
        // Native linkers refuse the name of this export, and unit tests do not need it.
        #[cfg(target_family = "wasm")]
        const _: () = {
            type Exported = $crate::__private::Exported<$workflow>;
    $crate::__private::plugin::export!(Exported with_types_in $crate::__private::plugin);
        };
    };
}

/// A workflow in the terms of the generated code.
pub struct Exported<W>(PhantomData<W>);

impl<W: Workflow> Guest for Exported<W> {
    fn step(state: Vec<u8>, event: Event) -> Result<Decision> {
        step::<W>(&state, event)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default, Serialize, serde::Deserialize)]
    struct Counter(u32);

    impl Workflow for Counter {
        fn step(&mut self, _: Event) -> Result<Vec<Action>> {
            self.0 += 1;
            Ok(vec![Action::Complete])
        }
    }

    #[test]
    fn state_begins_as_the_default_and_is_kept_as_json() {
        assert_eq!(step::<Counter>(b"", Event::Timer).unwrap().state, b"1");
        assert_eq!(step::<Counter>(b"41", Event::Timer).unwrap().state, b"42");
    }

    #[test]
    fn unreadable_state_is_an_error() {
        let error = step::<Counter>(b"{", Event::Timer).unwrap_err();
        assert!(error.starts_with("cannot read the state"), "{error}");
    }
}
