//! What a pretrained model is measured on when it is given nothing: a few sentences, and some repeated random tokens.

use super::Reader;
use crate::nn::Side;
use crate::task::{Task, ValidationExample};
use crate::tensor::random::{Purpose, below, stream};
use crate::tokens::{Example, Id, Template};

/// In English and in German.
const SENTENCES: [[&str; 2]; 8] = [
    [
        "The keeper walked down to the river, and the dog ran ahead.",
        "Der Wärter ging zum Fluss, und der Hund lief voraus.",
    ],
    [
        "I have read the book that you gave me last week.",
        "Ich habe das Buch gelesen, das du mir letzte Woche gegeben hast.",
    ],
    [
        "The capital of France is Paris, and it lies on a river.",
        "Die Hauptstadt Frankreichs ist Paris, und sie liegt an einem Fluss.",
    ],
    ["She opened the window because the room was too warm.", "Sie öffnete das Fenster, weil das Zimmer zu warm war."],
    [
        "Prices rose sharply in the first half of the year.",
        "Die Preise sind in der ersten Jahreshälfte stark gestiegen.",
    ],
    [
        "When the rain stopped, the children went outside to play.",
        "Als der Regen aufhörte, gingen die Kinder zum Spielen hinaus.",
    ],
    ["We will meet at the station tomorrow at nine.", "Wir treffen uns morgen um neun am Bahnhof."],
    ["Nobody knew why the old bridge had been closed.", "Niemand wusste, warum die alte Brücke gesperrt worden war."],
];
/// How T5 is told its task.
const INSTRUCTION: &str = "translate English to German: ";
/// And how an assistant is.
const REQUEST: &str = "Say in German: ";
const RANDOM_EXAMPLES: usize = 3;
/// Each is so many tokens, twice over.
const RANDOM_TOKENS: usize = 24;

impl Reader {
    pub(super) fn built_in(&self) -> Task {
        let row = |[english, german]: [&str; 2]| {
            if self.translates() {
                [format!("{INSTRUCTION}{english}"), german.into()]
            } else if self.tokenizer.is_chat() {
                [format!("{REQUEST}{english}"), german.into()]
            } else {
                [String::new(), english.into()]
            }
        };
        let rows = SENTENCES.map(row);
        // A tiny tokenizer may have no tokens for them.
        let examples = |[source, target]: &[String; 2]| self.examples(source, target, self.length).unwrap_or_default();
        let sentences: Vec<Example> = rows.iter().flat_map(examples).collect();
        let random = sentences.len()..sentences.len() + RANDOM_EXAMPLES;
        let all = sentences.into_iter().chain((0..RANDOM_EXAMPLES).map(|number| self.repeated_random(number)));
        let validation = all.map(|example| ValidationExample { example, answers: Vec::new() }).collect();
        Task { random, ..self.with(validation, rows[..3].to_vec()) }
    }

    /// Nothing but induction can predict its second half.
    fn repeated_random(&self, number: usize) -> Example {
        let mut generator = stream(0, Purpose::Validation, &[number]);
        let size = self.tokenizer.sizes()[Side::Source];
        let is_plain = |id: &Id| !self.tokenizer.is_marker(*id) && !self.tokenizer.is_mask_token(*id);
        let drawn = (0..20 * RANDOM_TOKENS).map(|_| below(&mut generator, size) as Id).filter(is_plain);
        let count = RANDOM_TOKENS.min(self.room.saturating_sub(self.framed(&[]).len()) / 2);
        let twice = drawn.take(count).collect::<Vec<_>>().repeat(2);
        let mut source = self.framed(&twice);
        source.resize(source.len().max(1), 0);
        let target = match self.tokenizer.template {
            Template::MaskedLm { .. } | Template::Labels { .. } => Vec::new(),
            Template::Translation { .. } => twice,
            _ => source.split_off(1),
        };
        Example { source, target, links: Vec::new() }
    }
}
