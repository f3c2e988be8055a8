//! Byte-pair encoding (Sennrich et al. 2016), over letters: the commonest two neighbours become one token, again and again.
//!
//! A saved run learns its subwords afresh from its data, so the order of merges here is part of the file format.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use foldhash::HashMap;
use indexmap::IndexSet;

/// Every letter that was seen, and then each merged token in the order it was made.
#[derive(Debug, Default)]
pub struct Subwords(IndexSet<String, foldhash::fast::RandomState>);

/// Two neighbouring tokens, by their places among the subwords.
type Pair = [usize; 2];

impl Subwords {
    /// From each distinct word and its count. It stops at `size` tokens, or when every word is one.
    pub fn learn(counted: &HashMap<String, u64>, size: usize) -> Self {
        let letters: BTreeSet<char> = counted.keys().flat_map(|word| word.chars()).collect();
        let mut known = Self(letters.into_iter().map(String::from).collect());
        let spelled = |word: &str| word.split_inclusive(|_| true).filter_map(|letter| known.rank(letter)).collect();
        let mut words: Vec<(Vec<usize>, u64)> = counted.iter().map(|(word, &count)| (spelled(word), count)).collect();
        let mut pairs = Pairs::default();
        for (index, (tokens, count)) in words.iter().enumerate() {
            pairs.count(index, tokens, *count as i64);
        }
        while known.0.len() < size
            && let Some((pair, holders)) = pairs.take_commonest()
        {
            let (merged, _) = known.0.insert_full(format!("{}{}", known.0[pair[0]], known.0[pair[1]]));
            for index in holders {
                let (tokens, count) = &mut words[index];
                pairs.count(index, tokens, -(*count as i64));
                while let Some(at) = tokens.windows(2).position(|neighbours| neighbours == pair) {
                    tokens.splice(at..at + 2, [merged]);
                }
                pairs.count(index, tokens, *count as i64);
            }
        }
        known
    }

    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    fn rank(&self, token: &str) -> Option<usize> {
        self.0.get_index_of(token)
    }

    /// Starts from its letters, and makes the merges in the order they were learned.
    pub fn split<'a>(&self, word: &'a str) -> Vec<&'a str> {
        if self.rank(word).is_some() {
            return vec![word];
        }
        let mut edges: Vec<usize> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
        let merge = |(at, three): (usize, &[usize])| Some((self.rank(&word[three[0]..three[2]])?, at));
        while let Some((_, at)) = edges.windows(3).enumerate().filter_map(merge).min() {
            edges.remove(at + 1);
        }
        edges.windows(2).map(|two| &word[two[0]..two[1]]).collect()
    }
}

/// How often each pair occurs, and in which words.
#[derive(Default)]
struct Pairs {
    counts: HashMap<Pair, i64>,
    holders: HashMap<Pair, Vec<usize>>,
    changed: foldhash::HashSet<Pair>,
    /// An entry whose count has changed since is skipped. The earlier pair wins a tie.
    queue: BinaryHeap<(i64, Reverse<Pair>)>,
}

impl Pairs {
    fn count(&mut self, word: usize, tokens: &[usize], times: i64) {
        for pair in tokens.windows(2).map(|neighbours| [neighbours[0], neighbours[1]]) {
            *self.counts.entry(pair).or_default() += times;
            self.changed.insert(pair);
            if times > 0 {
                self.holders.entry(pair).or_default().push(word);
            }
        }
    }

    fn take_commonest(&mut self) -> Option<(Pair, BTreeSet<usize>)> {
        self.queue.extend(self.changed.drain().map(|pair| (self.counts[&pair], Reverse(pair))));
        let mut entries = std::iter::from_fn(|| self.queue.pop());
        let (_, Reverse(pair)) = entries.find(|(count, Reverse(pair))| *count > 0 && *count == self.counts[pair])?;
        Some((pair, self.holders.remove(&pair)?.into_iter().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commonest_pairs_merge_first() {
        let counted =
            [("low", 5), ("lower", 2), ("newest", 6), ("widest", 3)].map(|(word, count)| (word.into(), count));
        let counted = counted.into_iter().collect();
        let subwords = Subwords::learn(&counted, 14);
        assert_eq!(subwords.tokens().skip(10).collect::<Vec<_>>(), ["es", "est", "lo", "low"]);
        assert_eq!(subwords.split("lowest"), ["low", "est"]);
        assert_eq!(subwords.split("slöw"), ["s", "l", "ö", "w"]);
        assert_eq!(Subwords::learn(&counted, 1000).split("widest"), ["widest"]);
    }
}
