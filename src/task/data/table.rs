//! A file as text or as a sheet, and its rows.

use super::unpack::{gunzipped, is_archive, refuse_parquet};
use super::workbook::{self, Sheet};
use crate::error::{Error, Location, Result};
use crate::limits;
use crate::scenario::Files;
use crate::text::{counted, grouped, tidy};

/// Later cells of a row are not looked at.
pub const MOST_COLUMNS: usize = workbook::MOST_COLUMNS;
/// Rows that the guesses look at.
pub const SAMPLE: usize = 200;

pub struct Table<'a> {
    pub name: &'a str,
    /// Empty for a workbook.
    pub text: String,
    pub sheet: Option<Sheet>,
    pub notices: Vec<String>,
}

impl<'a> Table<'a> {
    pub fn load(name: &'a str, files: &mut Files) -> Result<Self> {
        let packed = files.read(name, limits::DATA_BYTES)?;
        let bytes = gunzipped(name, &packed)?;
        refuse_parquet(name, &bytes)?;
        if is_archive(&bytes) {
            let (sheet, notice) = workbook::data_sheet(name, &bytes)?;
            return Ok(Self { name, text: String::new(), sheet: Some(sheet), notices: Vec::from_iter(notice) });
        }
        Ok(Self { name, text: crate::encoding::decode(name, &bytes)?, sheet: None, notices: Vec::new() })
    }

    /// None unless it is a workbook.
    pub fn sheet_rows(&self) -> impl Iterator<Item = Row> {
        self.sheet.iter().flat_map(Sheet::rows).map(|(line, cells)| {
            let mut row = Row { line, ..Row::default() };
            for cell in cells {
                row.cells.resize(row.cells.len().max(cell.column + 1), String::new());
                row.cells[cell.column] = cell.text.into();
                row.not_text.extend(cell.is_uncomputed.then_some(cell.column));
            }
            row
        })
    }

    pub fn error(&self, line: usize, message: String) -> Error {
        match &self.sheet {
            Some(sheet) => Error::new(message).remark(&format!("row {line} of the sheet `{}`", sheet.name)),
            None => Error::new(message).located(Some(Location::at_line(self.name, &self.text, line))),
        }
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
    /// The columns that hold a list or an object of JSON, or a formula that was never worked out.
    pub not_text: Vec<usize>,
    /// In JSON, its keys are not those of most rows.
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

/// Counts rows that share a fate.
#[derive(Default)]
pub struct LeftOut {
    pub count: usize,
    first: usize,
}

impl LeftOut {
    pub fn add(&mut self, line: usize) {
        self.first = if self.count == 0 { line } else { self.first };
        self.count += 1;
    }

    pub fn describe(&self, why: &str, unit: &str) -> Option<String> {
        (self.count > 0)
            .then(|| format!("left out {} {why} (the first is {unit} {})", counted(self.count, "row"), self.first))
    }
}

/// As names are compared.
pub fn folded(cell: &str) -> String {
    tidy(&cell[..cell.floor_char_boundary(256)]).to_lowercase()
}
