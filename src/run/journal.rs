//! What a learner has added to a run.

use serde::{Deserialize, Serialize};

use crate::scenario::Slide;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Journal {
    pub notes: Vec<Note>,
    pub answers: Vec<GivenAnswer>,
    /// The one on screen, past the first.
    pub slide: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub step: usize,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GivenAnswer {
    /// None if the lesson no longer asks this.
    pub slide: Option<usize>,
    pub question: String,
    /// Empty where the answer was only revealed.
    pub given: String,
}

impl Journal {
    /// Whether the learner put anything of their own in it.
    pub fn has_entries(&self) -> bool {
        !self.notes.is_empty() || self.answers.iter().any(|answer| !answer.given.is_empty())
    }

    /// Revealing a question does not wipe out an earlier answer to it.
    pub fn answer(&mut self, slide: usize, question: String, given: String) {
        match self.answers.iter_mut().find(|answer| answer.slide == Some(slide)) {
            Some(_) if given.is_empty() => {}
            Some(earlier) => earlier.given = given,
            None => self.answers.push(GivenAnswer { slide: Some(slide), question, given }),
        }
        self.answers.sort_by_key(|answer| answer.slide);
    }

    /// Finds each answer's slide in a lesson that may have changed since.
    pub fn fit_to(&mut self, slides: &[Slide]) {
        let asks = |slide: usize, question: &str| {
            slides.get(slide).and_then(|slide| slide.ask.as_ref()).is_some_and(|ask| ask.question == question)
        };
        // Among slides with the same wording, answers keep their order. Where they all still fit, none moves.
        let fits = |answer: &GivenAnswer| answer.slide.is_some_and(|slide| asks(slide, &answer.question));
        let moved: Vec<String> = self.answers.iter().filter(|one| !fits(one)).map(|one| one.question.clone()).collect();
        let mut taken = Vec::new();
        for answer in self.answers.iter_mut().filter(|answer| moved.contains(&answer.question)) {
            let mut free = (0..slides.len()).filter(|slide| asks(*slide, &answer.question) && !taken.contains(slide));
            // An answer with no slide is taken for the last one given to its wording.
            answer.slide = if answer.slide.is_some() { free.next() } else { free.next_back() };
            taken.extend(answer.slide);
        }
    }
}
