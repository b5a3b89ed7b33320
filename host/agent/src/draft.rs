//! One transaction on a thread. Dropping it leaves the thread as it was.

use std::sync::Arc;
use std::time::Duration;

use tenon_kernel::{Kernel, Place, Principal};
use tenon_store::Write;
use tenon_types::agent::{Author, Event, Happening, Piece, ThreadMessage, workflow};
use tenon_types::limits::FILE_OVERHEAD;
use tenon_types::model::Opaque;
use tenon_types::{Code, Error, Result, Timestamp};
use tokio::sync::OwnedMutexGuard;

use crate::cluster::{Pulse, contended};
use crate::context::{self, Conversation};
use crate::effect::Effect;
use crate::head::{Head, InFlight};
use crate::log::Entry;
use crate::slot::{Slot, State};

/// The queue of jobs finds later ones by itself.
const SOON: Duration = Duration::from_secs(10);
const DEADLINE: &str = "deadline";

pub(crate) struct Draft {
    pub(crate) slot: Arc<Slot>,
    pub(crate) state: OwnedMutexGuard<State>,
    pub(crate) head: Head,
    pub(crate) writes: Vec<Write>,
    /// They begin once it is stored.
    pub(crate) effects: Vec<Effect>,
    /// What the workflow has to be told.
    pub(crate) news: Option<workflow::Event>,
    /// The effects that are running belong to a run that has ended.
    pub(crate) ends_effects: bool,
    pub(crate) has_jobs: bool,
    entries: Vec<Arc<Entry>>,
    was_in_flight: bool,
}

impl Draft {
    pub(crate) fn new(slot: Arc<Slot>, state: OwnedMutexGuard<State>, head: Head) -> Self {
        Self {
            slot,
            state,
            was_in_flight: head.is_in_flight(),
            head,
            writes: Vec::new(),
            effects: Vec::new(),
            news: None,
            ends_effects: false,
            has_jobs: false,
            entries: Vec::new(),
        }
    }

    pub(crate) fn kernel(&self) -> &Arc<Kernel> {
        &self.slot.engine.kernel
    }

    pub(crate) fn place(&self) -> &Place {
        &self.slot.place
    }

    /// Gives the event's id.
    pub(crate) fn emit(&mut self, what: Happening) -> u64 {
        self.emit_with(what, Vec::new())
    }

    /// It is to be the next event.
    pub(crate) fn message(
        &self,
        role: Author,
        by: Option<String>,
        parts: Vec<Piece>,
    ) -> ThreadMessage {
        let (id, at) = (self.head.last_event + 1, Timestamp::now());
        ThreadMessage { id, at, role, by, parts, queued_as: None }
    }

    pub(crate) fn say(&mut self, message: ThreadMessage, opaque: Vec<(usize, Opaque)>) -> u64 {
        self.head.has_long_text |= message.parts.iter().any(context::is_long_text);
        self.head.last_message = self.emit_with(Happening::Message { message }, opaque);
        self.head.last_message
    }

    fn emit_with(&mut self, what: Happening, opaque: Vec<(usize, Opaque)>) -> u64 {
        self.head.last_event += 1;
        let event = Event { id: self.head.last_event, at: Timestamp::now(), what };
        self.entries.push(Arc::new(Entry { event, opaque }));
        self.head.last_event
    }

    /// Also one that is not stored yet.
    pub(crate) async fn entry(&self, id: u64) -> Result<Arc<Entry>> {
        match self.entries.iter().find(|entry| entry.event.id == id) {
            Some(entry) => Ok(entry.clone()),
            None => self.slot.log().entry(id).await,
        }
    }

    /// With what is not stored yet.
    pub(crate) async fn conversation(&mut self) -> Result<Conversation> {
        let stored_end = self.head.last_event - self.entries.len() as u64;
        if self.state.conversation.is_none() {
            let read = Conversation::read(self.slot.log(), self.head.summarised, stored_end);
            self.state.conversation = Some(read.await?);
        }
        let mut conversation = self.state.conversation.clone().unwrap_or_default();
        conversation.extend(&self.entries);
        Ok(conversation)
    }

    /// Whether it asks a person for something.
    pub(crate) fn has_new_wait(&self) -> bool {
        let asks = |it: &Happening| {
            matches!(it, Happening::ApprovalRequested { .. } | Happening::Question { .. })
        };
        self.entries.iter().any(|entry| asks(&entry.event.what))
    }

    /// Has another thread look around, once this is stored.
    pub(crate) fn nudge(&mut self, thread: &str) -> Result<()> {
        let why = format!("{}-{}", self.head.id, self.head.fence);
        self.writes.push(self.kernel().wake_at(
            Timestamp::now(),
            &self.place().id,
            thread,
            &why,
        )?);
        self.has_jobs = true;
        Ok(())
    }

    /// Lets the workflow take its steps, stores it all, and begins the effects.
    pub(crate) async fn commit(mut self) -> Result<Arc<Head>> {
        self.settle().await?;
        self.store().await
    }

    /// With an entry of the audit log: its action, its target and its detail.
    pub(crate) async fn commit_audited(mut self, by: &Principal, entry: [&str; 3]) -> Result<()> {
        self.settle().await?;
        let place = self.place().clone();
        let store = |audit| {
            self.writes.extend(audit);
            self.store()
        };
        place.audited(by, entry, store).await.map(drop)
    }

    async fn store(mut self) -> Result<Arc<Head>> {
        self.add_bookkeeping()?;
        // A client that leaves must not part the disk from the memory.
        let tasks = self.slot.engine.tasks.clone();
        let stored = tasks.spawn(async move {
            match self.write().await {
                Ok(()) => Ok(self.publish()),
                Err(error) => {
                    // A recovery that fails is tried again by whoever asked for it.
                    let had_effects = self.was_in_flight && self.state.head.is_some();
                    self.state.forget();
                    self.slot.feed.send_modify(|feed| feed.is_in_doubt = true);
                    // A server may have stored it, and only its answer be lost.
                    let may_be_stored = error.code == Code::Internal && self.head.node.is_some();
                    if had_effects
                        || may_be_stored && !self.was_in_flight && self.head.is_in_flight()
                    {
                        self.slot.clone().recover_soon();
                    }
                    Err(error)
                }
            }
        });
        stored.await.map_err(|panic| Error::internal("store the thread", panic))?
    }

    fn add_bookkeeping(&mut self) -> Result<()> {
        let (kernel, workspace) = (self.kernel().clone(), self.place().id.clone());
        let (head, writes) = (&mut self.head, &mut self.writes);
        if let Some(row) = self.slot.log().append(&self.entries)? {
            (head.bytes, head.updated_at) = (head.bytes + row.size(), Timestamp::now());
            self.slot.place.count_stored(row.size());
            writes.push(row);
        }
        let (marks, thread, node) =
            (kernel.host_documents(), head.id.clone(), self.slot.engine.node());
        let changes_hands = std::mem::replace(&mut head.node, node.cloned()) != head.node;
        match (self.was_in_flight, head.is_in_flight()) {
            (was, true) if !was || changes_hands => {
                let mark = InFlight { workspace: workspace.clone(), thread, node: node.cloned() };
                writes.push(marks.put(&head.id, &mark)?);
            }
            (true, false) => writes.push(marks.delete::<InFlight>(&head.id)),
            _ => {}
        }
        let deadline = head.deadline();
        if deadline != head.wakes_at {
            writes.extend(head.wakes_at.map(|at| kernel.wake_no_more(at, &head.id, DEADLINE)));
            writes.extend(
                deadline
                    .map(|at| kernel.wake_at(at, &workspace, &head.id, DEADLINE))
                    .transpose()?,
            );
            self.has_jobs |= deadline.is_some_and(|at| at < Timestamp::now() + SOON);
            head.wakes_at = deadline;
        }
        Ok(())
    }

    async fn write(&mut self) -> Result<()> {
        let (place, fence) = (&self.slot.place, self.head.fence);
        self.head.fence += 1;
        let weight = self.head.bytes + FILE_OVERHEAD;
        let (head, writes) =
            (place.documents.put(&self.head.id, &self.head)?, std::mem::take(&mut self.writes));
        match place.exists() && place.documents.apply_fenced(head, fence, weight, writes).await? {
            true => Ok(()),
            false if place.exists() && self.head.node.is_some() => Err(contended()),
            false => {
                Err(Error::not_found("the thread has been deleted, or changed by another host"))
            }
        }
    }

    fn publish(self) -> Arc<Head> {
        let Self { slot, mut state, head, effects, ends_effects, has_jobs, entries, .. } = self;
        let (engine, head) = (&slot.engine, Arc::new(head));
        let _run = state.stretches.follow(&slot.place.name, &head, &entries).entered();
        state.head = Some(head.clone());
        if let Some(stop) = state.stop.take_if(|_| ends_effects) {
            stop.cancel();
        }
        if head.is_in_flight() {
            state.running.get_or_insert_with(|| engine.count_run(&slot.place));
            state.conversation.iter_mut().for_each(|conversation| conversation.extend(&entries));
        } else {
            (state.running, state.conversation, state.playbook) = (None, None, None);
        }
        slot.feed.send_modify(|feed| {
            feed.is_in_doubt = head.is_deleted;
            feed.take(entries);
        });
        slot.pulse(|| Pulse::Stored);
        for effect in effects {
            effect.begin(&slot, state.stop.get_or_insert_with(|| engine.stopping.child_token()));
        }
        if has_jobs {
            engine.kernel.jobs_are_due();
        }
        head
    }
}
