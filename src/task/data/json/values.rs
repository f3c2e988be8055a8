//! JSON a value at a time. Parsed whole, a file of many small values would take many times its size.

use indexmap::IndexSet;
use itertools::Itertools;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::task::data::table::{MOST_COLUMNS, Row, SAMPLE};

pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

pub fn is_nested(value: &RawValue) -> bool {
    value.get().starts_with(['[', '{'])
}

/// What stands between these brackets, in JSON that is known to be sound.
fn values_within(text: &str, bracket: char) -> impl Iterator<Item = &RawValue> {
    let mut rest = text.trim_start().strip_prefix(bracket).unwrap_or_default();
    std::iter::from_fn(move || {
        rest = rest.trim_start().trim_start_matches([',', ':']).trim_start();
        let value = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next()?.ok()?;
        rest = &rest[value.get().len()..];
        Some(value)
    })
}

/// Of an array. Any other value has none.
pub fn items(text: &str) -> impl Iterator<Item = &RawValue> {
    values_within(text, '[')
}

/// An object's keys and values. Any other value has none.
pub fn members(text: &str) -> impl Iterator<Item = (&RawValue, &RawValue)> {
    values_within(text, '{').tuples()
}

fn key_text(key: &RawValue) -> String {
    serde_json::from_str(key.get()).unwrap_or_default()
}

pub fn keys(object: &str) -> Vec<String> {
    members(object).take(MOST_COLUMNS).map(|(key, _)| key_text(key)).collect()
}

/// The keys that most of the first objects have, and then any others. One short record must not shift the columns.
pub fn usual_keys<'a>(objects: impl Iterator<Item = &'a str>) -> IndexSet<String> {
    let all: Vec<Vec<String>> = objects.take(SAMPLE).map(keys).collect();
    let sorted: Vec<Vec<&String>> = all.iter().map(|keys| keys.iter().sorted().collect()).collect();
    let counts = sorted.iter().counts();
    let usual =
        (0..all.len()).rev().max_by_key(|&index| (all[index].len() > 1, counts[&sorted[index]], all[index].len()));
    let names = usual.into_iter().chain(0..all.len()).flat_map(|index| &all[index]).unique();
    names.take(MOST_COLUMNS).cloned().collect()
}

/// An object's values under these names, whatever their order.
pub fn row_by_name(line: usize, object: &str, names: &IndexSet<String>) -> Row {
    let mut values = vec![None; names.len()];
    let mut has_other_keys = false;
    for (key, value) in members(object) {
        match names.get_index_of(&key_text(key)) {
            Some(column) => values[column] = Some(value),
            None => has_other_keys = true,
        }
    }
    // A key that the first rows only have now and then is no sign of the usual ones.
    has_other_keys |= values.iter().skip(2).any(Option::is_some) && values[..2].iter().all(Option::is_none);
    Row { has_other_keys, ..row(line, values.into_iter()) }
}

/// Numbers stay as typed, and what is absent or null is empty.
pub fn row<'a>(line: usize, values: impl Iterator<Item = Option<&'a RawValue>>) -> Row {
    let mut row = Row { line, ..Row::default() };
    for value in values.take(MOST_COLUMNS).map(|value| value.map_or("null", RawValue::get)) {
        let text = match value {
            "null" => Some(String::new()),
            _ if value.starts_with('"') => serde_json::from_str(value).ok(),
            _ => (!value.starts_with(['[', '{'])).then(|| value.into()),
        };
        if text.is_none() {
            row.not_text.push(row.cells.len());
        }
        row.cells.push(text.unwrap_or_else(|| value.into()));
    }
    row
}

/// Finds the line of each part of a text, for parts that come in order.
pub struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    pub fn line_of(&mut self, part: &RawValue) -> usize {
        let offset = (part.get().as_ptr().addr() - self.text.as_ptr().addr()).max(self.offset);
        self.line += self.text[self.offset..offset].matches('\n').count();
        self.offset = offset;
        self.line
    }
}
