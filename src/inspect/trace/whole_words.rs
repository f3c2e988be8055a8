//! A grid with whole words in place of their pieces, as in Clark et al. 2019: the weights on a word's pieces are added
//! up, and its pieces' rows averaged, so that each row still adds up to 1.

use std::ops::Range;

use nalgebra::DMatrix;

use super::{HeadTrace, Switches};

/// What tokenizers write for the space before a word.
const SPACES: [char; 3] = [' ', 'Ġ', '▁'];
/// What BERT's writes before a piece that is not a word's first.
const FOLLOWS: &str = "##";

/// Each word's tokens. With `are_pieces` false, tokens are whole words unless they are marked as pieces.
fn words_of(tokens: &[String], are_pieces: bool) -> Vec<Range<usize>> {
    let are_pieces = are_pieces || tokens.iter().any(|token| token.starts_with(SPACES));
    let mut words: Vec<Range<usize>> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let is_letter = |letter: char| {
            letter.is_alphanumeric() && !SPACES.contains(&letter) && !crate::text::is_written_without_spaces(letter)
        };
        let runs_on = |before: &String| token.starts_with(is_letter) && (before.ends_with(is_letter) || before == " ");
        match words.last_mut() {
            Some(word) if token.starts_with(FOLLOWS) || (are_pieces && runs_on(&tokens[index - 1])) => word.end += 1,
            _ => words.push(index..index + 1),
        }
    }
    words
}

impl HeadTrace {
    /// It has only tokens and weights: no vector belongs to a whole word. `by_value` weighs each piece first.
    pub fn by_words(&self, are_pieces: bool, by_value: bool) -> Self {
        let [rows, columns] = [&self.query_tokens, &self.key_tokens].map(|tokens| words_of(tokens, are_pieces));
        let pieces = self.reweighted(Switches { by_value, ..Switches::default() });
        let block = |row: usize, column: usize| pieces.view_range(rows[row].clone(), columns[column].clone());
        let spelled = |tokens: &[String], words: &[Range<usize>]| -> Vec<String> {
            words
                .iter()
                .map(|word| {
                    tokens[word.clone()].iter().map(|token| token.strip_prefix(FOLLOWS).unwrap_or(token)).collect()
                })
                .collect()
        };
        let word_at = |words: &[Range<usize>], token: usize| words.partition_point(|word| word.end <= token);
        let mut merged = Self {
            id: self.id,
            name: self.name.clone(),
            query_tokens: spelled(&self.query_tokens, &rows),
            key_tokens: spelled(&self.key_tokens, &columns),
            weights: DMatrix::from_fn(rows.len(), columns.len(), |row, column| {
                block(row, column).sum() / rows[row].len() as f32
            }),
            queries: DMatrix::zeros(rows.len(), 0),
            keys: DMatrix::zeros(columns.len(), 0),
            values: DMatrix::zeros(columns.len(), 0),
            context: DMatrix::zeros(rows.len(), 0),
            interventions: self.interventions.clone(),
            answer_key: self
                .answer_key
                .iter()
                .map(|&(query, key)| (word_at(&rows, query), word_at(&columns, key)))
                .collect(),
            tally: self.tally,
            first_output: self.first_output.map(|query| word_at(&rows, query)),
            is_marker: columns.iter().map(|word| self.is_marker[word.start]).collect(),
            ..Self::default()
        };
        let is_hidden = |row: usize, column: usize| {
            rows[row].clone().all(|query| columns[column].clone().all(|key| self.is_masked(query, key)))
        };
        merged.mask(DMatrix::from_fn(rows.len(), columns.len(), is_hidden));
        merged
    }
}
