//! Why: what each part adds to one token, what each layer would answer, and what patching changes.

mod commands;
mod figures;
mod inside;
mod means;
mod parts;
mod positions;
mod question;
mod tokens;

use std::any::Any;
use std::sync::Arc;

use ratatui::layout::Layout;

use super::{Context, Hint, View, ViewCommand, ViewName, ZoomDirection, hint};
use crate::controller::{Needs, Snapshot, SurveyNeeds, Sweep, WhyNeeds};
use crate::inspect::{Receivers, Wanted, Why};
use crate::language::t;
use crate::lesson::Page;
use crate::nn::Part;
use crate::scenario::{PanelName, Picture, Zoom};
use crate::task::Prompts;
use crate::ui::{GETTING_READY, Hit, Landmark, LayerTable, Pen, Screen, Selection, clamped, rows_or_rest, token_label};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WhyView {
    pub why: Why,
    /// None is the output.
    paths_to: Option<Receivers>,
    /// In place of the one input: means over these.
    pub data: Option<Arc<Prompts>>,
    /// Which of a part's rows is selected, by their rank.
    rank: usize,
    /// While one of those rows is looked at: the question that was asked of them all.
    why_of_all: Option<Why>,
    /// A part that is no head, if one is selected.
    other_part: Option<Part>,
    zoomed_in: bool,
    /// In the lens and the stream. None is the last.
    layer: Option<usize>,
    column: Option<usize>,
}

/// Things to click: one of the answer's tokens, and a (layer, position).
#[derive(Clone, Copy)]
struct Explained(usize);
#[derive(Clone, Copy)]
struct LayerAndPosition(usize, usize);

/// No target: it tells the arrow keys how many layers and positions there are.
#[derive(Clone, Copy)]
struct Extent(usize, usize);

impl WhyView {
    fn receivers(&self) -> &Receivers {
        self.paths_to.as_ref().unwrap_or(&Receivers::Output)
    }

    fn shows_means(&self) -> bool {
        self.data.is_some() && self.why_of_all.is_none()
    }

    fn picture(&self, selection: &Selection, snapshot: &Snapshot) -> Picture {
        selection.picture_among(self.pictures(snapshot))
    }

    /// Patching is of heads alone.
    fn part(&self, selection: &Selection, snapshot: &Snapshot) -> Option<Part> {
        let head = selection.head_in(&snapshot.inspection.trace).map(|head| Part::Head(head.id));
        self.other_part.filter(|_| self.picture(selection, snapshot) == Picture::Contributions).or(head)
    }

    fn cell(&self, Extent(layers, positions): Extent) -> (usize, usize) {
        let within = |chosen: Option<usize>, count: usize| clamped(chosen.unwrap_or(usize::MAX), 0, count);
        (within(self.layer, layers), within(self.column, positions))
    }

    fn shows_parts(&self, selection: &Selection, snapshot: &Snapshot) -> bool {
        self.zoomed_in
            || matches!(self.picture(selection, snapshot), Picture::Contributions | Picture::Patches | Picture::Paths)
    }
}

impl View for WhyView {
    fn about(&self) -> &'static str {
        t("Why: contributions, the lens, patching")
    }

    fn draw(&self, pen: &mut Pen, screen: Screen) {
        let inspection = &screen.snapshot.inspection;
        if self.shows_means() {
            return means::draw(pen, screen);
        }
        let explanation = match &inspection.why {
            Some(Ok(explanation)) => explanation,
            Some(Err(problem)) => return pen.empty_frame(t("Why"), problem),
            None => return pen.empty_frame(t("Why"), inspection.problem.as_deref().unwrap_or(t(GETTING_READY))),
        };
        let [top, body] = Layout::vertical([2, 0].map(rows_or_rest)).areas(pen.area());
        pen.at(top).mark(Landmark::Panel(PanelName::Question));
        question::draw(&mut pen.at(top), screen, explanation);
        if screen.selection.panels.as_deref() == Some(&[PanelName::Question]) {
            return;
        }
        let pen = &mut pen.at(body);
        match (self.picture(screen.selection, screen.snapshot), self.part(screen.selection, screen.snapshot)) {
            (_, Some(part)) if self.zoomed_in => inside::draw(pen, screen, explanation, part),
            (Picture::Lens, _) => positions::lens(pen, screen, explanation),
            (Picture::Tokens, _) => tokens::draw(pen, screen, explanation),
            (Picture::Patches | Picture::Paths | Picture::Stream, _) if explanation.other.is_none() => {
                let is_of_stream = screen.selection.picture == Some(Picture::Stream);
                pen.empty_frame(
                    if is_of_stream { t("Patching the stream") } else { t("Patching heads") },
                    how_to_patch(screen),
                );
            }
            (Picture::Stream, _) => positions::stream(pen, screen, explanation),
            (_, None) => pen.empty_frame(t("Patching"), screen.no_head()),
            (Picture::Patches | Picture::Paths, Some(part)) => parts::patches(pen, screen, explanation, part),
            (_, Some(part)) => parts::contributions(pen, screen, explanation, part),
        }
    }

    fn needs_the_model(&self) -> bool {
        true
    }

    fn hints(&self, screen: Screen) -> Vec<Hint> {
        let mut hints = vec![("←↑↓→", t("select"))];
        if self.shows_means() {
            let enter = if self.zoomed_in { t("open this row") } else { t("its rows") };
            return [hints, vec![("Enter", enter), ("Esc", t("out")), hint::MUTE]].concat();
        }
        if self.zoomed_in {
            hints.extend([("Enter", t("arithmetic")), ("Esc", t("out"))]);
        } else if self.shows_parts(screen.selection, screen.snapshot) {
            hints.push(("Enter", t("look inside")));
        }
        hints.extend([
            ("r", t("next token")),
            ("a", t("against")),
            ("u", t("patch from")),
            hint::MUTE,
            ("/", t("your input")),
        ]);
        hints
    }

    fn needs(&self, selection: &Selection, snapshot: &Snapshot) -> Needs {
        let picture = self.picture(selection, snapshot);
        if let Some(prompts) = self.data.clone().filter(|_| self.shows_means()) {
            let paths_to = (picture == Picture::Paths).then(|| self.receivers().clone());
            let wanted = Wanted { patches: picture == Picture::Patches, paths_to, ..Wanted::default() };
            return Needs { survey: Some(SurveyNeeds { prompts, why: self.why.clone(), wanted }), ..Needs::default() };
        }
        let sweep = match picture {
            _ if self.zoomed_in => self.part(selection, snapshot).map(Sweep::Pushes),
            Picture::Lens => Some(Sweep::Lens),
            Picture::Patches => Some(Sweep::Heads),
            Picture::Stream => Some(Sweep::Stream),
            Picture::Paths => Some(Sweep::Paths),
            Picture::Tokens => Some(Sweep::Tokens),
            _ => snapshot.inspection.setup.has_timeline().then_some(Sweep::History),
        };
        Needs {
            why: Some(WhyNeeds { why: self.why.clone(), sweep, paths_to: self.receivers().clone() }),
            ..Needs::default()
        }
    }

    fn arrow(&mut self, across: isize, down: isize, Context { selection, snapshot, hits }: &mut Context) {
        if self.shows_means() && self.zoomed_in {
            self.rank =
                clamped(self.rank, down, snapshot.details.survey.as_ref().map_or(0, |survey| survey.rows.len()).max(1));
        } else if self.picture(selection, snapshot) == Picture::Tokens && !self.zoomed_in {
            let scrolls = hits.all().next().map_or(1, |(_, Extent(rows, _))| rows);
            self.rank = clamped(self.rank, down, scrolls);
        } else if !self.shows_parts(selection, snapshot) {
            let Some((_, extent @ Extent(layers, positions))) = hits.all().next() else { return };
            let (layer, column) = self.cell(extent);
            self.layer = Some(clamped(layer, down, layers));
            self.column = Some(clamped(column, across, positions));
        } else if let Some(part) = self.part(selection, snapshot) {
            let table = figures::table(self, selection, snapshot);
            let (row, column) = parts::place_of(&table, part);
            let row = &table[clamped(row, down, table.len())];
            match row[clamped(column, across, row.len())] {
                Part::Head(id) => (selection.head, self.other_part) = (Some(id), None),
                other => self.other_part = Some(other),
            }
        }
    }

    fn zoom(&mut self, direction: ZoomDirection, _: &Snapshot) -> Option<ViewName> {
        let was_in = std::mem::replace(&mut self.zoomed_in, direction == ZoomDirection::In);
        (was_in && self.zoomed_in && self.other_part.is_none()).then_some(ViewName::Scores)
    }

    fn zoom_in_list(&mut self, direction: ZoomDirection, selection: &mut Selection, snapshot: &Snapshot) -> bool {
        match (direction, self.shows_means(), self.zoomed_in) {
            (ZoomDirection::In, true, true) => {
                let Some(row) = means::selected_row(self, selection, snapshot) else { return true };
                selection.wanted_input = Some(row.probe());
                self.why_of_all = Some(self.why.clone());
                self.why = row.why(&self.why);
            }
            (ZoomDirection::In, true, false) => (self.zoomed_in, self.rank) = (true, 0),
            (ZoomDirection::Out, true, false) => self.data = None,
            (ZoomDirection::Out, false, _) if self.data.is_some() => {
                self.why = self.why_of_all.take().unwrap_or_default();
                self.zoomed_in = true;
            }
            _ => return false,
        }
        true
    }

    fn table(&self, screen: Screen) -> Option<LayerTable> {
        match self.picture(screen.selection, screen.snapshot) {
            _ if self.zoomed_in => None,
            Picture::Stream => positions::stream_table(screen),
            Picture::Contributions | Picture::Patches | Picture::Paths => figures::for_print(screen),
            _ => None,
        }
    }

    fn hand_over(&self, selection: &mut Selection, snapshot: &Snapshot) {
        selection.query = snapshot.inspection.explanation().map_or(0, |explanation| explanation.row);
        selection.key = None;
    }

    fn leave(&mut self) {
        self.zoomed_in = false;
    }

    fn pictures(&self, snapshot: &Snapshot) -> &'static [Picture] {
        match snapshot.inspection.setup.model.as_transformer() {
            Some(_) if self.shows_means() => &[Picture::Contributions, Picture::Patches, Picture::Paths],
            Some(_) => &[
                Picture::Contributions,
                Picture::Lens,
                Picture::Patches,
                Picture::Stream,
                Picture::Paths,
                Picture::Tokens,
            ],
            None => &[Picture::Patches],
        }
    }

    fn show_picture(&mut self) {
        self.zoomed_in = false;
    }

    fn click(&mut self, target: &dyn Any, _: &mut Context) {
        if let Some(&Explained(position)) = target.downcast_ref() {
            self.why.position = position;
        } else if let Some(&LayerAndPosition(layer, column)) = target.downcast_ref() {
            (self.layer, self.column) = (Some(layer), Some(column));
        } else if let Some(Hit::Head(_)) = target.downcast_ref() {
            self.other_part = None;
        } else if let Some(&part) = target.downcast_ref::<Part>() {
            self.other_part = Some(part);
        }
    }

    fn follow(&mut self, page: &Page) {
        let zoomed_in = page.zoom == Zoom::Grid && page.view == ViewName::Why;
        *self = Self {
            why: page.why(),
            zoomed_in,
            layer: page.focus.layer,
            column: page.focus.query,
            paths_to: page.paths_to.clone(),
            ..Self::default()
        };
    }

    fn commands(&self) -> &'static [ViewCommand] {
        commands::ALL
    }
}

/// Where room is short, a word goes without the space before it.
fn bare_word(token: &str) -> String {
    token_label(token.strip_prefix(' ').filter(|rest| !rest.is_empty()).unwrap_or(token))
}

fn how_to_patch(screen: Screen) -> &'static str {
    if screen.snapshot.inspection.setup.model.as_transformer().is_none() {
        return t(
            "An RNN has no residual stream, so it has no contributions and no lens. Its attention can be patched: \
                press u, and give another input of as many tokens.",
        );
    }
    t(
        "Patching runs the model again with one part's numbers taken from another input. If the answer changes, that part \
     carried the difference. Press u, and change a word of the input so that the answer should change too.",
    )
}
