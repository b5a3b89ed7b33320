//! Keeps a [`Courier`] at work for each enabled service.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use tenon_types::Digest;
use tokio_util::task::AbortOnDropHandle;

use super::Service;
use super::deliver::Courier;
use crate::Kernel;
use crate::snapshot::Workspace;

impl Kernel {
    pub(crate) async fn keep_services(self: Arc<Self>) {
        self.until_ready().await;
        let (mut couriers, mut roster) = (HashMap::new(), self.watch_roster());
        loop {
            let (snapshot, mut before) = (self.snapshot.load_full(), std::mem::take(&mut couriers));
            for workspace in snapshot.workspaces.values() {
                for service in workspace.services() {
                    let (id, name) = (workspace.record.id.clone(), service.name().clone());
                    if !self.is_chosen_for(&format!("{id}/{name}")) {
                        continue;
                    }
                    let models = models_of(workspace, service);
                    let record = &service.surroundings.record;
                    let set_up = Digest::of(json!([service.digest, record, models]).to_string());
                    // One whose service has changed is replaced, and what it was delivering is delivered again.
                    let courier = before.remove(&set_up).unwrap_or_else(|| {
                        let courier = Courier { kernel: self.clone(), workspace: id, name };
                        AbortOnDropHandle::new(tokio::spawn(
                            courier.work(set_up, json!({ "models": models })),
                        ))
                    });
                    couriers.insert(set_up, courier);
                }
            }
            self.list_sites(&snapshot);
            drop((snapshot, before));
            tokio::select! {
                () = self.services.changed.notified() => {}
                () = roster.changed() => {}
            }
        }
    }
}

/// Those that it may ask, each with a text that changes when another model comes to have that name.
fn models_of(workspace: &Workspace, service: &Service) -> Map<String, Value> {
    let granted = workspace
        .record
        .models
        .iter()
        .filter(|(name, _)| service.surroundings.may_ask.is_match(&***name));
    let identity = |model: &tenon_types::model::Model| {
        Digest::of(json!([model.provider, model.base_url, model.model, model.options]).to_string())
    };
    granted.map(|(name, model)| (name.to_string(), identity(model).short().into())).collect()
}
