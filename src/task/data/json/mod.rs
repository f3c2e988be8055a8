//! JSON in the shapes that data is published in. Each becomes rows of cells under names.

mod chats;
mod document;
mod records;
mod values;

use serde::de::IgnoredAny;

pub use records::remarks;

use super::reading::JsonShape;
use super::table::{RowStream, Table};
use crate::error::Result;
use crate::scenario::ReadingKeys;
use values::is_json;

/// None for a file that is not JSON.
pub fn shape(table: &Table, keys: &ReadingKeys) -> Result<Option<JsonShape>> {
    let first = records::records(&table.text).next();
    let Some((line, first)) = first.filter(|(_, record)| record.starts_with(['[', '{'])) else { return Ok(None) };
    if chats::is_chat(table, first, keys) {
        return Ok(Some(JsonShape::Chats));
    }
    // The one line of such a file is a record, whatever its fields are called.
    let is_of_lines = [".jsonl", ".ndjson"].iter().any(|ending| table.name.to_lowercase().contains(ending));
    if let Some(shape) =
        document::shape(&table.text, keys).filter(|shape| !(is_of_lines && *shape == JsonShape::Dictionary))
    {
        return Ok(Some(shape));
    }
    if !is_json(first) && is_json(&table.text) {
        let error = table.error(line, format!("{} is one JSON document, and not a list of pairs", table.name));
        return Err(error.help("write one array or object a line, such as [\"cat\", \"chat\"]"));
    }
    if ["[", "{"].contains(&first)
        && let Err(cause) = serde_json::from_str::<IgnoredAny>(&table.text)
    {
        return Err(table.error(cause.line().max(line), format!("{} is not valid JSON: {cause}", table.name)));
    }
    let is_meant = is_json(first) || (first[1..].trim_start().starts_with(['"', '\'']) && !first.contains('\t'));
    Ok(is_meant.then_some(JsonShape::Records))
}

/// Empty where the rows are arrays.
pub fn names(table: &Table, shape: JsonShape) -> Vec<String> {
    match shape {
        JsonShape::Records => records::names(&table.text).into_iter().collect(),
        JsonShape::Chats => chats::NAMES.map(String::from).to_vec(),
        JsonShape::ByColumn | JsonShape::ByRow => document::names(&table.text, shape),
        JsonShape::Dictionary | JsonShape::List => Vec::new(),
    }
}

pub fn rows<'a>(table: &'a Table, shape: JsonShape) -> RowStream<'a> {
    match shape {
        JsonShape::Records => records::rows(table),
        JsonShape::Chats => chats::rows(table),
        JsonShape::Dictionary | JsonShape::ByColumn | JsonShape::ByRow | JsonShape::List => {
            Box::new(document::rows(&table.text, shape).map(Ok))
        }
    }
}
