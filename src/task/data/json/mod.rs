//! JSON in the shapes that data is published in. Each becomes rows of cells under names.

mod chats;
mod document;
mod records;

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

pub use records::remarks;

use super::table::{MOST_COLUMNS, Row, RowStream, Table};
use crate::error::Result;
use crate::scenario::{Guesses, JsonShape, ReadingKeys};

type Object<'a> = IndexMap<String, &'a RawValue>;

/// None for a file that is not JSON.
pub fn shape(table: &Table, keys: &ReadingKeys, guesses: Guesses) -> Result<Option<JsonShape>> {
    let first = records::records(&table.text).next();
    let Some((line, first)) = first.filter(|(_, record)| record.starts_with(['[', '{'])) else { return Ok(None) };
    if guesses == Guesses::Current {
        if chats::is_chat(first, keys) {
            return Ok(Some(JsonShape::Chats));
        }
        if let Some(shape) = document::shape(&table.text, keys) {
            return Ok(Some(shape));
        }
    }
    if !is_json(first) && is_json(&table.text) {
        let error = table.error(line, format!("{} is one JSON document, and not a list of pairs", table.name));
        return Err(error.help("write one array or object a line, such as [\"cat\", \"chat\"]"));
    }
    if (first == "[" || (first == "{" && guesses == Guesses::Current))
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
        JsonShape::Records => records::names(&table.text),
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

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Numbers stay as typed, and what is absent or null is empty.
fn row<'a>(line: usize, values: impl Iterator<Item = Option<&'a RawValue>>) -> Row {
    let mut row = Row { line, ..Row::default() };
    for value in values.take(MOST_COLUMNS).map(|value| value.map_or("null", RawValue::get)) {
        let text = match value {
            "null" => Some(String::new()),
            _ if value.starts_with('"') => serde_json::from_str(value).ok(),
            _ => (!value.starts_with(['[', '{'])).then(|| value.into()),
        };
        if text.is_none() {
            row.nested.push(row.cells.len());
        }
        row.cells.push(text.unwrap_or_else(|| value.into()));
    }
    row
}

/// Finds the line of each part of a text, for parts that come in order.
struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    fn line_of(&mut self, part: &str) -> usize {
        let offset = (part.as_ptr().addr() - self.text.as_ptr().addr()).max(self.offset);
        self.line += self.text[self.offset..offset].matches('\n').count();
        self.offset = offset;
        self.line
    }
}
