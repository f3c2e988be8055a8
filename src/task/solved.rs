//! Right answers that have been looked up already.

use std::sync::Mutex;

use foldhash::HashMap;

use crate::tensor::workers::lock;
use crate::tokens::{Example, Id};

/// More sources than one frame shows.
const REMEMBERED: usize = 64;

/// Finding a source's answers is a search, and every frame asks about the same few sources.
#[derive(Default)]
pub struct Solved(Mutex<HashMap<Vec<Id>, Vec<Example>>>);

impl Solved {
    pub fn get_or(&self, source: &[Id], search: impl FnOnce() -> Vec<Example>) -> Vec<Example> {
        let mut known = lock(&self.0);
        if known.len() >= REMEMBERED && !known.contains_key(source) {
            known.clear();
        }
        known.entry(source.to_vec()).or_insert_with(search).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_searched_once_and_few_are_kept() {
        let solved = Solved::default();
        for id in 0..3 * REMEMBERED as Id {
            let answers = vec![Example { target: vec![id], ..Example::default() }];
            assert_eq!(solved.get_or(&[id], || answers.clone()), answers);
            assert_eq!(solved.get_or(&[id], Vec::new), answers);
            assert!(lock(&solved.0).len() <= REMEMBERED);
        }
    }
}
