//! A file that is one JSON object or one list of texts, and not a series of records.

use serde_json::value::RawValue;

use super::values::{LineCounter, is_json, is_nested, items, keys, members, row, row_by_name, usual_keys};
use crate::scenario::ReadingKeys;
use crate::task::data::columns;
use crate::task::data::header::usual_header;
use crate::task::data::reading::JsonShape;
use crate::task::data::table::{MOST_COLUMNS, Row};

/// A lone record has no more fields than this.
const FEW: usize = 4;

fn values(object: &str) -> impl Iterator<Item = &RawValue> {
    members(object).map(|(_, value)| value)
}

pub fn shape(text: &str, asked: &ReadingKeys) -> Option<JsonShape> {
    if !is_json(text) {
        return None;
    }
    if text.trim_start().starts_with('[') {
        let is_flat = || !items(text).any(is_nested);
        return (items(text).nth(2).is_some() && asked.columns.is_none() && is_flat()).then_some(JsonShape::List);
    }
    let names = keys(text);
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    let are_names = if asked.columns.is_some() {
        columns::are_named(asked) && columns::resolve(asked, &names).is_ok()
    } else {
        names.len() <= FEW && (usual_header(&names).is_some() || (asked.is_text && has("text")))
    };
    let all_start_with = |bracket: char| values(text).all(|value| value.get().starts_with(bracket));
    let first = values(text).next()?.get();
    let are_numbers = |keys: &[String]| keys.iter().all(|key| key.parse::<u64>().is_ok());
    if all_start_with('{') {
        let is_by_row = are_numbers(&names) && !are_numbers(&keys(first));
        let is_wrapper = names.len() == 1 && has("translation");
        return (!is_wrapper).then_some(if is_by_row { JsonShape::ByRow } else { JsonShape::ByColumn });
    }
    let holds_only_text = |value: &RawValue| !value.get().starts_with('{') && !items(value.get()).any(is_nested);
    if !values(text).all(holds_only_text) {
        return None;
    }
    let rows = items(first).count();
    let is_even = all_start_with('[') && values(text).all(|value| items(value.get()).count() == rows);
    if is_even && (are_names || rows > values(text).count()) {
        return Some(JsonShape::ByColumn);
    }
    (!are_names).then_some(JsonShape::Dictionary)
}

pub fn names(text: &str, shape: JsonShape) -> Vec<String> {
    if shape == JsonShape::ByRow {
        usual_keys(values(text).map(RawValue::get)).into_iter().collect()
    } else {
        keys(text)
    }
}

pub fn rows(text: &str, shape: JsonShape) -> Box<dyn Iterator<Item = Row> + '_> {
    let mut counter = LineCounter::new(text);
    match shape {
        JsonShape::Dictionary => Box::new(members(text).flat_map(move |(source, targets)| {
            let line = counter.line_of(targets);
            let only = Some(targets).filter(|target| !is_nested(target));
            items(targets.get()).chain(only).map(move |target| row(line, [Some(source), Some(target)].into_iter()))
        })),
        JsonShape::ByRow => {
            let names = usual_keys(values(text).map(RawValue::get));
            Box::new(values(text).map(move |record| row_by_name(counter.line_of(record), record.get(), &names)))
        }
        JsonShape::ByColumn if values(text).take(1).all(|first| first.get().starts_with('[')) => {
            let mut columns: Vec<_> = values(text).take(MOST_COLUMNS).map(|column| items(column.get())).collect();
            Box::new(std::iter::from_fn(move || {
                let cells: Vec<Option<&RawValue>> = columns.iter_mut().map(Iterator::next).collect();
                Some(row(counter.line_of(cells[0]?), cells.into_iter()))
            }))
        }
        JsonShape::ByColumn => Box::new(named_rows(text)),
        _ => Box::new(items(text).map(move |item| row(counter.line_of(item), [Some(item)].into_iter()))),
    }
}

/// Each column names its rows, and may lack some. The fullest says which there are.
fn named_rows(text: &str) -> impl Iterator<Item = Row> {
    let columns: Vec<&str> = values(text).take(MOST_COLUMNS).map(RawValue::get).collect();
    let fullest = columns.iter().rev().max_by_key(|column| members(column).count()).copied().unwrap_or_default();
    let sorted = |column| {
        let mut cells: Vec<(&RawValue, &RawValue)> = members(column).collect();
        cells.sort_unstable_by_key(|(name, _)| name.get());
        cells
    };
    let columns: Vec<_> = columns.into_iter().map(sorted).collect();
    let mut counter = LineCounter::new(text);
    members(fullest).map(move |(name, cell)| {
        let cells = columns.iter().map(|column| {
            let found = column.binary_search_by_key(&name.get(), |(name, _)| name.get());
            found.ok().map(|index| column[index].1)
        });
        row(counter.line_of(cell), cells)
    })
}
