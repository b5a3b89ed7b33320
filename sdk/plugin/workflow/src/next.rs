//! The tool loop: ask the model, give its calls their results, and ask again until it stops.

use crate::{Call, Event, Finish};

/// What the tool loop does after an event.
#[derive(Debug, PartialEq)]
pub enum Next {
    AskModel,
    /// At least one call, and at most [`Next::MAX_CALLS`].
    Handle(Vec<Call>),
    Complete,
}

impl Next {
    /// Leaves room for a few `show`s among a step's 256 actions. A reply's further calls stay open,
    /// so the host tells the model that they were not run.
    pub const MAX_CALLS: usize = 250;

    pub fn after(event: Event) -> Self {
        match event {
            // A failed call is the model's to deal with, like any other result.
            Event::Start(_) | Event::Results(_) | Event::Timer => Self::AskModel,
            Event::Reply(mut reply) if !reply.calls.is_empty() => {
                reply.calls.truncate(Self::MAX_CALLS);
                Self::Handle(reply.calls)
            }
            // The host has answered every call itself, and the model has yet to read that.
            Event::Reply(reply) if reply.finish == Finish::ToolCalls => Self::AskModel,
            Event::Reply(_) => Self::Complete,
        }
    }
}
