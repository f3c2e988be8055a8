//! The selection that every view shares. What only one view needs is in that view's folder.

use super::{Sort, ViewName, clamped, sorted_heads};
use crate::controller::Snapshot;
use crate::inspect::{HeadTrace, Switches, Trace};
use crate::nn::{HeadId, Role};
use crate::run::Minus;
use crate::scenario::{Chart, Hidden, PanelName, Picture, Pointer, Probe};

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub view: ViewName,
    /// None, or one that the view does not have, is the view's first.
    pub picture: Option<Picture>,
    pub branch: usize,
    /// None is the first head of the last attention.
    pub head: Option<HeadId>,
    pub query: usize,
    /// None follows the row's heaviest key.
    pub key: Option<usize>,
    pub vector: Role,
    pub dimension: usize,
    pub sort: Sort,
    pub switches: Switches,
    /// What a grid of changes subtracts. None is step 0.
    pub minus: Option<Minus>,
    /// An input that a view has asked to be followed, until that is done.
    pub wanted_input: Option<Probe>,
    pub chart: Chart,
    /// In place of the chart, among those that a recording names.
    pub curve: Option<String>,
    pub log_axis: bool,
    pub log_steps: bool,
    pub smooth: bool,
    /// What the two numbers of a value stand for.
    pub value_axes: Option<[String; 2]>,
    pub maximized: Option<usize>,
    /// The variants that are shown side by side; None is all.
    pub variants: Option<Vec<String>>,
    pub hidden: Vec<Hidden>,
    /// The only ones to show. None is all.
    pub panels: Option<Vec<PanelName>>,
    /// The slide's, until the learner selects something else.
    pub pointer: Option<Pointer>,
}

impl Default for Selection {
    fn default() -> Self {
        Self {
            view: ViewName::Train,
            picture: None,
            branch: 0,
            head: None,
            query: 0,
            key: None,
            vector: Role::Query,
            dimension: 0,
            sort: Sort::Model,
            switches: Switches::default(),
            minus: None,
            wanted_input: None,
            chart: Chart::default(),
            curve: None,
            log_axis: true,
            log_steps: false,
            smooth: true,
            value_axes: None,
            maximized: None,
            variants: None,
            hidden: Vec::new(),
            panels: None,
            pointer: None,
        }
    }
}

impl Selection {
    /// The selected head, or the nearest thing to it in another model.
    pub fn head_in<'a>(&self, trace: &'a Trace) -> Option<&'a HeadTrace> {
        let foremost = || trace.head(HeadId::foremost(trace.heads.iter().map(|head| head.id))?);
        self.head.and_then(|id| trace.head(id)).or_else(foremost)
    }

    /// To hide the softmax or the shares is to hide the weights, but not the scores.
    pub fn hides(&self, part: Hidden) -> bool {
        let covers_weights = |hidden: &Hidden| matches!(hidden, Hidden::Softmax | Hidden::Shares);
        self.hidden.contains(&part) || (part == Hidden::Weights && self.hidden.iter().any(covers_weights))
    }

    /// (query, key), within this head's grid.
    pub fn cell(&self, head: &HeadTrace) -> (usize, usize) {
        let query = self.query.min(head.weights.nrows() - 1);
        // Following the heaviest key would give away weights that a question has hidden.
        let heaviest = || {
            if self.hides(Hidden::Weights) { 0 } else { head.reweighted(self.switches).row(query).transpose().imax() }
        };
        (query, self.key.map_or_else(heaviest, |key| key.min(head.weights.ncols() - 1)))
    }

    /// The variants and forks that Compare shows, each with a branch for each seed.
    pub fn groups(&self, snapshot: &Snapshot) -> Vec<Vec<usize>> {
        snapshot.groups(self.variants.as_deref())
    }

    /// The token whose query, key or value is selected.
    pub fn row_of_vector(&self, head: &HeadTrace) -> usize {
        let (query, key) = self.cell(head);
        if self.vector == Role::Query { query } else { key }
    }

    pub fn picture_among(&self, own: &[Picture]) -> Picture {
        self.picture.filter(|picture| own.contains(picture)).unwrap_or(own[0])
    }

    /// What the arrow keys do in a grid. In running text, queries lie across.
    pub fn move_in_grid(&mut self, trace: &Trace, across: isize, down: isize) {
        let Some(head) = self.head_in(trace) else { return };
        let is_text = matches!(self.picture, Some(Picture::Words | Picture::Lines));
        let (across, down) = if is_text { (down, across) } else { (across, down) };
        let (query, key) = self.cell(head);
        self.query = clamped(query, down, head.queries.nrows());
        // Until a column is chosen, the selection follows each row's heaviest key.
        self.key = (across != 0 || self.key.is_some()).then(|| clamped(key, across, head.keys.nrows()));
    }

    /// What the arrow keys do where each attention is a row, and each head a column.
    pub fn move_among_layers(&mut self, snapshot: &Snapshot, across: isize, down: isize) {
        let Some(HeadId { attention, head }) = self.head_in(&snapshot.inspection.trace).map(|head| head.id) else {
            return;
        };
        let attentions = snapshot.inspection.trace.attentions();
        let row = attentions.iter().position(|(id, _)| *id == attention).unwrap_or(0);
        let (attention, heads) = attentions[clamped(row, down, attentions.len())];
        self.head = Some(HeadId { attention, head: clamped(head, across, heads) });
    }

    /// `to` gives the new place in the heads' shown order, from the old place and their count.
    pub fn move_head(&mut self, snapshot: &Snapshot, to: impl Fn(usize, usize) -> usize) {
        let trace = &snapshot.inspection.trace;
        let order = sorted_heads(snapshot, self.sort);
        let selected = self.head_in(trace).map(|head| head.id);
        if let Some(at) = order.iter().position(|&index| Some(trace.heads[index].id) == selected) {
            self.head = Some(trace.heads[order[to(at, order.len())]].id);
        }
    }
}
