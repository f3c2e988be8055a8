//! Which phase is lit, and what the keys do.

use std::any::Any;

use crate::controller::{Inspection, Needs, Snapshot};
use crate::inspect::{HeadTrace, Phase};
use crate::language::t;
use crate::lesson::Page;
use crate::named::Named;
use crate::nn::{AttentionId, HeadId, Role, Site, SublayerId};
use crate::scenario::Picture;
use crate::ui::views::{Context, Hint, View, ViewName, ZoomDirection, hint};
use crate::ui::widgets::map::MapPart;
use crate::ui::words::phases::{PhaseInfo, phases};
use crate::ui::{Pen, Screen, Selection, clamped};

#[derive(Clone, Debug, PartialEq)]
pub struct FlowView {
    pub phase: Phase,
    /// Which of the boxes with that phase.
    nth: usize,
}

/// A phase, by its place in the list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PhaseBox(pub usize);

impl Default for FlowView {
    fn default() -> Self {
        Self { phase: Phase::Tokens, nth: 0 }
    }
}

impl FlowView {
    /// The selected box.
    pub fn stage(&self, stages: &[PhaseInfo]) -> usize {
        let own = (0..stages.len()).filter(|&index| stages[index].phase == self.phase);
        let next = || stages.iter().position(|stage| stage.phase > self.phase);
        own.take(self.nth + 1).last().or_else(next).unwrap_or(stages.len() - 1)
    }

    /// A part of another layer first moves the selection there.
    fn select_part(&mut self, part: MapPart, Context { selection, snapshot, .. }: &mut Context) {
        let inspection = &snapshot.inspection;
        if let MapPart::Sublayer(id) | MapPart::Addition(id) = part {
            let attention = match id {
                SublayerId::Attention(attention) => attention,
                SublayerId::FeedForward { side, layer } => {
                    AttentionId { site: [Site::Encoder, Site::Decoder][side], layer }
                }
            };
            if selection.head_in(&inspection.trace).is_none_or(|head| head.id.attention != attention) {
                selection.head = Some(HeadId { attention, head: 0 });
            }
        }
        let wanted = match part {
            MapPart::Sublayer(SublayerId::Attention(_)) => MapPart::Within(Phase::Softmax),
            MapPart::Addition(id @ SublayerId::FeedForward { .. }) => MapPart::Sublayer(id),
            other => other,
        };
        let stages = stages(selection, inspection);
        if let Some(index) = stages.iter().position(|stage| MapPart::of(stage) == Some(wanted)) {
            self.select(&stages, index);
        }
    }

    fn select(&mut self, stages: &[PhaseInfo], index: usize) {
        let index = index.min(stages.len() - 1);
        self.phase = stages[index].phase;
        self.nth = stages[..index].iter().filter(|stage| stage.phase == self.phase).count();
    }
}

/// The model's phases, with the selected head's attention opened up.
pub fn stages(selection: &Selection, inspection: &Inspection) -> Vec<PhaseInfo> {
    phases(&inspection.setup, selection.head_in(&inspection.trace).map(|head| head.id.attention))
}

impl View for FlowView {
    fn about(&self) -> &'static str {
        t("Flow: the map, and a step phase by phase")
    }

    fn draw(&self, pen: &mut Pen, screen: Screen) {
        super::draw(pen, screen);
    }

    fn needs_the_model(&self) -> bool {
        true
    }

    fn hints(&self, screen: Screen) -> Vec<Hint> {
        let phase = ("↑↓", if screen.is_minimal() { t("another part") } else { t("phase") });
        if screen.snapshot.inspection.setup.can.train {
            vec![phase, ("←→", t("token")), ("b", t("a row of the batch")), (".", t("take the step")), hint::HEAD]
        } else if screen.snapshot.inspection.setup.can.are_read_only() {
            vec![phase, ("←→", t("token")), hint::HEAD, ("3", t("arithmetic"))]
        } else {
            vec![phase, ("←→", t("token")), hint::EDIT, ("3", t("arithmetic"))]
        }
    }

    fn needs(&self, selection: &Selection, snapshot: &Snapshot) -> Needs {
        let abreast = selection.picture_among(self.pictures(snapshot)) == Picture::Wirings;
        let compared = if abreast { selection.groups(snapshot).concat() } else { Vec::new() };
        Needs {
            gradients: self.phase >= Phase::Backward,
            next_step: self.phase >= Phase::Clip,
            compared,
            ..Needs::default()
        }
    }

    fn arrow(&mut self, across: isize, down: isize, Context { selection, snapshot, .. }: &mut Context) {
        let trace = &snapshot.inspection.trace;
        let stages = stages(selection, &snapshot.inspection);
        self.select(&stages, clamped(self.stage(&stages), down, stages.len()));
        if let Some(head) = selection
            .head_in(trace)
            .filter(|_| self.phase == Phase::Query && snapshot.inspection.setup.can.edit_numbers)
        {
            return move_among_products(selection, head, across);
        }
        let queries = selection.head_in(trace).map_or(trace.prefix.len(), |head| head.queries.nrows());
        selection.query = clamped(selection.query, across, queries);
    }

    fn zoom(&mut self, direction: ZoomDirection, _: &Snapshot) -> Option<ViewName> {
        Some(if direction == ZoomDirection::In { ViewName::Scores } else { ViewName::Train })
    }

    fn click(&mut self, target: &dyn Any, context: &mut Context) {
        if let Some(&PhaseBox(index)) = target.downcast_ref() {
            self.select(&stages(context.selection, &context.snapshot.inspection), index);
        } else if let Some(&part) = target.downcast_ref() {
            self.select_part(part, context);
        }
    }

    fn pictures(&self, snapshot: &Snapshot) -> &'static [Picture] {
        use Picture::{Adapter, Map, Numbers, Shapes, Vector, Wirings};
        let has_stream = snapshot.inspection.setup.model.as_transformer().is_some();
        let all: &[Picture] = match (has_stream, snapshot.inspection.setup.model.config.lora()) {
            (_, Some(_)) => &[Map, Adapter, Numbers, Shapes, Vector, Wirings],
            (true, None) => &[Map, Numbers, Shapes, Vector, Wirings],
            (false, None) => &[Map, Numbers, Shapes, Wirings],
        };
        if snapshot.groups(None).len() > 1 { all } else { &all[..all.len() - 1] }
    }

    fn follow(&mut self, page: &Page) {
        *self = Self { phase: page.phase, nth: 0 };
    }
}

/// Through every number of a worked example's queries, then its keys, then its values.
fn move_among_products(selection: &mut Selection, head: &HeadTrace, by: isize) {
    let mut all = Vec::new();
    for &role in Role::ALL {
        let (rows, columns) = head.vectors(role).0.shape();
        all.extend((0..rows * columns).map(|cell| (role, cell / columns, cell % columns)));
    }
    let now = (selection.vector, selection.row_of_vector(head), selection.dimension);
    let (role, row, column) = all[clamped(all.iter().position(|one| *one == now).unwrap_or(0), by, all.len())];
    selection.vector = role;
    selection.dimension = column;
    if role == Role::Query {
        selection.query = row;
    } else {
        selection.key = Some(row);
    }
}
