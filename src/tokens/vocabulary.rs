//! Tokens and their ids.

use std::collections::HashMap;

use super::Id;
use crate::error::{Error, Result};
use crate::limits;
use crate::text::grouped;

/// The ids that stand for no text. A tokenizer need not have them all.
#[derive(Clone, Debug, Default)]
pub struct Markers {
    pub pad: Option<Id>,
    pub start: Option<Id>,
    pub end: Option<Id>,
    pub unknown: Option<Id>,
    /// A marker that the vocabulary has, and that is neither read nor generated.
    pub unused: Option<Id>,
    /// A chat model has several ways to end.
    pub other_ends: Vec<Id>,
}

impl Markers {
    /// Those of [`Vocabulary::new`].
    pub(super) const FIRST_FOUR: Self =
        Self { pad: Some(0), start: Some(1), end: Some(2), unknown: Some(UNK), unused: None, other_ends: Vec::new() };

    /// False for those that only frame a text.
    pub fn is_text(&self, id: Id) -> bool {
        ![self.pad, self.start, self.end].contains(&Some(id))
    }

    pub fn is_end(&self, id: Id) -> bool {
        self.end == Some(id) || self.other_ends.contains(&id)
    }

    pub fn can_be_generated(&self, id: Id) -> bool {
        ![self.pad, self.start, self.unused].contains(&Some(id))
    }
}

const UNK: Id = 3;
const MARKERS: [&str; 4] = ["<pad>", "<sos>", "<eos>", "<unk>"];

/// The markers, the model's tokens in code-point order, then rare tokens.
/// A rare token keeps an id of its own, so that it can be shown and compared; the model reads it as `<unk>`.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    tokens: Vec<String>,
    size: usize,
    /// Without the markers: text that spells `<eos>` is ordinary text.
    ids: HashMap<String, Id>,
    /// A quick way for tokens of one ASCII letter.
    ascii: [Id; 128],
}

impl Vocabulary {
    /// From distinct (token, count). The `keep` most frequent are the model's, ties going by code point.
    /// A count of 0 is for a token that was seen only in held-out data.
    pub fn new(mut counted: Vec<(String, u64)>, keep: Option<usize>) -> Result<Self> {
        counted.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let kept = counted.partition_point(|(_, count)| *count > 0).min(keep.unwrap_or(usize::MAX));
        if kept > limits::VOCABULARY {
            return Err(too_many(&grouped(kept)));
        }
        counted[..kept].sort_unstable();
        let tokens: Vec<String> =
            MARKERS.map(String::from).into_iter().chain(counted.into_iter().map(|(token, _)| token)).collect();
        let ids: HashMap<String, Id> = tokens.iter().cloned().zip(0..).skip(MARKERS.len()).collect();
        let ascii = std::array::from_fn(|letter| *ids.get(&char::from(letter as u8).to_string()).unwrap_or(&UNK));
        Ok(Self { tokens, size: MARKERS.len() + kept, ids, ascii })
    }

    /// With those of these tokens that are new to it as rare ones.
    pub fn with_rare<'a>(&self, tokens: impl Iterator<Item = &'a str>) -> Self {
        let mut wider = self.clone();
        for token in tokens.filter(|token| !self.ids.contains_key(*token)) {
            let id = wider.tokens.len() as Id;
            wider.tokens.push(token.into());
            wider.ids.insert(token.into(), id);
            if let [letter] = token.as_bytes() {
                wider.ascii[usize::from(*letter)] = id;
            }
        }
        wider
    }

    /// Labels for numbered rows, with no markers. No text is read with it.
    pub fn of_rows(labels: Vec<String>) -> Self {
        Self { size: labels.len(), tokens: labels, ids: HashMap::new(), ascii: [0; 128] }
    }

    /// How many ids the model has.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The model's tokens.
    pub fn tokens(&self) -> &[String] {
        &self.tokens[..self.size]
    }

    pub fn id(&self, token: &str) -> Id {
        match token.as_bytes() {
            [letter] => self.ascii[usize::from(*letter)],
            _ => *self.ids.get(token).unwrap_or(&UNK),
        }
    }

    pub fn token(&self, id: Id) -> &str {
        &self.tokens[id as usize]
    }

    pub fn reads_as_unknown(&self, id: Id) -> bool {
        self.as_read(id) == UNK
    }

    /// The id as the model reads it.
    pub fn as_read(&self, id: Id) -> Id {
        if (id as usize) < self.size { id } else { UNK }
    }
}

pub fn too_many(count: &str) -> Error {
    let message = format!("the vocabulary has {count} tokens, and the limit is {}", grouped(limits::VOCABULARY));
    Error::at("vocabulary", message).help("keep only the most frequent, such as `vocabulary: 5000`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_frequent_are_kept_in_code_point_order() {
        let counted =
            [("z", 5), ("<eos>", 3), ("b", 2), ("a", 2), ("held", 0)].map(|(token, count)| (token.into(), count));
        let vocabulary = Vocabulary::new(counted.to_vec(), Some(3)).unwrap();
        assert_eq!(vocabulary.tokens()[4..], ["<eos>", "a", "z"]);
        assert_eq!(vocabulary.id("<eos>"), 4);
        assert_eq!((vocabulary.as_read(vocabulary.id("b")), vocabulary.token(vocabulary.id("b"))), (UNK, "b"));
        assert_eq!(Vocabulary::new(counted.to_vec(), None).unwrap().size(), 8);
    }
}
