//! One question over the rows of a file. Each slice does a few, so the picture fills in.

use std::sync::Arc;
use std::time::Instant;

use super::{Controller, Job, SLICE, Urgency};
use crate::error::Result;
use crate::inspect::{Figures, HeadExamples, Wanted, Why};
use crate::nn::HeadId;
use crate::run::InputChoice;
use crate::task::Prompts;

const REMEMBERED: usize = 4;
const MOST_EXAMPLES: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct SurveyNeeds {
    pub prompts: Arc<Prompts>,
    /// For the columns that the file lacks.
    pub why: Why,
    pub wanted: Wanted,
}

/// Why, for each row so far.
#[derive(Clone)]
pub struct Survey {
    pub asked: SurveyNeeds,
    /// With each one's place among the prompts.
    pub rows: Vec<(usize, Arc<Figures>)>,
    /// (line, why)
    pub left_out: Vec<(usize, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExamplesNeeds {
    pub prompts: Arc<Prompts>,
    pub head: HeadId,
}

/// What one head did in each line so far.
#[derive(Clone)]
pub struct Sightings {
    pub asked: ExamplesNeeds,
    pub found: HeadExamples,
    pub left_out: usize,
}

impl Survey {
    pub fn done(&self) -> usize {
        self.rows.len() + self.left_out.len()
    }

    /// Some once it is clear that no row can be used.
    pub fn problem(&self) -> Option<String> {
        let (line, why) = self.left_out.first().filter(|_| self.left_out.len() == self.asked.prompts.rows.len())?;
        Some(t!("no row of {} can be used; on line {line}, {why}", self.asked.prompts.file, line, why))
    }
}

impl Sightings {
    pub fn done(&self) -> usize {
        self.found.inputs + self.left_out
    }
}

impl Controller {
    pub(super) fn survey(&self) -> Option<&Arc<Survey>> {
        self.surveys.iter().find(|survey| Some(&survey.asked) == self.request.needs.survey.as_ref())
    }

    pub(super) fn sightings(&self) -> Option<&Arc<Sightings>> {
        self.details.examples.as_ref().filter(|known| Some(&known.asked) == self.request.needs.examples.as_ref())
    }
}

pub struct SurveyJob;

impl Job for SurveyJob {
    fn urgency(&self, controller: &Controller) -> Option<Urgency> {
        let rows = controller.request.needs.survey.as_ref()?.prompts.rows.len();
        controller.survey().is_none_or(|survey| survey.done() < rows).then_some(Urgency::WhenSettled)
    }

    fn do_slice(&self, controller: &mut Controller) -> Result<()> {
        let Some(asked) = controller.request.needs.survey.clone() else { return Ok(()) };
        let begun = controller.survey().map(|survey| Survey::clone(survey));
        let mut survey = begun.unwrap_or(Survey { asked: asked.clone(), rows: Vec::new(), left_out: Vec::new() });
        let (checkpoint, shown, start) = (controller.branch_mut().checkpoint(), &controller.shown, Instant::now());
        for (index, row) in asked.prompts.rows.iter().enumerate().skip(survey.done()) {
            let subject = shown.setup.subject_of_row(row, &asked.why);
            match subject.and_then(|subject| checkpoint.figures(subject, &asked.wanted, &shown.hooks, drop)) {
                Ok(figures) => survey.rows.push((index, Arc::new(figures))),
                Err(why) => survey.left_out.push((row.line, why.to_string())),
            }
            if start.elapsed() > SLICE {
                break;
            }
        }
        controller.surveys.retain(|known| known.asked != asked);
        controller.surveys.insert(0, Arc::new(survey));
        controller.surveys.truncate(REMEMBERED);
        Ok(())
    }
}

pub struct ExamplesJob;

impl Job for ExamplesJob {
    fn urgency(&self, controller: &Controller) -> Option<Urgency> {
        let rows = controller.request.needs.examples.as_ref()?.prompts.rows.len();
        controller.sightings().is_none_or(|known| known.done() < rows).then_some(Urgency::WhenSettled)
    }

    fn do_slice(&self, controller: &mut Controller) -> Result<()> {
        let Some(asked) = controller.request.needs.examples.clone() else { return Ok(()) };
        let begun = controller.sightings().map(|known| Sightings::clone(known));
        let mut sightings =
            begun.unwrap_or(Sightings { asked: asked.clone(), found: HeadExamples::default(), left_out: 0 });
        let (checkpoint, shown, start) = (controller.branch_mut().checkpoint(), &controller.shown, Instant::now());
        for (index, row) in asked.prompts.rows.iter().enumerate().skip(sightings.done()) {
            let input = shown.setup.input(&InputChoice::Typed(row.probe()), 0);
            match input.and_then(|input| checkpoint.sighting(&input, asked.head, false, &shown.hooks)) {
                Ok(sighting) => sightings.found.add(index, sighting, MOST_EXAMPLES),
                Err(_) => sightings.left_out += 1,
            }
            if start.elapsed() > 4 * SLICE {
                break;
            }
        }
        controller.details.examples = Some(Arc::new(sightings));
        Ok(())
    }
}
