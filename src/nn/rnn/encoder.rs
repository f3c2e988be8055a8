//! Reads the source, one token after another, in one direction or both.

use super::cell::CellWeights;
use super::{Embedded, Ranking, Rnn};
use crate::nn::{Memory, Pass, Point, Sequences, Side};
use crate::tensor::{Tape, Var};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forward,
    Backward,
}

struct States {
    /// [tokens, hidden]
    at_each_token: Var,
    /// [examples, hidden]
    last: Var,
}

impl Rnn {
    /// Bahdanau et al. 2015, section 3.2: hⱼ = [→hⱼ; ←hⱼ].
    pub(super) fn read(&self, pass: &mut Pass, source: &Sequences) -> Memory {
        let embedded = self.embed(pass, Side::Source, source);
        let tape = &mut pass.tape;
        let mut states = self.read_one_way(tape, &self.forward_encoder, Direction::Forward, source, &embedded);
        if let Some(encoder) = &self.backward_encoder {
            let backward = self.read_one_way(tape, encoder, Direction::Backward, source, &embedded);
            states.at_each_token = tape.beside(states.at_each_token, backward.at_each_token);
            states.last = tape.beside(states.last, backward.last);
        }
        let memory = pass.hook(Point::Memory, states.at_each_token);
        let summary = pass.hook(Point::Summary, states.last);
        let keys_and_values = self.attention.iter().map(|attention| attention.keys_and_values(pass, memory)).collect();
        Memory { source: source.clone(), keys_and_values, summary: Some(summary), states: memory }
    }

    /// h ← f(h, x), from h = 0.
    fn read_one_way(
        &self,
        tape: &mut Tape,
        encoder: &CellWeights,
        direction: Direction,
        source: &Sequences,
        embedded: &Embedded,
    ) -> States {
        let hidden = self.config.encoder_hidden;
        let ranking = Ranking::new((0..source.len()).map(|example| source.unmasked(example)).collect());
        // Turns a time into a position, and a position into a time.
        let turned = |example: usize, index: usize| match direction {
            Direction::Forward => index,
            Direction::Backward => ranking.lengths[example] - 1 - index,
        };
        let all_tokens = encoder.project(tape, embedded.vectors);
        let zeros = tape.zeros(source.len(), hidden);
        let mut cell = encoder.start(tape, zeros);

        let mut by_time = Vec::new();
        for (time, running) in ranking.steps() {
            for state in cell.states_mut() {
                *state = tape.first_rows(*state, running.len());
            }
            let row = |&example: &usize| embedded.rows[source.spans[example].start + turned(example, time)];
            let token = tape.gather(all_tokens, running.iter().map(row).collect());
            by_time.push(cell.step(tape, token));
        }

        // From a matrix for each time back to a row for each token. Padding gets zeros.
        let mut at_each_token = Vec::new();
        let mut last = Vec::new();
        for (example, span) in source.spans.iter().enumerate() {
            let len = ranking.lengths[example];
            let rank = ranking.rank[example];
            let state = |position| (position < len).then(|| (by_time[turned(example, position)], rank));
            at_each_token.extend((0..span.len).map(state));
            last.push(Some((by_time[len - 1], rank)));
        }
        States { at_each_token: tape.collect(at_each_token, hidden), last: tape.collect(last, hidden) }
    }
}
