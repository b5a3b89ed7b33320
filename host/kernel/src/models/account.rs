//! What one workspace has spent on models this month, and what its running calls have reserved.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use tenon_store::UsageRecord;
use tenon_types::model::{Budget, Money, Period, UsageRow};
use tenon_types::{Actor, ModelName, Result, Timestamp, WorkspaceId};
use tokio::sync::OnceCell;

use super::slices::Slices;
use crate::Kernel;

/// `YYYY-MM`.
const MONTH: usize = 7;

/// The accounts that have changed since they were last stored.
pub(crate) type Unsaved = Mutex<HashMap<WorkspaceId, Arc<Account>>>;

pub(crate) struct Account {
    pub(super) workspace: WorkspaceId,
    /// Read at the first request, which most workspaces never make.
    books: OnceCell<Mutex<Books>>,
    /// Each write holds a row's whole sums, so writes have to stay in order.
    writing: tokio::sync::Mutex<()>,
}

/// Whose row an attempt goes to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Payer {
    day: Arc<str>,
    person: Arc<str>,
    token: Option<Arc<str>>,
    model: Arc<str>,
}

/// What one budget limits: a day or a month, and whose spending.
pub(super) type Pot = (Arc<str>, Scope);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Workspace,
    Person(Arc<str>),
    Token(Arc<str>),
    Model(Arc<str>),
}

#[derive(Default)]
pub(super) struct Books {
    rows: HashMap<Payer, UsageRecord>,
    changed: HashSet<Payer>,
    /// Spent and reserved, by a day or a month.
    totals: HashMap<Arc<str>, HashMap<Scope, Money>>,
    /// In a cluster. The totals then lack what the other nodes have spent.
    pub(super) slices: Option<Slices>,
}

/// `YYYY-MM-DD`, in UTC.
pub(super) fn day_of(moment: Timestamp) -> String {
    let mut day = moment.to_the_second();
    day.truncate(10);
    day
}

impl Payer {
    pub(super) fn today(actor: &Actor, model: &ModelName) -> Self {
        let (day, model) = (day_of(Timestamp::now()).into(), (**model).into());
        Self { day, person: actor.who.clone(), token: actor.token.clone(), model }
    }

    fn of(row: &UsageRow) -> Self {
        let text = |text: &Option<String>| text.as_deref().unwrap_or_default().into();
        let token = row.token.as_deref().map(Into::into);
        Self { day: text(&row.day), person: text(&row.person), token, model: text(&row.model) }
    }

    /// `None` where the budget is not for this payer.
    pub(super) fn pot(&self, budget: &Budget) -> Option<Pot> {
        let scope = self.scopes().find(|scope| scope.is_under(budget))?;
        Some((span_of(&self.day, budget.period).into(), scope))
    }

    fn scopes(&self) -> impl Iterator<Item = Scope> + use<> {
        let own = [
            Scope::Workspace,
            Scope::Person(self.person.clone()),
            Scope::Model(self.model.clone()),
        ];
        own.into_iter().chain(self.token.clone().map(Scope::Token))
    }
}

impl Scope {
    /// This is a stored format.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Workspace => "workspace".into(),
            Self::Person(person) => format!("person {person}"),
            Self::Token(token) => format!("token {token}"),
            Self::Model(model) => format!("model {model}"),
        }
    }

    fn is_under(&self, budget: &Budget) -> bool {
        let is = |wanted: &Option<String>, own: &str| {
            wanted.as_ref().is_some_and(|it| it == own || it == "*")
        };
        match self {
            Self::Workspace => {
                budget.person.is_none() && budget.token.is_none() && budget.model.is_none()
            }
            Self::Person(person) => is(&budget.person, person),
            Self::Token(token) => is(&budget.token, token),
            Self::Model(model) => budget.model.as_deref() == Some(model),
        }
    }
}

impl Books {
    /// Only what `is_counted` lets through. Its rows are those that a single machine wrote.
    pub(super) async fn read(
        kernel: &Kernel,
        workspace: &WorkspaceId,
        is_counted: impl Fn(&UsageRecord) -> bool,
    ) -> Result<Self> {
        let mut books = Self::default();
        let stored =
            kernel.store.usage(workspace, [&first_kept_month(), "~"], i32::MAX as usize).await?;
        for mut record in stored.into_iter().filter(is_counted) {
            let payer = Payer::of(&record.row);
            record.charge_reserved();
            books.adjust(&payer, Money::ZERO, record.row.cost);
            books.rows.extend(record.node.is_none().then_some((payer, record)));
        }
        books.forget_the_past();
        Ok(books)
    }

    pub(super) fn known_here(&self, (span, scope): &Pot) -> Money {
        self.totals.get(span).and_then(|totals| totals.get(scope)).copied().unwrap_or_default()
    }

    /// In a cluster, with what the other nodes have leased.
    pub(super) fn spent_of(&self, pot: &Pot) -> Money {
        self.known_here(pot) + self.slices.as_ref().map(|it| it.of_others(pot)).unwrap_or_default()
    }

    pub(super) fn most_spent(&self, budget: &Budget) -> Money {
        let today = day_of(Timestamp::now());
        let totals = self.totals.get(span_of(&today, budget.period)).into_iter().flatten();
        totals
            .filter(|(scope, _)| scope.is_under(budget))
            .map(|(_, it)| *it)
            .max()
            .unwrap_or_default()
    }

    pub(super) fn reserve(&mut self, payer: &Payer, amount: Money) {
        self.row(payer).reserved += amount;
        self.adjust(payer, Money::ZERO, amount);
    }

    pub(super) fn settle(&mut self, payer: &Payer, reserved: Money, used: &UsageRow) {
        let record = self.row(payer);
        record.reserved -= reserved;
        record.row.add(used);
        self.adjust(payer, reserved, used.cost);
    }

    fn row(&mut self, payer: &Payer) -> &mut UsageRecord {
        self.changed.insert(payer.clone());
        self.rows.entry(payer.clone()).or_insert_with(|| {
            let [day, person, model] =
                [&payer.day, &payer.person, &payer.model].map(|it| Some(it.to_string()));
            let token = payer.token.as_deref().map(Into::into);
            let row = UsageRow { day, person, token, model, ..UsageRow::default() };
            let node = self.slices.as_ref().map(|it| it.node.to_string());
            UsageRecord { row, reserved: Money::ZERO, node }
        })
    }

    fn adjust(&mut self, payer: &Payer, less: Money, more: Money) {
        if less == more {
            return;
        }
        for span in [payer.day.clone(), payer.day.get(..MONTH).unwrap_or_default().into()] {
            let totals = self.totals.entry(span.clone()).or_default();
            for scope in payer.scopes() {
                if let Some(slices) = &mut self.slices {
                    slices.adjust((span.clone(), scope.clone()), less, more);
                }
                let total = totals.entry(scope).or_default();
                *total -= less;
                *total += more;
            }
        }
    }

    /// A call may last into the next day, and is then still settled in the row of its start.
    fn forget_the_past(&mut self) {
        let cut = first_kept_day();
        self.rows.retain(|payer, _| *payer.day >= *cut || self.changed.contains(payer));
        let is_kept = |span: &str| *span >= cut[..span.len().min(cut.len())];
        self.totals.retain(|span, _| is_kept(span));
        self.slices.iter_mut().for_each(|slices| slices.retain(is_kept));
    }
}

fn span_of(day: &str, period: Period) -> &str {
    if period == Period::Daily { day } else { day.get(..MONTH).unwrap_or_default() }
}

pub(super) fn first_kept_month() -> String {
    first_kept_day()[..MONTH].into()
}

/// An attempt lasts a day at most.
fn first_kept_day() -> String {
    day_of(Timestamp::now() - std::time::Duration::from_secs(2 * 24 * 60 * 60))
}

impl Account {
    pub(crate) fn new(workspace: WorkspaceId) -> Arc<Self> {
        Arc::new(Self { workspace, books: OnceCell::new(), writing: Default::default() })
    }

    pub(super) async fn open(&self, kernel: &Kernel) -> Result<&Mutex<Books>> {
        let read = || async {
            let Some(node) = &kernel.node else {
                return Books::read(kernel, &self.workspace, |_| true).await.map(Mutex::new);
            };
            // What nodes have spent is in their tallies, and this one writes rows of its own.
            let earlier = Books::read(kernel, &self.workspace, |it| it.node.is_none()).await?;
            Ok(Mutex::new(Books {
                rows: HashMap::new(),
                slices: Some(Slices::of(node)),
                ..earlier
            }))
        };
        self.books.get_or_try_init(read).await
    }

    /// For an account that has been opened.
    pub(super) fn change<T>(
        self: &Arc<Self>,
        kernel: &Kernel,
        change: impl FnOnce(&mut Books) -> T,
    ) -> Option<T> {
        let changed = change(&mut self.books.get()?.lock());
        kernel.unsaved.lock().entry(self.workspace.clone()).or_insert_with(|| self.clone());
        Some(changed)
    }

    /// Those who wait here together share one write.
    pub(super) async fn save(&self, kernel: &Kernel) -> Result<()> {
        let (_turn, Some(books)) = (self.writing.lock().await, self.books.get()) else {
            return Ok(());
        };
        let (changed, writes) = {
            let books = &mut *books.lock();
            books.forget_the_past();
            let changed = std::mem::take(&mut books.changed);
            let rows = changed.iter().filter_map(|payer| books.rows.get(payer));
            let mut writes: Vec<_> = rows.map(|record| record.save(&self.workspace)).collect();
            if let Some(slices) = &mut books.slices {
                writes.extend(slices.take_writes(&kernel.store.documents(Some(&self.workspace)))?);
            }
            (changed, writes)
        };
        if writes.is_empty() || kernel.snapshot.load().still(&self.workspace).is_err() {
            return Ok(());
        }
        kernel.store.apply_own(writes).await.inspect_err(|_| {
            let books = &mut *books.lock();
            books.changed.extend(changed);
            books.slices.iter_mut().for_each(Slices::doubt);
        })
    }
}

impl Kernel {
    pub(crate) async fn save_usage(&self) -> Result<()> {
        let (accounts, mut outcome) = (std::mem::take(&mut *self.unsaved.lock()), Ok(()));
        for (id, account) in accounts {
            if let Err(error) = account.save(self).await {
                self.unsaved.lock().insert(id, account);
                outcome = Err(error);
            }
        }
        outcome
    }
}
