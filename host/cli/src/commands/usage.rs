use clap::Args;
use reqwest::Method;
use tenon_types::model::UsageRow;
use tenon_types::{Error, Result, Timestamp};

use crate::client::Client;
use crate::terminal;

const KEYS: [&str; 4] = ["day", "person", "token", "model"];

#[derive(Args)]
pub(crate) struct Usage {
    /// What to tell apart; with `none`, the workspace's total
    #[arg(long, value_name = "KEY", value_delimiter = ',', default_value = "model", ignore_case = true,
        value_parser = ["day", "person", "token", "model", "none"])]
    by: Vec<String>,
    /// The first day, in UTC [default: the first of this month]
    #[arg(long, value_name = "DATE")]
    since: Option<Timestamp>,
    /// The last day
    #[arg(long, value_name = "DATE")]
    until: Option<Timestamp>,
    /// Print CSV, with every count
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

impl Usage {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let keys =
            KEYS.map(|key| self.by.iter().any(|it| it.eq_ignore_ascii_case(key)).then_some(key));
        let by: Vec<&str> = keys.into_iter().flatten().collect();
        let request = (client.in_workspace(Method::GET, &["usage"]))
            .query(&[("since", self.since), ("until", self.until)])
            .query(&[("by", by.join(","))]);
        let reply = client.ask(request).await?;
        if self.csv {
            return csv(client.part(&reply, "rows")?)
                .map(|text| terminal::document(text.trim_end()));
        }
        client.show(&reply, "rows", |rows: Vec<UsageRow>| table(&rows, keys))
    }
}

fn table(rows: &[UsageRow], keys: [Option<&str>; 4]) {
    let cells = |it: &UsageRow| {
        let names = [&it.day, &it.person, &it.token, &it.model].into_iter().zip(keys);
        let names = names.filter(|(_, key)| key.is_some()).map(|(name, _)| terminal::list(name));
        let counts =
            [it.requests, it.failures, it.input_tokens, it.cache_read_tokens, it.output_tokens];
        names
            .chain(counts.map(|count| count.to_string()))
            .chain([it.cost.to_string()])
            .collect::<Vec<_>>()
    };
    if rows.is_empty() {
        return terminal::remark("No model was used on those days");
    }
    let header = keys
        .into_iter()
        .flatten()
        .chain(["requests", "failed", "input", "cached", "output", "cost"]);
    terminal::wide_table(header.map(str::to_uppercase), rows.iter().map(cells));
    if let guessed @ 1.. = rows.iter().map(|row| row.estimated).sum::<u64>() {
        let requests = terminal::count(guessed as usize, "request");
        terminal::remark(format_args!(
            "The tokens of {requests} are estimated, since the vendor gave no count"
        ));
    }
}

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

fn csv(rows: Vec<UsageRow>) -> Result<String> {
    let failed = |cause: &dyn std::fmt::Display| Error::internal("write CSV", cause);
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let columns = serde_json::json!(UsageRow::default());
    writer
        .write_record(columns.as_object().into_iter().flat_map(|it| it.keys()))
        .map_err(|it| failed(&it))?;
    for mut row in rows {
        [&mut row.person, &mut row.token, &mut row.model]
            .into_iter()
            .flatten()
            .for_each(keep_as_text);
        row.seconds = (row.seconds * 1000.0).round() / 1000.0;
        writer.serialize(row).map_err(|it| failed(&it))?;
    }
    String::from_utf8(writer.into_inner().map_err(|it| failed(&it))?).map_err(|it| failed(&it))
}

/// A spreadsheet would run a cell that begins as a formula, and make a number of an id such as
/// `12e345`, or a date of `mar-1`. Where `;` is the separator, a new cell begins after each.
fn keep_as_text(cell: &mut String) {
    *cell = cell.replace(';', ";'");
    let lower = cell.to_lowercase();
    let is_date = MONTHS.iter().any(|month| lower.starts_with(month))
        && lower.ends_with(|c: char| c.is_ascii_digit());
    if cell.starts_with(|c: char| !c.is_alphabetic())
        || is_date
        || ["true", "false"].contains(&&*lower)
    {
        cell.insert(0, '\'');
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_that_a_spreadsheet_would_convert_is_marked_as_text() {
        let kept = ["TRUE", "mar-1", "=1", "maria", "gpt-4"].map(|name| {
            let mut cell = name.into();
            super::keep_as_text(&mut cell);
            cell
        });
        assert_eq!(kept, ["'TRUE", "'mar-1", "'=1", "maria", "gpt-4"]);
    }
}
