//! Which columns hold the source and the target, and what is said of the others.

use itertools::Itertools;

use super::content::Content;
use super::reading::Picked;
use super::table::{Row, folded, used_columns};
use crate::error::{Error, Result};
use crate::nn::Side;
use crate::scenario::{ColumnNames, ReadingKeys, UnreadColumns};
use crate::text::{excerpt, tidy};

pub fn are_named(keys: &ReadingKeys) -> bool {
    keys.columns.iter().flatten().flatten().any(|column| column.trim().parse::<usize>().is_err())
}

/// The positions that `columns` means under this header.
pub fn resolve(keys: &ReadingKeys, header: &[String]) -> Result<Picked> {
    let names = || header.iter().map(|name| tidy(name));
    let mut picked = Picked::default();
    for (index, side) in keys.columns.iter().flatten().enumerate() {
        for wanted in side {
            let exactly = || names().position(|name| name == tidy(wanted));
            let in_any_case = || names().position(|name| folded(&name) == folded(wanted));
            let absent = || {
                let message = format!("{} has no column `{wanted}`", keys.file);
                Error::at(&format!("columns.{index}"), message).suggest(wanted, names())
            };
            let position = wanted.trim().parse().ok().or_else(exactly).or_else(in_any_case).ok_or_else(absent)?;
            picked[index + usize::from(keys.is_text)].push(position);
        }
    }
    Ok(picked)
}

/// Where the columns that a model trained on stand under this header. None unless it has them all.
pub fn by_names(trained_on: &ColumnNames, header: &[String]) -> Option<Picked> {
    let position = |wanted: &String| {
        let exactly = header.iter().position(|name| name == wanted);
        exactly.or_else(|| header.iter().position(|name| folded(name) == folded(wanted)))
    };
    let [source, target] = trained_on.each_ref().map(|names| names.iter().map(position).collect::<Option<Vec<_>>>());
    let picked = [source?, target?];
    // Names that are blank or alike tell no column from another.
    (!picked[Side::Target].is_empty() && picked.iter().flatten().all_unique()).then_some(picked)
}

/// The first rows of data, under their names.
pub struct Columns<'a> {
    pub file: &'a str,
    pub names: &'a [String],
    pub rows: &'a [Row],
}

impl Columns<'_> {
    pub fn check_exist(&self, picked: &Picked) -> Result<()> {
        let Some(width) = self.rows.iter().map(|row| row.cells.len()).max() else { return Ok(()) };
        let Some(column) = picked.iter().flatten().find(|column| **column >= width) else { return Ok(()) };
        Err(Error::at("columns", format!("{} has no column {column}: it has {width}, counted from 0", self.file)))
    }

    /// Refuses a pick that nobody asked for, and that nobody can have meant.
    pub fn check_sense(&self, picked: &Picked) -> Result<()> {
        let holding = |content: Content| used_columns(self.rows).filter(move |&column| self.content(column) == content);
        let Some(&source) = picked[Side::Source].first() else { return Ok(()) };
        let holds = match self.content(source) {
            Content::Text | Content::Nothing => return Ok(()),
            Content::Ids => "ids",
            Content::Labels => "only a handful of labels",
            Content::Dictionaries => "dictionaries",
        };
        let is_json = self.rows.iter().any(|row| !row.not_text.is_empty());
        if let Some(column) = holding(Content::Dictionaries).next().filter(|_| !is_json) {
            return Err(self.dictionary_error(column));
        }
        let texts: Vec<usize> = holding(Content::Text).collect();
        if texts.iter().all(|column| is_picked(picked, *column)) {
            return Ok(());
        }
        let listed: Vec<String> = used_columns(self.rows).take(30).map(|column| self.describe(column)).collect();
        let message = format!(
            "in {}, the source would be column {}, which holds {holds}, while a column of text is left out. The columns are {}",
            self.file,
            self.name(source),
            listed.join(", ")
        );
        let likeliest = if let [first, second, ..] = texts[..] { [first, second] } else { [source, texts[0]] };
        let setting = self.setting(&likeliest.map(|column| vec![column]));
        Err(Error::new(message).help(format!("name the source and the target, as in {setting}")))
    }

    /// For a held-out file whose header lacks a name that the model trained on. Returns a notice.
    pub fn check_sides(&self, picked: &Picked, trained_on: &ColumnNames) -> Result<Option<String>> {
        if self.names.is_empty() || trained_on[Side::Target].is_empty() {
            return Ok(None);
        }
        let names = |side: Side| picked[side].iter().filter_map(|&column| self.names.get(column)).collect_vec();
        let here = Side::BOTH.map(|side| names(side).iter().join(" + ")).join(" → ");
        let trained = trained_on.each_ref().map(|names| names.join(" + ")).join(" → ");
        let was = |side: Side, name: &String| trained_on[side].iter().any(|known| folded(known) == folded(name));
        let has_moved = |from: Side, to: Side| names(to).iter().any(|name| was(from, name) && !was(to, name));
        if has_moved(Side::Source, Side::Target) || has_moved(Side::Target, Side::Source) {
            let error = Error::new(format!("{} would be read as {here}, but the run trains on {trained}", self.file));
            return Err(error.help("give its columns the names that the training file has"));
        }
        Ok((folded(&here) != folded(&trained)).then(|| format!("it is read as {here}; the run trains on {trained}")))
    }

    pub fn dictionary_error(&self, column: usize) -> Error {
        Error::new(format!("column {} of {} holds a dictionary in each cell", self.name(column), self.file))
            .help("export the data as JSON Lines; or, if the dictionary is the text to learn, name it in `columns`")
    }

    pub fn left_out(&self, picked: &Picked) -> UnreadColumns {
        const ONE_BY_ONE: usize = 8;
        let unread: Vec<usize> = used_columns(self.rows).filter(|&column| !is_picked(picked, column)).collect();
        let notice = |&column: &usize| {
            let side = if picked[Side::Source].is_empty() { Side::Target } else { Side::Source };
            let mut with_it = picked.clone();
            with_it[side].push(column);
            with_it[side].sort_unstable();
            format!("left out column {}; {} would take it too", self.describe(column), self.setting(&with_it))
        };
        let mut notices: Vec<String> = unread.iter().take(ONE_BY_ONE).map(notice).collect();
        let names: Vec<String> = unread.iter().map(|&column| self.name(column)).collect();
        if unread.len() > ONE_BY_ONE {
            notices.push(format!("also left out, and taken in the same way: {}", names[ONE_BY_ONE..].join(", ")));
        }
        UnreadColumns { names, notices }
    }

    /// For a pick that nobody asked for.
    pub fn row_numbers(&self, picked: &Picked) -> impl Iterator<Item = String> {
        let numbered = picked.iter().flatten().filter(|&&column| super::content::counts_up(self.rows, column));
        numbered.map(|column| {
            format!("column {column} looks like row numbers; if it is, name the right columns with `columns`")
        })
    }

    pub fn content(&self, column: usize) -> Content {
        Content::of(self.rows, column)
    }

    /// As `columns` would have it: by name where that finds it, and else by position.
    fn name(&self, column: usize) -> String {
        let name = self.names.get(column).map(|name| tidy(name)).unwrap_or_default();
        let is_plain = name.starts_with(char::is_alphabetic)
            && name.len() < 60
            && name.chars().all(|letter| letter.is_alphanumeric() || " _-.".contains(letter));
        let is_first = self.names.iter().position(|other| tidy(other) == name) == Some(column);
        if is_plain && is_first { name } else { column.to_string() }
    }

    fn describe(&self, column: usize) -> String {
        let example = self.rows.iter().map(|row| row.cell(column)).find(|cell| !cell.is_empty()).unwrap_or_default();
        format!("{} (\"{}\")", self.name(column), tidy(&excerpt(example)))
    }

    fn setting(&self, picked: &Picked) -> String {
        let side = |columns: &Vec<usize>| {
            let names = columns.iter().map(|&column| self.name(column)).collect::<Vec<_>>().join(", ");
            if columns.len() == 1 { names } else { format!("[{names}]") }
        };
        let sides: Vec<String> = picked.iter().filter(|columns| !columns.is_empty()).map(side).collect();
        format!("`columns: [{}]`", sides.join(", "))
    }
}

fn is_picked(picked: &Picked, column: usize) -> bool {
    picked.iter().any(|side| side.contains(&column))
}
