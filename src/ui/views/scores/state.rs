//! How far into a cell the view has gone, and what the keys do there.

use std::any::Any;

use crate::controller::{Needs, Snapshot};
use crate::error::Error;
use crate::inspect::HeadTrace;
use crate::language::t;
use crate::named::Named;
use crate::nn::{ModelConfig, Positions, Role, WorkedConfig};
use crate::scenario::{PanelName, Picture, TypedNumber};
use crate::ui::views::{Context, Hint, View, ViewCommand, ViewName, ZoomDirection, hint};
use crate::ui::{Pen, Screen, Selection, clamped};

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

#[derive(Clone, Debug, PartialEq)]
pub struct ScoresView {
    pub depth: Depth,
    /// A line of the row-times-matrix.
    pub term: usize,
    pub number: TypedNumber,
}

/// What can be clicked.
#[derive(Clone, Copy)]
pub enum ScoresTarget {
    Dimension(usize),
    Vector(Role),
    Number(TypedNumber),
}

impl Default for ScoresView {
    fn default() -> Self {
        Self { depth: Depth::Row, term: 0, number: TypedNumber::default() }
    }
}

const COMMANDS: &[ViewCommand] = &[ViewCommand {
    keys: "e",
    usage: "edit",
    does: "edit a worked example's numbers",
    run: |views, context, _| {
        if !context.snapshot.inspection.setup.can.edit_numbers {
            return Err(Error::new("only a worked example's numbers can be edited: try `attnlab by-hand`"));
        }
        views.scores.depth = if views.scores.depth == Depth::Numbers { Depth::Row } else { Depth::Numbers };
        Ok(String::new())
    },
}];

impl View for ScoresView {
    fn about(&self) -> &'static str {
        t("Scores: the arithmetic of a cell")
    }

    fn draw(&self, pen: &mut Pen, screen: Screen) {
        super::draw(pen, screen);
    }

    fn hints(&self, screen: Screen) -> Vec<Hint> {
        let back = ("Esc", t("back"));
        let [keys, queries] =
            [("↑↓", if screen.is_minimal() { t("another line") } else { t("key") }), ("←→", t("query"))];
        let [deeper, out] = [("Enter", t("each dimension")), ("Esc", t("grid"))];
        let moves_query = self.moves_query(screen.selection, screen.snapshot);
        match self.depth {
            Depth::Row if moves_query && screen.shows(PanelName::Keys) => {
                vec![("←↑↓→", t("move the query")), hint::EDIT]
            }
            Depth::Row if moves_query => Vec::new(),
            Depth::Row if screen.is_minimal() && screen.shows(PanelName::Numbers) => vec![hint::EDIT],
            Depth::Row if screen.snapshot.inspection.setup.can.edit_numbers => {
                vec![keys, queries, hint::EDIT, deeper, out]
            }
            Depth::Row => vec![keys, queries, deeper, out, hint::HEAD, hint::PROBE],
            Depth::Terms => {
                vec![("↑↓", t("dimension")), ("←→", t("q, k or value")), ("Enter", t("row × matrix")), back]
            }
            Depth::Product => vec![("↑↓", t("product")), ("←→", t("column of W")), back],
            Depth::Numbers => {
                vec![("←↑↓→", t("number")), ("0–9", t("type one")), ("+ -", t("by one")), ("Esc", t("done"))]
            }
        }
    }

    fn needs(&self, _: &Selection, _: &Snapshot) -> Needs {
        Needs::default()
    }

    fn arrow(&mut self, across: isize, down: isize, Context { selection, snapshot, .. }: &mut Context) {
        let inspection = &snapshot.inspection;
        match (inspection.setup.typed_numbers(), selection.head_in(&inspection.trace)) {
            (Some(config), _) if self.depth == Depth::Numbers => {
                self.move_among_numbers(config, across, down);
            }
            (_, Some(head)) => self.move_in_head(selection, head, across, down),
            (_, None) => {}
        }
    }

    fn zoom(&mut self, direction: ZoomDirection, _: &Snapshot) -> Option<ViewName> {
        self.depth = match (direction, self.depth) {
            (ZoomDirection::In, Depth::Row) | (ZoomDirection::Out, Depth::Product) => Depth::Terms,
            (ZoomDirection::In, Depth::Terms | Depth::Product) => Depth::Product,
            (ZoomDirection::In, Depth::Numbers) => Depth::Numbers,
            (ZoomDirection::Out, Depth::Terms | Depth::Numbers) => Depth::Row,
            (ZoomDirection::Out, Depth::Row) => return Some(ViewName::Heads),
        };
        None
    }

    fn leave(&mut self) {
        self.depth = Depth::Row;
    }

    fn pictures(&self, snapshot: &Snapshot) -> &'static [Picture] {
        match &snapshot.inspection.setup.model.config {
            ModelConfig::Transformer(config) if config.positions == Positions::Rope => {
                &[Picture::Table, Picture::Rotation, Picture::Arrows, Picture::Blocks]
            }
            _ if !snapshot.inspection.trace.heads.iter().all(can_be_drawn) => &[Picture::Table],
            _ => &[Picture::Table, Picture::Arrows, Picture::Blocks],
        }
    }

    fn show_picture(&mut self) {
        if self.depth != Depth::Numbers {
            self.depth = Depth::Row;
        }
    }

    fn click(&mut self, target: &dyn Any, Context { selection, .. }: &mut Context) {
        match target.downcast_ref() {
            Some(&ScoresTarget::Dimension(dimension)) => selection.dimension = dimension,
            Some(&ScoresTarget::Vector(vector)) => selection.vector = vector,
            Some(&ScoresTarget::Number(number)) => {
                self.number = number;
                self.depth = Depth::Numbers;
            }
            None => {}
        }
    }

    fn commands(&self) -> &'static [ViewCommand] {
        COMMANDS
    }
}

/// As arrows: every vector is there and finite, and each query sees one unbroken run of keys.
fn can_be_drawn(head: &HeadTrace) -> bool {
    let is_whole = |matrix: &nalgebra::DMatrix<f32>| !matrix.is_empty() && matrix.sum().is_finite();
    [&head.scores, &head.context].into_iter().all(is_whole)
        && head.hidden.is_none()
        && head.visible.iter().all(|seen| !seen.is_empty())
}

impl ScoresView {
    /// Whether the arrow keys move the tip of the query: the one query, typed as it is drawn.
    pub fn moves_query(&self, selection: &Selection, snapshot: &Snapshot) -> bool {
        let Some(config) = snapshot.inspection.setup.typed_numbers() else { return false };
        let is_drawn = selection.view == ViewName::Scores
            && selection.picture == Some(Picture::Arrows)
            && self.depth == Depth::Row;
        is_drawn
            && config.w_query.is_none()
            && config.memory.is_some()
            && matches!(&config.inputs[..], [only] if only.len() == 2)
    }

    fn move_in_head(&mut self, selection: &mut Selection, head: &HeadTrace, across: isize, down: isize) {
        match self.depth {
            Depth::Row | Depth::Numbers => {
                let (query, key) = selection.cell(head);
                selection.query = clamped(query, across, head.queries.nrows());
                selection.key = (down != 0).then(|| clamped(key, down, head.keys.nrows()));
            }
            Depth::Terms => {
                selection.dimension = clamped(selection.dimension, down, head.dimensions());
                selection.vector = Role::ALL[clamped(selection.vector as usize, across, Role::ALL.len())];
            }
            Depth::Product => {
                let (made, _) = head.vectors(selection.vector);
                self.term = clamped(self.term, down, head.projections[selection.vector].input.ncols());
                selection.dimension = clamped(selection.dimension, across, made.ncols());
            }
        }
    }

    /// Left and right run on from one matrix into the next.
    fn move_among_numbers(&mut self, config: &WorkedConfig, across: isize, down: isize) {
        let matrices = config.matrices();
        let mut columns = Vec::new();
        for (matrix, (_, rows)) in matrices.iter().enumerate() {
            columns.extend((0..rows[0].len()).map(|column| (matrix, column)));
        }
        let at = columns.iter().position(|at| *at == (self.number.matrix, self.number.column)).unwrap_or(0);
        let (matrix, column) = columns[clamped(at, across, columns.len())];
        let row = clamped(self.number.row, down, matrices[matrix].1.len());
        self.number = TypedNumber { matrix, row, column };
    }
}
