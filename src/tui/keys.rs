//! The one key table. Dispatch, the help, the command palette and the manual all come from it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::scenario::ViewName;
use crate::view::overlay::HelpLine;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Play,
    Step(isize),
    Jump(isize),
    First,
    Last,
    Faster,
    Slower,
    /// Across and down.
    Move(isize, isize),
    ZoomIn,
    ZoomOut,
    View(ViewName),
    NextView(isize),
    Maximize,
    Probe(isize),
    Input,
    Mistake,
    BatchRow,
    Prefix,
    Head(isize),
    Variant(isize),
    Chart,
    LogAxis,
    Smooth,
    Cells,
    Sort,
    Mute,
    Fork,
    Edit,
    Slide(isize),
    Answer,
    ScrollLesson(isize),
    ToggleLesson,
    Save,
    Export,
    Library,
    Help,
    Palette,
    Suspend,
    Quit,
}

pub struct Binding {
    /// Separated by spaces.
    pub keys: &'static str,
    /// Its name in the command palette.
    pub command: &'static str,
    pub does: &'static str,
    pub action: Action,
}

macro_rules! table {
    ($($heading:literal { $($keys:literal, $command:literal, $does:literal => $action:expr;)+ })+) => {
        &[$(($heading, &[$(Binding { keys: $keys, command: $command, does: $does, action: $action }),+])),+]
    };
}

pub const TABLE: &[(&str, &[Binding])] = {
    use Action::*;
    table! {
        "Time" {
            "Space", "play", "play or pause; at the end, go on" => Play;
            ".", "step-on", "one step on" => Step(1);
            ",", "step-back", "one step back" => Step(-1);
            ">", "jump-on", "a twentieth of the run on" => Jump(1);
            "<", "jump-back", "a twentieth of the run back" => Jump(-1);
            "Home", "first-step", "the first step" => First;
            "End", "last-step", "the last step" => Last;
            "+", "faster", "play faster" => Faster;
            "-", "slower", "play slower" => Slower;
        }
        "Selection" {
            "← h", "left", "move left" => Move(-1, 0);
            "→ l", "right", "move right" => Move(1, 0);
            "↑ k", "up", "move up" => Move(0, -1);
            "↓ j", "down", "move down" => Move(0, 1);
            "Enter", "zoom-in", "zoom in: heads, grid, cell, product" => ZoomIn;
            "Esc", "zoom-out", "zoom out" => ZoomOut;
            "}", "next-head", "the next head" => Head(1);
            "{", "previous-head", "the previous head" => Head(-1);
            "v", "next-variant", "the next variant, seed or fork" => Variant(1);
            "V", "previous-variant", "the previous variant, seed or fork" => Variant(-1);
        }
        "Views" {
            "1", "train", "Train: curves, measures, probes" => View(ViewName::Train);
            "2", "heads", "Heads: every grid, or one large" => View(ViewName::Heads);
            "3", "scores", "Scores: the arithmetic of a cell" => View(ViewName::Scores);
            "4", "flow", "Flow: one step, phase by phase" => View(ViewName::Flow);
            "5", "compare", "Compare: variants and forks" => View(ViewName::Compare);
            "Tab", "next-view", "the next view" => NextView(1);
            "Shift-Tab", "view-before", "the previous view" => NextView(-1);
            "z", "maximize", "one panel full screen; again, the next" => Maximize;
            "c", "next-chart", "chart the next measure" => Chart;
            "y", "log-axis", "log or linear axis" => LogAxis;
            "s", "smooth", "smoothed or raw curves" => Smooth;
            "g", "grid-contents", "weights, scores or gradients in the grid" => Cells;
            "o", "order-heads", "order the heads by the next measure" => Sort;
        }
        "Input" {
            "]", "next-probe", "the next probe" => Probe(1);
            "[", "previous-probe", "the previous probe" => Probe(-1);
            "/", "own-input", "type your own input" => Input;
            "w", "wrong-example", "the next example that it gets wrong" => Mistake;
            "b", "batch-row", "the next row of this step's batch" => BatchRow;
            "t", "true-prefix", "teacher forcing, or on its own" => Prefix;
        }
        "Experiments" {
            "m", "mute", "mute or unmute the selected head" => Mute;
            "f", "fork-here", "fork here, with a setting changed" => Fork;
            "e", "edit", "edit a worked example's numbers" => Edit;
        }
        "Lesson" {
            "n PageDown", "next-slide", "reveal the answer, or the next slide" => Slide(1);
            "p PageUp", "slide-before", "the previous slide" => Slide(-1);
            "=", "answer", "answer; a choice's letter does too" => Answer;
            "J", "lesson-down", "scroll the lesson down" => ScrollLesson(1);
            "K", "lesson-up", "scroll the lesson up" => ScrollLesson(-1);
            "L", "hide-lesson", "hide or show the lesson" => ToggleLesson;
        }
        "Program" {
            "Ctrl-S", "save-run", "save the run" => Save;
            "x", "export-view", "export a figure, report, curves or weights" => Export;
            "0", "library", "back to the library" => Library;
            ":", "commands", "every command, by name" => Palette;
            "?", "help", "all keys" => Help;
            "Ctrl-Z", "suspend", "suspend to the shell" => Suspend;
            "q Ctrl-C", "quit", "quit; the run is kept under recent" => Quit;
        }
    }
};

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    TABLE.iter().flat_map(|(_, bindings)| *bindings)
}

/// The Latin letter on the key that a Korean keyboard sends this jamo from.
fn latin(letter: char) -> char {
    const JAMO: &str = "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡㅃㅉㄸㄲㅆㅒㅖ";
    const LATIN: &str = "qwertyuiopasdfghjklzxcvbnmQWERTOP";
    JAMO.chars().zip(LATIN.chars()).find(|(jamo, _)| *jamo == letter).map_or(letter, |(_, latin)| latin)
}

/// A key's name, as the table has it.
pub fn name(key: KeyEvent) -> String {
    // Windows reports AltGr, which some keyboards need for brackets, as Control and Alt together.
    let control = key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT);
    match key.code {
        KeyCode::Char(letter) if control => format!("Ctrl-{}", latin(letter).to_ascii_uppercase()),
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(letter) => latin(letter).into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::BackTab => "Shift-Tab".into(),
        other => format!("{other:?}"),
    }
}

pub fn action(key: KeyEvent) -> Option<Action> {
    let name = name(key);
    bindings().find(|binding| binding.keys.split(' ').any(|known| known == name)).map(|binding| binding.action)
}

pub fn help() -> Vec<HelpLine> {
    let section = |(heading, bindings): &'static (&str, &[Binding])| {
        let keys =
            bindings.iter().map(|binding| HelpLine { keys: binding.keys, name: binding.command, does: binding.does });
        std::iter::once(HelpLine { keys: "", name: heading, does: "" }).chain(keys)
    };
    TABLE.iter().flat_map(section).collect()
}
