//! JSON Lines: an array or an object on each line. One long array of them reads the same.

use indexmap::IndexSet;
use serde::de::IgnoredAny;

use super::values::{LineCounter, is_json, items, members, row, row_by_name, usual_keys};
use crate::task::data::table::{LeftOut, RowStream, Table};

/// Trimmed and numbered, without the blank ones.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let trimmed = text.split('\n').map(|line| line.trim_start_matches('\u{FEFF}').trim());
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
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

/// Each array or object with its line: the items of one long array, or else the lines.
pub fn records(text: &str) -> Box<dyn Iterator<Item = (usize, &str)> + '_> {
    let inside = text.trim_start().strip_prefix('[');
    if inside.is_some_and(|rest| rest.trim_start().starts_with(['[', '{'])) && is_json(text) {
        let mut counter = LineCounter::new(text);
        return Box::new(items(text).map(move |item| (counter.line_of(item), item.get())));
    }
    let kept = lines(text).filter(|(_, line)| !is_remark(line));
    Box::new(kept.map(|(number, line)| (number, line.strip_suffix(',').unwrap_or(line))))
}

/// Translation data sets keep their pair one level down.
fn unwrapped(record: &str) -> &str {
    let inner = members(record).find(|(key, value)| key.get() == "\"translation\"" && value.get().starts_with('{'));
    inner.map_or(record, |(_, pair)| pair.get())
}

/// Empty unless the first record is an object.
pub fn names(text: &str) -> IndexSet<String> {
    usual_keys(records(text).map(|(_, record)| record).take_while(|record| record.starts_with('{')).map(unwrapped))
}

pub fn rows<'a>(table: &'a Table) -> RowStream<'a> {
    let names = names(&table.text);
    Box::new(records(&table.text).map(move |(line, record)| {
        table.check_width(line, record, &[','])?;
        let fault = serde_json::from_str::<IgnoredAny>(record).err().map(|cause| cause.to_string());
        if let Some(cause) = fault.or((!record.starts_with(['[', '{'])).then(|| "it is one value".into())) {
            return Err(
                table.error(line, format!("this line of {} is not a JSON array or object: {cause}", table.name))
            );
        }
        let record = unwrapped(record);
        if record.starts_with('{') && !names.is_empty() {
            return Ok(row_by_name(line, record, &names));
        }
        let values = items(record).chain(members(record).map(|(_, value)| value));
        Ok(row(line, values.map(Some)))
    }))
}
