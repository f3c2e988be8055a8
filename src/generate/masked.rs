//! A model such as BERT continues nothing. It fills all the gaps of its input in one pass, each by itself.

use super::{Generated, Generation, Wanted};
use crate::nn::{Batch, Memory, Pass};

impl Generation<'_> {
    pub(super) fn predict_masked(
        &self,
        pass: &mut Pass,
        memory: Option<&Memory>,
        batch: &Batch,
        wanted: &[Wanted],
    ) -> Vec<Generated> {
        let features = self.model.labelled_features(pass, memory, batch);
        let next = self.next_tokens(pass, features);
        let fill = |one: &Wanted| {
            let mut generator = self.random_numbers(batch, one);
            let mut answer = Generated::default();
            for row in batch.label_spans[one.example].range() {
                let token = self.choose(&next, row, one, &mut generator, &mut answer);
                answer.tokens.push(token);
            }
            answer
        };
        wanted.iter().map(fill).collect()
    }
}
