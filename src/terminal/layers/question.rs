//! An open question takes the letters of its choices.

use super::{Beneath, Gesture, Layer, Response};
use crate::terminal::action::LessonAction;

pub struct QuestionLayer;

impl Layer for QuestionLayer {
    fn handle(&mut self, gesture: Gesture, beneath: Beneath) -> Response {
        match (gesture, beneath.explorer) {
            (Gesture::Key(_, key), Some(explorer)) if explorer.answers_with(key) => {
                Response::Act(LessonAction::Answer(key.into()).into())
            }
            _ => Response::Pass,
        }
    }
}
