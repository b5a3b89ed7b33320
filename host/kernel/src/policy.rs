//! Whether a workspace allows a tool, denies it, or asks a person each time.

use std::collections::BTreeMap;
use std::sync::Arc;

use globset::GlobSet;
use tenon_types::text::excerpt;
use tenon_types::view::Rule;
use tenon_types::{Error, Policy, Result, WorkspaceName};

use crate::change::Change;
use crate::patterns::globs;
use crate::sandboxes::SANDBOXES;
use crate::snapshot::Workspace;
use crate::{Action, Kernel, Principal};

/// What a model's name follows, where it stands among tools' names.
pub(crate) const MODELS: &str = "model:";

pub(crate) struct Rules {
    patterns: GlobSet,
    /// In the order of `patterns`, where a later one beats an earlier.
    rules: Vec<(String, Policy)>,
}

impl Rules {
    /// A tool's own name beats any pattern, a longer pattern a shorter, and then the stricter policy.
    pub(crate) fn new(policy: &BTreeMap<String, Policy>) -> Result<Self> {
        let mut rules: Vec<(String, Policy)> = policy.clone().into_iter().collect();
        rules.sort_by_key(|(pattern, policy)| {
            let is_name = !pattern.contains(['*', '?', '[', '{']);
            (is_name, pattern.chars().filter(|c| *c != '*').count(), *policy)
        });
        Ok(Self { patterns: globs(rules.iter().map(|(pattern, _)| pattern))?, rules })
    }

    /// A plugin's word that a tool is harmless has no say here.
    pub(crate) fn policy(&self, tool: &str) -> Policy {
        self.rule(tool).map_or(Policy::Allow, |(_, policy)| *policy)
    }

    pub(crate) fn denies_model(&self, name: &str) -> bool {
        self.model_rule(name).is_some_and(|(_, policy)| *policy == Policy::Deny)
    }

    /// Only a rule that begins with [`MODELS`] is about one, so `*` means every tool and no more.
    fn model_rule(&self, name: &str) -> Option<&(String, Policy)> {
        let matching = self.patterns.matches(name).into_iter();
        self.rules.get(matching.filter(|at| self.rules[*at].0.starts_with(MODELS)).max()?)
    }

    fn rule(&self, tool: &str) -> Option<&(String, Policy)> {
        if self.rules.is_empty() {
            return None;
        }
        self.rules.get(self.patterns.matches(tool).into_iter().max()?)
    }
}

impl Workspace {
    pub(crate) fn describe_rule(&self, tools: &str, policy: Policy) -> Rule {
        let drivers = self.bindings.iter().filter(|(_, it)| it.driver.is_some() || it.is_dormant());
        let drivers = drivers.map(|(name, _)| [SANDBOXES, name].concat());
        // A broad rule covers drivers too, but whoever wrote it asks about tools.
        let drivers = drivers.filter(|_| tools.starts_with(SANDBOXES));
        let methods = self.services().flat_map(|service| service.methods_that_are_no_tools());
        let names =
            self.offers().map(|offer| &offer.spec.name).chain(methods).cloned().chain(drivers);
        let decides =
            names.filter(|name| self.rules.rule(name).is_some_and(|rule| rule.0 == tools));
        let models = self.routes.keys().map(|name| [MODELS, name].concat());
        let models =
            models.filter(|name| self.rules.model_rule(name).is_some_and(|it| it.0 == tools));
        Rule { tools: tools.into(), policy, decides: decides.chain(models).collect() }
    }
}

impl Kernel {
    pub async fn policy(&self, principal: &Principal, workspace: &str) -> Result<Vec<Rule>> {
        let snapshot = self.loaded().await;
        let workspace = snapshot.authorise(principal, workspace, Action::View)?;
        let rules = workspace.record.policy.iter();
        Ok(rules.map(|(tools, policy)| workspace.describe_rule(tools, *policy)).collect())
    }

    pub async fn set_rule(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        tools: &str,
        policy: Policy,
    ) -> Result<Rule> {
        let mut change = self.begin(principal.actor()).await?;
        let workspace = change.authorise(principal, workspace, Action::Manage)?;
        change.set_rule(&workspace, tools, Some(policy))?;
        let rule = change.workspace(&workspace)?.describe_rule(tools, policy);
        change.commit().await.map(|_| rule)
    }

    pub async fn remove_rule(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        tools: &str,
    ) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.authorise(principal, workspace, Action::Manage)?;
        if !change.workspace(&workspace)?.record.policy.contains_key(tools) {
            return Err(Error::not_found(format!("there is no rule for `{}`", excerpt(tools)))
                .hint(format!("see `tenon policy list{}`", workspace.flag())));
        }
        change.set_rule(&workspace, tools, None)?;
        change.commit().await.map(drop)
    }
}

impl Change {
    pub(crate) fn set_rule(
        &mut self,
        name: &WorkspaceName,
        tools: &str,
        policy: Option<Policy>,
    ) -> Result<()> {
        if tools.starts_with(MODELS) && policy == Some(Policy::Ask) {
            return Err(Error::invalid("a model can be allowed or denied, and not approved")
                .hint("to bound what it costs, see `tenon budget set`"));
        }
        let workspace = self.workspace_mut(name)?;
        let before = match policy {
            Some(policy) => workspace.record.policy.insert(tools.into(), policy),
            None => workspace.record.policy.remove(tools),
        };
        if before != policy {
            workspace.rules = Arc::new(Rules::new(&workspace.record.policy)?);
            let id = workspace.record.id.clone();
            self.narrowed.push(Some(id));
            let action = if policy.is_some() { "policy.set" } else { "policy.remove" };
            self.note_in(name, action, tools)?.between(before, policy);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_rule_decides_and_a_tie_goes_to_the_stricter() {
        let policy = [
            ("*", Policy::Ask),
            ("git_*", Policy::Allow),
            ("*_put", Policy::Deny),
            ("git_push*", Policy::Deny),
            ("git_push", Policy::Ask),
        ];
        let rules =
            Rules::new(&policy.map(|(tools, policy)| (tools.into(), policy)).into()).unwrap();
        assert_eq!(
            ["mail_send", "git_log", "git_put", "git_push", "git_push_all"]
                .map(|it| rules.policy(it)),
            [Policy::Ask, Policy::Allow, Policy::Deny, Policy::Ask, Policy::Deny]
        );
    }
}
