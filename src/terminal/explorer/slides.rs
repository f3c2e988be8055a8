//! A lesson as it stands: the slide, the answers so far, and how it is shown.

use std::collections::HashMap;
use std::sync::Arc;

use super::Start;
use crate::controller::Snapshot;
use crate::error::{Error, Result};
use crate::exercise::Exercise;
use crate::language::t;
use crate::lesson::progress::LessonProgress;
use crate::lesson::{self, Lesson, Page, glossary};
use crate::run::{GivenAnswer, Run};
use crate::scenario::{Question, built_in};
use crate::ui::Recap;
use crate::ui::lesson_pane::{Away, LessonPane};

pub struct Slides {
    pub(super) pages: Vec<Arc<Page>>,
    pub number: usize,
    /// By slide. A saved run does not bring its own, so that a class that replays it is asked afresh.
    pub(super) answers: HashMap<usize, String>,
    /// The page whose state is shown: the one before, while a prediction is being asked for.
    pub(super) applied: Option<Arc<Page>>,
    /// The branch that it is about.
    pub(super) branch: usize,
    /// Its step, once the learner has taken the timeline in hand.
    pub(super) left_from: Option<usize>,
    pub error: Option<String>,
    pub(super) scroll: usize,
    pub hidden: bool,
    pub shows_claims: bool,
    pub presenting: bool,
    /// Shown after the last slide.
    pub recap: Option<Recap>,
    pub(super) finished: bool,
    /// Its name in the course, if it is one of those.
    pub built_in: Option<&'static str>,
    /// Its questions stay open, and nothing says what is right.
    pub(super) is_homework: bool,
}

impl Slides {
    /// A lesson that does not fit the run is left out, and its error stands in the pane.
    pub fn new(run: &Run) -> Self {
        let lesson = Lesson::of(&run.plan);
        let error = lesson::check(&lesson, run, crate::ui::check_phase).err().map(|error| error.to_string());
        let pages = lesson.pages.into_iter().filter(|_| error.is_none()).map(Arc::new).collect();
        Self {
            pages,
            number: 0,
            answers: HashMap::new(),
            applied: None,
            branch: 0,
            left_from: None,
            error,
            scroll: 0,
            hidden: false,
            shows_claims: false,
            presenting: false,
            recap: None,
            finished: false,
            is_homework: run.plan.scenario.homework.is_some(),
            built_in: built_in::name_of(&run.plan.document.source),
        }
    }

    /// With the answers that were given before, and the slide to open at. A recent run has both in its journal.
    pub fn resumed(run: &Run, start: &Start, is_recent: bool) -> Result<(Self, Option<usize>)> {
        let mut slides = Self { presenting: start.presenting, finished: start.progress.finished, ..Self::new(run) };
        let (answers, left_at) = if slides.is_homework {
            (&run.journal.answers, run.journal.slide.or(Some(0)))
        } else if is_recent {
            (&run.journal.answers, run.journal.slide)
        } else {
            (&start.progress.answers, Some(start.progress.slide).filter(|_| start.progress.has_begun()))
        };
        slides.remember(answers);
        let asked_for = start.slide.as_deref().map(|wanted| slides.find(wanted)).transpose()?;
        let slide = asked_for.or(left_at.filter(|&slide| slide < slides.count()));
        Ok((slides, slide))
    }

    pub fn count(&self) -> usize {
        self.pages.len()
    }

    /// Fails where there are no slides, and says why.
    pub fn last(&self) -> Result<usize> {
        let why = self.error.as_deref().unwrap_or(t("this scenario has no lesson"));
        self.count().checked_sub(1).ok_or_else(|| Error::new(why))
    }

    pub fn titles(&self) -> Vec<String> {
        self.pages.iter().map(|page| page.fill(&page.slide.title, &[])).collect()
    }

    pub fn find(&self, wanted: &str) -> Result<usize> {
        self.last()?;
        lesson::find_slide(&self.titles().iter().map(String::as_str).collect::<Vec<_>>(), wanted)
    }

    /// Takes those that still fit the lesson.
    fn remember(&mut self, answers: &[GivenAnswer]) {
        for GivenAnswer { slide, question, given } in answers {
            let asks_it = |slide: &usize| self.question(*slide).is_some_and(|ask| ask.question == *question);
            if let Some(slide) = slide.filter(asks_it) {
                self.answers.insert(slide, given.clone());
            }
        }
    }

    fn question(&self, slide: usize) -> Option<&Question> {
        self.pages.get(slide)?.slide.ask.as_ref()
    }

    pub fn progress(&self) -> LessonProgress {
        let questions = || (0..self.count()).filter_map(|slide| Some((slide, self.question(slide)?)));
        let answered = || questions().filter_map(|(slide, ask)| Some((slide, ask, self.answers.get(&slide)?)));
        let kept = |(slide, ask, given): (usize, &Question, &String)| GivenAnswer {
            slide: Some(slide),
            question: ask.question.clone(),
            given: given.clone(),
        };
        LessonProgress {
            slide: self.number,
            slides: self.count(),
            finished: self.finished,
            right: answered().filter(|(_, ask, given)| lesson::is_right(ask, given) == Some(true)).count(),
            questions: questions().count(),
            answers: answered().map(kept).collect(),
        }
    }

    /// A lesson with no lines of its own for the recap is recalled by its titles.
    pub(super) fn finish(&mut self) {
        let own = self.pages.iter().map(|page| page.fill(&page.slide.recap, &[])).filter(|line| !line.is_empty());
        let lines = Some(own.collect::<Vec<_>>()).filter(|own| !own.is_empty()).unwrap_or_else(|| self.titles());
        let lines = lines.iter().filter(|line| !line.is_empty()).map(|line| glossary::unmarked(line)).collect();
        let LessonProgress { right, .. } = self.progress();
        let questions =
            (0..self.count()).filter_map(|slide| self.question(slide)).filter(|ask| !ask.takes_text()).count();
        let (lines, questions) = if self.is_homework {
            (vec![self.still_open(), t("To hand it in, type :submit and your name.").into()], 0)
        } else {
            (lines, questions)
        };
        let exercise = self.built_in.and_then(Exercise::after_lesson).map(|exercise| exercise.name.as_str());
        self.recap = Some(Recap { lines, right, questions, exercise, next: self.built_in.and_then(built_in::after) });
        self.finished = true;
    }

    /// The questions that have no answer yet, in words.
    pub(super) fn still_open(&self) -> String {
        let open =
            (0..self.count()).filter(|slide| self.question(*slide).is_some() && !self.answers.contains_key(slide));
        let open: Vec<String> = open.map(|slide| (slide + 1).to_string()).collect();
        if open.is_empty() {
            t("Every question has an answer.").into()
        } else {
            t!("Still open: the questions of slides {}.", open.join(", "))
        }
    }

    /// To go on with, where the question takes free text.
    pub(super) fn words_so_far(&self) -> &str {
        let given = self.answers.get(&self.number).filter(|_| self.open_question().is_some_and(Question::takes_text));
        given.map_or("", String::as_str)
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
        let Self { branch, left_from, shows_claims, presenting, .. } = *self;
        *self = Self { number, answers, applied, branch, left_from, shows_claims, presenting, ..newer };
        !unchanged
    }

    pub fn open_question(&self) -> Option<&Question> {
        self.page()?.slide.ask.as_ref().filter(|_| self.is_homework || !self.answers.contains_key(&self.number))
    }

    pub fn pane<'a>(&'a self, snapshot: &'a Snapshot, away: Option<Away>) -> Option<LessonPane<'a>> {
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
            homework: self.is_homework.then(|| self.answers.get(&self.number).map_or("", String::as_str)),
            figures,
            error,
            scroll: self.scroll,
            shows_claims: self.shows_claims,
            presenting: self.presenting,
            recap: self.recap.as_ref(),
            away,
        })
    }
}
