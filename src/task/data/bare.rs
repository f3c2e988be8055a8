//! What a file holds, where no scenario says.

use super::content::{self, Content};
use super::directives::Directives;
use super::reading::{Format, JsonShape};
use super::table::{Row, SAMPLE, Table, used_columns, usual_width};
use super::{dialect, guess, header, json, prose};
use crate::error::Result;
use crate::scenario::{ColumnNames, Files, PairsSpec, Separator, ShortOr};

#[derive(Clone, Copy, PartialEq)]
pub enum BareLayout {
    /// By its header, its tabs or its format.
    Pairs,
    /// Only by its commas, or by having several fields.
    LikelyPairs,
    /// With no header, and row numbers in column 0.
    NumberedPairs,
    OneColumn,
    Prose,
}

pub fn bare_layout(name: &str, spec: &PairsSpec, files: &mut Files) -> Result<BareLayout> {
    let table = Table::load(name, files)?;
    let keys = spec.reading_keys(&ShortOr::Short(name.into()), false, &ColumnNames::default());
    if let Some(shape) = json::shape(&table, &keys)? {
        return of_json(&table, shape);
    }
    let directives = Directives::of(&table);
    let is_a_guess = keys.separator == Separator::Auto && directives.separator.is_none();
    let has_labels = !directives.labels.is_empty();
    let (format, rows) = if table.sheet.is_some() {
        let rows: Vec<Row> = table.sheet_rows().take(SAMPLE).collect();
        if used_columns(&rows).count() == 1 {
            return Ok(BareLayout::OneColumn);
        }
        (Format::Sheet, rows)
    } else {
        if is_a_guess && prose::is_prose(&table) {
            return Ok(BareLayout::Prose);
        }
        let sampled = dialect::choose(&table, &keys, &directives, &mut Vec::new())?;
        guess::check_for_dictionaries(&table, &keys, &sampled)?;
        if sampled.has_one_column() && keys.separator == Separator::Auto {
            return Ok(BareLayout::OneColumn);
        }
        (Format::Separated(sampled.dialect), sampled.rows)
    };
    let (width, even_rows) = usual_width(&rows);
    let is_filled = |row: &&Row| !row.cell(0).is_empty() && row.filled() > 1;
    let is_even = 10 * even_rows.min(rows.iter().filter(is_filled).count()) >= 9 * rows.len();
    let is_sure = match &format {
        Format::Separated(dialect) => !is_a_guess || (dialect.separator.is_tab() && is_even),
        _ => true,
    };
    let has_header = !guess::of_rows(&table, &keys, format, &rows, directives, &mut Vec::new())?.names.is_empty();
    let is_numbered = !has_header && !has_labels && width > 2 && content::counts_up(&rows, 0);
    Ok(if is_numbered && (width == 3 || Content::of(&rows, 1) == Content::Text) {
        BareLayout::NumberedPairs
    } else if has_header || is_sure {
        BareLayout::Pairs
    } else {
        BareLayout::LikelyPairs
    })
}

fn of_json(table: &Table, shape: JsonShape) -> Result<BareLayout> {
    let rows = json::rows(table, shape).take(SAMPLE).collect::<Result<Vec<Row>>>()?;
    let names = json::names(table, shape);
    Ok(if !rows.is_empty() && rows.iter().all(|row| row.cells.len() == 1 && row.not_text.is_empty()) {
        BareLayout::OneColumn
    } else if names.iter().any(|name| name == "text") && header::usual_header(&names).is_none() {
        BareLayout::LikelyPairs
    } else {
        BareLayout::Pairs
    })
}
