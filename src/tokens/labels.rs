//! A classifier's labels, which stand where another model has the tokens that it can predict.

use super::Id;
use crate::error::{Error, Result};
use crate::text::excerpt;

#[derive(Clone)]
pub struct Labels {
    pub names: Vec<String>,
    /// The model has one logit, which is the second label's. The first is its absence, with a logit of 0.
    pub is_one_score: bool,
}

impl Labels {
    /// In a target: the token here is not scored, since its word's label is on the word's first token.
    pub fn unscored(&self) -> Id {
        self.names.len() as Id
    }

    pub fn name(&self, id: Id) -> &str {
        self.names.get(id as usize).map_or("·", String::as_str)
    }

    /// One label, or several with spaces between.
    pub fn read(&self, text: &str) -> Result<Vec<Id>> {
        if let Some(id) = self.find(text.trim()) {
            return Ok(vec![id]);
        }
        let one = |word: &str| {
            let unknown =
                || Error::new(format!("\"{}\" is not one of this model's labels", excerpt(word))).list(&self.names);
            self.find(word).ok_or_else(unknown)
        };
        text.split_whitespace().map(one).collect()
    }

    /// By its name, in any case, or else by its number.
    fn find(&self, text: &str) -> Option<Id> {
        let exactly = self.names.iter().position(|name| name == text);
        let in_any_case = || self.names.iter().position(|name| name.to_lowercase() == text.to_lowercase());
        let number =
            || text.strip_suffix(".0").unwrap_or(text).parse().ok().filter(|number| *number < self.names.len());
        exactly.or_else(in_any_case).or_else(number).map(|id| id as Id)
    }
}
