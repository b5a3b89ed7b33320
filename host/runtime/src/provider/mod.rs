//! Calls the exports of `tenon:provider`.

mod convert;

use std::sync::Arc;

use tenon_types::model::{Answer, Event, Fault, Question, Tokens};
use tenon_types::{Error, Outcome, Result};
use wasmtime::Store;
use wasmtime::component::{HasSelf, InstancePre, Linker, Resource};

use self::bindings::exports::tenon::provider::{chat, embed, speak, transcribe};
use self::bindings::tenon::provider::types;
use crate::executable::{Executable, Linked};
use crate::failure::Failure;
use crate::instance::{Habit, State};
use crate::{Bounds, Host};

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit/provider",
        inline: "
            package tenon:runtime;

            world provider {
                export tenon:provider/chat@0.1.0;
                export tenon:provider/embed@0.1.0;
                export tenon:provider/transcribe@0.1.0;
                export tenon:provider/speak@0.1.0;
            }
        ",
        world: "tenon:runtime/provider",
        with: { "tenon:provider/types.sink": super::Outlet },
        imports: { "tenon:provider/types.[method]sink.push": async | trappable, default: trappable },
        exports: { default: async },
    });
}

/// Where a reply goes while it arrives.
#[async_trait::async_trait]
pub trait Sink: Send + Sync {
    /// An error stops the guest.
    async fn push(&self, events: Vec<Event>) -> Result<()>;
}

#[expect(unreachable_pub, reason = "the bindings re-export it")]
pub struct Outlet(Arc<dyn Sink>);

/// One request to a vendor.
pub struct Inquiry {
    pub base_url: String,
    pub model: String,
    pub placeholder: Option<String>,
    pub options: Vec<(String, String)>,
    pub question: Question,
    pub streamed: bool,
    pub sink: Arc<dyn Sink>,
    /// Marks the opaque data of the reply.
    pub giver: String,
}

pub type Verdict = Result<(Answer, Option<Tokens>), Fault>;

/// A component's exports of `tenon:provider`. Clones share them.
#[derive(Clone)]
pub struct Provider(Arc<Shared>);

struct Shared {
    code: Arc<Executable>,
    abilities: Vec<String>,
}

pub(crate) struct Exports {
    chat: Option<chat::GuestIndices>,
    embed: Option<embed::GuestIndices>,
    transcribe: Option<transcribe::GuestIndices>,
    speak: Option<speak::GuestIndices>,
}

pub(crate) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    types::add_to_linker::<_, HasSelf<State>>(linker, |state| state)
}

impl types::Host for State {}

impl types::HostSink for State {
    async fn push(
        &mut self,
        sink: Resource<Outlet>,
        events: Vec<types::Event>,
    ) -> wasmtime::Result<()> {
        let sink = self.table.get(&sink)?.0.clone();
        Ok(sink.push(events.into_iter().map(Into::into).collect()).await?)
    }

    fn drop(&mut self, sink: Resource<Outlet>) -> wasmtime::Result<()> {
        Ok(self.table.delete(sink).map(drop)?)
    }
}

impl Provider {
    pub(crate) fn new(code: &Arc<Executable>, abilities: &[String]) -> Option<Self> {
        let shared = || Shared { code: code.clone(), abilities: abilities.into() };
        (!abilities.is_empty()).then(|| Self(Arc::new(shared())))
    }

    pub fn abilities(&self) -> &[String] {
        &self.0.abilities
    }

    /// Dropping the future stops the guest, and with it the request.
    pub async fn ask(
        &self,
        bounds: Arc<Bounds>,
        host: Box<dyn Host>,
        inquiry: Inquiry,
    ) -> Outcome<Verdict> {
        let call = move |store, linked: Arc<Linked>| async move {
            linked.provider.call(store, &linked.component, inquiry).await
        };
        self.0.code.run(bounds, Some(host), &Habit::default(), call).await
    }
}

fn export<T>(
    linked: &InstancePre<State>,
    interface: &str,
    find: impl FnOnce(&InstancePre<State>) -> wasmtime::Result<T>,
) -> Result<Option<T>> {
    crate::contract::find(linked, &format!("tenon:provider/{interface}@"), |linked| find(&linked))
}

impl Exports {
    pub(crate) fn find(linked: &InstancePre<State>) -> Result<Self> {
        Ok(Self {
            chat: export(linked, "chat", chat::GuestIndices::new)?,
            embed: export(linked, "embed", embed::GuestIndices::new)?,
            transcribe: export(linked, "transcribe", transcribe::GuestIndices::new)?,
            speak: export(linked, "speak", speak::GuestIndices::new)?,
        })
    }

    pub(crate) fn abilities(&self) -> Vec<String> {
        let all = [
            ("chat", self.chat.is_some()),
            ("embed", self.embed.is_some()),
            ("transcribe", self.transcribe.is_some()),
            ("speak", self.speak.is_some()),
        ];
        all.into_iter().filter(|(_, has)| *has).map(|(name, _)| name.into()).collect()
    }

    async fn call(
        &self,
        mut store: Store<State>,
        component: &InstancePre<State>,
        inquiry: Inquiry,
    ) -> Result<Verdict, Failure> {
        let Inquiry { base_url, model, placeholder: key, options, question, streamed, sink, giver } =
            inquiry;
        let to = types::Endpoint { base_url, model, key, options };
        let lacks = |what: &str| Error::invalid(format!("its provider cannot {what}"));
        let instance = component.instantiate_async(&mut store).await?;
        let sink = store.data_mut().table.push(Outlet(sink)).map_err(wasmtime::Error::from)?;
        let verdict = match question {
            Question::Chat(chat) => {
                let guest = self.chat.as_ref().ok_or_else(|| lacks("chat"))?;
                let (guest, request) =
                    (guest.load(&mut store, &instance)?, convert::chat(chat, streamed));
                let reply = guest.call_chat(&mut store, &to, &request, sink).await?;
                reply.map(|it| (convert::chat_reply(it.parts, it.finish, &giver), it.usage))
            }
            Question::Embed { texts, dimensions } => {
                let guest = self.embed.as_ref().ok_or_else(|| lacks("embed"))?;
                let request = embed::Request { texts, dimensions, extra: None };
                let reply = guest
                    .load(&mut store, &instance)?
                    .call_embed(&mut store, &to, &request)
                    .await?;
                reply.map(|it| (Answer::Vectors(it.vectors), it.usage))
            }
            Question::Transcribe(audio) => {
                let guest = self.transcribe.as_ref().ok_or_else(|| lacks("transcribe"))?;
                let (guest, request) =
                    (guest.load(&mut store, &instance)?, convert::transcribe(audio, streamed));
                let reply = guest.call_transcribe(&mut store, &to, &request, sink).await?;
                reply.map(|mut it| (it.usage.take(), it)).map(|(usage, it)| (it.into(), usage))
            }
            Question::Speak(text) => {
                let guest = self.speak.as_ref().ok_or_else(|| lacks("speak"))?;
                let guest = guest.load(&mut store, &instance)?;
                let reply = guest.call_speak(&mut store, &to, &text.into(), sink).await?;
                reply.map(|it| (Answer::Spoken, it.usage))
            }
        };
        Ok(verdict.map(|(answer, usage)| (answer, usage.map(Into::into))).map_err(Into::into))
    }
}
