//! A file of inputs to ask one question of, in any format that data may have.

use std::path::Path;
use std::sync::Arc;

use super::Task;
use super::data::{self, BareLayout};
use crate::error::{Error, Result};
use crate::inspect::Why;
use crate::scenario::{ColumnNames, Files, PairsSpec, Probe, Rows, ShortOr};
use crate::text::composed;

#[derive(Debug, PartialEq, Eq)]
pub struct Prompts {
    pub file: String,
    pub rows: Vec<Prompt>,
    pub notices: Vec<String>,
}

/// None is a column that the file lacks.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Prompt {
    pub line: usize,
    pub input: String,
    pub target: Option<String>,
    pub against: Option<String>,
    pub patch_from: Option<String>,
}

impl Prompt {
    /// `usual` stands in for the columns that the file lacks.
    pub fn why(&self, usual: &Why) -> Why {
        let Why { position, against, patch_from } = usual.clone();
        Why { position, against: self.against.clone().or(against), patch_from: self.patch_from.clone().or(patch_from) }
    }

    pub fn probe(&self) -> Probe {
        Probe {
            input: self.input.clone(),
            target: self.target.clone().filter(|target| !target.is_empty()),
            pad_to: None,
        }
    }
}

struct Reader<'a> {
    file: &'a str,
    files: Files,
}

impl<'a> Reader<'a> {
    fn new(file: &'a str) -> Self {
        Self { file, files: Files::in_folder(Path::new("")) }
    }

    fn rows(&mut self, spec: &PairsSpec, is_text: bool) -> Result<Arc<Rows>> {
        data::held_out_rows(spec, &ShortOr::Short(self.file.into()), is_text, &ColumnNames::default(), &mut self.files)
    }

    /// With `input` as the source, so that every column has the same rows.
    fn column(&mut self, name: &str) -> Result<Arc<Rows>> {
        let columns = Some(["input", name].map(|name| ShortOr::Short(name.into())).into());
        self.rows(&PairsSpec { columns, ..PairsSpec::default() }, false)
    }

    fn prompts(&self, rows: &Rows, prompt: impl FnMut((usize, [&str; 2])) -> Prompt) -> Result<Prompts> {
        let is_filled =
            |row: &Prompt| !row.input.is_empty() || row.target.as_ref().is_some_and(|target| !target.is_empty());
        let all: Vec<Prompt> = rows.iter().map(prompt).filter(is_filled).collect();
        if all.is_empty() {
            return Err(Error::new(format!("{} has no rows", self.file)));
        }
        Ok(Prompts {
            file: self.file.into(),
            rows: all,
            notices: rows.notices.iter().map(|notice| format!("{}: {notice}", self.file)).collect(),
        })
    }
}

/// A spreadsheet's cell often ends in a space that nobody meant.
fn cell(text: &str) -> String {
    composed(text.trim_end_matches(' ').into())
}

impl Prompts {
    /// It has the columns `input` and `target`, and may have `against` and `patch_from`.
    pub fn to_explain(file: &str) -> Result<Self> {
        let mut reader = Reader::new(file);
        let needed = "its header must name the columns `input` and `target`, and may name `against` and `patch_from`";
        let rows = reader.column("target").map_err(|error| Error::new(error.message()).help(needed))?;
        let [against, patch_from] = ["against", "patch_from"].map(|name| reader.column(name).ok());
        let read = [("against", &against), ("patch_from", &patch_from)].map(|(name, rows)| rows.as_ref().map(|_| name));
        // Each other column is named, since it may be one of these, misspelt.
        let unread = rows.unread.names.iter().filter(|name| !read.contains(&Some(&name.to_lowercase())));
        let notices = unread.map(|column| format!("{file}: column {column} is not read: {needed}"));
        let [mut against, mut patch_from] = [&against, &patch_from].map(|rows| rows.as_ref().map(|rows| rows.iter()));
        let mut prompts = reader.prompts(&rows, |(line, [input, target])| {
            let [against, patch_from] =
                [&mut against, &mut patch_from].map(|rows| Some(cell(rows.as_mut()?.next()?.1[1])));
            Prompt { line, input: cell(input), target: Some(cell(target)), against, patch_from }
        })?;
        prompts.notices.extend(notices);
        prompts.notices.extend(prompts.leading_space());
        Ok(prompts)
    }

    /// A space after a comma belongs in a target, but seldom in a prompt, whose first token it changes.
    fn leading_space(&self) -> Option<String> {
        let is_spaced = |row: &&Prompt| row.patch_from.iter().chain([&row.input]).any(|text| text.starts_with(' '));
        let line = self.rows.iter().find(is_spaced)?.line;
        Some(format!("{}: a prompt on line {line} starts with a space, which the model reads too", self.file))
    }

    /// Whether there is an input to patch from, in the file or for all its rows.
    pub fn has_other(&self, why: &Why) -> bool {
        why.patch_from.is_some() || self.rows[0].patch_from.is_some()
    }

    /// A text on each line, a column `input`, or the pairs that a model trains on.
    pub fn to_read(file: &str, task: &Task, spec: Option<&PairsSpec>) -> Result<Self> {
        let mut reader = Reader::new(file);
        let of_pair = |(line, [input, target]): (usize, [&str; 2])| Prompt {
            line,
            input: cell(input),
            target: Some(cell(target)),
            ..Prompt::default()
        };
        let alone = |line, input: &str| Prompt { line, input: composed(input.into()), ..Prompt::default() };
        let layout = data::bare_layout(file, &PairsSpec::default(), &mut reader.files)?;
        let translates = task.reader().is_none() && !task.is_text;
        let named = |name: &str| PairsSpec { columns: Some(vec![ShortOr::Short(name.into())]), ..PairsSpec::default() };
        if let Ok(rows) = reader.column("target") {
            return reader.prompts(&rows, of_pair);
        }
        if let Some(rows) = ["input", "text"].iter().find_map(|name| reader.rows(&named(name), true).ok()) {
            return reader.prompts(&rows, |(line, [_, input])| alone(line, input));
        }
        if layout == BareLayout::Pairs || (translates && layout == BareLayout::LikelyPairs) {
            let rows = reader.rows(spec.filter(|_| translates).unwrap_or(&PairsSpec::default()), false)?;
            return reader.prompts(&rows, of_pair);
        }
        let rows = reader.rows(&PairsSpec::default(), true)?;
        reader.prompts(&rows, |(line, [_, input])| alone(line, input))
    }
}
