use tenon_kernel::{Action, Place, Principal};
use tenon_types::agent::{Author, BUILDER, INSTRUCTIONS, NewThread, Piece, Thread};
use tenon_types::limits::FILE_OVERHEAD;
use tenon_types::model::{Content, Message, Speaker};
use tenon_types::{AgentName, Digest, Error, Result};

use super::send::{Receipts, check_key};
use super::{checked_title, title_from};
use crate::draft::Draft;
use crate::head::{Head, Origin};
use crate::{Agents, new_id, projects};

const MOST_TURNS: usize = 10_000;

impl Agents {
    /// With a `key` that this person has used before, it gives the thread that was made then.
    pub async fn create_thread(
        &self,
        who: &Principal,
        workspace: &str,
        new: NewThread,
        key: Option<&str>,
    ) -> Result<Thread> {
        let place = self.0.kernel.enter(who, workspace, Action::Chat)?;
        key.map(check_key).transpose()?;
        let receipts = key.map(|key| Receipts::of(who, key, &new));
        let NewThread { agent, project, title, model, message } = new;
        if model.is_some() && *agent != *BUILDER {
            return Err(Error::invalid(
                "only the builder takes a model: any other agent has its own",
            ));
        }
        let id = key.map_or_else(new_id, |key| {
            Ok(Digest::of(format!("{} {:?} {key}", place.id, who.owner())).hex()[..24].into())
        })?;
        let project = projects::find(&place, who, project.as_deref()).await?.id;
        let origin = Origin { agent, owner: who.owner(), model, instructions: None, parent: None };
        let head = Head::new(
            id.clone(),
            project,
            origin,
            title.as_deref().map(checked_title).transpose()?,
        );
        place.check_agent(who, &head.origin.agent)?;
        let mut draft = match self.0.slot(&place, &id).create(head).await? {
            Ok(draft) => draft,
            Err(known) => {
                let Some(receipts) = receipts else {
                    return Err(Error::conflict("the thread exists"));
                };
                return receipts.find(&place, &id).await.map(|_| known.view());
            }
        };
        draft.prepare_new(who).await?;
        let receipt = match message {
            Some(message) => Some(draft.receive(self.sender(who)?, message).await?),
            None => place.check_rate().map(|()| None)?,
        };
        draft.writes.extend(receipts.map(|it| it.keep(&place, &id, receipt)).transpose()?);
        Ok(draft.commit().await?.view())
    }

    /// A new thread that holds a client's conversation, of which only what was said is kept.
    pub(crate) async fn draft_with_history(
        &self,
        who: &Principal,
        place: &Place,
        agent: AgentName,
        instructions: String,
        turns: Vec<Message>,
    ) -> Result<Draft> {
        place.check_agent(who, &agent)?;
        INSTRUCTIONS.check(instructions.len() as u64)?;
        if turns.len() > MOST_TURNS || turns.last().is_none_or(|last| last.speaker != Speaker::User)
        {
            return Err(Error::invalid(format!(
                "an agent takes up to {MOST_TURNS} messages, of which the last is the user's"
            )));
        }
        let title =
            turns.iter().flat_map(|turn| &turn.parts).find_map(|part| part.text()).map(title_from);
        let origin = Origin {
            agent,
            owner: who.owner(),
            model: None,
            instructions: Some(instructions),
            parent: None,
        };
        let head = Head::new(
            new_id()?,
            projects::find(place, who, None).await?.id,
            origin,
            title.or(Some(String::new())),
        );
        let created = self.0.slot(place, &head.id).create(head).await?;
        let mut draft = created.map_err(|_| Error::conflict("the thread exists"))?;
        draft.prepare_new(who).await?;
        draft.check_may_run().await?;
        for Message { speaker, parts } in turns {
            let mut pieces: Vec<Piece> = Vec::new();
            for part in parts
                .into_iter()
                .filter(|it| !matches!(it.content, Content::ToolCall(_) | Content::Reasoning(_)))
            {
                pieces.push(draft.slot.piece_of(&draft.head.project, part.content).await);
            }
            let message = draft.message(
                if speaker == Speaker::User { Author::User } else { Author::Assistant },
                None,
                pieces,
            );
            draft.say(message, Vec::new());
        }
        Ok(draft)
    }
}

impl Draft {
    async fn prepare_new(&mut self, who: &Principal) -> Result<()> {
        let playbook = self.next_playbook().await?;
        if *self.head.origin.agent == *BUILDER {
            self.place().allows(who, Action::EditAgents)?;
            self.place().check_model(&playbook.definition.model)?;
            self.head.origin.model = Some(playbook.definition.model.clone());
        }
        self.place().make_room(FILE_OVERHEAD).await?;
        self.list()
    }
}
