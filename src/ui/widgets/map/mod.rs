//! The map: a whole model with its wires, drawn from its own config and its own numbers.

mod rnn;
mod tower;
mod transformer;
pub mod wires;
mod worked;

use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::inspect::{HeadTrace, Phase, Trace};
use crate::language::t;
use crate::nn::{AttentionId, ModelConfig, Point, SublayerId};
use crate::scenario::{Hidden, PanelName};
use crate::tokens::Tokenizer;
use crate::ui::words::phases::{PhaseInfo, Shows};
use crate::ui::{Landmark, Pen, Screen, Theme, split_bottom, split_left};

/// What can be lit, and clicked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MapPart {
    Tokens,
    Embeddings,
    Memory,
    /// A phase of the selected attention.
    Within(Phase),
    Sublayer(SublayerId),
    /// Where a sublayer's output joins the residual stream.
    Addition(SublayerId),
    Cell,
    AttentionLayer,
    Output,
}

impl MapPart {
    /// None for the phases that come after the forward pass.
    pub fn of(stage: &PhaseInfo) -> Option<Self> {
        let result =
            if let Shows::Points(points) = &stage.shows { points.last().map(|(_, point, _)| *point) } else { None };
        Some(match (stage.phase, result) {
            (Phase::Tokens, _) => Self::Tokens,
            (Phase::Embed, _) => Self::Embeddings,
            (Phase::Output, _) => Self::Output,
            (Phase::Loss | Phase::Backward | Phase::Clip | Phase::Update, _) => return None,
            (_, Some(Point::Memory)) => Self::Memory,
            (_, Some(Point::State)) => Self::Cell,
            (_, Some(Point::AttentionVector)) => Self::AttentionLayer,
            (_, Some(Point::ResidualAfter(id))) if stage.within.is_some() => Self::Addition(id),
            (_, Some(Point::ResidualAfter(id))) => Self::Sublayer(id),
            (phase, _) => Self::Within(phase),
        })
    }
}

/// All that a map is drawn from.
#[derive(Clone, Copy)]
pub struct Map<'a> {
    pub screen: Screen<'a>,
    pub config: &'a ModelConfig,
    pub tokenizer: &'a Tokenizer,
    pub trace: &'a Trace,
    pub lit: Option<MapPart>,
}

impl<'a> Map<'a> {
    /// Of the model on screen.
    pub fn of(screen: Screen<'a>, lit: Option<MapPart>) -> Self {
        let inspection = &screen.snapshot.inspection;
        Self {
            screen,
            config: &inspection.setup.model.config,
            tokenizer: &inspection.setup.tokenizer,
            trace: &inspection.trace,
            lit,
        }
    }

    pub fn draw(self, pen: &mut Pen) {
        match self.config {
            _ if self.trace.prefix.is_empty() => {}
            ModelConfig::Rnn(config) => rnn::draw(pen, self, config),
            ModelConfig::Transformer(config) => transformer::draw(pen, self, config),
            ModelConfig::Worked(config) => worked::draw(pen, self, config),
            ModelConfig::Recorded(_) => {}
        }
    }

    /// An RNN is unrolled across the screen. The others stand upright.
    pub fn is_wide(self) -> bool {
        matches!(self.config, ModelConfig::Rnn(_))
    }

    fn head(self) -> Option<&'a HeadTrace> {
        self.screen.selection.head_in(self.trace)
    }

    fn opened(self) -> Option<AttentionId> {
        self.head().map(|head| head.id.attention)
    }

    fn is_lit(self, part: MapPart) -> bool {
        self.lit == Some(part)
    }

    /// For a part's name.
    fn style(self, part: MapPart, theme: &Theme) -> Style {
        theme.label(self.is_lit(part))
    }

    /// For its wires.
    fn wire_style(self, part: MapPart, theme: &Theme) -> Style {
        if self.is_lit(part) { theme.accent } else { theme.dim }
    }
}

/// Draws a small map with the selected head marked, if there is room to spare. Returns the rest of the area.
pub fn small_beside(pen: &mut Pen, screen: Screen) -> Rect {
    let map = Map::of(screen, None);
    let is_wanted =
        screen.selection.maximized.is_none() && !screen.hides(Hidden::Model) && screen.shows(PanelName::Map);
    let [rest, own] = match map.config {
        _ if !is_wanted || pen.height() < 28 || pen.width() < 140 => return pen.area(),
        ModelConfig::Rnn(_) if pen.height() < 40 => return pen.area(),
        ModelConfig::Rnn(_) => split_bottom(pen.area(), 11),
        ModelConfig::Transformer(_) => split_left(pen.area(), pen.width() - 30),
        ModelConfig::Worked(_) => split_left(pen.area(), pen.width() - 38),
        ModelConfig::Recorded(_) => return pen.area(),
    };
    let mut pen = pen.at(own);
    pen.mark(Landmark::Panel(PanelName::Map));
    map.draw(&mut pen.frame(t("Where this is")));
    rest
}
