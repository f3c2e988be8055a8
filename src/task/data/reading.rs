//! All that was guessed about a table. With this, reading it takes no guess.

use crate::scenario::Separator;

/// The source's columns and the target's. Text has no source.
pub type Picked = [Vec<usize>; 2];

pub struct Reading {
    pub format: Format,
    /// The rows before this one are a title and a header.
    pub first_row: usize,
    /// Each column's, where they have any.
    pub names: Vec<String>,
    pub columns: Picked,
    /// A row with more fields is refused.
    pub most_fields: Option<usize>,
    /// The cells are HTML, and their text is wanted.
    pub is_html: bool,
}

pub enum Format {
    Separated(Dialect),
    Sheet,
    Json(JsonShape),
}

/// One way of cutting text into cells.
#[derive(Clone)]
pub struct Dialect {
    pub separator: Separator,
    pub quoting: bool,
    /// Those at the top that are blank, or speak of the file.
    pub skipped_lines: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum JsonShape {
    /// An array or an object on each line, or one long array of them.
    Records,
    /// Records that hold a conversation.
    Chats,
    /// `{source: target}`
    Dictionary,
    /// `{column: {row: cell}}`, as pandas writes it, or `{column: [cell]}`.
    ByColumn,
    /// `{row: {column: cell}}`
    ByRow,
    /// `[text]`
    List,
}
