//! How a data file is read: what a scenario asks for, and what was settled. A saved run keeps both.

use serde::{Deserialize, Serialize};

/// A side may join this many columns.
pub const MOST_JOINED: usize = 64;

named! { SeparatorName { Auto = "auto", Tab = "tab", Comma = "comma", Semicolon = "semicolon", Space = "space" } }

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Separator {
    Auto,
    /// The first run of white space.
    Space,
    Text(String),
}

impl Separator {
    pub fn of(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn is_tab(&self) -> bool {
        matches!(self, Self::Text(text) if text == "\t")
    }

    /// Some for a separator of one ASCII letter, which is cut as CSV is.
    pub fn byte(&self) -> Option<u8> {
        let Self::Text(text) = self else { return None };
        text.bytes().next().filter(|byte| text.len() == 1 && *byte != b'"')
    }
}

impl From<String> for Separator {
    fn from(text: String) -> Self {
        match text.trim().to_lowercase().as_str() {
            "auto" => Self::Auto,
            "space" => Self::Space,
            "tab" | "\\t" => Self::of("\t"),
            "comma" => Self::of(","),
            "semicolon" => Self::of(";"),
            _ => Self::Text(text),
        }
    }
}

impl From<Separator> for String {
    fn from(separator: Separator) -> Self {
        match separator {
            Separator::Auto => "auto".into(),
            Separator::Space => "space".into(),
            Separator::Text(text) => text,
        }
    }
}

/// A file, and every key of a task that bears on how it is read. None is `auto`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadingKeys {
    pub file: String,
    pub is_text: bool,
    /// For each side, positions or names.
    pub columns: Option<Vec<Vec<String>>>,
    pub separator: Separator,
    pub header: Option<bool>,
    pub quotes: Option<bool>,
}

/// All that was guessed about a file. With this, reading it takes no guess.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub format: Format,
    /// The rows before this one are a title and a header.
    pub first_row: usize,
    /// Each column's, where they have any.
    pub names: Vec<String>,
    /// The source's and the target's. Text has no source.
    pub columns: [Vec<usize>; 2],
    /// A row with more fields is refused.
    pub most_fields: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Lines,
    Separated(Dialect),
    Json(JsonShape),
}

/// One way of cutting text into cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialect {
    pub separator: Separator,
    pub quoting: bool,
    /// Those at the top that are blank, or speak of the file.
    pub skipped_lines: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

/// Which guesses are made about a file whose reading is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Guesses {
    /// A run of format 1 stored no reading, so it gets the guesses that it was trained on.
    OfFormat1,
    #[default]
    Current,
}
