//! The first sheet of an `.xlsx` workbook, as tab-separated text.

use std::fmt::Display;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, Xlsx};

use super::table::MOST_COLUMNS;
use super::unpack::too_large;
use crate::error::{Error, Result};
use crate::limits::DATA_BYTES;
use crate::panics::contain;

pub fn first_sheet(name: &str, bytes: &[u8]) -> Result<String> {
    if unpacked_size(bytes).map_err(|cause| unreadable(name, cause))? > DATA_BYTES as u64 {
        return Err(too_large(name));
    }
    contain(|| read_cells(name, bytes)).map_err(|cause| unreadable(name, cause))?
}

fn unreadable(name: &str, cause: impl Display) -> Error {
    Error::new(format!("{name} is an archive, but not an .xlsx workbook that can be read: {cause}"))
        .help("unpack it, or in a spreadsheet save it as .xlsx or \"CSV UTF-8\"")
}

fn read_cells(name: &str, bytes: &[u8]) -> Result<String> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|cause| unreadable(name, cause))?;
    let first = workbook.sheet_names().into_iter().next().ok_or_else(|| unreadable(name, "it has no sheet"))?;
    // A cell at a time: two far corners would make a whole range too large to hold.
    let mut cells = workbook.worksheet_cells_reader(&first).map_err(|cause| unreadable(name, cause))?;
    let mut sheet = Sheet::default();
    while let Some(cell) = cells.next_cell().map_err(|cause| unreadable(name, cause))? {
        let (row, column) = cell.get_position();
        sheet.add(row as usize, column as usize, &as_text(cell.get_value().clone().into()));
        if sheet.text.len() > DATA_BYTES {
            return Err(too_large(name));
        }
    }
    Ok(sheet.text)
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

/// Line n of the text is row n of the sheet, so that messages can name it.
#[derive(Default)]
struct Sheet {
    text: String,
    row: usize,
    column: usize,
}

impl Sheet {
    const MOST_ROWS: usize = 1 << 20;

    fn add(&mut self, row: usize, column: usize, cell: &str) {
        if cell.trim().is_empty() || column >= MOST_COLUMNS || row >= Self::MOST_ROWS {
            return;
        }
        if row > self.row {
            self.text += &"\n".repeat(row - self.row);
            self.row = row;
            self.column = 0;
        }
        self.text += &"\t".repeat(column.saturating_sub(self.column));
        self.column = column;
        self.text += &format!("\"{}\"", cell.replace('"', "\"\"").replace(['\n', '\r'], " "));
    }
}

fn as_text(cell: Data) -> String {
    match cell {
        // A spreadsheet shows 15 digits, so 0.1 + 0.2 is 0.3.
        Data::Float(number) => format!("{number:.14e}").parse().unwrap_or(number).to_string(),
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        Data::DateTime(moment) if moment.is_datetime() && (0.0..3e6).contains(&moment.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            let time = format!("{hour:02}:{minute:02}:{second:02}");
            match moment.as_f64() {
                ..1.0 => time,
                days if days.fract() == 0.0 => date,
                _ => format!("{date} {time}"),
            }
        }
        Data::Error(_) => String::new(),
        other => other.to_string(),
    }
}
