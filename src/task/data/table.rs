//! A file as text, and its rows.

use super::unpack::{self, Unpacked};
use crate::error::{Error, Location, Result};
use crate::limits;
use crate::scenario::Files;
use crate::text::grouped;

/// Later cells of a row are not looked at.
pub const MOST_COLUMNS: usize = 4096;

pub struct Table<'a> {
    pub name: &'a str,
    pub text: String,
    /// The text is a workbook's first sheet, with tabs and quotes.
    pub is_sheet: bool,
}

impl<'a> Table<'a> {
    pub fn load(name: &'a str, files: &mut Files) -> Result<Self> {
        Ok(match unpack::unpack(name, &files.read(name, limits::DATA_BYTES)?)? {
            Unpacked::Text(text) => Self { name, text, is_sheet: false },
            Unpacked::Sheet(text) => Self { name, text, is_sheet: true },
        })
    }

    pub fn error(&self, line: usize, message: String) -> Error {
        Error::new(message).located(Some(Location::at_line(self.name, &self.text, line)))
    }

    /// A field takes more memory than its text, so a row of millions is refused before it is cut up.
    pub fn check_width(&self, line: usize, row: &str, separators: &[char]) -> Result<()> {
        const MOST_FIELDS: usize = 1_000_000;
        if row.len() > MOST_FIELDS && row.matches(separators).nth(MOST_FIELDS).is_some() {
            let message = format!("a row of {} is past the limit of {} fields", self.name, grouped(MOST_FIELDS));
            return Err(self.error(line, message).help("write one pair a line"));
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
    /// In JSON, the columns that hold a list or an object.
    pub nested: Vec<usize>,
    /// In JSON, its keys are not those of the first row.
    pub has_other_keys: bool,
}

pub type RowStream<'a> = Box<dyn Iterator<Item = Result<Row>> + 'a>;

impl Row {
    pub fn new(line: usize, cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { line, cells: cells.into_iter().take(MOST_COLUMNS).map(Into::into).collect(), ..Self::default() }
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }
}

/// The commonest number of cells among rows with more than one, and how many rows have it.
pub fn usual_width(rows: &[Row]) -> (usize, usize) {
    let rows_of = |width: usize| rows.iter().filter(|row| row.cells.len() == width).count();
    let widths = rows.iter().map(|row| row.cells.len()).filter(|width| *width > 1);
    widths
        .map(|width| (width, rows_of(width)))
        .max_by_key(|&(width, count)| (count, usize::MAX - width))
        .unwrap_or((1, 0))
}

/// The columns that have anything in them.
pub fn used_columns(rows: &[Row]) -> impl Iterator<Item = usize> {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    (0..width).filter(|&column| rows.iter().any(|row| !row.cell(column).is_empty()))
}
