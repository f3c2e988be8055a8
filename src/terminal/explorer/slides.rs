//! Walking through a lesson, and answering its questions.

use std::collections::HashMap;
use std::sync::Arc;

use super::Explorer;
use crate::controller::Snapshot;
use crate::error::{Error, Result};
use crate::lesson::{self, Lesson, Page};
use crate::run::Run;
use crate::scenario::{Question, When, scalar};
use crate::terminal::action::{Aftermath, LessonAction, PromptKind};
use crate::train::foremost_head;
use crate::ui::lesson_pane::LessonPane;
use crate::ui::{Hit, Hits, UiState};

pub struct Slides {
    pages: Vec<Arc<Page>>,
    pub number: usize,
    /// By slide, since this run was opened: a class that replays a run is asked afresh.
    answers: HashMap<usize, String>,
    /// The page whose state is shown: the one before, while a prediction is being asked for.
    applied: Option<Arc<Page>>,
    pub error: Option<String>,
    scroll: usize,
    pub hidden: bool,
}

impl Slides {
    /// A lesson that does not fit the run is left out, and its error stands in the pane.
    pub fn new(run: &Run) -> Self {
        let lesson = Lesson::of(&run.plan);
        let error = lesson::check(&lesson, run).err().map(|error| error.to_string());
        let pages = lesson.pages.into_iter().filter(|_| error.is_none()).map(Arc::new).collect();
        Self { pages, number: 0, answers: HashMap::new(), applied: None, error, scroll: 0, hidden: false }
    }

    pub fn count(&self) -> usize {
        self.pages.len()
    }

    pub fn no_such(&self, slide: usize) -> String {
        match (&self.error, self.count()) {
            (Some(error), _) => error.clone(),
            (None, 0) => "this scenario has no lesson".into(),
            (None, count) => format!("there is no slide {slide}: they count from 0 to {}", count - 1),
        }
    }

    pub fn page(&self) -> Option<&Page> {
        self.pages.get(self.number).map(|page| &**page)
    }

    pub fn wanted_page(&self) -> Option<Arc<Page>> {
        self.applied.clone()
    }

    /// Shows why the file's newest version is not in use.
    pub fn show_error(&mut self, error: String) {
        self.error = Some(error);
        self.hidden = false;
        self.scroll = 0;
    }

    /// Where to be in another version of the lesson. None if that has no slides.
    pub fn place_in(&self, other: &Self) -> Option<usize> {
        other.count().checked_sub(1).map(|last| last.min(self.number))
    }

    /// Takes a newer version, and keeps the place and the answers that still fit. True if the present slide changed.
    pub fn replace(&mut self, newer: Self) -> bool {
        let number = self.place_in(&newer).unwrap_or(0);
        let unchanged = self.page().is_some() && self.page() == newer.pages.get(number).map(|page| &**page);
        let question = |slides: &Self, at: usize| slides.pages.get(at).map(|page| page.slide.ask.clone());
        let mut answers = std::mem::take(&mut self.answers);
        answers.retain(|&at, _| question(self, at) == question(&newer, at));
        let applied = self.applied.take().filter(|_| unchanged);
        *self = Self { number, answers, applied, ..newer };
        !unchanged
    }

    pub fn open_question(&self) -> Option<&Question> {
        self.page()?.slide.ask.as_ref().filter(|_| !self.answers.contains_key(&self.number))
    }

    pub fn pane<'a>(&'a self, snapshot: &'a Snapshot) -> Option<LessonPane<'a>> {
        let page = self.page();
        let error = self.error.as_deref();
        let answer = self.open_question().is_none().then(|| self.answers.get(&self.number).map_or("", String::as_str));
        let figures =
            if page.is_some() && snapshot.page.as_deref() == page { &snapshot.details.figures[..] } else { &[] };
        (!self.hidden && (page.is_some() || error.is_some())).then_some(LessonPane {
            page,
            number: self.number,
            count: self.count(),
            answer,
            figures,
            error,
            scroll: self.scroll,
        })
    }
}

/// `A` or `a` is the first.
fn choice_of(name: &str) -> Option<usize> {
    if let [letter @ b'A'..=b'I'] = name.to_uppercase().as_bytes() { Some(usize::from(letter - b'A')) } else { None }
}

impl Explorer {
    /// Puts the explorer in a slide's state, whatever the learner has done since. With `watch`, the run plays its way there.
    pub(super) fn show_slide(&mut self, number: usize, watch: bool) {
        let slides = &mut self.slides;
        let Some(own) = slides.pages.get(number).cloned() else { return };
        slides.number = number;
        slides.scroll = 0;
        let predicting = slides.open_question().is_some_and(|ask| ask.when != Some(When::After));
        let before =
            || number.checked_sub(1).map_or_else(|| Arc::new(Page::opening()), |before| slides.pages[before].clone());
        let page = if predicting { before() } else { own.clone() };
        let until_answered = own.slide.hide.iter().filter(|_| slides.open_question().is_some());
        let hidden = until_answered.chain(&own.slide.keep_hidden).chain(&page.slide.keep_hidden).copied().collect();
        slides.applied = Some(page.clone());

        let branches = &self.snapshot.branches;
        let branch = branches.iter().position(|branch| Some(&branch.name) == page.variant.as_ref()).unwrap_or(0);
        self.input = page.input.clone();
        self.on_its_own = page.on_its_own;
        self.interventions = page.slide.interventions.clone();
        self.ui = UiState::of(&page);
        self.ui.selection.branch = branch;
        self.ui.selection.head = foremost_head(&branches[branch].setup.model.heads(), &page.focus.selector()).ok();
        self.ui.selection.hidden = hidden;
        self.sync();
        self.link.tell(move |controller| {
            controller.restart_page();
            if watch { controller.travel_to(page.step) } else { controller.go_to(page.step) }
        });
    }

    pub(super) fn act_on_lesson(&mut self, action: LessonAction, hits: &Hits) -> Result<Aftermath> {
        let slides = &mut self.slides;
        match action {
            LessonAction::Toggle if slides.count() > 0 || slides.error.is_some() => slides.hidden ^= true,
            LessonAction::Toggle => return Err(Error::new(slides.no_such(0))),
            LessonAction::Scroll(lines) => {
                let most = hits.all().find_map(|(_, hit)| if let Hit::Lesson(most) = hit { Some(most) } else { None });
                slides.scroll = slides.scroll.saturating_add_signed(2 * lines).min(most.unwrap_or(0));
            }
            LessonAction::NextSlide(by) => return self.next_slide(by),
            LessonAction::Slide(number) if number < slides.count() => self.show_slide(number, false),
            LessonAction::Slide(number) => return Err(Error::new(slides.no_such(number))),
            LessonAction::AskAnswer if slides.open_question().is_none() => {
                return Err(Error::new("no question is open"));
            }
            LessonAction::AskAnswer => return Ok(Aftermath::prompt(PromptKind::Answer, "")),
            LessonAction::Answer(typed) => self.answer_as_typed(typed)?,
        }
        Ok(Aftermath::Nothing)
    }

    fn next_slide(&mut self, by: isize) -> Result<Aftermath> {
        let slides = &mut self.slides;
        let last = slides.count().checked_sub(1).ok_or_else(|| Error::new(slides.no_such(0)))?;
        let wanted = slides.number.saturating_add_signed(by);
        if std::mem::take(&mut slides.hidden) {
            self.show_slide(self.slides.number, true);
        } else if by > 0 && slides.open_question().is_some() {
            self.answer(String::new());
        } else {
            self.show_slide(wanted.min(last), by > 0);
            if wanted > last {
                return Ok(Aftermath::say("That was the last slide. Explore on your own, or press 0 for the library."));
            }
        }
        Ok(Aftermath::Nothing)
    }

    fn answer_as_typed(&mut self, typed: String) -> Result<()> {
        if self.slides.open_question().is_some_and(|ask| ask.number.is_some()) {
            scalar::<f64>(&typed)?;
            self.answer(typed);
        } else if !choice_of(&typed).is_some_and(|choice| self.choose(choice)) {
            return Err(Error::new("answer with the letter of one of the choices"));
        }
        Ok(())
    }

    /// Whether this key would answer a question that is on screen.
    pub fn answers_with(&self, key: &str) -> bool {
        let in_sight = !self.slides.hidden && self.ui.selection.maximized.is_none();
        let choices = self.slides.open_question().map_or(0, |ask| ask.choices.len());
        in_sight && choice_of(key).is_some_and(|choice| choice < choices)
    }

    /// False if no such choice is open.
    pub(super) fn choose(&mut self, choice: usize) -> bool {
        let text = self.slides.open_question().and_then(|ask| ask.choices.get(choice)).cloned();
        text.map(|text| self.answer(text)).is_some()
    }

    /// An empty answer only reveals.
    fn answer(&mut self, given: String) {
        let Some(question) = self.slides.open_question().map(|ask| ask.question.clone()) else { return };
        self.slides.answers.insert(self.slides.number, given.clone());
        self.slides.hidden = false;
        let slide = self.slides.number;
        self.link.tell(move |controller| controller.run.journal.answer(slide, question, given));
        self.show_slide(self.slides.number, true);
    }
}
