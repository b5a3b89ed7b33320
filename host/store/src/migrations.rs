//! The steps from an empty database to today's format. A released step never changes: add one.

use surrealdb::types::{SurrealValue, Value};
use tenon_types::{Error, Result};

use crate::database::Database;

const MIGRATIONS: [&str; 5] = [
    // 1
    "DEFINE TABLE plugin SCHEMALESS;
     DEFINE TABLE workspace SCHEMALESS;
     DEFINE TABLE binding SCHEMALESS;
     DEFINE TABLE token SCHEMALESS;
     DEFINE TABLE entry SCHEMALESS;",
    // 2
    "DEFINE TABLE user SCHEMALESS;
     DEFINE TABLE secret SCHEMALESS;
     DEFINE TABLE credential SCHEMALESS;
     DEFINE TABLE approval SCHEMALESS;
     DEFINE TABLE journal SCHEMALESS;",
    // 3
    "DEFINE TABLE usage SCHEMALESS;",
    // 4
    "DEFINE TABLE agent SCHEMALESS;
     DEFINE TABLE trigger SCHEMALESS;
     DEFINE TABLE document SCHEMALESS;",
    // 5: services, whose data has a database of its own, and devices. An earlier release would not
    // delete them with their workspace.
    "",
];

/// The format of a data folder is the number of steps that it has been through.
pub(crate) const FORMAT: usize = MIGRATIONS.len();

/// Each step commits together with its number, so one that is cut off is simply run again.
pub(crate) async fn run(database: &Database, format: usize) -> Result<()> {
    database.run::<Value>("DEFINE TABLE IF NOT EXISTS meta SCHEMALESS", vec![]).await?;
    let done: i64 = database.run("RETURN meta:format.number ?? 0", vec![]).await?;
    if done as usize > FORMAT {
        return Err(Error::conflict(format!(
            "a newer Tenon wrote the database: it has format {done}, and this one reads up to {FORMAT}"
        ))
        .hint("upgrade Tenon"));
    }
    for (number, step) in (1_i64..).zip(MIGRATIONS).take(format).skip(done as usize) {
        let statements = format!("{step} UPSERT meta:format SET number = $number");
        database.run::<Value>(&statements, vec![("number", number.into_value())]).await?;
    }
    Ok(())
}
