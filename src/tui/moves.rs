//! Keys that change the selection or the input.

use ratatui::layout::Rect;

use super::explorer::Explorer;
use super::keys::Action;
use crate::error::{Error, Result};
use crate::inspect::Measure;
use crate::named::Named;
use crate::run::InputChoice;
use crate::scenario::{Cells, ViewName, Zoom};
use crate::view::curves::charts;
use crate::view::{self, Depth, Hit, Sort};

/// `at` moved by `by`, going round.
fn wrapped(at: usize, by: isize, count: usize) -> usize {
    (at as isize + by).rem_euclid(count.max(1) as isize) as usize
}

fn next_of<T: Copy + PartialEq>(all: &[T], now: T, by: isize) -> T {
    all[all.iter().position(|one| *one == now).map_or(0, |at| wrapped(at, by, all.len()))]
}

impl Explorer {
    pub(super) fn change_selection(&mut self, action: Action, hits: &[(Rect, Hit)]) -> Result<String> {
        let selection = &mut self.selection;
        let setup = self.snapshot.inspection.setup.clone();
        match action {
            Action::Move(across, down) => self.arrow(across, down, hits),
            Action::ZoomIn => self.zoom_in(),
            Action::ZoomOut => self.zoom_out(),
            Action::View(view) => self.show(view),
            Action::NextView(by) => self.show(next_of(ViewName::ALL, self.selection.view, by)),
            Action::Maximize => {
                let next = selection.maximized.map_or(0, |panel| panel + 1);
                selection.maximized = (next < view::panel_count(selection.view)).then_some(next);
            }
            Action::Head(by) => self.move_head(|at, count| wrapped(at, by, count)),
            Action::Variant(_) if self.snapshot.branches.len() == 1 => {
                return Ok("there is only one variant; f forks it".into());
            }
            Action::Variant(by) => self.branch = wrapped(self.branch, by, self.snapshot.branches.len()),
            Action::Chart => selection.chart = next_of(&charts(), selection.chart, 1),
            Action::LogAxis => selection.log_axis ^= true,
            Action::Smooth => {
                selection.smooth ^= true;
                return Ok(if selection.smooth { "smoothed, with the raw range behind it" } else { "raw" }.into());
            }
            Action::Cells => {
                selection.cells = next_of(Cells::ALL, selection.cells, 1);
                selection.zoom = Zoom::Grid;
                self.show(ViewName::Heads);
            }
            Action::Sort => {
                let all: Vec<Sort> =
                    [Sort::Model, Sort::Muted].into_iter().chain(Measure::OF_HEADS.map(Sort::By)).collect();
                selection.sort = next_of(&all, selection.sort, 1);
                selection.zoom = Zoom::Heads;
                self.show(ViewName::Heads);
            }
            Action::Edit if setup.trains() => {
                return Err(Error::new("only a worked example's numbers can be edited: try `attnlab by-hand`"));
            }
            Action::Edit => {
                selection.view = ViewName::Scores;
                selection.depth = if selection.depth == Depth::Numbers { Depth::Row } else { Depth::Numbers };
            }
            Action::Probe(by) => self.next_probe(by)?,
            Action::BatchRow => return self.next_batch_row(),
            Action::Prefix => return self.toggle_prefix(),
            _ => {}
        }
        Ok(String::new())
    }

    fn next_probe(&mut self, by: isize) -> Result<()> {
        let inspection = &self.snapshot.inspection;
        inspection.setup.task_for_input()?;
        let at = match self.input {
            InputChoice::Probe(index) => Some(index),
            _ => inspection.probes.iter().position(|probe| probe.input.example == inspection.answer.input.example),
        };
        self.set_input(InputChoice::Probe(at.map_or(0, |at| wrapped(at, by, inspection.setup.probes.len()))));
        Ok(())
    }

    fn next_batch_row(&mut self) -> Result<String> {
        let setup = &self.snapshot.inspection.setup;
        setup.task_for_input()?;
        let row =
            if let InputChoice::Example(row) = self.input { wrapped(row, 1, setup.scenario.train.batch) } else { 0 };
        self.set_input(InputChoice::Example(row));
        Ok(format!("following row {row} of the next step's batch; [ and ] go back to the probes"))
    }

    fn toggle_prefix(&mut self) -> Result<String> {
        self.snapshot.inspection.setup.task_for_input()?;
        if self.snapshot.inspection.answer.input.answers.is_empty() {
            return Ok("no right answer is known for this input: give one with / and Tab".into());
        }
        self.on_its_own ^= true;
        let how = if self.on_its_own {
            "generating on its own"
        } else {
            "under teacher forcing: it is fed the right answer so far"
        };
        Ok(format!("the grids show the model {how}"))
    }

    pub(super) fn set_input(&mut self, input: InputChoice) {
        // A wrong example was shown as the model wrote it; the next input starts afresh.
        self.on_its_own &= !matches!(self.input, InputChoice::Held(_));
        (self.input, self.selection.key) = (input, None);
    }

    pub(super) fn show(&mut self, view: ViewName) {
        self.selection.view = view;
        self.selection.maximized = None;
        self.selection.depth = Depth::Row;
    }

    fn zoom_in(&mut self) {
        match (self.selection.view, self.selection.depth) {
            (ViewName::Train, _) => {
                self.selection.zoom = Zoom::Heads;
                self.show(ViewName::Heads);
            }
            (ViewName::Heads, _) if !self.selection.shows_one_grid(&self.snapshot) => self.selection.zoom = Zoom::Grid,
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
            (ViewName::Heads, _)
                if self.selection.zoom != Zoom::Heads && self.snapshot.inspection.trace.heads.len() > 1 =>
            {
                self.selection.zoom = Zoom::Heads;
            }
            _ => self.show(ViewName::Train),
        }
    }

    /// `to` gives the new place in the heads' shown order, from the old place and their count.
    pub(super) fn move_head(&mut self, to: impl Fn(usize, usize) -> usize) {
        let trace = &self.snapshot.inspection.trace;
        let order = view::sorted_heads(&self.snapshot, self.selection.sort);
        let selected = self.selection.head_in(trace).map(|head| head.id);
        if let Some(at) = order.iter().position(|&index| Some(trace.heads[index].id) == selected) {
            self.selection.head = Some(trace.heads[order[to(at, order.len())]].id);
        }
    }
}
