//! The rows of the host's own tables, as JSON. Bytes are `{"$bytes": BASE64}`, and any other key that
//! begins with `$` gets a second.

use std::ops::Bound;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value as Json, json};
use surrealdb::types::{
    Bytes, Number, Object, RecordId, RecordIdKey, RecordIdKeyRange, SurrealValue, Value,
};
use tenon_types::{Error, Result};

use super::archive::damaged;
use crate::database::{Database, start_of};

const BYTES: &str = "$bytes";
const PAGE: usize = 128;

/// The next few, which moves `after` on. Empty at the end.
pub(super) async fn read(
    database: &Database,
    table: &str,
    after: &mut Option<RecordIdKey>,
) -> Result<Vec<Json>> {
    let start = after.take().map_or(Bound::Unbounded, Bound::Excluded);
    let keys = RecordIdKey::Range(RecordIdKeyRange { start, end: Bound::Unbounded }.into());
    let range = vec![("range", RecordId::new(table, keys).into_value())];
    let rows: Vec<Object> =
        database.run(&format!("SELECT * FROM {} LIMIT {PAGE}", start_of("$range")), range).await?;
    let export = |mut row: Object| {
        if let Some(Value::RecordId(id)) = row.get("id").cloned() {
            row.insert("id", after.insert(id.key).clone());
        }
        to_json(Value::Object(row))
    };
    rows.into_iter().map(export).collect()
}

pub(super) async fn write(database: &Database, table: &str, rows: Vec<Json>) -> Result<()> {
    let pair = |row| {
        let mut row = Object::from_value(from_json(row)?).map_err(damaged)?;
        let key = RecordIdKey::from_value(row.remove("id").unwrap_or_default()).map_err(damaged)?;
        Ok(vec![RecordId::new(table, key).into_value(), Value::Object(row)])
    };
    let rows = rows.into_iter().map(pair).collect::<Result<Vec<_>>>()?;
    let upsert = "FOR $row IN $rows { UPSERT $row[0] CONTENT $row[1] RETURN NONE }";
    database.insist::<Value>(upsert, vec![("rows", rows.into_value())]).await.map(drop)
}

fn to_json(value: Value) -> Result<Json> {
    let field = |(key, value): (String, _)| {
        Ok((if key.starts_with('$') { format!("${key}") } else { key }, to_json(value)?))
    };
    Ok(match value {
        Value::None | Value::Null => Json::Null,
        Value::Bool(it) => it.into(),
        Value::Number(Number::Int(it)) => it.into(),
        Value::Number(Number::Float(it)) => it.into(),
        Value::Number(Number::Decimal(it)) => it.to_string().parse().map_err(damaged)?,
        Value::String(it) => it.into(),
        Value::Bytes(it) => json!({ BYTES: BASE64_STANDARD.encode(&*it) }),
        Value::Array(items) => items.into_iter().map(to_json).collect::<Result<_>>()?,
        Value::Object(fields) => {
            Json::Object(fields.into_iter().map(field).collect::<Result<_>>()?)
        }
        _ => return Err(Error::internal("copy a row", "it holds a value that Tenon never stores")),
    })
}

fn from_json(json: Json) -> Result<Value> {
    let field = |(key, value): (String, _)| {
        Ok((key.strip_prefix('$').unwrap_or(&key).to_owned(), from_json(value)?))
    };
    if let Some(digits) = json[BYTES].as_str() {
        return Ok(Bytes::from(BASE64_STANDARD.decode(digits).map_err(damaged)?).into_value());
    }
    Ok(match json {
        Json::Object(fields) => {
            Value::Object(fields.into_iter().map(field).collect::<Result<_>>()?)
        }
        Json::Array(items) => {
            items.into_iter().map(from_json).collect::<Result<Vec<_>>>()?.into_value()
        }
        scalar => scalar.into_value(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn any(random: &mut fastrand::Rng, depth: u32) -> Value {
        let word = |random: &mut fastrand::Rng| {
            random.choice(["", "$", "$bytes", "$$bytes", "id", "é\n"]).unwrap().to_owned()
        };
        let some = 0..random.usize(..4);
        match random.u8(..if depth == 0 { 6 } else { 8 }) {
            0 => json!(null).into_value(),
            1 => json!(random.i64(..)).into_value(),
            2 => json!(f64::from(random.i8(..)) / 2.0).into_value(),
            3 => json!(random.u64(..)).into_value(),
            4 => word(random).into_value(),
            5 => Bytes::from(some.map(|_| random.u8(..)).collect::<Vec<_>>()).into_value(),
            6 => some.map(|_| any(random, depth - 1)).collect::<Vec<_>>().into_value(),
            _ => Value::Object(some.map(|_| (word(random), any(random, depth - 1))).collect()),
        }
    }

    #[test]
    fn any_stored_value_reads_back_from_its_text() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..3000 {
            let value = any(&mut random, 3);
            let text = to_json(value.clone()).unwrap().to_string();
            let back = from_json(text.parse().unwrap()).unwrap();
            assert_eq!(format!("{back:?}"), format!("{value:?}"));
        }
    }
}
