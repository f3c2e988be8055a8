//! A data file as it was read. A saved run stores this, so no later change of a reader can change its data.

use super::ColumnNames;
use crate::error::{Error, Result};
use crate::limits::{DATA_BYTES, MIB};

/// A cell may stand in many rows, as a chat's system message does, so the rows can outgrow their file.
const MOST_BYTES: usize = 2 * DATA_BYTES;

#[derive(Debug, Default)]
pub struct Rows {
    /// As messages call it.
    pub name: String,
    pub columns: ColumnNames,
    /// What was guessed or left out.
    pub notices: Vec<String>,
    pub unread: UnreadColumns,
    /// Every source and target, end to end; or a plain file as it stands.
    text: String,
    /// None for a plain file, whose rows are its lines.
    ends: Option<Vec<RowEnd>>,
}

#[derive(Debug, Default)]
pub struct UnreadColumns {
    pub names: Vec<String>,
    /// With the settings that would take them.
    pub notices: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default)]
struct RowEnd {
    line: u32,
    source: u32,
    target: u32,
}

impl Rows {
    pub fn table(name: String, columns: ColumnNames) -> Self {
        Self { name, columns, ends: Some(Vec::new()), ..Self::default() }
    }

    pub fn plain(name: String, text: String) -> Self {
        Self { name, text, ..Self::default() }
    }

    /// For a reader whose columns the user can choose.
    pub fn all_notices(&self) -> impl Iterator<Item = &String> {
        self.notices.iter().chain(&self.unread.notices)
    }

    /// The two sides keep any space round them.
    pub fn push(&mut self, line: usize, [source, target]: [&str; 2]) -> Result<()> {
        let source_end = self.text.len() + source.len();
        let target_end = source_end + target.len();
        if target_end > MOST_BYTES {
            return Err(Error::new(format!("the rows of {} pass the limit of {} MiB", self.name, MOST_BYTES / MIB)));
        }
        self.text.extend([source, target]);
        let end = RowEnd { line: line as u32, source: source_end as u32, target: target_end as u32 };
        self.ends.get_or_insert_default().push(end);
        Ok(())
    }

    pub fn plain_text(&self) -> Option<&str> {
        self.ends.is_none().then_some(&self.text)
    }

    /// Each row's line, its source and its target. Text has no source.
    pub fn iter(&self) -> Box<dyn Iterator<Item = (usize, [&str; 2])> + '_> {
        let Some(ends) = &self.ends else {
            let lines = (1..).zip(self.text.split('\n')).filter(|(_, text)| !text.trim().is_empty());
            return Box::new(lines.map(|(line, text)| (line, ["", text])));
        };
        Box::new(ends.iter().scan(0, |start, end| {
            let source = &self.text[*start..end.source as usize];
            *start = end.target as usize;
            Some((end.line as usize, [source, &self.text[end.source as usize..*start]]))
        }))
    }

    /// A plain file as it stands, and any other with a line for each row.
    pub fn running_text(&self) -> std::borrow::Cow<'_, str> {
        let lines = || self.iter().flat_map(|(_, [_, line])| [line.trim(), "\n"]).collect::<String>().into();
        self.plain_text().map_or_else(lines, Into::into)
    }

    /// At most about this much as JSON Lines.
    pub fn json_bytes(&self) -> usize {
        2 * self.text.len() + 20 * self.ends.as_ref().map_or(1, Vec::len)
    }
}
