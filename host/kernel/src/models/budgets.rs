//! Budgets: set by an admin, and checked as each attempt reserves its likely cost.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use futures::FutureExt;
use tenon_types::model::{Budget, ModelError, Money, Spent, UsageRow};
use tenon_types::text::excerpt;
use tenon_types::{Actor, BudgetName, Error, Result, WorkspaceName};

use super::Account;
use super::account::{Books, Payer, Pot};
use crate::change::Change;
use crate::snapshot::Workspace;
use crate::{Action, Kernel, Principal, detached};

const MOST_BUDGETS: usize = 256;

/// Dropping it charges what `used` then holds, so a cancelled attempt is charged too.
pub(super) struct Reservation {
    pub(super) used: UsageRow,
    /// One for each budget that only warns, and has been reached.
    pub(super) warnings: Vec<String>,
    /// A budget that blocks is over it.
    pub(super) is_bounded: bool,
    pub(super) amount: Money,
    kernel: Arc<Kernel>,
    account: Arc<Account>,
    payer: Payer,
}

#[derive(Default)]
struct Findings {
    is_bounded: bool,
    warnings: Vec<String>,
}

impl Kernel {
    pub(super) async fn reserve(
        self: &Arc<Self>,
        workspace: &Workspace,
        payer: Payer,
        likely_cost: Money,
    ) -> Result<Reservation, ModelError> {
        let account = workspace.live.account.clone();
        account.open(self).await?;
        let (budgets, mut has_looked) = (&workspace.record.budgets, false);
        let (amount, Findings { is_bounded, warnings }) = loop {
            let reserved = account.change(self, |books| {
                let is_leased = books.slices.as_ref().is_none_or(|slices| {
                    let pots = pots_of(budgets, &payer);
                    pots.iter().all(|(pot, limit)| slices.covers(pot, *limit, likely_cost))
                });
                match check(books, budgets, &payer, likely_cost) {
                    Ok(findings) if is_leased => {
                        let amount = if findings.is_bounded { likely_cost } else { Money::ZERO };
                        books.reserve(&payer, amount);
                        Some(Ok((amount, findings)))
                    }
                    Err(refusal) if has_looked || books.slices.is_none() => Some(Err(refusal)),
                    _ => None,
                }
            });
            if let Some(reserved) = reserved.flatten() {
                break reserved?;
            }
            let (kernel, account, pots) = (self.clone(), account.clone(), pots_of(budgets, &payer));
            let lease = async move { account.lease(&kernel, pots, likely_cost).await };
            has_looked = detached(lease.boxed()).await.map(|()| true)?;
        };
        let (kernel, used) = (self.clone(), UsageRow::default());
        let reservation = Reservation {
            used,
            warnings,
            is_bounded,
            kernel,
            account: account.clone(),
            payer,
            amount,
        };
        // On disk first, or crashes would be a way to spend without bound.
        if amount > Money::ZERO {
            let kernel = self.clone();
            detached(async move { account.save(&kernel).await }).await?;
        }
        Ok(reservation)
    }

    pub async fn budgets(&self, principal: &Principal, workspace: &str) -> Result<Vec<Spent>> {
        let workspace =
            self.snapshot.load().authorise(principal, workspace, Action::ReadRecords)?.clone();
        let of_all_nodes;
        let books = match &self.node {
            Some(_) => {
                self.save_usage().await?;
                of_all_nodes = Books::read(self, &workspace.record.id, |_| true).await?.into();
                &of_all_nodes
            }
            None => workspace.live.account.open(self).await?,
        };
        let books = books.lock();
        let spent = |(name, budget): (&BudgetName, &Budget)| Spent {
            name: name.to_string(),
            budget: budget.clone(),
            spent: books.most_spent(budget),
        };
        Ok(workspace.record.budgets.iter().map(spent).collect())
    }

    /// `None` removes it.
    pub async fn set_budget(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        name: &str,
        budget: Option<Budget>,
    ) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.authorise(principal, workspace, Action::Manage)?;
        change.set_budget(&workspace, &name.parse()?, budget)?;
        change.commit().await.map(drop)
    }
}

/// Each with its lowest limit, unless its budgets only warn.
fn pots_of(budgets: &BTreeMap<BudgetName, Budget>, payer: &Payer) -> HashMap<Pot, Option<Money>> {
    let mut pots = HashMap::<_, Option<Money>>::new();
    for (pot, budget) in budgets.values().filter_map(|it| Some((payer.pot(it)?, it))) {
        let lowest = pots.entry(pot).or_default();
        *lowest = lowest.iter().copied().chain((!budget.warn).then_some(budget.limit)).min();
    }
    pots
}

fn check(
    books: &Books,
    budgets: &BTreeMap<BudgetName, Budget>,
    payer: &Payer,
    likely_cost: Money,
) -> Result<Findings, ModelError> {
    let mut findings = Findings::default();
    for (name, budget) in budgets {
        let Some(spent) = payer.pot(budget).map(|pot| books.spent_of(&pot)) else { continue };
        if budget.warn {
            let reached =
                || format!("the budget `{name}` has been reached: {spent} of {}", budget.limit);
            findings.warnings.extend((spent >= budget.limit).then(reached));
        } else if spent + likely_cost > budget.limit {
            return Err(ModelError::OverBudget(format!(
                "the budget `{name}` is {budget}; {spent} is spent or reserved, and this request \
                 may cost {likely_cost}\nhint: ask for less, or raise it with `tenon budget set`"
            )));
        }
        findings.is_bounded |= !budget.warn;
    }
    Ok(findings)
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.account
            .change(&self.kernel, |books| books.settle(&self.payer, self.amount, &self.used));
    }
}

impl Change {
    /// A budget for nobody would seem to be in force. No message repeats a value, which may be a token.
    fn check_subject(&self, workspace: &Workspace, budget: &Budget) -> Result<()> {
        budget.validate()?;
        budget.model.iter().try_for_each(|model| workspace.route(model).map(drop))?;
        let is_token = |id: &str| self.next.tokens.keys().any(|hash| hash.short() == id);
        let is_person = |who: &str| {
            who.contains(':')
                || *who == *Actor::administrator().who
                || self.next.users.keys().any(|name| **name == *who)
        };
        match (budget.token.as_deref(), budget.person.as_deref()) {
            (Some(id), _) if id != "*" && !is_token(id) => {
                Err(Error::not_found("no token has that id")
                    .hint("`tenon token list` shows the ids"))
            }
            (_, Some(who)) if who != "*" && !is_person(who) => {
                Err(Error::not_found("there is no such person")
                    .hint("`tenon usage --by person` shows how they are named"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn set_budget(
        &mut self,
        workspace: &WorkspaceName,
        name: &BudgetName,
        budget: Option<Budget>,
    ) -> Result<()> {
        let found = self.workspace(workspace)?;
        let before = found.record.budgets.get(name).cloned();
        match &budget {
            None if before.is_none() => {
                return Err(Error::not_found(format!("there is no budget `{}`", excerpt(name))));
            }
            Some(_) if before.is_none() && found.record.budgets.len() >= MOST_BUDGETS => {
                return Err(Error::conflict(format!(
                    "a workspace has at most {MOST_BUDGETS} budgets"
                )));
            }
            Some(budget) if before.as_ref() != Some(budget) => self.check_subject(found, budget)?,
            _ => {}
        }
        if before != budget {
            let action = if budget.is_some() { "budget.set" } else { "budget.remove" };
            self.note_in(workspace, action, name)?.between(before.as_ref(), budget.as_ref());
            self.edit_record(workspace, |record| match budget {
                Some(budget) => record.budgets.insert(name.clone(), budget),
                None => record.budgets.remove(name),
            })?;
        }
        Ok(())
    }
}
