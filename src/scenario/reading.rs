//! How a scenario asks for a data file to be read.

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

/// A file, and all that bears on how it is read. None is `auto`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadingKeys {
    pub file: String,
    /// A second file, which has the target of each of the first one's lines.
    pub targets: Option<String>,
    pub is_text: bool,
    /// For each side, positions or names.
    pub columns: Option<Vec<Vec<String>>>,
    pub separator: Separator,
    pub header: Option<bool>,
    pub quotes: Option<bool>,
    /// For held-out data: the columns that the model trains on.
    pub trained_on: ColumnNames,
    /// Between the source's columns, in place of a space.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joiner: Option<String>,
}

/// The source's and the target's, as a header has them. Empty where there is none.
pub type ColumnNames = [Vec<String>; 2];

impl ReadingKeys {
    /// As messages call it.
    pub fn name(&self) -> String {
        self.targets.as_ref().map_or_else(|| self.file.clone(), |targets| format!("{} and {targets}", self.file))
    }
}
