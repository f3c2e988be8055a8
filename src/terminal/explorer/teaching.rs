//! Walking through a lesson, and answering its questions.

use super::Explorer;
use crate::error::{Error, Result};
use crate::language::t;
use crate::scenario::{Chart, PanelName, Question, scalar};
use crate::terminal::action::{LessonAction, Outcome, ProgramAction, PromptKind};
use crate::ui::lesson_pane::Away;
use crate::ui::{Hit, Hits, UiState, ViewName};

const WATCHED: [PanelName; 3] = [PanelName::Curves, PanelName::Attention, PanelName::Answers];

/// `A` or `a` is the first.
fn choice_of(name: &str) -> Option<usize> {
    if let [letter @ b'A'..=b'I'] = name.to_uppercase().as_bytes() { Some(usize::from(letter - b'A')) } else { None }
}

impl Explorer {
    /// Puts the explorer in a slide's state, whatever the learner has done since. With `watch`, the run plays its way there.
    pub(super) fn show_slide(&mut self, number: usize, watch: bool) {
        let slides = &mut self.slides;
        if number >= slides.count() {
            return;
        }
        slides.number = number;
        slides.scroll = 0;
        slides.recap = None;
        slides.hidden = false;
        slides.left_from = None;
        let (page, ui) = UiState::of_slide(&slides.pages, number, slides.open_question().is_some(), &self.snapshot);
        slides.applied = Some(page.clone());
        slides.branch = ui.selection.branch;

        self.put_query_back();
        self.followed = page.followed.clone();
        self.ui = ui;
        self.sync();
        self.note_the_slide();
        self.link.tell(move |controller| {
            controller.restart_page();
            if watch { controller.travel_to(page.step) } else { controller.go_to(page.step) }
        });
    }

    /// The learner is about to move in time. Where a slide shows only a part of Train, the learning comes into view.
    pub(super) fn let_go_of_the_step(&mut self) {
        let Some(page) = self.slides.applied.as_ref().filter(|_| self.snapshot.inspection.setup.has_timeline()) else {
            return;
        };
        self.slides.left_from.get_or_insert(page.step.min(self.snapshot.planned_steps()));
        self.slides.recap = None;
        let selection = &mut self.ui.selection;
        selection.pointer = None;
        if let Some(panels) = selection.panels.as_mut().filter(|_| selection.view == ViewName::Train) {
            panels.extend(WATCHED.into_iter().filter(|panel| !panels.contains(panel)).collect::<Vec<_>>());
        }
    }

    /// Some once the learner has changed what the slide's words are about. An open question may ask for a change.
    pub(super) fn away(&self) -> Option<Away> {
        let page = self.slides.applied.as_ref()?;
        let selection = &self.ui.selection;
        let has_moved = |step: usize| self.snapshot.step != step || self.snapshot.heading_to.is_some();
        if self.slides.left_from.is_some_and(has_moved) {
            let is_watching = selection.view == ViewName::Train && selection.chart == Chart::default();
            return Some(if is_watching { Away::Watching } else { Away::Exploring });
        }
        let is_other_branch = selection.branch != self.slides.branch && selection.view != ViewName::Compare;
        let has_changed = self.followed.input != page.followed.input
            || self.followed.interventions != page.followed.interventions
            || is_other_branch;
        (has_changed && self.slides.open_question().is_none()).then_some(Away::Exploring)
    }

    /// For the run to reopen at.
    fn note_the_slide(&mut self) {
        let slide = Some(self.slides.number).filter(|&number| number > 0 && !self.slides.hidden);
        self.link.tell(move |controller| controller.run.journal.slide = slide);
    }

    pub(super) fn act_on_lesson(&mut self, action: LessonAction, hits: &Hits) -> Result<Outcome> {
        let slides = &mut self.slides;
        // An error in the pane can be scrolled and hidden, even where there is no lesson.
        if slides.error.is_none() {
            slides.last()?;
        }
        match action {
            LessonAction::Toggle => {
                slides.hidden ^= true;
                self.ui.selection.pointer = None;
                self.ui.selection.panels = None;
                self.note_the_slide();
            }
            LessonAction::Claims => slides.shows_claims ^= true,
            LessonAction::Present => {
                slides.presenting ^= true;
                slides.hidden = false;
            }
            LessonAction::Scroll(lines) => {
                let most = hits.all().find_map(|(_, hit)| if let Hit::Lesson(most) = hit { Some(most) } else { None });
                slides.scroll = slides.scroll.saturating_add_signed(2 * lines).min(most.unwrap_or(0));
            }
            LessonAction::NextSlide(by) => return self.next_slide(by),
            LessonAction::Slide(wanted) => self.show_slide(self.slides.find(&wanted)?, false),
            LessonAction::Restart => {
                slides.answers.retain(|_, _| slides.is_homework);
                slides.finished = false;
                self.show_slide(0, false);
            }
            LessonAction::AskAnswer if slides.open_question().is_none() => {
                return Err(Error::new(t("no question is open")));
            }
            LessonAction::AskAnswer => return Ok(Outcome::prompt(PromptKind::Answer, slides.words_so_far())),
            LessonAction::Answer(typed) => self.answer_as_typed(typed)?,
        }
        Ok(Outcome::Nothing)
    }

    fn next_slide(&mut self, by: isize) -> Result<Outcome> {
        let is_away = self.away().is_some();
        let slides = &mut self.slides;
        let last = slides.last()?;
        let number = slides.number;
        match slides.recap.take().filter(|_| !slides.hidden).map(|recap| recap.next) {
            Some(Some(next)) if by > 0 => return Ok(Outcome::Then(ProgramAction::OpenLesson(next))),
            Some(None) if by > 0 => return Ok(Outcome::say(t("Explore on your own, or press 0 for the library."))),
            Some(_) => self.show_slide(number, false),
            None if slides.hidden || (is_away && by > 0) => self.show_slide(number, true),
            None if by > 0 && slides.open_question().is_some() && !slides.is_homework => self.answer(String::new()),
            None if by > 0 && number == last => slides.finish(),
            None => self.show_slide(number.saturating_add_signed(by), by > 0),
        }
        Ok(Outcome::Nothing)
    }

    fn answer_as_typed(&mut self, typed: String) -> Result<()> {
        if self.slides.open_question().is_some_and(Question::takes_number) {
            scalar::<f64>(&typed)?;
            self.answer(typed);
        } else if self.slides.open_question().is_some_and(Question::takes_text) {
            self.answer(typed);
        } else if !choice_of(&typed).is_some_and(|choice| self.choose(choice)) {
            return Err(Error::new(t("answer with the letter of one of the choices")));
        }
        Ok(())
    }

    pub fn question_in_sight(&self) -> Option<&Question> {
        let is_covered = self.ui.selection.maximized.is_some() && !self.slides.presenting;
        self.slides.open_question().filter(|_| !self.slides.hidden && !is_covered && self.away().is_none())
    }

    /// Whether this would answer the question on screen, or begin to.
    pub fn answers_with(&self, typed: &str) -> bool {
        let is_a_number = typed.starts_with(|first: char| first.is_ascii_digit() || ".-".contains(first));
        let is_a_choice = |ask: &Question| choice_of(typed).is_some_and(|choice| choice < ask.choices.len());
        self.question_in_sight().is_some_and(|ask| if ask.takes_number() { is_a_number } else { is_a_choice(ask) })
    }

    /// False if no such choice is open.
    pub(super) fn choose(&mut self, choice: usize) -> bool {
        let text = self.slides.open_question().and_then(|ask| ask.choices.get(choice)).cloned();
        text.map(|text| self.answer(text)).is_some()
    }

    /// An empty answer only reveals.
    fn answer(&mut self, given: String) {
        let Some(question) = self.slides.open_question().map(|ask| ask.question.clone()) else { return };
        let slide = self.slides.number;
        if self.slides.is_homework && given.is_empty() {
            return;
        }
        self.slides.answers.insert(slide, given.clone());
        self.link.tell(move |controller| controller.run.journal.answer(slide, question, given));
        self.show_slide(slide, true);
    }
}
