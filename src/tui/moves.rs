//! Keys and clicks that change the selection.

use ratatui::layout::Rect;

use super::explorer::Explorer;
use super::keys::Action;
use crate::error::{Error, Result};
use crate::run::Input;
use crate::scenario::{Cells, Measure, ModelSpec, Named, ViewName, Zoom};
use crate::view::curves::charts;
use crate::view::{self, Depth, Hit, Sort};

/// `at` moved by `by`, staying within `0..count`.
fn clamped(at: usize, by: isize, count: usize) -> usize {
    at.min(count.saturating_sub(1)).saturating_add_signed(by).min(count.saturating_sub(1))
}

/// `at` moved by `by`, going round.
fn wrapped(at: usize, by: isize, count: usize) -> usize {
    (at as isize + by).rem_euclid(count.max(1) as isize) as usize
}

fn next_of<T: Copy + PartialEq>(all: &[T], now: T, by: isize) -> T {
    all[all.iter().position(|one| *one == now).map_or(0, |at| wrapped(at, by, all.len()))]
}

impl Explorer {
    pub(super) fn change_selection(&mut self, action: Action, hits: &[(Rect, Hit)]) -> Result<String> {
        let (selection, setup) = (&mut self.selection, self.scene.look.setup.clone());
        match action {
            Action::Move(across, down) => self.arrow(across, down, hits),
            Action::ZoomIn => self.zoom_in(),
            Action::ZoomOut => self.zoom_out(),
            Action::View(view) => self.show(view),
            Action::NextView(by) => self.show(next_of(ViewName::ALL, self.selection.view, by)),
            Action::Maximize => {
                selection.maximized = Some(selection.maximized.map_or(0, |panel| panel + 1))
                    .filter(|panel| *panel < view::panel_count(selection.view))
            }
            Action::Head(by) => self.move_head(|at, count| wrapped(at, by, count)),
            Action::Variant(_) if self.scene.branches.len() == 1 => {
                return Ok("there is only one variant; f forks it".into());
            }
            Action::Variant(by) => self.branch = wrapped(self.branch, by, self.scene.branches.len()),
            Action::Chart(by) => selection.chart = next_of(&charts(), selection.chart, by),
            Action::LogAxis => selection.log_axis ^= true,
            Action::Smooth => {
                selection.smooth ^= true;
                return Ok(if selection.smooth { "smoothed, with the raw range behind it" } else { "raw" }.into());
            }
            Action::Cells => {
                (selection.cells, selection.zoom) = (next_of(Cells::ALL, selection.cells, 1), Zoom::Grid);
                self.show(ViewName::Heads);
            }
            Action::Sort => {
                let all: Vec<Sort> =
                    [Sort::Model, Sort::Muted].into_iter().chain(Measure::OF_HEADS.map(Sort::By)).collect();
                (selection.sort, selection.zoom) = (next_of(&all, selection.sort, 1), Zoom::Heads);
                self.show(ViewName::Heads);
            }
            Action::Edit if setup.task.is_some() => {
                return Err(Error::new("only a worked example's numbers can be edited: try `attnlab by-hand`"));
            }
            Action::Edit => {
                (selection.view, selection.depth) =
                    (ViewName::Scores, if selection.depth == Depth::Numbers { Depth::Row } else { Depth::Numbers })
            }
            Action::Probe(_) | Action::BatchRow | Action::Prefix if setup.task.is_none() => {
                return Ok("a worked example has no input but its own numbers".into());
            }
            Action::Probe(by) => {
                let shown = self
                    .scene
                    .look
                    .probes
                    .iter()
                    .position(|probe| probe.subject.example == self.scene.look.answer.subject.example);
                let at = if let Input::Probe(index) = self.input { Some(index) } else { shown };
                self.set_input(Input::Probe(at.map_or(0, |at| wrapped(at, by, setup.probes.len()))));
            }
            Action::BatchRow => {
                let row =
                    if let Input::Example(row) = self.input { wrapped(row, 1, setup.scenario.train.batch) } else { 0 };
                self.set_input(Input::Example(row));
                return Ok(format!("following row {row} of the next step's batch; [ and ] go back to the probes"));
            }
            Action::Prefix if self.scene.look.answer.subject.answers.is_empty() => {
                return Ok("no right answer is known for this input: give one with / and Tab".into());
            }
            Action::Prefix => {
                self.on_its_own ^= true;
                return Ok(if self.on_its_own {
                    "the grids show the model writing on its own"
                } else {
                    "the grids show the model given the true prefix"
                }
                .into());
            }
            _ => {}
        }
        Ok(String::new())
    }

    pub(super) fn set_input(&mut self, input: Input) {
        // A wrong example was shown as the model wrote it; the next input starts afresh.
        self.on_its_own &= !matches!(self.input, Input::Held(_));
        (self.input, self.selection.key) = (input, None);
    }

    fn show(&mut self, view: ViewName) {
        (self.selection.view, self.selection.maximized, self.selection.depth) = (view, None, Depth::Row);
    }

    fn zoom_in(&mut self) {
        match (self.selection.view, self.selection.depth) {
            (ViewName::Train, _) => {
                self.selection.zoom = Zoom::Heads;
                self.show(ViewName::Heads);
            }
            (ViewName::Heads, _) if !self.selection.shows_one_grid(&self.scene) => self.selection.zoom = Zoom::Grid,
            (ViewName::Heads | ViewName::Flow, _) => self.show(ViewName::Scores),
            (ViewName::Scores, Depth::Row) => self.selection.depth = Depth::Terms,
            (ViewName::Scores, Depth::Terms) => self.selection.depth = Depth::Product,
            (ViewName::Scores, _) => {}
            (ViewName::Compare, _) => self.show(ViewName::Train),
        }
    }

    fn zoom_out(&mut self) {
        match (self.selection.view, self.selection.depth) {
            _ if self.selection.maximized.is_some() => self.selection.maximized = None,
            (ViewName::Scores, Depth::Product) => self.selection.depth = Depth::Terms,
            (ViewName::Scores, Depth::Terms | Depth::Numbers) => self.selection.depth = Depth::Row,
            (ViewName::Scores, Depth::Row) => {
                self.selection.zoom = Zoom::Grid;
                self.show(ViewName::Heads);
            }
            (ViewName::Heads, _) if self.selection.zoom != Zoom::Heads && self.scene.look.trace.heads.len() > 1 => {
                self.selection.zoom = Zoom::Heads
            }
            _ => self.show(ViewName::Train),
        }
    }

    /// `to` gives the new place in the heads' shown order, from the old place and their count.
    fn move_head(&mut self, to: impl Fn(usize, usize) -> usize) {
        let (trace, order) = (&self.scene.look.trace, view::sorted_heads(&self.scene, self.selection.sort));
        let selected = self.selection.head_in(trace).map(|head| head.id);
        if let Some(at) = order.iter().position(|&index| Some(trace.heads[index].id) == selected) {
            self.selection.head = Some(trace.heads[order[to(at, order.len())]].id);
        }
    }

    fn arrow(&mut self, across: isize, down: isize, hits: &[(Rect, Hit)]) {
        let (look, selection) = (self.scene.look.clone(), &mut self.selection);
        let head = selection.head_in(&look.trace);
        match (selection.view, selection.depth, head) {
            (ViewName::Compare, ..) => {
                let groups = self.scene.groups(selection.variants.as_deref());
                let at = groups.iter().position(|seeds| seeds.contains(&self.branch)).unwrap_or(0);
                self.branch =
                    groups.get(clamped(at, across + down, groups.len())).map_or(self.branch, |seeds| seeds[0]);
            }
            (ViewName::Flow, ..) => {
                let stages = look.setup.model.diagram(head.map(|head| head.id.place));
                selection.select_stage(&stages, clamped(selection.stage(&stages), down, stages.len()));
                selection.query =
                    clamped(selection.query, across, head.map_or(look.trace.prefix.len(), |head| head.queries.nrows()));
            }
            (ViewName::Heads, ..) if !selection.shows_one_grid(&self.scene) => {
                let columns = hits
                    .iter()
                    .find_map(|(_, hit)| if let Hit::Columns(columns) = hit { Some(*columns as isize) } else { None });
                self.move_head(|at, count| {
                    if down < 0 && (at as isize) < columns.unwrap_or(1) {
                        at
                    } else {
                        clamped(at, across + down * columns.unwrap_or(1), count)
                    }
                });
            }
            (.., None) => {}
            (ViewName::Scores, Depth::Row, Some(head)) => {
                let (query, key) = selection.cell(head);
                (selection.query, selection.key) = (
                    clamped(query, across, head.queries.nrows()),
                    (down != 0).then(|| clamped(key, down, head.keys.nrows())),
                );
            }
            (ViewName::Scores, Depth::Terms, Some(head)) => {
                selection.dimension = clamped(selection.dimension, down, head.keys.ncols().max(head.values.ncols()));
                selection.vector = clamped(selection.vector, across, 3);
            }
            (ViewName::Scores, Depth::Product, Some(head)) => {
                selection.term = clamped(selection.term, down, head.projections[selection.vector].input.ncols());
                selection.dimension = clamped(
                    selection.dimension,
                    across,
                    if selection.vector == 2 { head.values.ncols() } else { head.keys.ncols() },
                );
            }
            (ViewName::Scores, Depth::Numbers, _) => {
                let ModelSpec::Worked(spec) = &look.setup.model.spec else { return };
                // Left and right run on from one matrix into the next.
                let matrices = view::worked_matrices(spec);
                let columns: Vec<(usize, usize)> = matrices
                    .iter()
                    .enumerate()
                    .flat_map(|(matrix, (_, rows))| (0..rows[0].len()).map(move |column| (matrix, column)))
                    .collect();
                let [matrix, row, column] = selection.number;
                let (matrix, column) = columns[clamped(
                    columns.iter().position(|at| *at == (matrix, column)).unwrap_or(0),
                    across,
                    columns.len(),
                )];
                selection.number = [matrix, clamped(row, down, matrices[matrix].1.len()), column];
            }
            (.., Some(head)) => {
                let (query, key) = selection.cell(head);
                selection.query = clamped(query, down, head.queries.nrows());
                // Until a column is chosen, the selection follows each row's heaviest key.
                selection.key =
                    (across != 0 || selection.key.is_some()).then(|| clamped(key, across, head.keys.nrows()));
            }
        }
    }

    pub(super) fn click(&mut self, hit: Hit) {
        let (look, selection) = (self.scene.look.clone(), &mut self.selection);
        match hit {
            Hit::View(view) => self.show(view),
            Hit::Step(step) => self.link.tell(move |studio| studio.go_to(step)),
            Hit::Head(id) if selection.head_in(&look.trace).is_some_and(|head| head.id == id) => {
                selection.zoom = Zoom::Grid
            }
            Hit::Head(id) => selection.head = Some(id),
            Hit::Cell(query, key) => (selection.query, selection.key) = (query, Some(key)),
            Hit::Probe(index) => self.set_input(Input::Probe(index)),
            Hit::Stage(index) => selection.select_stage(
                &look.setup.model.diagram(selection.head_in(&look.trace).map(|head| head.id.place)),
                index,
            ),
            Hit::Dimension(dimension) => selection.dimension = dimension,
            Hit::Vector(vector) => selection.vector = vector,
            Hit::Number(at) => (selection.number, selection.depth) = (at, Depth::Numbers),
            Hit::Branch(branch) => self.branch = branch.min(self.scene.branches.len() - 1),
            Hit::Choice(choice) => _ = self.choose(choice),
            Hit::Lesson(_) | Hit::Entry(_) | Hit::Columns(_) => {}
        }
    }
}
