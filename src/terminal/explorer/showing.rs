//! Drawing the explorer, and the actions that only change what it shows.

use std::any::Any;

use super::Explorer;
use crate::error::Result;
use crate::language::t;
use crate::named::Named;
use crate::run::{Followed, InputChoice, no_variant};
use crate::scenario::PanelName;
use crate::terminal::action::{Navigation, Outcome, ProgramAction, ShowAction, TimeAction};
use crate::ui::curves::charts;
use crate::ui::logged;
use crate::ui::views::Hint;
use crate::ui::{self, Hit, Hits, Pen, Screen, ViewName, next_of, wrapped};

impl Explorer {
    /// `typing` stands in place of the selected number.
    pub fn draw(&self, pen: &mut Pen, typing: Option<&str>) {
        let pane = self.slides.pane(&self.snapshot, self.away());
        let plain = Screen::plain(&self.snapshot, &self.ui);
        let hints = &self.hints(plain);
        ui::draw(
            pen,
            Screen {
                interventions: &self.followed.interventions,
                lesson: pane.as_ref(),
                hints,
                typing,
                is_busy: !self.settled,
                ..plain
            },
        );
    }

    /// With what the view is about.
    pub fn keys_of_the_view(&self) -> (&'static str, Vec<Hint>) {
        let view = self.ui.view(&self.snapshot);
        let commands = view.commands().iter().filter(|command| !command.keys.is_empty());
        let commands: Vec<Hint> = commands.map(|command| (command.keys, command.does)).collect();
        let mut keys = view.hints(Screen::plain(&self.snapshot, &self.ui));
        keys.retain(|(key, _)| commands.iter().all(|(own, _)| own != key));
        (view.about(), [keys, commands].concat())
    }

    /// The few keys that matter now, the most useful first.
    fn hints(&self, screen: Screen) -> Vec<Hint> {
        let mut hints = Vec::new();
        if self.snapshot.inspection.setup.has_timeline() {
            let play = if screen.is_minimal() { t("run the training") } else { t("play") };
            hints.push(("Space", if self.snapshot.heading_to.is_some() { t("pause") } else { play }));
        }
        if self.slides.hidden && self.slides.count() > 0 {
            hints.push(("n", t("lesson")));
        }
        if self.ui.selection.maximized.is_some() {
            hints.push(("z", t("next panel")));
        }
        let mut own = self.ui.view(&self.snapshot).hints(screen);
        // Muting, typing an input and forking all need the model itself.
        own.retain(|(key, _)| self.snapshot.inspection.setup.can.run || !["m", "/", "f"].contains(key));
        let (first, rest) = own.split_at(own.len().min(1));
        hints.extend(first);
        let has_picture = self.ui.selection.view != ViewName::Train || screen.shows(PanelName::Attention);
        let next_picture = self.ui.next_picture(&self.snapshot).filter(|_| has_picture);
        hints.extend(
            next_picture.map(|next| ("d", if screen.is_minimal() { t("another picture") } else { next.name() })),
        );
        if self.slides.count() > 0 && !self.slides.hidden {
            hints.push(("i", t("glossary")));
        }
        hints.extend(rest.iter().filter(|_| !screen.is_minimal()));
        hints.retain(|(key, _)| !self.answers_with(key) && self.slides.recap.is_none());
        hints.extend([("q", t("quit")), ("?", t("help"))]);
        hints
    }

    pub(super) fn navigate(&mut self, navigation: Navigation, hits: &Hits) -> Outcome {
        match navigation {
            Navigation::Move { across, down } => self.ui.arrow(across, down, &self.snapshot, hits),
            Navigation::Zoom(direction) => {
                self.ui.zoom(direction, &self.snapshot);
                if let Some(probe) = self.ui.selection.wanted_input.take() {
                    self.followed =
                        Followed { input: InputChoice::Typed(probe), free_running: false, ..self.followed.clone() };
                }
            }
            Navigation::Click(position) => {
                let Some(target) = hits.under(position).next() else { return Outcome::Nothing };
                if let Some(&Hit::Term(term)) = target.downcast_ref() {
                    return Outcome::Then(ProgramAction::Glossary(Some(term)));
                }
                self.click(target, hits);
            }
        }
        Outcome::Nothing
    }

    fn click(&mut self, target: &dyn Any, hits: &Hits) {
        self.ui.click(target, &self.snapshot, hits);
        let Some(&hit) = target.downcast_ref::<Hit>() else { return };
        let selection = &mut self.ui.selection;
        match hit {
            Hit::View(view) => self.ui.show(view),
            Hit::Step(step) => _ = self.move_in_time(TimeAction::GoTo(step)),
            Hit::Head(id) => selection.head = Some(id),
            Hit::Cell(query, key) => {
                selection.query = query;
                selection.key = Some(key);
            }
            Hit::Query(query) => {
                selection.query = query;
                selection.key = None;
            }
            Hit::Probe(index) => self.set_input(InputChoice::Probe(index)),
            Hit::Branch(branch) => selection.branch = branch.min(self.snapshot.branches.len() - 1),
            Hit::Choice(choice) => _ = self.choose(choice),
            Hit::Lesson(_) | Hit::Entry(_) | Hit::Term(_) => {}
        }
    }

    pub(super) fn show(&mut self, action: ShowAction) -> Result<Outcome> {
        let branches = &self.snapshot.branches;
        let selection = &mut self.ui.selection;
        match action {
            ShowAction::View(view) => self.ui.show(view),
            ShowAction::NextView(by) => self.ui.show(next_of(ViewName::ALL, self.ui.selection.view, by)),
            ShowAction::NextPicture => match self.ui.next_picture(&self.snapshot) {
                Some(picture) => self.ui.show_picture(picture, &self.snapshot)?,
                None => return Ok(Outcome::say(t("this view has only the one picture"))),
            },
            ShowAction::Picture(picture) => self.ui.show_picture(picture, &self.snapshot)?,
            ShowAction::Maximize => self.ui.maximize(),
            ShowAction::NextHead(by) => selection.move_head(&self.snapshot, |at, count| wrapped(at, by, count)),
            ShowAction::NextVariant(_) if branches.len() == 1 => {
                return Ok(Outcome::say(t("there is only one variant; f forks it")));
            }
            ShowAction::NextVariant(by) => selection.branch = wrapped(selection.branch, by, branches.len()),
            ShowAction::Variant(wanted) => {
                let names = || branches.iter().map(|branch| branch.name.as_str());
                selection.branch =
                    names().position(|name| name == wanted).ok_or_else(|| no_variant(&wanted, names()))?;
            }
            ShowAction::NextChart if !self.snapshot.inspection.setup.can.run => {
                selection.curve = logged::chart_after(&self.snapshot, selection, 1).map(String::from);
            }
            ShowAction::NextChart => {
                selection.chart =
                    next_of(&charts(self.snapshot.inspection.setup.tokenizer.is_text()), selection.chart, 1);
            }
            ShowAction::Chart(chart) => selection.chart = chart,
            ShowAction::WithoutMarkers => selection.switches.without_markers ^= true,
            ShowAction::ByValue
                if selection.head_in(&self.snapshot.inspection.trace).is_some_and(|head| !head.has_values()) =>
            {
                return Ok(Outcome::say(t("no values were recorded")));
            }
            ShowAction::ByValue => selection.switches.by_value ^= true,
            ShowAction::WholeWords => {
                selection.switches.whole_words ^= true;
                selection.key = None;
            }
            ShowAction::LogAxis => selection.log_axis ^= true,
            ShowAction::LogSteps => selection.log_steps ^= true,
            ShowAction::Smooth => {
                selection.smooth ^= true;
                return Ok(Outcome::say(if selection.smooth {
                    t("smoothed, with the raw range behind it")
                } else {
                    t("raw")
                }));
            }
        }
        Ok(Outcome::Nothing)
    }
}
