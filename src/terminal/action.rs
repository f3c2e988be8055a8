//! Everything that a key, a click or a command can ask for.
//!
//! Each group is carried out by one `match` with no catch-all arm, so a forgotten action does not compile.

use std::path::PathBuf;

use ratatui::layout::Position;

use crate::lesson::glossary::Term;
use crate::run::InputChoice;
use crate::scenario::{Chart, InterventionKind, Picture};
use crate::ui::views::{ViewAction, ZoomDirection};
use crate::ui::{ThemeName, ViewName};

/// Makes the enum of groups, and lets a member of a group stand for an action.
macro_rules! grouped {
    ($($group:ident($member:ident),)+) => {
        #[derive(Clone)]
        pub enum Action {
            $($group($member)),+
        }

        $(impl From<$member> for Action {
            fn from(member: $member) -> Self {
                Self::$group(member)
            }
        })+
    };
}

grouped! {
    Program(ProgramAction),
    Navigate(Navigation),
    Time(TimeAction),
    Show(ShowAction),
    InView(ViewAction),
    Input(InputAction),
    Experiment(Experiment),
    Lesson(LessonAction),
    Keep(KeepAction),
}

/// These work with no run open.
#[derive(Clone)]
pub enum ProgramAction {
    Quit,
    Suspend,
    Help,
    /// At this term, or else with the slide's own first.
    Glossary(Option<&'static Term>),
    ListSlides,
    ShowData,
    Library,
    /// One of the course, in place of the open run.
    OpenLesson(&'static str),
    ResetProgress,
    /// This model, and then the library's selected entry.
    Download(String),
    Theme(ThemeName),
    /// With this text to start from.
    Prompt(PromptKind, String),
    /// Asks this, and on a yes goes on with the action.
    Confirm(String, Box<Action>),
    /// Lets go of a run that could not be kept, and goes on with the action.
    Abandon(Box<ProgramAction>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PromptKind {
    Input,
    Command,
    Fork,
    Answer,
    /// One of a worked example's numbers, typed in its place.
    Number,
}

#[derive(Clone, Copy)]
pub enum Navigation {
    Move { across: isize, down: isize },
    Zoom(ZoomDirection),
    Click(Position),
}

#[derive(Clone, Copy)]
pub enum TimeAction {
    Play,
    Step(isize),
    Jump(isize),
    GoTo(usize),
    Faster,
    Slower,
    Pace(f64),
}

#[derive(Clone)]
pub enum ShowAction {
    View(ViewName),
    NextView(isize),
    NextPicture,
    Picture(Picture),
    Maximize,
    NextHead(isize),
    NextVariant(isize),
    Variant(String),
    NextChart,
    Chart(Chart),
    LogAxis,
    LogSteps,
    Smooth,
    WithoutMarkers,
    ByValue,
    WholeWords,
}

#[derive(Clone)]
pub enum InputAction {
    Ask,
    /// For the input to patch from.
    AskOther,
    Follow(InputChoice),
    NextProbe(isize),
    NextBatchRow,
    NextMistake,
    Pad(usize),
    TeacherForcing,
}

#[derive(Clone)]
pub enum Experiment {
    /// On the selected head, with a value if it takes one.
    Intervene(InterventionKind, Option<f32>),
    /// The selected head, from this input or else the Why view's.
    Patch(String),
    InterveneAsWritten(String),
    Restore,
    AskFork,
    Fork(Vec<String>),
    /// On a worked example's selected number.
    SetNumber(f32),
    AddToNumber(f32),
    /// The tip of a query that is drawn as it was typed.
    MoveQuery {
        right: f32,
        up: f32,
    },
}

#[derive(Clone)]
pub enum LessonAction {
    NextSlide(isize),
    /// By its number or its title.
    Slide(String),
    /// From the first slide, with every question open again.
    Restart,
    AskAnswer,
    /// A number or a choice's letter, as it was typed.
    Answer(String),
    Scroll(isize),
    Toggle,
    Claims,
    Present,
}

#[derive(Clone)]
pub enum KeepAction {
    Save(Option<PathBuf>),
    /// Whatever is there.
    SaveOver(PathBuf),
    AskExport,
    Export(PathBuf),
    Note(String),
    /// Under this name.
    Submit(String),
}

/// What an action leaves for the app to do.
pub enum Outcome {
    Nothing,
    Say(String),
    Complain(String),
    Then(ProgramAction),
}

impl From<String> for Outcome {
    fn from(text: String) -> Self {
        if text.is_empty() { Self::Nothing } else { Self::Say(text) }
    }
}

impl Outcome {
    pub fn say(text: &str) -> Self {
        Self::Say(text.into())
    }

    pub fn prompt(kind: PromptKind, text: &str) -> Self {
        Self::Then(ProgramAction::Prompt(kind, text.into()))
    }
}
