//! A worked example borrows keys: digits, `+` and `-` for the selected number, or the arrows for its query.

use super::{Beneath, Gesture, Layer, Response};
use crate::terminal::action::{Action, Experiment, Navigation, ProgramAction, PromptKind};
use crate::terminal::commands;
use crate::terminal::explorer::Explorer;

pub struct EditorLayer;

impl Layer for EditorLayer {
    fn handle(&mut self, gesture: Gesture, beneath: Beneath) -> Response {
        let Gesture::Key(_, key) = gesture else { return Response::Pass };
        if let Some(Action::Navigate(Navigation::Move { across, down })) = commands::bound_to(key)
            && beneath.explorer.is_some_and(Explorer::moves_query)
        {
            return Response::Act(Experiment::MoveQuery { right: across as f32 / 2.0, up: -down as f32 / 2.0 }.into());
        }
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
