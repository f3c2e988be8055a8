//! What the screen asks for, and what it gets.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use nalgebra::DMatrix;

use super::{ExamplesNeeds, Sightings, Survey, SurveyNeeds, Sweeps, WhyNeeds};
use crate::generate::{Decoding, Generated};
use crate::inspect::{Checkpoint, DecodingOptions, Difference, Explanation, Input, Mean, Measure, Switches, Trace};
use crate::lesson::Page;
use crate::nn::{HeadId, Hook};
use crate::run::{Branch, Followed, InputChoice, Journal, Measured, Minus, Plan, Record, SettingChange, Setup};
use crate::scenario::Probe;
use crate::task::Task;
use crate::train::{Evaluation, StepMetrics};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub branch: usize,
    pub followed: Followed,
    pub decoding_options: DecodingOptions,
    pub needs: Needs,
    /// The slide whose figures and focus are wanted.
    pub page: Option<Arc<Page>>,
}

/// What only some views show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Needs {
    pub gradients: bool,
    pub probes: bool,
    pub next_step: bool,
    pub history: bool,
    pub muting: bool,
    /// Every checkpoint of a pretrained model measured.
    pub curves: bool,
    pub why: Option<WhyNeeds>,
    pub survey: Option<SurveyNeeds>,
    pub examples: Option<ExamplesNeeds>,
    /// What to subtract from the grids.
    pub minus: Option<Minus>,
    /// Only those that change the trace itself.
    pub switches: Switches,
    /// Branches to show beside the selected one.
    pub compared: Vec<usize>,
}

/// Something that happened, for the screen to act on or to word, once.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Done,
    /// The words of a job that the screen wrote itself.
    Said(String),
    Failed(String),
    /// To this many steps.
    GoingOn(usize),
    CannotTrain,
    Drifted,
    Diverged {
        branch: usize,
        at: usize,
    },
    /// A validation example, and its place among the wrong ones.
    Mistake {
        index: usize,
        rank: usize,
        of: usize,
    },
    /// Among so many inputs.
    NoMistakes(usize),
    Forked {
        branch: usize,
        name: String,
        parent: String,
        step: usize,
    },
    Saved(PathBuf),
    /// Saving would replace another run, or a later version of this one.
    InTheWay {
        path: PathBuf,
        was_its_own: bool,
    },
    /// The head that has the slide's role.
    Focus(HeadId),
}

/// What the model writes on its own for one input.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub input: Input,
    pub generated: Generated,
}

impl Answer {
    /// None where no right answer is known.
    pub fn is_right(&self) -> Option<bool> {
        (!self.input.answers.is_empty() && !self.input.is_open_ended)
            .then(|| !self.generated.cut && self.input.answers.contains(&self.generated.tokens))
    }
}

/// One branch at one step, on one input.
pub struct Inspection {
    pub branch: usize,
    pub step: usize,
    pub setup: Arc<Setup>,
    pub input: InputChoice,
    pub hooks: Vec<Hook>,
    pub answer: Answer,
    pub trace: Trace,
    /// Why the trace is empty.
    pub problem: Option<String>,
    pub probes: Vec<Answer>,
    /// The next step's figures, and the same input after its update.
    pub next_step: Option<(StepMetrics, Trace)>,
    pub compared: Vec<Compared>,
    /// Where it was asked for: why one of the trace's tokens, or what is wrong with the question.
    pub why: Option<Result<Arc<Explanation>, String>>,
    pub difference: Option<Result<Subtraction, String>>,
}

/// The trace's grids minus those of another step or variant.
pub struct Subtraction {
    pub minus: Minus,
    pub heads: Difference,
    pub(super) other: (Checkpoint, Vec<Hook>),
}

/// Another branch on the same input. The answer and the trace are empty if it cannot read that.
#[derive(Default)]
pub struct Compared {
    pub branch: usize,
    pub answer: Answer,
    pub trace: Trace,
}

impl Inspection {
    /// Empty for a worked example, and a recorded input's name.
    pub fn input_text(&self) -> String {
        let text = |task: &Arc<Task>| task.tokenizer.source_text(&self.answer.input.example);
        self.setup.task.as_ref().map(text).or(self.answer.input.typed.clone()).unwrap_or_default()
    }

    pub fn explanation(&self) -> Option<&Arc<Explanation>> {
        self.why.as_ref()?.as_ref().ok()
    }

    pub fn subtraction(&self) -> Option<&Subtraction> {
        self.difference.as_ref()?.as_ref().ok()
    }

    /// How its answer was generated.
    pub fn decoding(&self) -> Decoding {
        self.setup.unweighted().generation_for(&self.answer.input).decoding
    }

    /// The shown input as if it had been typed, with its target where that is known.
    pub fn as_probe(&self) -> Option<Probe> {
        let input = &self.answer.input;
        let Some(task) = &self.setup.task else {
            return Some(Probe { input: input.typed.clone().filter(|name| !name.is_empty())?, ..Probe::default() });
        };
        let probe = task.as_probe(&input.example);
        Some(Probe { target: probe.target.filter(|_| !input.answers.is_empty()), ..probe })
    }

    pub(super) fn empty(setup: Arc<Setup>) -> Self {
        let (hooks, answer, trace, probes, compared) = Default::default();
        Self {
            branch: 0,
            step: 0,
            setup,
            input: InputChoice::Probe(0),
            hooks,
            answer,
            trace,
            problem: None,
            probes,
            next_step: None,
            compared,
            why: None,
            difference: None,
        }
    }
}

/// (step, every head's weights) for the shown input.
pub type Past = Vec<(usize, Vec<DMatrix<f32>>)>;

/// Slower things, worked out while the run stands still.
#[derive(Clone, Default)]
pub struct Details {
    /// At this very step, with the interventions.
    pub measured: Option<Arc<Measured>>,
    /// The same for the compared branches, in their order.
    pub compared: Vec<(usize, Arc<Evaluation>)>,
    /// The [`Setup::headline`] measure with each head muted, for as many heads as are done.
    pub muted: Vec<f64>,
    pub history: Option<Arc<Past>>,
    pub sweeps: Sweeps,
    /// As far as the one that is asked for has got.
    pub survey: Option<Arc<Survey>>,
    pub examples: Option<Arc<Sightings>>,
    /// The slide's figures so far.
    pub figures: Vec<Result<f64, String>>,
    pub(super) focused: bool,
}

impl Details {
    pub(super) fn forget_measures(&mut self) {
        (self.measured, self.compared, self.muted) = Default::default();
    }
}

#[derive(Clone)]
pub struct BranchSnapshot {
    pub name: String,
    pub setup: Arc<Setup>,
    pub record: Record,
    pub planned_steps: usize,
    pub parent: Option<(String, usize)>,
    pub changes: Vec<SettingChange>,
    pub has_diverged: bool,
    pub drifted: bool,
}

impl BranchSnapshot {
    pub fn of(branch: &Branch) -> Self {
        Self {
            name: branch.name.clone(),
            setup: branch.latest().clone(),
            record: branch.record.clone(),
            planned_steps: branch.planned_steps(),
            parent: branch.parent.clone(),
            changes: branch.changes.clone(),
            has_diverged: branch.diverged.is_some(),
            drifted: branch.drifted,
        }
    }
}

/// All that a frame is drawn from. Nothing in it changes.
#[derive(Clone)]
pub struct Snapshot {
    pub plan: Arc<Plan>,
    pub branches: Vec<BranchSnapshot>,
    pub journal: Journal,
    pub inspection: Arc<Inspection>,
    pub step: usize,
    pub heading_to: Option<usize>,
    pub pace: f64,
    pub details: Details,
    /// The slide that `details.figures` belong to.
    pub page: Option<Arc<Page>>,
}

impl Snapshot {
    pub fn branch(&self) -> &BranchSnapshot {
        &self.branches[self.inspection.branch]
    }

    /// Why the figures that the view asked for cannot be had.
    pub fn problem_of_the_view(&self) -> Option<String> {
        let Inspection { why, difference, .. } = &*self.inspection;
        let of_why = why.as_ref().and_then(|why| why.as_ref().err());
        let of_difference = difference.as_ref().and_then(|difference| difference.as_ref().err());
        let of_tokens = self.details.sweeps.attributions.as_ref().and_then(|own| own.as_ref().err());
        of_why.or(of_difference).or(of_tokens).cloned().or_else(|| self.details.survey.as_ref()?.problem())
    }

    pub fn planned_steps(&self) -> usize {
        self.branches.iter().map(|branch| branch.planned_steps).max().unwrap_or(0)
    }

    /// A branch's measures at this step if they are ready, or else the latest recorded before it.
    pub fn evaluation_of(&self, branch: usize) -> Option<&Evaluation> {
        let selected = self
            .details
            .measured
            .as_ref()
            .filter(|_| branch == self.inspection.branch)
            .map(|measured| &measured.evaluation);
        let compared =
            self.details.compared.iter().find(|(index, _)| *index == branch).map(|(_, evaluation)| evaluation);
        let BranchSnapshot { setup, record, .. } = &self.branches[branch];
        let recorded = match setup.timeline.saved_at(self.step) {
            Some(saved) => record.evaluation_at(saved),
            None => record.evaluation_by(self.step),
        };
        selected.or(compared).or(recorded).map(|evaluation| &**evaluation)
    }

    /// None unless each of these branches has the measure.
    pub fn over_seeds(&self, seeds: &[usize], measure: Measure) -> Option<Mean> {
        Mean::of(seeds.iter().map(|&branch| self.evaluation_of(branch)?.get(measure)).collect::<Option<Vec<_>>>()?)
    }

    pub fn evaluation(&self) -> Option<&Evaluation> {
        self.evaluation_of(self.inspection.branch)
    }

    /// The place of a branch's variant among them all, which gives it one mark and colour on every slide.
    pub fn series(&self, branch: usize) -> usize {
        self.groups(None).iter().position(|seeds| seeds.contains(&branch)).unwrap_or(0)
    }

    /// Each variant or fork with its branches, one for each seed. `only` narrows them by name.
    pub fn groups(&self, only: Option<&[String]>) -> Vec<Vec<usize>> {
        let mut groups: IndexMap<&str, Vec<usize>> = IndexMap::new();
        for (index, branch) in self.branches.iter().enumerate() {
            if only.is_none_or(|names| names.contains(&branch.name)) {
                groups.entry(&branch.name).or_default().push(index);
            }
        }
        groups.into_values().collect()
    }
}
