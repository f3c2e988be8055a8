//! Reads the source, one token after another, in one direction or both.

use super::{Ranking, Rnn};
use crate::nn::batch::Sequences;
use crate::nn::{Memory, Pass, Tap};
use crate::task::SOURCE;
use crate::tensor::Var;

impl Rnn {
    /// Bahdanau et al. 2015, section 3.2: hⱼ = [→hⱼ; ←hⱼ].
    pub(super) fn read(&self, pass: &mut Pass, source: &Sequences) -> Memory {
        let (embedded, rows) = self.embed(pass, SOURCE, source);
        let ranking = Ranking::new((0..source.spans.len()).map(|example| pass.unmasked(source, example)).collect());
        let mut read = self.read_one_way(pass, source, (embedded, &rows), &ranking, false);
        if self.config.bidirectional {
            let backward = self.read_one_way(pass, source, (embedded, &rows), &ranking, true);
            read = [0, 1].map(|part| pass.tape.beside(read[part], backward[part]));
        }
        let [states, summary] = read;
        pass.note(Tap::Memory, states);
        pass.note(Tap::Summary, summary);
        let projected = self.score.iter().map(|score| [score.keys(&mut pass.tape, states), states]).collect();
        Memory { states, summary: Some(summary), projected, source: source.clone() }
    }

    /// The state at every token, [tokens, hidden], and each example's last, [examples, hidden].
    fn read_one_way(
        &self,
        pass: &mut Pass,
        source: &Sequences,
        (embedded, rows): (Var, &[usize]),
        ranking: &Ranking,
        backward: bool,
    ) -> [Var; 2] {
        let weights = &self.encoders[usize::from(backward)];
        let hidden = self.config.encoder_hidden;
        let tape = &mut pass.tape;
        // Turns a time into a position, and a position into a time.
        let turned = |example: usize, index: usize| if backward { ranking.lengths[example] - 1 - index } else { index };
        let given = weights.project(tape, embedded);
        let zeros = tape.zeros(source.spans.len(), hidden);
        let (mut cell, mut states) = (weights.start(tape, zeros), Vec::new());
        for (time, running) in ranking.steps() {
            for state in cell.states_mut() {
                *state = tape.first_rows(*state, running.len());
            }
            let tokens = running.iter().map(|&example| rows[source.spans[example].start + turned(example, time)]);
            let given = tape.gather(given, tokens.collect());
            states.push(cell.step(tape, given));
        }
        let (mut every, mut last) = (Vec::new(), Vec::new());
        for (example, span) in source.spans.iter().enumerate() {
            let (len, rank) = (ranking.lengths[example], ranking.rank[example]);
            every.extend(
                (0..span.len).map(|position| (position < len).then(|| (states[turned(example, position)], rank))),
            );
            last.push(Some((states[len - 1], rank)));
        }
        [every, last].map(|places| tape.collect(places, hidden))
    }
}
