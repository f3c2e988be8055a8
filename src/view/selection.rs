//! The one selection that every view shares.

use crate::controller::{Inspection, Needs, Snapshot};
use crate::inspect::{HeadTrace, Measure, Phase, PhaseInfo, Trace, phases};
use crate::nn::{HeadId, Role};
use crate::scenario::{Cells, Chart, Hidden, ViewName, Zoom};

/// How far into a cell the Scores view has gone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    /// One query against every key.
    Row,
    /// One cell, a dimension a line.
    Terms,
    /// The row times the matrix that made one number of q, k or v.
    Product,
    /// A worked example's typed numbers.
    Numbers,
}

/// The order of the heads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Model,
    By(Measure),
    /// The one most missed first.
    Muted,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub view: ViewName,
    pub zoom: Zoom,
    pub cells: Cells,
    /// None is the first head of the last attention.
    pub head: Option<HeadId>,
    pub query: usize,
    /// None follows the row's heaviest key.
    pub key: Option<usize>,
    pub depth: Depth,
    pub vector: Role,
    pub dimension: usize,
    /// A line of the row-times-matrix.
    pub term: usize,
    /// (matrix, row, column) of a worked example.
    pub number: [usize; 3],
    /// A phase, and which of its boxes.
    pub phase: (Phase, usize),
    pub chart: Chart,
    pub log_axis: bool,
    pub smooth: bool,
    pub sort: Sort,
    pub maximized: Option<usize>,
    /// The variants that Compare shows; None is all.
    pub variants: Option<Vec<String>>,
    pub hidden: Vec<Hidden>,
}

impl Default for Selection {
    fn default() -> Self {
        Self {
            view: ViewName::Train,
            zoom: Zoom::Heads,
            cells: Cells::Weights,
            head: None,
            query: 0,
            key: None,
            depth: Depth::Row,
            vector: Role::Query,
            dimension: 0,
            term: 0,
            number: [0; 3],
            phase: (Phase::Tokens, 0),
            chart: Chart::default(),
            log_axis: true,
            smooth: true,
            sort: Sort::Model,
            maximized: None,
            variants: None,
            hidden: Vec::new(),
        }
    }
}

impl Selection {
    /// The selected head, or the nearest thing to it in another model.
    pub fn head_in<'a>(&self, trace: &'a Trace) -> Option<&'a HeadTrace> {
        let foremost = || trace.head(HeadId::foremost(trace.heads.iter().map(|head| head.id))?);
        self.head.and_then(|id| trace.head(id)).or_else(foremost)
    }

    /// The model's diagram, with the selected head's attention opened up.
    pub fn diagram(&self, inspection: &Inspection) -> Vec<PhaseInfo> {
        phases(&inspection.setup.model.config, self.head_in(&inspection.trace).map(|head| head.id.attention))
    }

    /// (query, key), within this head's grid.
    pub fn cell(&self, head: &HeadTrace) -> (usize, usize) {
        let query = self.query.min(head.weights.nrows() - 1);
        // Following the heaviest key would give away weights that a question has hidden.
        let heaviest =
            || if self.hidden.contains(&Hidden::Weights) { 0 } else { head.weights.row(query).transpose().imax() };
        (query, self.key.map_or_else(heaviest, |key| key.min(head.weights.ncols() - 1)))
    }

    /// The selected box of a diagram.
    pub fn stage(&self, stages: &[PhaseInfo]) -> usize {
        let (phase, nth) = self.phase;
        let own = stages.iter().enumerate().filter(|(_, stage)| stage.phase == phase).map(|(index, _)| index);
        own.take(nth + 1)
            .last()
            .or_else(|| stages.iter().position(|stage| stage.phase > phase))
            .unwrap_or(stages.len() - 1)
    }

    pub fn select_stage(&mut self, stages: &[PhaseInfo], index: usize) {
        let index = index.min(stages.len() - 1);
        self.phase =
            (stages[index].phase, stages[..index].iter().filter(|stage| stage.phase == stages[index].phase).count());
    }

    /// Whether Heads shows one grid, large.
    pub fn shows_one_grid(&self, snapshot: &Snapshot) -> bool {
        self.zoom != Zoom::Heads || snapshot.inspection.setup.model.heads().len() < 2
    }

    /// The variants and forks that Compare shows, each with a branch for each seed.
    pub fn groups(&self, snapshot: &Snapshot) -> Vec<Vec<usize>> {
        snapshot.groups(self.variants.as_deref())
    }

    pub fn needs(&self, snapshot: &Snapshot) -> Needs {
        let (heads, flow) = (self.view == ViewName::Heads, self.view == ViewName::Flow);
        let groups = if self.view == ViewName::Compare { self.groups(snapshot) } else { Vec::new() };
        Needs {
            gradients: (heads && self.cells == Cells::Gradients) || (flow && self.phase.0 >= Phase::Backward),
            probes: self.view == ViewName::Train,
            next_step: flow && self.phase.0 >= Phase::Clip,
            history: heads && self.shows_one_grid(snapshot),
            muting: heads,
            compared: groups.concat(),
        }
    }
}
