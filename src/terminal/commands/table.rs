//! The one table: a command's keys, name, argument and action stand together.

use std::sync::LazyLock;

use super::arguments::{chart, pace, probe, settings};
use super::{Command, key, of_view, typed};
use crate::named::Named;
use crate::run::InputChoice;
use crate::scenario::{InterventionKind, Picture, scalar};
use crate::terminal::action::{
    Experiment, InputAction, KeepAction, LessonAction, Navigation, ProgramAction, PromptKind, ShowAction, TimeAction,
};
use crate::text::typed_path;
use crate::ui::views::{Views, ZoomDirection};
use crate::ui::{ThemeName, ViewName};

/// Under their headings.
pub static TABLE: LazyLock<Vec<(&str, Vec<Command>)>> = LazyLock::new(|| {
    vec![
        ("Time", time()),
        ("Selection", selection()),
        ("Views", views()),
        ("Input", input()),
        ("Experiments", experiments()),
        ("Lesson", lesson()),
        ("Program", program()),
    ]
});

fn time() -> Vec<Command> {
    vec![
        key("Space", "play", "play or pause; at the end, go on", TimeAction::Play),
        key(".", "step-on", "one step on", TimeAction::Step(1)),
        key(",", "step-back", "one step back", TimeAction::Step(-1)),
        key(">", "jump-on", "a twentieth of the run on", TimeAction::Jump(1)),
        key("<", "jump-back", "a twentieth of the run back", TimeAction::Jump(-1)),
        key("Home", "first-step", "the first step", TimeAction::GoTo(0)),
        key("End", "last-step", "the last step", TimeAction::GoTo(usize::MAX)),
        key("+", "faster", "play faster", TimeAction::Faster),
        key("-", "slower", "play slower", TimeAction::Slower),
        typed("step N", "go to a step", |text| scalar(text).map(TimeAction::GoTo)),
        typed("pace N", "steps a second; 0 is flat out", |text| pace(text).map(TimeAction::Pace)),
    ]
}

fn selection() -> Vec<Command> {
    let arrow = |across, down| Navigation::Move { across, down };
    vec![
        key("← h", "left", "move left", arrow(-1, 0)),
        key("→ l", "right", "move right", arrow(1, 0)),
        key("↑ k", "up", "move up", arrow(0, -1)),
        key("↓ j", "down", "move down", arrow(0, 1)),
        key("Enter", "zoom-in", "zoom in: heads, grid, cell, product", Navigation::Zoom(ZoomDirection::In)),
        key("Esc", "zoom-out", "zoom out", Navigation::Zoom(ZoomDirection::Out)),
        key("}", "next-head", "the next head", ShowAction::NextHead(1)),
        key("{", "previous-head", "the previous head", ShowAction::NextHead(-1)),
        key("v", "next-variant", "the next variant, seed or fork", ShowAction::NextVariant(1)),
        key("V", "previous-variant", "the previous variant, seed or fork", ShowAction::NextVariant(-1)),
        typed("variant NAME", "select a variant or fork", |text| Ok(ShowAction::Variant(text.into()))),
    ]
}

fn views() -> Vec<Command> {
    let views = Views::default();
    let tab = |(&view, number): (&ViewName, &'static str)| {
        key(number, view.name(), views.get(view).about(), ShowAction::View(view))
    };
    let tabs = ViewName::ALL.iter().zip("1 2 3 4 5 6 7 8 9".split(' ')).map(tab);
    let shared = [
        key("Tab", "next-view", "the next view", ShowAction::NextView(1)),
        key("Shift-Tab", "view-before", "the previous view", ShowAction::NextView(-1)),
        key("d", "draw-as", "the same, drawn another way", ShowAction::NextPicture),
        typed("picture NAME", "grid, words, lines, arrows, map, lens, or another that d shows", |text| {
            Picture::parse(text).map(ShowAction::Picture)
        }),
        key("z", "maximize", "one panel full screen; again, the next", ShowAction::Maximize),
        key("F", "without-markers", "leave out the first token and the markers", ShowAction::WithoutMarkers),
        key("U", "by-value", "weigh attention by each value's length", ShowAction::ByValue),
        key("", "whole-words", "whole words in place of subwords, or back", ShowAction::WholeWords),
        key("c", "next-chart", "chart the next measure", ShowAction::NextChart),
        key("y", "log-axis", "log or linear axis", ShowAction::LogAxis),
        key("Y", "log-steps", "log or linear axis for steps", ShowAction::LogSteps),
        key("s", "smooth", "smoothed or raw curves", ShowAction::Smooth),
        typed("chart MEASURE [BY]", "chart a measure by step, length or target_length", |text| {
            chart(text).map(ShowAction::Chart)
        }),
    ];
    let own =
        ViewName::ALL.iter().flat_map(|&view| views.get(view).commands().iter().map(move |own| of_view(view, own)));
    tabs.chain(shared).chain(own).collect()
}

fn input() -> Vec<Command> {
    vec![
        key("]", "next-probe", "the next probe", InputAction::NextProbe(1)),
        key("[", "previous-probe", "the previous probe", InputAction::NextProbe(-1)),
        key("/", "own-input", "type your own input", InputAction::Ask),
        key("w", "wrong-example", "the next example that it gets wrong", InputAction::NextMistake),
        key("b", "batch-row", "the next row of this step's batch", InputAction::NextBatchRow),
        key("t", "true-prefix", "teacher forcing, or on its own", InputAction::TeacherForcing),
        key("a", "ask-against", "the token to explain this one against", {
            ProgramAction::Prompt(PromptKind::Command, "against ".into())
        }),
        key("u", "ask-other", "another input, to patch from", InputAction::AskOther),
        key("", "data", "what was read from the data file", ProgramAction::ShowData),
        typed("input TEXT", "your own input; add => TARGET to give the answer", |text| {
            Ok(InputAction::Follow(InputChoice::Typed(probe(text))))
        }),
        typed("pad N", "pad the input to this many tokens", |text| scalar(text).map(InputAction::Pad)),
        typed("example N", "follow that row of the next step's batch", |text| {
            scalar(text).map(InputChoice::Example).map(InputAction::Follow)
        }),
    ]
}

fn experiments() -> Vec<Command> {
    let intervene = |kind| Experiment::Intervene(kind, None);
    vec![
        key("m", "mute", "mute or unmute the selected head", intervene(InterventionKind::Mute)),
        key("f", "fork-here", "fork here, with a setting changed", Experiment::AskFork),
        key("", "uniform", "the selected head looks everywhere alike", intervene(InterventionKind::Uniform)),
        key("", "hard", "the selected head looks only at its top key", intervene(InterventionKind::Hard)),
        typed("temperature VALUE", "divide the selected head's scores", |text| {
            Ok(Experiment::Intervene(InterventionKind::Temperature, Some(scalar(text)?)))
        }),
        key("", "force", "put all of this row's weight on the selected cell", intervene(InterventionKind::Force)),
        key("", "mean", "the selected head gives its average context", intervene(InterventionKind::Mean)),
        typed("patch [TEXT]", "the selected head gives its context on this input", |text| {
            Ok(Experiment::Patch(text.into()))
        }),
        typed("do INTERVENTION", "as in a file: mute, head: {most: induction}", |text| {
            Ok(Experiment::InterveneAsWritten(text.into()))
        }),
        key("", "restore", "undo every intervention made here", Experiment::Restore),
        typed("fork NAME=VALUE…", "fork here with these settings", |text| Ok(Experiment::Fork(settings(text)))),
    ]
}

fn lesson() -> Vec<Command> {
    vec![
        key("n PageDown", "next-slide", "reveal the answer, or the next slide", LessonAction::NextSlide(1)),
        key("p PageUp", "slide-before", "the previous slide", LessonAction::NextSlide(-1)),
        key("=", "answer", "answer; a letter or a number does too", LessonAction::AskAnswer),
        key("J", "lesson-down", "scroll the lesson down", LessonAction::Scroll(1)),
        key("K", "lesson-up", "scroll the lesson up", LessonAction::Scroll(-1)),
        key("L", "hide-lesson", "hide or show the lesson", LessonAction::Toggle),
        key("S", "slides", "list the slides, and jump to one", ProgramAction::ListSlides),
        key("P", "present", "give the picture the screen, or stop", LessonAction::Present),
        key("C", "claims", "show or hide what a slide has checked", LessonAction::Claims),
        key("R", "restart-lesson", "start the lesson afresh", LessonAction::Restart),
        key("i", "glossary", "what the words mean", ProgramAction::Glossary(None)),
        typed("slide TITLE", "go to a slide; a number counts from 0", |text| Ok(LessonAction::Slide(text.into()))),
        typed("submit NAME", "write your answers to homework into a file, to hand in", |text| {
            Ok(KeepAction::Submit(text.into()))
        }),
        key("", "reset-progress", "forget every lesson's place and score", {
            let question = "Forget your place and your score in every lesson?";
            ProgramAction::Confirm(question.into(), Box::new(ProgramAction::ResetProgress.into()))
        }),
    ]
}

fn program() -> Vec<Command> {
    vec![
        key("Ctrl-S", "save-run", "save the run", KeepAction::Save(None)),
        key("x", "export-view", "export a figure, report, curves or weights", KeepAction::AskExport),
        key("0", "library", "back to the library", ProgramAction::Library),
        key(":", "commands", "every command, by name", ProgramAction::Prompt(PromptKind::Command, String::new())),
        key("?", "help", "this help", ProgramAction::Help),
        key("Ctrl-Z", "suspend", "suspend to the shell", ProgramAction::Suspend),
        key("q Ctrl-C", "quit", "quit; the run is kept under recent", ProgramAction::Quit),
        typed("note TEXT", "keep a note with the run", |text| Ok(KeepAction::Note(text.into()))),
        typed("save [FILE.attn]", "save the run", |text| {
            Ok(KeepAction::Save((!text.is_empty()).then(|| typed_path(text))))
        }),
        typed("export FILE", "by ending: .svg, .png, .gif, .html, .csv, .tex, .md or .safetensors", |text| {
            Ok(KeepAction::Export(typed_path(text)))
        }),
        typed("theme NAME", "dark, light or shade", |text| ThemeName::parse(text).map(ProgramAction::Theme)),
    ]
}
