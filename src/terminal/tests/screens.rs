//! What each view shows.

use ratatui::style::Color;

use super::*;
use crate::terminal::commands;
use crate::ui::{Theme, ThemeName};

/// Digits and shades depend on the processor's rounding, so the snapshot keeps only where they stand.
fn layout(driver: &mut Driver) -> String {
    let plain = |letter: char| match letter {
        '0'..='9' => '9',
        '\u{2800}'..='\u{28FF}' | '▉'..='▏' => ' ',
        other => other,
    };
    driver.text().chars().map(plain).collect()
}

#[test]
fn snapshots_of_each_view() {
    for (name, yaml) in [("rnn", RNN), ("transformer", TRANSFORMER), ("worked", WORKED)] {
        let (mut driver, _folder) = open(yaml, &[], SMALL);
        let screens = ["1", "2", "\n", "3", "\n", "\n", "4", "5"].map(|key| layout(driver.press(key)));
        insta::assert_snapshot!(name, screens.join("\n\n"));
    }
    let (mut driver, _folder) = open(WORKED, &[], SMALL);
    insta::assert_snapshot!("help", driver.press("?").text());
    driver.press("?").shows("step back").shows("restart lesson");
}

#[test]
fn every_phase_of_every_wiring_shows_numbers() {
    let wirings = [
        (RNN, "model.query=previous", "query from s[t−1]"),
        (RNN, "model.query=current", "attention layer"),
        (RNN, "model.score=none", "fixed context"),
        (TRANSFORMER, "model.norm=post", "residual + norm"),
        (TRANSFORMER, "model.encoder_layers=0", "decoder L1 q k v"),
    ];
    for (yaml, setting, own_box) in wirings {
        let (mut driver, _folder) = open(yaml, &[setting], SMALL);
        driver.press("4b").run("picture shapes").shows(own_box).shows("row 0 of this batch of 8");
        for _ in 0..18 {
            let lines = driver.lines();
            let digits =
                lines[3..21].iter().flat_map(|line| line.chars().skip(32)).filter(char::is_ascii_digit).count();
            // The scores are drawn as shaded matrices, which need no digits.
            assert!(
                (digits >= 4 || lines.concat().contains("Q queries")) && !lines.concat().contains("Working it out"),
                "{setting}\n{}",
                lines.join("\n")
            );
            driver.press("j");
        }
        driver.shows("▸update");
    }
}

#[test]
fn flow_says_what_its_matrices_show() {
    let mut driver = Driver::open("dates", &["lesson=[]"], SMALL);
    driver.press("4djjj").shows("queries 11×64").shows("rows: tokens · columns: dimensions");
}

#[test]
fn a_long_input_scrolls_to_the_selection() {
    let (mut driver, _folder) =
        open("task: {kind: copy, length: [200, 200], valid_size: 1}\nmodel: {kind: rnn, score: dot}", &[], SMALL);
    driver.explorer().ui.selection.query = 200;
    driver.explorer().ui.selection.key = Some(200);
    driver.press("2").shows("\"<eos>\"→\"<eos>\"").shows("–200 of 201").shows("↑").press("3").shows("▸ <eos>");
}

#[test]
fn korean_labels_stand_over_their_columns_and_jamo_are_keys() {
    let yaml = "task: {kind: pairs, valid: 0, tokens: {source: decomposed, target: characters}, examples: [[한글, 항글]]}\nmodel: {kind: rnn}";
    let (mut driver, _folder) = open(yaml, &[], SMALL);
    let buffer = driver.press("2").draw();
    let column_of = |letter: &str| buffer.content.iter().position(|cell| cell.symbol() == letter).unwrap() as u16 % 80;
    let cell =
        |key| driver.app.hits.all::<crate::ui::Hit>().find(|(_, hit)| *hit == crate::ui::Hit::Cell(0, key)).unwrap().0;
    for (key, letter) in ["ㅎ", "ㅏ", "ㄴ", "ㄱ", "ㅡ", "ㄹ"].into_iter().enumerate() {
        assert!((cell(key).left()..cell(key).right() - 1).contains(&column_of(letter)), "{letter}");
    }
    assert!(driver.press("ㅂ").app.quitting);
}

#[test]
fn control_characters_never_reach_the_screen() {
    let yaml = "title: \"a\\e[2Jb\"\ntask: {kind: pairs, valid: 0, examples: [[\"x\\ay\", \"\\e\\x9bz\"]]}\nmodel: {kind: rnn}";
    let (mut driver, _folder) = open(yaml, &[], LARGE);
    for view in ["1", "2", "3", "4", "5"] {
        assert!(!driver.press(view).lines().concat().contains(char::is_control));
    }
    driver.shows("a␛[2Jb").shows("x␇y");
}

#[test]
fn themes_keep_to_their_colours() {
    let (mut driver, _folder) = open(TRANSFORMER, &[], SMALL);
    let mut colours = |theme| {
        driver.app.theme = theme;
        let cells = ["1", "2", "3", "4", "5"].map(|view| driver.press(view).draw().content).concat();
        cells
            .into_iter()
            .flat_map(|cell| [cell.fg, cell.bg])
            .filter(|colour| *colour != Color::Reset)
            .collect::<Vec<_>>()
    };
    assert_eq!(colours(Theme::new(ThemeName::Shade, true)), []);
    let fallback = colours(Theme::new(ThemeName::Light, false));
    assert!(!fallback.is_empty() && fallback.iter().all(|colour| matches!(colour, Color::Indexed(16..))));
}

#[test]
fn a_small_terminal_is_told_the_size_it_needs() {
    open(RNN, &[], (59, 30)).0.shows("needs 60×16");
}

#[test]
fn the_manual_has_the_table_of_commands() {
    let mut table = String::new();
    for (heading, commands) in commands::TABLE.iter() {
        table += &format!("\n## {heading}\n\n| press | command | does |\n|---|---|---|\n");
        for command in commands {
            let keys: Vec<String> = command.keys.split_whitespace().map(|key| format!("`{key}`")).collect();
            table += &format!("| {} | `{}` | {} |\n", keys.join(" "), command.usage, command.does);
        }
    }
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md")).unwrap_or_default();
    assert!(manual.ends_with(&table), "docs/keys.md should end with:\n{table}");
    let names: Vec<&str> =
        commands::all().flat_map(|command| command.keys.split_whitespace().chain([command.name()])).collect();
    let distinct: std::collections::HashSet<_> = names.iter().collect();
    assert_eq!(names.len(), distinct.len(), "a key or a command is there twice");
}
