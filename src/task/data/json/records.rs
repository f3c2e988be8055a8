//! JSON Lines: an array or an object on each line. One long array of them reads the same.

use serde_json::value::RawValue;

use super::{LineCounter, Object, is_json};
use crate::error::Error;
use crate::task::data::LeftOut;
use crate::task::data::directives::is_directive;
use crate::task::data::table::{Row, RowStream, Table};

/// Trimmed and numbered, without the blank ones and leading directives.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let trimmed = text.split('\n').map(|line| line.trim_start_matches('\u{FEFF}').trim());
    let filled = (1..).zip(trimmed).filter(|(_, line)| !line.is_empty());
    filled.skip_while(|(_, line)| is_directive(line))
}

/// A comment, or the fence of a code block. No JSON starts like one.
fn is_remark(line: &str) -> bool {
    ["#", "//", "```"].iter().any(|start| line.starts_with(start))
}

pub fn remarks(table: &Table) -> LeftOut {
    let mut remarks = LeftOut::default();
    for (line, _) in lines(&table.text).filter(|(_, text)| is_remark(text)) {
        remarks.add(line);
    }
    remarks
}

/// The items of the array that `text` is, one at a time.
pub fn items(text: &str) -> impl Iterator<Item = &RawValue> {
    let mut rest = text.trim_start().strip_prefix('[').unwrap_or_default();
    std::iter::from_fn(move || {
        rest = rest.trim_start().trim_start_matches(',').trim_start();
        let item = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next()?.ok()?;
        rest = &rest[item.get().len()..];
        Some(item)
    })
}

/// Each array or object with its line: the items of one long array, or else the lines.
pub fn records(text: &str) -> Box<dyn Iterator<Item = (usize, &str)> + '_> {
    let inside = text.trim_start().strip_prefix('[');
    if inside.is_some_and(|rest| rest.trim_start().starts_with(['[', '{'])) && is_json(text) {
        let mut counter = LineCounter::new(text);
        return Box::new(items(text).map(move |item| (counter.line_of(item.get()), item.get())));
    }
    let kept = lines(text).filter(|(_, line)| !is_remark(line));
    Box::new(kept.map(|(number, line)| (number, line.strip_suffix(',').unwrap_or(line))))
}

/// A record's values, with their keys if it is an object.
fn fields(record: &str) -> serde_json::Result<(Vec<String>, Vec<&RawValue>)> {
    if !record.starts_with('{') {
        return Ok((Vec::new(), serde_json::from_str(record)?));
    }
    let object: Object = serde_json::from_str(record)?;
    match object.get("translation").filter(|inner| inner.get().starts_with('{')) {
        Some(inner) => serde_json::from_str::<Object>(inner.get()).map(|inner| inner.into_iter().unzip()),
        None => Ok(object.into_iter().unzip()),
    }
}

/// The first record's keys.
pub fn names(text: &str) -> Vec<String> {
    let first = records(text).next().filter(|(_, record)| record.starts_with('{'));
    first.and_then(|(_, record)| fields(record).ok()).unwrap_or_default().0
}

fn invalid(table: &Table, line: usize, cause: &serde_json::Error) -> Error {
    table.error(line, format!("this line of {} is not a JSON array or object: {cause}", table.name))
}

/// Objects are read by the first one's keys, since their order may change from line to line.
pub fn rows<'a>(table: &'a Table) -> RowStream<'a> {
    let names = names(&table.text);
    Box::new(records(&table.text).map(move |(line, record)| {
        table.check_width(line, record, &[','])?;
        let (keys, values) = fields(record).map_err(|cause| invalid(table, line, &cause))?;
        let has_other_keys = !values.is_empty() && !names.is_empty() && keys != names;
        let value = |column: usize| match names.get(column).filter(|_| has_other_keys && !keys.is_empty()) {
            Some(name) => keys.iter().position(|key| key == name).map(|index| values[index]),
            None => values.get(column).copied(),
        };
        Ok(Row { has_other_keys, ..super::row(line, (0..values.len().max(names.len())).map(value)) })
    }))
}
