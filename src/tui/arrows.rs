//! What the arrow keys move in each view.

use ratatui::layout::Rect;

use super::explorer::Explorer;
use crate::inspect::HeadTrace;
use crate::nn::{ModelConfig, Role, WorkedConfig};
use crate::scenario::ViewName;
use crate::view::{Depth, Hit, Selection};

/// `at` moved by `by`, staying within `0..count`.
fn clamped(at: usize, by: isize, count: usize) -> usize {
    at.min(count.saturating_sub(1)).saturating_add_signed(by).min(count.saturating_sub(1))
}

impl Explorer {
    pub(super) fn arrow(&mut self, across: isize, down: isize, hits: &[(Rect, Hit)]) {
        let (inspection, selection) = (self.snapshot.inspection.clone(), &mut self.selection);
        match (selection.view, selection.head_in(&inspection.trace), &inspection.setup.model.config) {
            (ViewName::Compare, ..) => self.among_variants(across + down),
            (ViewName::Flow, head, _) => {
                let stages = selection.diagram(&inspection);
                selection.select_stage(&stages, clamped(selection.stage(&stages), down, stages.len()));
                let queries = head.map_or(inspection.trace.prefix.len(), |head| head.queries.nrows());
                selection.query = clamped(selection.query, across, queries);
            }
            (ViewName::Heads, ..) if !selection.shows_one_grid(&self.snapshot) => self.among_heads(across, down, hits),
            (ViewName::Scores, _, ModelConfig::Worked(config)) if selection.depth == Depth::Numbers => {
                among_numbers(selection, config, across, down);
            }
            (ViewName::Scores, Some(head), _) => in_scores(selection, head, across, down),
            (ViewName::Train | ViewName::Heads, Some(head), _) => in_grid(selection, head, across, down),
            (_, None, _) => {}
        }
    }

    fn among_variants(&mut self, by: isize) {
        let groups = self.selection.groups(&self.snapshot);
        let at = groups.iter().position(|seeds| seeds.contains(&self.branch)).unwrap_or(0);
        if let Some(seeds) = groups.get(clamped(at, by, groups.len())) {
            self.branch = seeds[0];
        }
    }

    fn among_heads(&mut self, across: isize, down: isize, hits: &[(Rect, Hit)]) {
        let drawn =
            hits.iter().find_map(|(_, hit)| if let Hit::Columns(columns) = hit { Some(*columns) } else { None });
        let columns = drawn.unwrap_or(1);
        self.move_head(|at, count| {
            let leaves_the_top = down < 0 && at < columns;
            if leaves_the_top { at } else { clamped(at, across + down * columns as isize, count) }
        });
    }
}

fn in_grid(selection: &mut Selection, head: &HeadTrace, across: isize, down: isize) {
    let (query, key) = selection.cell(head);
    selection.query = clamped(query, down, head.queries.nrows());
    // Until a column is chosen, the selection follows each row's heaviest key.
    selection.key = (across != 0 || selection.key.is_some()).then(|| clamped(key, across, head.keys.nrows()));
}

fn in_scores(selection: &mut Selection, head: &HeadTrace, across: isize, down: isize) {
    match selection.depth {
        Depth::Row | Depth::Numbers => {
            let (query, key) = selection.cell(head);
            selection.query = clamped(query, across, head.queries.nrows());
            selection.key = (down != 0).then(|| clamped(key, down, head.keys.nrows()));
        }
        Depth::Terms => {
            selection.dimension = clamped(selection.dimension, down, head.dimensions());
            selection.vector = Role::ALL[clamped(selection.vector as usize, across, 3)];
        }
        Depth::Product => {
            let (made, _) = head.vectors(selection.vector);
            selection.term = clamped(selection.term, down, head.projections[selection.vector].input.ncols());
            selection.dimension = clamped(selection.dimension, across, made.ncols());
        }
    }
}

/// Left and right run on from one matrix into the next.
fn among_numbers(selection: &mut Selection, config: &WorkedConfig, across: isize, down: isize) {
    let matrices = config.matrices();
    let [matrix, row, column] = selection.number;
    let mut columns = Vec::new();
    for (matrix, (_, rows)) in matrices.iter().enumerate() {
        columns.extend((0..rows[0].len()).map(|column| (matrix, column)));
    }
    let at = columns.iter().position(|at| *at == (matrix, column)).unwrap_or(0);
    let (matrix, column) = columns[clamped(at, across, columns.len())];
    selection.number = [matrix, clamped(row, down, matrices[matrix].1.len()), column];
}
