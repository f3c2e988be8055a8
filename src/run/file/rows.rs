//! Each data file's rows as they were read, as JSON Lines of `[line, source, target]`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::scenario::{ColumnNames, ReadingKeys, Rows};

#[derive(Serialize, Deserialize)]
pub struct SavedRows {
    pub keys: ReadingKeys,
    columns: ColumnNames,
    /// Its one row is the whole of a plain text.
    is_plain: bool,
}

pub fn entry(index: usize) -> String {
    format!("rows/{index}.jsonl")
}

impl SavedRows {
    pub fn of(keys: &ReadingKeys, rows: &Rows) -> Self {
        Self { keys: keys.clone(), columns: rows.columns.clone(), is_plain: rows.plain_text().is_some() }
    }

    pub fn read(&self, json_lines: &[u8]) -> Result<Rows> {
        let mut rows = Rows::table(self.keys.name(), self.columns.clone());
        for row in serde_json::Deserializer::from_slice(json_lines).into_iter() {
            let (line, source, target): (u32, Cow<str>, Cow<str>) =
                row.map_err(|cause| Error::new(cause.to_string()))?;
            if self.is_plain {
                return Ok(Rows::plain(self.keys.name(), target.into()));
            }
            rows.push(line as usize, [&source, &target])?;
        }
        Ok(rows)
    }
}

pub fn json_lines(rows: &Rows) -> serde_json::Result<Vec<u8>> {
    let all = match rows.plain_text() {
        Some(text) => Box::new(std::iter::once((1, ["", text]))),
        None => rows.iter(),
    };
    let mut bytes = Vec::new();
    for (line, [source, target]) in all {
        serde_json::to_writer(&mut bytes, &(line, source, target))?;
        bytes.push(b'\n');
    }
    Ok(bytes)
}
