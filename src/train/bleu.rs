//! Corpus BLEU-4 (Papineni et al. 2002), with sacreBLEU's `exp` smoothing and effective order.

use serde::{Deserialize, Serialize};

use crate::tokens::Id;

const ORDERS: usize = 4;

/// Counts that add up over sentences.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bleu {
    matched: [u32; ORDERS],
    written: [u32; ORDERS],
    /// Of the reference nearest in length, the shorter on a tie.
    reference_length: u32,
}

impl Bleu {
    /// References keep their rare tokens' own ids, so a written `<unk>` never matches.
    pub fn of(written: &[Id], references: &[Vec<Id>]) -> Self {
        let nearest = references.iter().map(Vec::len).min_by_key(|len| (len.abs_diff(written.len()), *len));
        let mut counts = Self { reference_length: nearest.unwrap_or(0) as u32, ..Self::default() };
        for order in 0..ORDERS {
            let mut grams: Vec<&[Id]> = written.windows(order + 1).collect();
            grams.sort_unstable();
            counts.written[order] = grams.len() as u32;
            for same in grams.chunk_by(|a, b| a == b) {
                let count_in =
                    |reference: &Vec<Id>| reference.windows(order + 1).filter(|gram| gram.iter().eq(same[0])).count();
                counts.matched[order] += references.iter().map(count_in).max().unwrap_or(0).min(same.len()) as u32;
            }
        }
        counts
    }

    pub fn add(&mut self, other: &Self) {
        let own = self.matched.iter_mut().chain(&mut self.written);
        let others = other.matched.iter().chain(&other.written);
        for (total, part) in own.zip(others) {
            *total = total.saturating_add(*part);
        }
        self.reference_length = self.reference_length.saturating_add(other.reference_length);
    }

    /// Whether it holds n-grams of every order.
    pub fn is_long_enough(&self) -> bool {
        self.written[ORDERS - 1] > 0
    }

    /// From 0 to 100.
    pub fn score(&self) -> f64 {
        if self.matched[0] == 0 {
            return 0.0;
        }
        let orders = self.written.iter().take_while(|written| **written > 0).count();
        let mut stand_in = 1.0;
        let mut logs = 0.0;
        for order in 0..orders {
            // An order with no match counts half a match, the next such a quarter, and so on.
            stand_in /= if self.matched[order] == 0 { 2.0 } else { 1.0 };
            let matched = if self.matched[order] == 0 { stand_in } else { f64::from(self.matched[order]) };
            logs += (matched / f64::from(self.written[order])).ln();
        }
        let brevity = (1.0 - f64::from(self.reference_length) / f64::from(self.written[0])).min(0.0);
        100.0 * (brevity + logs / orders as f64).exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Deserialize)]
    struct ScoredCorpus {
        sentences: Vec<(Vec<Id>, Vec<Vec<Id>>)>,
        bleu: f64,
    }

    #[test]
    fn agrees_with_sacrebleu() {
        let corpora: Vec<ScoredCorpus> = serde_json::from_str(include_str!("../../tests/reference/bleu.json")).unwrap();
        assert!(corpora.len() >= 100);
        for corpus in corpora {
            let mut total = Bleu::default();
            for (written, references) in &corpus.sentences {
                total.add(&Bleu::of(written, references));
            }
            assert!(
                (total.score() - corpus.bleu).abs() < 1e-6,
                "{:?}: {}, not {}",
                corpus.sentences,
                total.score(),
                corpus.bleu
            );
        }
    }
}
