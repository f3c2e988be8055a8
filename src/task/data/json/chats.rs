//! Conversations: what the user says is a source, and the assistant's reply is its target.

use serde::Deserialize;

use super::{records, values};
use crate::error::Result;
use crate::scenario::ReadingKeys;
use crate::task::data::columns;
use crate::task::data::header::usual_header;
use crate::task::data::table::{Row, RowStream, Table};

pub const NAMES: [&str; 3] = ["user", "assistant", "system"];

#[derive(Deserialize)]
#[serde(untagged)]
enum Chat {
    Listed(Vec<Turn>),
    Wrapped {
        #[serde(alias = "conversation", alias = "conversations")]
        messages: Vec<Turn>,
    },
    /// A file that is one long conversation has these as its records.
    Lone(Turn),
}

#[derive(Deserialize)]
struct Turn {
    #[serde(alias = "from")]
    role: String,
    #[serde(alias = "value")]
    content: Option<Said>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Said {
    Text(String),
    Parts(Vec<ContentPart>),
}

#[derive(Deserialize)]
struct ContentPart {
    #[serde(default)]
    text: String,
}

impl Chat {
    fn messages(self) -> Vec<Turn> {
        match self {
            Self::Listed(messages) | Self::Wrapped { messages } => messages,
            Self::Lone(message) => vec![message],
        }
    }
}

impl Turn {
    /// Its place in [`NAMES`].
    fn speaker(&self) -> Option<usize> {
        match self.role.to_lowercase().as_str() {
            "user" | "human" => Some(0),
            "assistant" | "gpt" | "model" => Some(1),
            "system" | "developer" => Some(2),
            _ => None,
        }
    }

    fn text(self) -> String {
        match self.content {
            Some(Said::Text(text)) => text,
            Some(Said::Parts(parts)) => parts.into_iter().map(|part| part.text).collect::<Vec<_>>().join(" "),
            None => String::new(),
        }
    }
}

/// Not where the record's other keys are asked for, or are a usual pair.
pub fn is_chat(table: &Table, record: &str, keys: &ReadingKeys) -> bool {
    const LONGEST: usize = 16 << 20;
    let chat = Some(record)
        .filter(|record| record.len() < LONGEST && table.check_width(1, record, &[',']).is_ok())
        .and_then(|record| serde_json::from_str::<Chat>(record).ok());
    chat.is_some_and(|chat| {
        chat.messages().iter().any(|message| message.speaker().is_some() && message.content.is_some())
    }) && columns::resolve(keys, &NAMES.map(String::from)).is_ok()
        && usual_header(&values::keys(record)).is_none()
}

pub fn rows<'a>(table: &'a Table) -> RowStream<'a> {
    let mut last_said = NAMES.map(|_| String::new());
    let mut replies = move |line: usize, record: &str| -> Result<Vec<Row>> {
        table.check_width(line, record, &[','])?;
        let not_a_chat =
            |_| table.error(line, format!("this line of {} is not a list of messages, as the first is", table.name));
        let chat: Chat = serde_json::from_str(record).map_err(not_a_chat)?;
        let is_whole = !matches!(chat, Chat::Lone(_));
        if is_whole {
            last_said = Default::default();
        }
        let mut rows = Vec::new();
        for message in chat.messages() {
            let Some(speaker) = message.speaker() else { continue };
            last_said[speaker] = message.text();
            if NAMES[speaker] == "assistant" && !last_said[speaker].is_empty() {
                rows.push(Row::new(line, &last_said));
                last_said[0].clear();
            }
        }
        // A conversation with no reply is counted among the rows with a side missing.
        if is_whole && rows.is_empty() {
            rows.push(Row::new(line, &last_said));
        }
        Ok(rows)
    };
    Box::new(records::records(&table.text).flat_map(move |(line, record)| match replies(line, record) {
        Ok(rows) => rows.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    }))
}
