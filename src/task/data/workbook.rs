//! An `.xlsx` workbook as its user sees it: the visible sheets, and each cell as it is shown.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use itertools::Itertools;

use super::unpack::too_large;
use crate::error::{Error, Result};
use crate::limits::DATA_BYTES;
use crate::panics::contain;

pub const MOST_COLUMNS: usize = 4096;
/// Those after so many are not looked at.
const MOST_SHEETS: usize = 64;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Only the cells that hold something: two far corners would make a whole range too large to hold.
#[derive(Default)]
pub struct Sheet {
    pub name: String,
    text: String,
    cells: Vec<StoredCell>,
}

struct StoredCell {
    row: u32,
    column: u32,
    text: std::ops::Range<u32>,
    is_uncomputed: bool,
}

pub struct SheetCell<'a> {
    pub column: usize,
    pub text: &'a str,
    /// A formula whose value the file does not hold, as a script writes it.
    pub is_uncomputed: bool,
}

impl Sheet {
    /// Each with its number, counted from 1.
    pub fn rows(&self) -> impl Iterator<Item = (usize, impl Iterator<Item = SheetCell<'_>>)> {
        let shown = |cell: &StoredCell| SheetCell {
            column: cell.column as usize,
            text: &self.text[cell.text.start as usize..cell.text.end as usize],
            is_uncomputed: cell.is_uncomputed,
        };
        let rows = self.cells.chunk_by(|a, b| a.row == b.row);
        rows.map(move |row| (row[0].row as usize + 1, row.iter().map(shown)))
    }

    fn has_one_column(&self) -> bool {
        self.cells.iter().map(|cell| cell.column).all_equal()
    }

    fn add(&mut self, (row, column): (u32, u32), text: &str, is_uncomputed: bool) {
        if !text.trim().is_empty() && (column as usize) < MOST_COLUMNS {
            let start = self.text.len() as u32;
            self.text += text;
            self.cells.push(StoredCell { row, column, text: start..self.text.len() as u32, is_uncomputed });
        }
    }
}

/// The first visible sheet that has data, and a notice if others have some too.
pub fn data_sheet(name: &str, bytes: &[u8]) -> Result<(Sheet, Option<String>)> {
    if unpacked_size(bytes).map_err(|cause| unreadable(name, cause))? > DATA_BYTES as u64 {
        return Err(too_large(name));
    }
    let mut sheets = contain(|| visible_sheets(name, bytes)).map_err(|cause| unreadable(name, cause))??;
    let first = sheets.first().ok_or_else(|| Error::new(format!("no visible sheet of {name} has anything in it")))?;
    // A few lines of notes often stand before the table.
    let is_the_table = |sheet: &Sheet| !sheet.has_one_column() && sheet.rows().count() > first.rows().count();
    let chosen = sheets.iter().position(is_the_table).filter(|_| first.has_one_column()).unwrap_or(0);
    let sheet = sheets.remove(chosen);
    let others = sheets.iter().map(|other| format!("`{}`", other.name)).join(", ");
    let notice = format!("the sheet `{}` is read, and not {others}; to read another, hide the rest", sheet.name);
    Ok((sheet, (!others.is_empty()).then_some(notice)))
}

fn unreadable(name: &str, cause: impl Display) -> Error {
    Error::new(format!("{name} is an archive, but not an .xlsx workbook that can be read: {cause}"))
        .help("unpack it, or in a spreadsheet save it as .xlsx or \"CSV UTF-8\"")
}

/// Counted as it unpacks, since a zip's own figures need not be true. It stops just past the limit.
fn unpacked_size(bytes: &[u8]) -> zip::result::ZipResult<u64> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut size = 0;
    for index in 0..archive.len() {
        let room = (DATA_BYTES as u64 + 1).saturating_sub(size);
        size += std::io::copy(&mut archive.by_index(index)?.take(room), &mut std::io::sink())?;
    }
    Ok(size)
}

/// Without the empty ones.
fn visible_sheets(name: &str, bytes: &[u8]) -> Result<Vec<Sheet>> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|cause| unreadable(name, cause))?;
    let listed = workbook.sheets_metadata().to_vec().into_iter();
    let visible = listed.filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let mut sheets = Vec::new();
    let mut room = DATA_BYTES;
    for listed in visible.take(MOST_SHEETS) {
        let sheet = read_sheet(&mut workbook, listed.name, room).map_err(|cause| unreadable(name, cause))?;
        room = room.checked_sub(sheet.text.len()).ok_or_else(|| too_large(name))?;
        sheets.extend((!sheet.cells.is_empty()).then_some(sheet));
    }
    Ok(sheets)
}

/// It stops once its text is longer than `room`.
fn read_sheet(workbook: &mut Workbook, name: String, room: usize) -> Result<Sheet, XlsxError> {
    let mut sheet = Sheet { name, ..Sheet::default() };
    let mut cells = workbook.worksheet_cells_reader(&sheet.name)?;
    let format_of = |style: &calamine::Style| style.number_format.as_ref().map(|format| format.format_code.clone());
    let formats: HashMap<usize, String> =
        cells.styles().iter().enumerate().filter_map(|(id, style)| Some((id, format_of(style)?))).collect();
    while sheet.text.len() <= room
        && let Some((cell, style)) = cells.next_cell_with_style_id()?
    {
        sheet.add(cell.get_position(), &shown(cell.get_value(), formats.get(&style).map_or("", String::as_str)), false);
    }
    drop(cells);
    let mut cells = workbook.worksheet_cells_reader(&sheet.name)?;
    while sheet.text.len() <= room
        && let Some(cell) = cells.next_cell_with_formula_metadata()?
    {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            sheet.add(cell.pos, "=a formula", true);
        }
    }
    sheet.cells.sort_by_key(|cell| cell.row);
    Ok(sheet)
}

/// A date is written as 2025-09-20, since how it is shown depends on who looks.
fn shown(value: &DataRef, format: &str) -> String {
    let is_plain = ["", "general", "@"].contains(&format.to_lowercase().as_str());
    // A spreadsheet shows 15 digits, so 0.1 + 0.2 is 0.3.
    let plainly = |number: f64| format!("{number:.14e}").parse().unwrap_or(number).to_string();
    let formatted = |number: f64| match ssfmt::format_default(number, format) {
        Ok(text) if !is_plain => text.trim().to_string(),
        _ => plainly(number),
    };
    let shows_a_day = || format.to_lowercase().contains(['d', 'y']) || !format.contains(':');
    match value {
        DataRef::Float(number) => formatted(*number),
        DataRef::Int(number) => formatted(*number as f64),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::DateTime(moment) if moment.is_datetime() && shows_a_day() && (0.0..3e6).contains(&moment.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            if moment.as_f64().fract() == 0.0 { date } else { format!("{date} {hour:02}:{minute:02}:{second:02}") }
        }
        DataRef::DateTime(moment) => formatted(moment.as_f64()),
        DataRef::Error(_) => String::new(),
        other => calamine::Data::from(other.clone()).to_string(),
    }
}
