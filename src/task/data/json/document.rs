//! A file that is one JSON object or one list of texts, and not a series of records.

use serde_json::value::RawValue;

use super::records::items;
use super::{LineCounter, Object, is_json, row};
use crate::scenario::{JsonShape, ReadingKeys};
use crate::task::data::columns;
use crate::task::data::header::usual_header;
use crate::task::data::table::Row;

/// A lone record has no more fields than this.
const FEW: usize = 4;

fn object(text: &str) -> Object<'_> {
    serde_json::from_str(text).unwrap_or_default()
}

fn is_nested(value: &RawValue) -> bool {
    value.get().starts_with(['[', '{'])
}

pub fn shape(text: &str, keys: &ReadingKeys) -> Option<JsonShape> {
    if text.trim_start().starts_with('[') {
        let is_flat = || is_json(text) && items(text).all(|item| !is_nested(item));
        return (items(text).nth(2).is_some() && keys.columns.is_none() && is_flat()).then_some(JsonShape::List);
    }
    let whole = object(text);
    let names: Vec<String> = whole.keys().take(FEW + 1).cloned().collect();
    let are_names = if keys.columns.is_some() {
        columns::are_named(keys) && columns::resolve(keys, &whole.keys().cloned().collect::<Vec<_>>()).is_ok()
    } else {
        names.len() <= FEW && (usual_header(&names).is_some() || (keys.is_text && whole.contains_key("text")))
    };
    let all_start_with = |bracket: char| whole.values().all(|value| value.get().starts_with(bracket));
    let first = whole.values().next()?.get();
    let is_number = |key: &String| key.parse::<u64>().is_ok();
    if all_start_with('{') {
        let is_by_row = whole.keys().all(is_number) && !object(first).keys().all(is_number);
        let is_wrapper = whole.len() == 1 && whole.contains_key("translation");
        return (!is_wrapper).then_some(if is_by_row { JsonShape::ByRow } else { JsonShape::ByColumn });
    }
    let holds_only_text = |value: &&RawValue| !value.get().starts_with('{') && !items(value.get()).any(is_nested);
    if !whole.values().all(holds_only_text) {
        return None;
    }
    let rows = items(first).count();
    let is_even = all_start_with('[') && whole.values().all(|value| items(value.get()).count() == rows);
    if is_even && (are_names || rows > whole.len()) {
        return Some(JsonShape::ByColumn);
    }
    (!are_names).then_some(JsonShape::Dictionary)
}

pub fn names(text: &str, shape: JsonShape) -> Vec<String> {
    let whole = object(text);
    let named =
        if shape == JsonShape::ByRow { whole.values().next().map(|first| object(first.get())) } else { Some(whole) };
    named.unwrap_or_default().into_keys().collect()
}

pub fn rows(text: &str, shape: JsonShape) -> Box<dyn Iterator<Item = Row> + '_> {
    let mut counter = LineCounter::new(text);
    match shape {
        JsonShape::Dictionary => Box::new(object(text).into_iter().flat_map(move |(source, targets)| {
            let line = counter.line_of(targets.get());
            let targets = if is_nested(targets) { items(targets.get()).collect() } else { vec![targets] };
            targets.into_iter().map(move |target| {
                let mut pair = row(line, [None, Some(target)].into_iter());
                pair.cells[0].clone_from(&source);
                pair
            })
        })),
        JsonShape::ByRow => {
            let names = names(text, shape);
            Box::new(object(text).into_values().map(move |record| {
                let cells = object(record.get());
                row(counter.line_of(record.get()), names.iter().map(|name| cells.get(name).copied()))
            }))
        }
        JsonShape::ByColumn => {
            let columns: Vec<Object> = object(text).into_values().map(by_row_name).collect();
            Box::new((0..columns.first().map_or(0, Object::len)).filter_map(move |index| {
                let (name, first) = columns[0].get_index(index)?;
                Some(row(counter.line_of(first.get()), columns.iter().map(|column| column.get(name).copied())))
            }))
        }
        _ => Box::new(items(text).map(move |item| row(counter.line_of(item.get()), [Some(item)].into_iter()))),
    }
}

/// A list's rows are named by their places.
fn by_row_name(column: &RawValue) -> Object<'_> {
    let listed = items(column.get()).enumerate().map(|(index, cell)| (index.to_string(), cell));
    listed.chain(object(column.get())).collect()
}
