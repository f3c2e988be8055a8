//! An open question takes the letters of its choices, the start of a number, or Enter for free text.

use super::{Beneath, Gesture, Layer, Response};
use crate::terminal::action::{LessonAction, ProgramAction, PromptKind};

pub struct QuestionLayer;

impl Layer for QuestionLayer {
    fn handle(&mut self, gesture: Gesture, beneath: Beneath) -> Response {
        let Some(explorer) = beneath.explorer else { return Response::Pass };
        let wants_number = explorer.question_in_sight().is_some_and(|ask| ask.takes_number());
        let wants_text = explorer.question_in_sight().is_some_and(|ask| ask.takes_text());
        match gesture {
            Gesture::Key(_, "Enter") if wants_text => Response::Act(LessonAction::AskAnswer.into()),
            Gesture::Key(_, text) | Gesture::Paste(text) if wants_number && explorer.answers_with(text) => {
                Response::Act(ProgramAction::Prompt(PromptKind::Answer, text.trim().into()).into())
            }
            Gesture::Key(_, key) if explorer.answers_with(key) => {
                Response::Act(LessonAction::Answer(key.into()).into())
            }
            _ => Response::Pass,
        }
    }
}
