//! While one of a worked example's numbers is selected, digits, `+` and `-` change it.

use super::{Beneath, Gesture, Layer, Response};
use crate::terminal::action::{Experiment, ProgramAction, PromptKind};
use crate::terminal::explorer::Explorer;

pub struct EditorLayer;

impl Layer for EditorLayer {
    fn handle(&mut self, gesture: Gesture, beneath: Beneath) -> Response {
        let Gesture::Key(_, key) = gesture else { return Response::Pass };
        if !beneath.explorer.is_some_and(Explorer::is_editing) {
            return Response::Pass;
        }
        Response::Act(match key.as_bytes() {
            [b'0'..=b'9' | b'.'] => ProgramAction::Prompt(PromptKind::Number, key.into()).into(),
            b"Enter" => ProgramAction::Prompt(PromptKind::Number, String::new()).into(),
            b"+" => Experiment::AddToNumber(1.0).into(),
            b"-" => Experiment::AddToNumber(-1.0).into(),
            _ => return Response::Pass,
        })
    }
}
