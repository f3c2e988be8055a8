//! Everything that one side of a grammar can say, found without drawing every sentence.

use std::collections::BTreeSet;

use super::MOST_TOKENS;
use super::rules::{Element, Rules};
use crate::error::{Error, Result};
use crate::limits;
use crate::nn::Side;
use crate::text::{composed, grouped};

type Words = BTreeSet<String>;

/// A token joined from more bytes than this can only come from a rule that never stops joining.
const LONGEST_TOKEN: usize = 1024;

/// What a phrase can offer to its neighbours, since text that touches joins into one token.
#[derive(Clone, Default, PartialEq)]
struct Edges {
    /// The phrases that hold no space.
    whole: Words,
    /// Of the others: what stands before the first space, and after the last.
    firsts: Words,
    lasts: Words,
}

fn joined(left: &Words, right: &Words) -> Result<Words> {
    let longest = |words: &Words| words.iter().map(String::len).max().unwrap_or(0);
    if left.len() * right.len() > 2 * limits::VOCABULARY || longest(left) + longest(right) > LONGEST_TOKEN {
        let message =
            format!("slots that touch join into a vocabulary past the limit of {} tokens", grouped(limits::VOCABULARY));
        return Err(
            Error::at("rules", message).help("put spaces between slots, above all where a rule leads back to itself")
        );
    }
    Ok(left.iter().flat_map(|left| right.iter().map(move |right| format!("{left}{right}"))).collect())
}

impl Edges {
    fn of_word(word: &str) -> Self {
        Self { whole: [word.into()].into(), ..Self::default() }
    }

    fn of_space() -> Self {
        Self { whole: Words::new(), firsts: [String::new()].into(), lasts: [String::new()].into() }
    }

    /// This phrase and then the next. Tokens that are closed in on both sides go to `inner`.
    fn then(mut self, next: &Self, inner: &mut Words) -> Result<Self> {
        inner.extend(joined(&self.lasts, &next.firsts)?);
        self.firsts.extend(joined(&self.whole, &next.firsts)?);
        let mut lasts = joined(&self.lasts, &next.whole)?;
        lasts.extend(next.lasts.iter().cloned());
        Ok(Self { whole: joined(&self.whole, &next.whole)?, firsts: self.firsts, lasts })
    }
}

pub fn tokens(rules: &Rules, side: Side) -> Result<Words> {
    let mut edges = vec![Edges::default(); rules.alternatives.len()];
    let mut inner = Words::new();
    let reached = rules.reached(|alternative| alternative.rules_on(side));
    let mut growing = true;
    while std::mem::take(&mut growing) {
        for &rule in reached.iter().rev() {
            let mut all = Edges::default();
            for alternative in &rules.alternatives[rule] {
                let phrase =
                    alternative.sides[side].iter().try_fold(Edges::of_word(""), |phrase, part| match part {
                        Element::Space => phrase.then(&Edges::of_space(), &mut inner),
                        Element::Word(word) => phrase.then(&Edges::of_word(word), &mut inner),
                        Element::Slot(slot) => phrase.then(&edges[alternative.slots[*slot]], &mut inner),
                    })?;
                all.whole.extend(phrase.whole);
                all.firsts.extend(phrase.firsts);
                all.lasts.extend(phrase.lasts);
            }
            growing |= all != edges[rule];
            edges[rule] = all;
        }
    }
    let Edges { whole, firsts, lasts } = std::mem::take(&mut edges[rules.start]);
    Ok([inner, whole, firsts, lasts].into_iter().flatten().filter(|token| !token.is_empty()).map(composed).collect())
}

/// No sentence on this side has more tokens.
pub fn longest(rules: &Rules, side: Side) -> usize {
    let mut most = vec![0_usize; rules.alternatives.len()];
    let mut growing = true;
    while std::mem::take(&mut growing) {
        for (rule, alternatives) in rules.alternatives.iter().enumerate().rev() {
            for alternative in alternatives {
                let length =
                    |part: &Element| if let Element::Slot(slot) = part { most[alternative.slots[*slot]] } else { 1 };
                // Parts that touch share a token.
                let chunk = |parts: &[Element]| {
                    parts.iter().map(length).filter(|len| *len > 0).reduce(|sum, len| sum + len - 1)
                };
                let total: usize =
                    alternative.sides[side].split(|part| *part == Element::Space).filter_map(chunk).sum();
                growing |= total.min(MOST_TOKENS) > most[rule];
                most[rule] = most[rule].max(total.min(MOST_TOKENS));
            }
        }
    }
    most[rules.start]
}
