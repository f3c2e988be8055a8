//! Generate: an answer a token at a time, with what the model chose among and what it looked at.

mod answer;
mod bars;
mod cache;
mod commands;
mod tree;

use std::any::Any;

use ratatui::layout::Rect;

use super::{Context, Hint, View, ViewCommand, ViewName, ZoomDirection, hint};
use crate::controller::{Inspection, Needs, Snapshot};
use crate::generate::{Decoding, likeliest};
use crate::inspect::{DecodingOptions, HeadTrace};
use crate::language::t;
use crate::lesson::Page;
use crate::nn::HeadId;
use crate::run::InputChoice;
use crate::scenario::{Cells, PanelName};
use crate::tokens::Id;
use crate::ui::widgets::words;
use crate::ui::{GETTING_READY, Hit, Pen, Screen, Selection, clamped, panels, share, split_bottom, split_left};

/// Of the likeliest, how many can be selected.
const LISTED: usize = 40;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GenerateView {
    /// Over the scenario's.
    pub decoding: Decoding,
    /// Past the answer's end means its last.
    pub position: usize,
    /// A place among the likeliest tokens. None is the one that was chosen.
    selected: Option<usize>,
    /// The answer's first tokens, with the input and the branch that they were picked for.
    picked: Option<(Vec<Id>, InputChoice, usize)>,
}

/// Things to click.
#[derive(Clone, Copy)]
struct Position(usize);
#[derive(Clone, Copy)]
struct Rank(usize);

impl GenerateView {
    pub fn decoding_options(&self, input: &InputChoice, branch: usize) -> DecodingOptions {
        let picked =
            self.picked.as_ref().filter(|(_, own_input, own_branch)| own_input == input && *own_branch == branch);
        let picked = picked.map(|(tokens, ..)| tokens.clone()).unwrap_or_default();
        DecodingOptions { decoding: self.decoding, picked, position: self.position }
    }

    fn position_in(&self, inspection: &Inspection) -> usize {
        self.position.min(inspection.answer.generated.logits.len().saturating_sub(1))
    }

    /// The likeliest tokens here, with the chosen one last if it is not among them, and the selected one's place.
    fn listed(&self, inspection: &Inspection) -> Option<(Vec<Id>, usize)> {
        let markers = &inspection.setup.tokenizer.markers;
        let generated = &inspection.answer.generated;
        let position = self.position_in(inspection);
        let mut tokens = likeliest(generated.logits.get(position)?, LISTED, markers);
        let chosen = generated.ids()[position];
        if !tokens.contains(&chosen) {
            tokens.push(chosen);
        }
        let selected = self.selected.or(tokens.iter().position(|&token| token == chosen))?.min(tokens.len() - 1);
        Some((tokens, selected))
    }

    /// The other views' selected row goes along.
    fn go_to(&mut self, position: usize, context: &mut Context) {
        let inspection = &context.snapshot.inspection;
        self.position = position;
        self.selected = None;
        if let Some(row) = predicting_head(context.selection, inspection).and_then(|head| self.row_in(head, inspection))
        {
            context.selection.query = row;
            context.selection.key = None;
        }
    }

    /// The query that predicts this position. None while the trace is of another window.
    fn row_in(&self, head: &HeadTrace, inspection: &Inspection) -> Option<usize> {
        let within = self.position_in(inspection).checked_sub(inspection.trace.first_position)?;
        head.query_for(within).filter(|_| within < inspection.trace.output.len() && !inspection.trace.teacher_forced)
    }

    /// The answer goes on from the selected token.
    fn pick(&mut self, inspection: &Inspection) {
        let Some((tokens, selected)) = self.listed(inspection) else { return };
        self.position = self.position_in(inspection);
        let picked = [&inspection.answer.generated.tokens[..self.position], &[tokens[selected]]].concat();
        self.picked = Some((picked, inspection.input.clone(), inspection.branch));
        self.selected = None;
    }
}

/// The selected head, unless its queries predict nothing.
fn predicting_head<'a>(selection: &Selection, inspection: &'a Inspection) -> Option<&'a HeadTrace> {
    let trace = &inspection.trace;
    let foremost = || trace.head(HeadId::foremost(trace.heads.iter().map(|head| head.id))?);
    selection.head_in(trace).filter(|head| head.query_for(0).is_some()).or_else(foremost)
}

impl View for GenerateView {
    fn about(&self) -> &'static str {
        t("Generate: an answer, a token at a time")
    }

    fn draw(&self, pen: &mut Pen, screen: Screen) {
        let inspection = &screen.snapshot.inspection;
        if inspection.answer.generated.logits.is_empty() {
            let worked = t("A worked example ends at its context vectors: it generates no tokens.");
            let nothing_masked = match inspection.setup.tokenizer.mask_token() {
                Some(mask) => {
                    t!("This model continues no text: it fills gaps. Press /, and put {mask} in the input.", mask)
                }
                None => t("This model predicts no tokens, so only its attention can be shown.").into(),
            };
            let why = match inspection.setup.model.predicts_tokens() {
                true if inspection.trace.heads.is_empty() => t(GETTING_READY),
                true => &nothing_masked,
                false => worked,
            };
            return pen.empty_frame(t("Generate"), inspection.problem.as_deref().unwrap_or(why));
        }
        let [answer, bars, looks] =
            [PanelName::Answer, PanelName::NextToken, PanelName::Attention].map(|name| screen.shows(name));
        let looks = looks && !inspection.trace.heads.is_empty();
        let tree = screen.shows(PanelName::Beam) && !inspection.answer.generated.rounds.is_empty();
        let has_room = screen.is_minimal() || pen.height() >= if tree { 30 } else { 20 };
        let cache = screen.shows(PanelName::Cache) && cache::config(inspection).is_some() && has_room;
        let [area, cache_area] = match (cache, bars || looks || tree) {
            (false, _) => [pen.area(), Rect::ZERO],
            (true, true) => split_bottom(pen.area(), cache::ROWS),
            (true, false) => {
                split_bottom(pen.area(), pen.height() - if answer { answer_rows(inspection, pen) } else { 0 })
            }
        };
        let below_answer = usize::from(area.height).saturating_sub(answer_rows(inspection, pen));
        let [answer_area, rest] = share(area, split_bottom(area, below_answer), [answer, bars || looks || tree]);
        let tree_rows = tree::rows(inspection).min(usize::from(rest.height) / 2);
        let [middle, tree_area] = share(rest, split_bottom(rest, tree_rows), [bars || looks, tree]);
        let [bars_area, looks_area] = share(middle, split_left(middle, (pen.width() / 2).min(64)), [bars, looks]);
        // With nothing else to show, the room must not fall to a panel that this run lacks.
        let tree_area = if tree { tree_area } else { Rect::ZERO };
        let all = [
            (PanelName::NextToken, bars::draw as _, bars_area),
            (PanelName::Answer, answer::draw as _, answer_area),
            (PanelName::Attention, looked_at as _, looks_area),
            (PanelName::Beam, tree::draw as _, tree_area),
            (PanelName::Cache, cache::draw as _, cache_area),
        ];
        panels(pen, screen, &all);
    }

    fn needs_the_model(&self) -> bool {
        true
    }

    fn hints(&self, screen: Screen) -> Vec<Hint> {
        let mut hints = vec![("←→", t("token")), ("↑↓ Enter", t("pick"))];
        if !screen.snapshot.inspection.answer.input.decoding_options.picked.is_empty() {
            hints.insert(1, ("Esc", t("undo picks")));
        }
        hints.extend([
            ("( )", t("temperature")),
            ("B", t("beam")),
            ("A", t("again")),
            ("T", "top-k"),
            ("N", "top-p"),
            ("G", t("greedy")),
        ]);
        hints.extend([hint::PROBE, ("/", t("your input")), hint::HEAD]);
        hints
    }

    fn needs(&self, _: &Selection, _: &Snapshot) -> Needs {
        Needs::default()
    }

    fn arrow(&mut self, across: isize, down: isize, context: &mut Context) {
        let inspection = &context.snapshot.inspection;
        if across != 0 {
            let count = inspection.answer.generated.logits.len();
            self.go_to(clamped(self.position, across, count), context);
        } else if let Some((tokens, selected)) = self.listed(inspection) {
            self.selected = Some(clamped(selected, down, tokens.len()));
        }
    }

    fn zoom(&mut self, direction: ZoomDirection, snapshot: &Snapshot) -> Option<ViewName> {
        match direction {
            ZoomDirection::In => self.pick(&snapshot.inspection),
            ZoomDirection::Out => (self.picked, self.selected) = (None, None),
        }
        None
    }

    fn click(&mut self, target: &dyn Any, context: &mut Context) {
        let inspection = &context.snapshot.inspection;
        if let Some(&Position(position)) = target.downcast_ref() {
            self.go_to(position, context);
        } else if let Some(&Rank(rank)) = target.downcast_ref() {
            // A second click picks it.
            if self.selected.replace(rank) == Some(rank) {
                self.pick(inspection);
            }
        } else if let Some(&Hit::Query(query)) = target.downcast_ref()
            && let Some(within) =
                predicting_head(context.selection, inspection).and_then(|head| head.output_position(query))
        {
            self.go_to(inspection.trace.first_position + within, context);
        }
    }

    fn follow(&mut self, page: &Page) {
        self.decoding = page.generate;
        self.position = page.position;
    }

    fn commands(&self) -> &'static [ViewCommand] {
        commands::ALL
    }

    fn panels(&self) -> usize {
        5
    }
}

fn answer_rows(inspection: &Inspection, pen: &Pen) -> usize {
    answer::rows(inspection, pen.width()).min((pen.height() + 1) / 3).max(3).min(pen.height())
}

fn looked_at(pen: &mut Pen, screen: Screen) {
    let inspection = &screen.snapshot.inspection;
    let Some(head) = predicting_head(screen.selection, inspection) else {
        return pen.empty_frame(t("Attention"), screen.no_head());
    };
    let Some(query) = screen.views.generate.row_in(head, inspection) else {
        return pen.empty_frame(t("Attention"), t(GETTING_READY));
    };
    let title = if inspection.trace.heads.len() > 1 {
        t!("Attention: {}", head.id.short_name())
    } else {
        t("Attention").into()
    };
    let cell = (query, head.weights.row(query).transpose().imax());
    words::of_one_query(pen, screen, &title, &screen.grid(head, Cells::Weights), cell);
}
