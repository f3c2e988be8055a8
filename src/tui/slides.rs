//! Walking through a lesson, answering its questions, and reloading it.

use std::collections::HashMap;
use std::sync::Arc;

use ratatui::layout::Rect;

use super::explorer::{Explorer, Start};
use super::keys::Action;
use crate::error::{Error, Result};
use crate::lesson::{self, Lesson, Page};
use crate::run::{Opened, Run};
use crate::scenario::{Question, When};
use crate::studio::Scene;
use crate::train::matching_heads;
use crate::view::lesson_pane::LessonPane;
use crate::view::{Hit, Selection};

pub struct Slides {
    pages: Vec<Arc<Page>>,
    pub number: usize,
    /// By slide, since this run was opened: a class that replays a run is asked afresh.
    answers: HashMap<usize, String>,
    /// The page whose state is shown: the one before, while a prediction is being asked for.
    applied: Option<Arc<Page>>,
    error: Option<String>,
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

    pub fn open_question(&self) -> Option<&Question> {
        self.page()?.slide.ask.as_ref().filter(|_| !self.answers.contains_key(&self.number))
    }

    pub fn pane<'a>(&'a self, scene: &'a Scene) -> Option<LessonPane<'a>> {
        let (page, error) = (self.page(), self.error.as_deref());
        let answer = self.open_question().is_none().then(|| self.answers.get(&self.number).map_or("", String::as_str));
        let figures = if page.is_some() && scene.page.as_deref() == page { &scene.details.figures[..] } else { &[] };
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

impl Explorer {
    /// Puts the explorer in a slide's state, whatever the learner has done since. With `watch`, the run plays its way there.
    pub(super) fn show_slide(&mut self, number: usize, watch: bool) {
        let slides = &mut self.slides;
        let Some(own) = slides.pages.get(number).cloned() else { return };
        (slides.number, slides.scroll) = (number, 0);
        let predicting = slides.open_question().is_some_and(|ask| ask.when != Some(When::After));
        let before =
            || number.checked_sub(1).map_or_else(|| Arc::new(Page::opening()), |before| slides.pages[before].clone());
        let page = if predicting { before() } else { own.clone() };
        let until_answered = own.slide.hide.iter().filter(|_| slides.open_question().is_some());
        let hidden = until_answered.chain(&own.slide.keep_hidden).chain(&page.slide.keep_hidden).copied().collect();
        slides.applied = Some(page.clone());

        self.branch =
            self.scene.branches.iter().position(|branch| Some(&branch.name) == page.variant.as_ref()).unwrap_or(0);
        let heads = self.scene.branches[self.branch].setup.model.heads();
        let candidates: Vec<_> = matching_heads(&heads, &page.focus.selector())
            .unwrap_or_default()
            .into_iter()
            .map(|index| heads[index])
            .collect();
        let head = candidates.iter().copied().find(|id| Some(id.place) == candidates.last().map(|last| last.place));
        (self.input, self.on_its_own, self.interventions) =
            (page.input.clone(), page.on_its_own, page.slide.interventions.clone());
        self.selection = Selection {
            view: page.view,
            zoom: page.zoom,
            cells: page.cells,
            head,
            query: page.focus.query.unwrap_or(0),
            key: page.focus.key,
            phase: (page.phase, 0),
            chart: page.chart,
            variants: page.variants.clone(),
            hidden,
            ..Selection::default()
        };
        self.sync();
        self.link.tell(move |studio| {
            studio.restart_page();
            if watch { studio.travel_to(page.step) } else { studio.go_to(page.step) }
        });
    }

    pub(super) fn lesson_action(&mut self, action: Action, hits: &[(Rect, Hit)]) -> Result<String> {
        let slides = &mut self.slides;
        let most_scroll = hits.iter().find_map(|(_, hit)| if let Hit::Lesson(most) = hit { Some(*most) } else { None });
        match action {
            Action::ToggleLesson if slides.count() > 0 || slides.error.is_some() => slides.hidden ^= true,
            Action::ScrollLesson(lines) => {
                slides.scroll = slides.scroll.saturating_add_signed(2 * lines).min(most_scroll.unwrap_or(0))
            }
            _ if slides.count() == 0 => return Err(Error::new(slides.no_such(0))),
            Action::Slide(_) if slides.hidden => {
                slides.hidden = false;
                self.show_slide(self.slides.number, true);
            }
            Action::Slide(1) if slides.open_question().is_some() => self.answer(String::new()),
            Action::Slide(by) => {
                let (number, was) = (slides.number.saturating_add_signed(by).min(slides.count() - 1), slides.number);
                self.show_slide(number, by > 0);
                return Ok(if by > 0 && number == was {
                    "That was the last slide. Explore on your own, or press 0 for the library."
                } else {
                    ""
                }
                .into());
            }
            _ => {}
        }
        Ok(String::new())
    }

    /// False if no such choice is open.
    pub(super) fn choose(&mut self, choice: usize) -> bool {
        let text = self.slides.open_question().and_then(|ask| ask.choices.get(choice)).cloned();
        text.map(|text| self.answer(text)).is_some()
    }

    /// An empty answer only reveals.
    pub(super) fn answer(&mut self, given: String) {
        let Some(question) = self.slides.open_question().map(|ask| ask.question.clone()) else { return };
        self.slides.answers.insert(self.slides.number, given.clone());
        self.slides.hidden = false;
        self.link.tell(move |studio| {
            let kept = studio.run.journal.answers.entry(question).or_default();
            if !given.is_empty() {
                *kept = given;
            }
        });
        self.show_slide(self.slides.number, true);
    }

    /// Takes a newer version of the scenario file. A change to more than the lesson is handed back, to open as a new run.
    /// After an error the last good version stays, and the error stands in the pane.
    pub(super) fn reload(&mut self, opened: Result<Box<Opened>>) -> Reload {
        let checked = opened.map_err(|error| error.to_string()).and_then(|opened| {
            let slides = Slides::new(&opened.run);
            slides.error.clone().map_or(Ok((opened, slides)), Err)
        });
        let (opened, slides) = match checked {
            Ok(read) => read,
            Err(error) => {
                (self.slides.error, self.slides.hidden, self.slides.scroll) = (Some(error), false, 0);
                return Reload::Refused;
            }
        };
        let (old, new, number) = (
            &self.scene.plan,
            opened.run.plan.clone(),
            slides.count().checked_sub(1).map(|last| last.min(self.slides.number)),
        );
        if !old.document.trains_like(&new.document) || old.files.kept != new.files.kept {
            return Reload::NewRun(opened, Start { slide: number, ..Start::default() });
        }
        let same_question = |at: &usize| {
            self.slides.pages.get(*at).map(|page| &page.slide.ask) == slides.pages.get(*at).map(|page| &page.slide.ask)
        };
        let answers = self
            .slides
            .answers
            .iter()
            .filter(|(at, _)| same_question(at))
            .map(|(at, given)| (*at, given.clone()))
            .collect();
        let (number, unchanged) = (
            number.unwrap_or(0),
            number.is_some_and(|number| slides.pages.get(number) == self.slides.pages.get(self.slides.number)),
        );
        let applied = self.slides.applied.take().filter(|_| unchanged);
        self.slides = Slides { answers, number, applied, ..slides };
        self.link.tell(move |studio| studio.run.plan = new);
        if !unchanged {
            self.show_slide(number, false);
        }
        Reload::LessonOnly
    }
}

pub enum Reload {
    LessonOnly,
    NewRun(Box<Opened>, Start),
    Refused,
}
