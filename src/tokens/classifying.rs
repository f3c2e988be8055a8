//! Which of a classifier's tokens have a label.

use super::{Classified, Example, Id, Labels, PublishedTokenizer, Template, Tokenizer};
use crate::error::{Error, Result};
use crate::text::counted;

impl Tokenizer {
    /// Some for a classifier.
    pub fn labels(&self) -> Option<&Labels> {
        self.codec_as::<PublishedTokenizer>()?.classes.as_ref()
    }

    pub fn classified(&self) -> Option<Classified> {
        if let Template::Labels { of, .. } = self.template { Some(of) } else { None }
    }

    /// The source's positions at which something is predicted, where that is all done in one pass.
    pub fn predicted_positions(&self, Example { source, target, .. }: &Example) -> Vec<usize> {
        let all = 0..source.len();
        match self.classified() {
            None => all.filter(|&position| self.is_mask_token(source[position])).collect(),
            Some(Classified::First) => vec![0],
            Some(Classified::Last { pad }) => vec![source.iter().rposition(|&id| Some(id) != pad).unwrap_or(0)],
            Some(Classified::Each) => {
                all.filter(|&position| target.get(position).is_none_or(|&id| self.is_scored(id))).collect()
            }
        }
    }

    pub fn is_scored(&self, target: Id) -> bool {
        self.labels().is_none_or(|labels| target != labels.unscored())
    }

    /// Labels as they were typed, as a target. A word's label goes on its first token.
    pub(super) fn place_labels(&self, text: &str, source: &[Id], labels: Vec<Id>) -> Result<Vec<Id>> {
        let (Some(codec), Some(names), false) =
            (self.codec_as::<PublishedTokenizer>(), self.labels(), labels.is_empty())
        else {
            return Ok(labels);
        };
        let given = counted(labels.len(), "label");
        if self.classified() != Some(Classified::Each) {
            return if labels.len() == 1 {
                Ok(labels)
            } else {
                Err(Error::new(format!("the target has {given}, but a text gets one")))
            };
        }
        if labels.len() == source.len() {
            return Ok(labels);
        }
        let starts = codec.word_starts(text);
        if starts.len() != labels.len() {
            let [words, tokens] = [counted(starts.len(), "word"), counted(source.len(), "token")];
            let error =
                Error::new(format!("the target has {given}, but the input has {words}, or {tokens} with its markers"));
            return Err(error.help("give a label for each word, with spaces between"));
        }
        let label =
            |position| starts.iter().position(|start| *start == position).map_or(names.unscored(), |word| labels[word]);
        Ok((0..source.len()).map(label).collect())
    }
}
