//! The numbers that a grid shows, for the terminal and for SVG alike.

use nalgebra::DMatrix;
use std::borrow::Cow;

use crate::inspect::{HeadTrace, Switches};
use crate::language::t;
use crate::scenario::{Cells, Hidden};
use crate::text::brief;
use crate::ui::labels::{decimals_for, fixed, short_weight};
use crate::ui::{Scale, Screen};

/// Some numbers of a head, one for each query and key.
#[derive(Clone)]
pub struct GridData<'a> {
    pub head: &'a HeadTrace,
    pub values: Cow<'a, DMatrix<f32>>,
    pub scale: Scale,
    pub name: &'static str,
    /// A question has yet to be answered.
    pub hidden: bool,
    pub answer_key: &'a [(usize, usize)],
    /// The cells that a slide names, as [query, key].
    pub pointed: Vec<[usize; 2]>,
    pub is_minimal: bool,
}

impl<'a> GridData<'a> {
    /// Weights, where gradients are asked for and there are none.
    pub fn of(head: &'a HeadTrace, cells: Cells) -> Self {
        match (cells, &head.score_gradients) {
            (Cells::Scores, _) if head.has_scores() => Self::signed(head, &head.scores, t("score")),
            (Cells::Gradients, Some(gradients)) => Self::signed(head, gradients, t("d loss / d score")),
            _ => Self::new(head, &head.weights, Scale::Share, t("weight")),
        }
    }

    pub fn signed(head: &'a HeadTrace, values: &'a DMatrix<f32>, name: &'static str) -> Self {
        Self::new(head, values, Scale::around_zero(values.iter().copied()), name)
    }

    fn new(head: &'a HeadTrace, values: &'a DMatrix<f32>, scale: Scale, name: &'static str) -> Self {
        let values = Cow::Borrowed(values);
        Self {
            head,
            values,
            scale,
            name,
            hidden: false,
            answer_key: &head.answer_key,
            pointed: Vec::new(),
            is_minimal: false,
        }
    }

    /// Without what the slide hides, and with the cells that it names.
    pub fn on_slide(self, screen: Screen) -> Self {
        let answer_key = if screen.hides(Hidden::AnswerKey) { &[] } else { self.answer_key };
        let pointed = screen.selection.pointer.as_ref().map(|pointer| pointer.cells.clone()).unwrap_or_default();
        Self { hidden: screen.hides(Hidden::Weights), answer_key, pointed, is_minimal: screen.is_minimal(), ..self }
    }

    /// Beside the cells that a minimal slide names, a cursor would be one mark too many.
    pub fn shows_cursor(&self) -> bool {
        !self.is_minimal || self.pointed.is_empty()
    }

    /// None where it is masked.
    pub fn get(&self, query: usize, key: usize) -> Option<f32> {
        (!self.head.is_masked(query, key)).then(|| if self.hidden { 0.0 } else { self.values[(query, key)] })
    }

    /// With 0 for a masked key.
    pub fn row(&self, query: usize) -> Vec<f32> {
        (0..self.values.ncols()).map(|key| self.get(query, key).unwrap_or(0.0)).collect()
    }

    /// One cell's number in full.
    pub fn exact(&self, query: usize, key: usize) -> String {
        match self.get(query, key) {
            None => t("masked").into(),
            Some(_) if self.hidden => "?".into(),
            Some(weight) if self.scale == Scale::Share => fixed(weight, 3),
            Some(value) => brief(value.into()),
        }
    }

    /// How a number is written in its cell, and the widest that gets.
    pub fn writer(&self) -> (impl Fn(f32) -> String + use<>, usize) {
        let hidden = self.hidden;
        let scale = self.scale;
        let most = if let Scale::Signed(most) = scale { most } else { 1.0 };
        let decimals = decimals_for(self.values.iter().copied()).min(if most >= 10.0 { 1 } else { 4 });
        let write = move |value: f32| match scale {
            _ if hidden => "?".into(),
            Scale::Share if value < 0.005 => String::new(),
            Scale::Share => short_weight(value),
            Scale::Signed(_) if most < 1.0 => fixed(value, decimals).replacen("0.", ".", 1),
            Scale::Signed(_) | Scale::UpTo(_) => fixed(value, decimals),
        };
        let widest = write(-most).len().max(write(most).len());
        (write, widest)
    }
}

impl<'a> Screen<'a> {
    /// A head's numbers, without what the slide hides.
    pub fn grid(&self, head: &'a HeadTrace, cells: Cells) -> GridData<'a> {
        let change = self
            .snapshot
            .inspection
            .subtraction()
            .and_then(|own| own.heads.of(head.id))
            .filter(|_| cells == Cells::Change);
        change
            .map_or_else(|| GridData::of(head, cells), |change| GridData::signed(head, &change.weights, t("change")))
            .on_slide(*self)
    }

    /// The same, with the switches applied to weights. Where the arithmetic is shown, they never are.
    pub fn switched_grid(&self, head: &'a HeadTrace, cells: Cells) -> GridData<'a> {
        let grid = self.grid(head, cells);
        if grid.scale != Scale::Share || self.selection.switches == Switches::default() {
            return grid;
        }
        GridData { values: head.reweighted(self.selection.switches), name: t("share"), ..grid }
    }
}
