//! What lies where in the last frame, for the mouse.

use std::any::Any;

use ratatui::layout::{Position, Rect};

use super::ViewName;
use crate::lesson::glossary::Term;
use crate::nn::{AttentionId, HeadId};
use crate::scenario::{BoxName, PanelName};

/// A target that means the same in every view. A view's own targets are types in its folder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hit {
    View(ViewName),
    Step(usize),
    Head(HeadId),
    /// (query, key)
    Cell(usize, usize),
    /// A row of a grid, or the token that it stands for.
    Query(usize),
    Probe(usize),
    Branch(usize),
    Choice(usize),
    /// The lesson pane, with how far it can scroll.
    Lesson(usize),
    /// A line of the library, or of a list that lies over the view.
    Entry(usize),
    /// A marked word of a slide.
    Term(&'static Term),
}

/// A place that a slide can point at. A click goes through it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Landmark {
    Panel(PanelName),
    Box(BoxName),
    Attention(AttentionId),
    /// A key's label.
    Key(usize),
    /// It says how to read a picture, and so never dims.
    Legend,
}

/// In the order they were drawn.
#[derive(Default)]
pub struct Hits(Vec<(Rect, Box<dyn Any>)>);

impl Hits {
    pub(super) fn add(&mut self, area: Rect, target: impl Any) {
        self.0.push((area, Box::new(target)));
    }

    /// The topmost first.
    pub fn under(&self, position: Position) -> impl Iterator<Item = &dyn Any> {
        let clickable = self.0.iter().rev().filter(|(_, target)| !target.is::<Landmark>());
        clickable.filter(move |(area, _)| area.contains(position)).map(|(_, target)| &**target)
    }

    /// Where the wanted targets were drawn.
    pub fn areas<T: Any + Copy>(&self, wanted: &dyn Fn(T) -> bool) -> Vec<Rect> {
        self.all().filter(|(area, target)| !area.is_empty() && wanted(*target)).map(|(area, _)| area).collect()
    }

    /// Every target of one type.
    pub fn all<T: Any + Copy>(&self) -> impl Iterator<Item = (Rect, T)> {
        self.0.iter().filter_map(|(area, target)| Some((*area, *target.downcast_ref::<T>()?)))
    }
}
