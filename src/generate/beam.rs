//! Beam search. Each round tries every next token after every open answer, and keeps the K likeliest results.
//! One that ends in `<eos>` is finished, and leaves the beam.

use super::{Decoding, Generated, Generation, NextTokens, Wanted, likeliest};
use crate::nn::{Batch, Memory, Pass};
use crate::tokens::Id;

/// In each round, beyond those that are kept.
const DROPPED_TO_SHOW: usize = 2;

/// An open answer with one more token.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// The open answer's place in the round before.
    pub parent: usize,
    pub token: Id,
    /// Of the whole answer so far.
    pub log_probability: f64,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Open,
    Finished,
    /// Not among the K likeliest, or too unlikely ever to pass a finished answer.
    Dropped,
}

/// The search for one input.
#[derive(Default)]
struct Search<'a> {
    prompt: &'a [usize],
    picked: &'a [Id],
    room: usize,
    /// Each round's candidates, the likeliest first.
    rounds: Vec<Vec<Candidate>>,
    /// The open ones' places in the last round.
    open: Vec<usize>,
    /// The best finished answer so far, and its score.
    best: Option<(Generated, f64)>,
}

impl Generation<'_> {
    pub(super) fn beam_search(
        &self,
        pass: &mut Pass,
        memory: Option<&Memory>,
        batch: &Batch,
        wanted: &[Wanted],
    ) -> Vec<Generated> {
        let start = pass.tape.mark();
        let begin = |one: &Wanted<'_>| {
            let prompt = batch.prompt(one.example);
            Search { prompt, room: self.room(prompt.len()), open: vec![0], ..Search::default() }
        };
        let mut searches: Vec<Search> = wanted.iter().map(|one| Search { picked: one.picked, ..begin(one) }).collect();
        let mut decoder = self.decoder(pass, memory, batch, wanted, self.width());
        loop {
            // One token past the block tells the decoder that its window has begun to slide.
            let most = self.block.map_or(usize::MAX, |block| block + 1);
            let sequences: Vec<Vec<usize>> = searches.iter().flat_map(|search| search.open_sequences(most)).collect();
            if sequences.is_empty() {
                break;
            }
            let features = decoder.step(pass, memory, &sequences);
            let next = self.next_tokens(pass, features);
            let mut parents = Vec::new();
            let mut first_row = 0;
            for search in searches.iter_mut().filter(|search| !search.open.is_empty()) {
                let rows = search.open.len();
                parents.extend(search.advance(self, &next, first_row));
                first_row += rows;
            }
            decoder.select(pass, &parents);
        }
        let mut answers: Vec<Generated> = searches.into_iter().map(|search| search.finish(self.is_shown)).collect();
        for (answer, one) in answers.iter_mut().zip(wanted).filter(|_| self.is_shown) {
            pass.tape.rewind(start);
            let again = [Wanted { picked: &answer.ids(), ..*one }];
            let greedy = Generation { decoding: Decoding::default(), ..*self };
            answer.logits = greedy.token_by_token(pass, memory, batch, &again).remove(0).logits;
        }
        answers
    }

    /// The most answers that are open at once for one input: the beam, unless there are not so many answers.
    pub fn width(&self) -> usize {
        let possible = self.model.output_size().saturating_pow(self.max_tokens.saturating_sub(1).min(64) as u32);
        self.decoding.beam().min(possible)
    }
}

impl Search<'_> {
    /// One round, from this search's rows of `next`. Returns the row that each open answer goes on from.
    fn advance(&mut self, generation: &Generation, next: &NextTokens, first_row: usize) -> Vec<usize> {
        let Generation { decoding, markers, .. } = generation;
        let length = self.rounds.len() + 1;
        let mut candidates = self.candidates(generation, next, first_row);
        let mut parents = Vec::new();
        self.open.clear();
        for (place, (row, candidate)) in candidates.iter_mut().enumerate().take(decoding.beam()) {
            let Candidate { parent, token, log_probability, .. } = *candidate;
            // More tokens only lower a probability, so the most that an open answer can hope for is the mildest penalty.
            let ends = markers.is_end(token);
            let hope = decoding.score(log_probability, if ends { length } else { self.room });
            let can_win = self.best.as_ref().is_none_or(|(_, best)| hope > *best);
            if ends {
                candidate.fate = Fate::Finished;
                if can_win {
                    self.best = Some((
                        Generated {
                            tokens: self.tokens(parent),
                            closing: Some(token),
                            log_probability,
                            ..Generated::default()
                        },
                        hope,
                    ));
                }
            } else if can_win && (length < self.room || self.best.is_none()) {
                candidate.fate = Fate::Open;
                if length < self.room {
                    self.open.push(place);
                    parents.push(*row);
                }
            }
        }
        self.rounds.push(candidates.into_iter().map(|(_, candidate)| candidate).collect());
        parents
    }

    /// The likeliest first, each with its row of the decoder.
    fn candidates(&self, generation: &Generation, next: &NextTokens, first_row: usize) -> Vec<(usize, Candidate)> {
        let count = generation.decoding.beam() + if generation.is_shown { DROPPED_TO_SHOW } else { 0 };
        let mut candidates = Vec::new();
        for (&parent, row) in self.open.iter().zip(first_row..) {
            let so_far = self.rounds.last().map_or(0.0, |round| round[parent].log_probability);
            let tokens = match self.picked.get(self.rounds.len()) {
                Some(&picked) => vec![picked],
                None => likeliest(next.logits.row(row), count, generation.markers),
            };
            for token in tokens {
                let log_probability = so_far + next.log_probability(row, token);
                candidates.push((row, Candidate { parent, token, log_probability, fate: Fate::Dropped }));
            }
            // A wide beam over a large vocabulary would otherwise hold their product.
            if candidates.len() > 4 * count {
                keep_likeliest(&mut candidates, count);
            }
        }
        keep_likeliest(&mut candidates, count);
        candidates
    }

    /// Those that lead to this place in the last round, the last first.
    fn tokens_back(&self, place: usize) -> impl Iterator<Item = Id> {
        self.rounds.iter().rev().scan(place, |place, round| {
            let Candidate { parent, token, .. } = round[*place];
            *place = parent;
            Some(token)
        })
    }

    fn tokens(&self, place: usize) -> Vec<Id> {
        let mut tokens: Vec<Id> = self.tokens_back(place).collect();
        tokens.reverse();
        tokens
    }

    /// The last `most` tokens of each open answer, with its prompt.
    fn open_sequences(&self, most: usize) -> impl Iterator<Item = Vec<usize>> {
        self.open.iter().map(move |&place| {
            let generated = self.tokens_back(place).map(|token| token as usize);
            let mut sequence: Vec<usize> = generated.chain(self.prompt.iter().rev().copied()).take(most).collect();
            sequence.reverse();
            sequence
        })
    }

    /// A finished answer beats any that was cut.
    fn finish(self, is_shown: bool) -> Generated {
        let log_probability = self.rounds.last().map_or(0.0, |round| round[0].log_probability);
        let cut = Generated { tokens: self.tokens(0), cut: true, log_probability, ..Generated::default() };
        let answer = self.best.map_or(cut, |(finished, _)| finished);
        Generated { rounds: if is_shown { self.rounds } else { Vec::new() }, ..answer }
    }
}

fn keep_likeliest(candidates: &mut Vec<(usize, Candidate)>, count: usize) {
    candidates.sort_by(|(_, a), (_, b)| b.log_probability.total_cmp(&a.log_probability));
    candidates.truncate(count);
}
