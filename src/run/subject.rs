//! From a typed "why?" to its tokens.

use itertools::Itertools;

use super::{InputChoice, Setup};
use crate::error::{Error, Result};
use crate::inspect::{Input, Subject, Trace, Why};
use crate::nn::Side;
use crate::scenario::Intervention;
use crate::task::Prompt;
use crate::text::counted;
use crate::tokens::{Example, Id};

impl Setup {
    /// About one of a trace's output tokens. A position past the end is the last.
    pub fn subject_of(&self, trace: &Trace, input: &Input, why: &Why) -> Result<Subject> {
        let position = why.position.min(trace.output_ids.len().saturating_sub(1));
        self.subject(trace.example.clone(), &trace.output_ids, input, &Why { position, ..why.clone() })
    }

    /// About the target that was given with the input.
    pub fn subject_of_target(&self, input: &Input, why: &Why) -> Result<Subject> {
        let outputs = self.tokenizer.batch([&input.example], input.padding).labels;
        self.subject(input.example.clone(), &outputs, input, why).map_err(Error::without_place)
    }

    /// About one row of a file. `usual` stands in for the columns that the file lacks.
    pub fn subject_of_row(&self, row: &Prompt, usual: &Why) -> Result<Subject> {
        let input = self.input(&InputChoice::Typed(row.probe()), 0);
        let cells = [Some(&row.input), row.target.as_ref(), row.against.as_ref(), row.patch_from.as_ref()];
        if let Some((name, _)) = ["input", "target", "against", "patch_from"]
            .iter()
            .zip(cells)
            .find(|(_, cell)| cell.is_some_and(String::is_empty))
        {
            return Err(Error::new(format!("its `{name}` is empty")));
        }
        let input = input.map_err(Error::without_place)?;
        self.check_patches(&[], &input)?;
        let subject = self.subject_of_target(&input, &row.why(usual))?;
        // Its difference is 0 whatever the model does, and would only pull the means down.
        if subject.against == Some(subject.token) {
            let shared = self.cut(Side::Target, &[subject.token as Id]);
            return Err(Error::new(format!("`target` and `against` have the same token here: {shared}")));
        }
        Ok(subject)
    }

    /// `outputs` is what the example's positions predict.
    pub fn subject(&self, mut example: Example, outputs: &[usize], input: &Input, why: &Why) -> Result<Subject> {
        self.require(self.can.run, "it has no token to explain")?;
        if !self.can.take_input {
            return Err(Error::new("a worked example ends at its context, so it has no token to explain"));
        }
        let position = why.position;
        let Some(&token) = outputs.get(position) else {
            let tokens = outputs.iter().map(|&id| id as Id).collect::<Vec<_>>();
            return Err(match outputs.len() {
                0 => match self.tokenizer.mask_token() {
                    Some(mask) => Error::new(format!("the input has no {mask}, so there is no token to explain")),
                    None => self.tokenizer.nothing_masked(),
                },
                count => Error::new(format!(
                    "there is no position {position}: the answer has {}, counted from 0: {}",
                    counted(count, "token"),
                    self.cut(Side::Target, &tokens)
                )),
            });
        };
        example.links.clear();
        // Under a causal mask, later tokens change nothing.
        if self.model.config.is_frozen() && !self.tokenizer.answers_at_once() {
            example.target.truncate(position + 1);
        }
        let prompt = input.typed.clone().unwrap_or_else(|| self.tokenizer.source_text(&example));
        // A classifier with one logit has it against 0.
        let usual = self.tokenizer.labels().filter(|labels| labels.is_one_score).map(|_| Ok(1 - token));
        let against =
            why.against.as_deref().map(|text| self.rival(&prompt, &example, text, position)).or(usual).transpose();
        let other = why.patch_from.as_deref().map(|text| self.other_source(text, &example)).transpose();
        let other =
            other.map_err(|error| error.under("patch_from"))?.map(|source| Example { source, ..example.clone() });
        Ok(Subject {
            example,
            padding: input.padding,
            position,
            token,
            against: against.map_err(|error| error.under("against"))?,
            other,
        })
    }

    /// The text's token at this position, or its only one.
    fn rival(&self, prompt: &str, example: &Example, text: &str, position: usize) -> Result<usize> {
        let (mut source, _) = self.tokenizer.read(Side::Source, prompt)?;
        let after_the_prompt = match self.tokenizer.labels() {
            Some(labels) => (labels.read(text)?, Vec::new()),
            None => self.tokenizer.read_target(prompt, &mut source, text)?,
        };
        // It must follow the very tokens that the answer follows.
        let (mut ids, unknown) =
            if source == example.source { after_the_prompt } else { self.tokenizer.read(Side::Target, text)? };
        if let Some(token) = unknown.first() {
            return Err(Error::new(format!("\"{token}\" is not in the vocabulary, so it has no logit")));
        }
        if ids.len() != 1 {
            ids.extend(self.tokenizer.markers.end.filter(|_| self.tokenizer.closes_targets()));
        }
        let missing =
            || Error::new(format!("\"{text}\" has no token at position {position}: {}", self.cut(Side::Target, &ids)));
        ids.get(if ids.len() == 1 { 0 } else { position }).map(|&id| id as usize).ok_or_else(missing)
    }

    /// Refuses one whose positions do not match the example's.
    fn other_source(&self, text: &str, example: &Example) -> Result<Vec<Id>> {
        let (other, _) = self.task_for_input()?.read_input(text)?;
        let both = [&example.source, &other];
        let [own, theirs] = both.map(|ids| self.cut(Side::Source, ids));
        if other.len() != example.source.len() {
            let [own_count, count] = both.map(|ids| counted(ids.len(), "token"));
            return Err(Error::new(format!(
                "patching needs texts of equal length, but the input has {own_count} ({own}) and the other has {count} ({theirs})"
            )));
        }
        if !other
            .iter()
            .zip(&example.source)
            .all(|(a, b)| self.tokenizer.is_mask_token(*a) == self.tokenizer.is_mask_token(*b))
        {
            let mask = self.tokenizer.mask_token().unwrap_or_default();
            return Err(Error::new(format!("patching needs each {mask} in the same place: ({own}) and ({theirs})")));
        }
        Ok(other)
    }

    /// For the scenario's interventions and these.
    pub fn check_patches(&self, extra: &[Intervention], input: &Input) -> Result<()> {
        let mut texts = self.scenario.interventions.iter().chain(extra).filter_map(|one| one.from.as_deref());
        texts.try_for_each(|text| self.other_source(text, &input.example).map(drop))
    }

    /// `a|red|fox`
    fn cut(&self, side: Side, ids: &[Id]) -> String {
        ids.iter().map(|&id| self.tokenizer.token(side, id as usize)).join("|")
    }
}
