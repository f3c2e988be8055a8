//! The library remembers where a learner is, and a lesson leads on to the next.

use super::*;
use crate::lesson::progress;
use crate::run::recent;

fn library() -> Driver {
    let mut driver = Driver::empty(SMALL);
    driver.app.show_library();
    driver
}

fn opened(driver: &mut Driver) -> &mut Driver {
    driver.wait_until(|app| app.explorer.is_some());
    driver.settle();
    driver
}

fn progress_file(driver: &Driver) -> std::path::PathBuf {
    progress::file(&driver.home.path().join("recent"))
}

#[test]
fn a_lesson_goes_on_where_it_was_left_and_ends_by_leading_to_the_next() {
    let mut driver = library();
    driver.shows("1. What attention is").shows("▸ meaning").shows(" min");
    opened(driver.press("\n")).press("nn7\nn0").shows("4/11 1 right").shows("go on from slide 4");
    assert_eq!(progress::read(&progress_file(&driver))["meaning"].slide, 3);
    opened(driver.press("\n")).shows(" 4/11").press("p").shows("✓ 7.");
    driver.run("slide 10").press("n").shows("You answered 1 of 3 right").shows("the next lesson, dates");
    driver.key(crossterm::event::KeyCode::PageDown);
    opened(&mut driver).shows("Learning to rewrite dates").shows(" 1/").press("0").shows(" min ✓").shows("▸ dates");
    assert!(!driver.run("reset-progress").press("y").text().contains('✓'));
    assert!(progress::read(&progress_file(&driver)).is_empty());
}

#[test]
fn a_damaged_progress_file_costs_only_the_progress() {
    let mut driver = library();
    let file = progress_file(&driver);
    for damage in [&b"{\"meaning\": {\"sli"[..], b"\xff\x00", b"[]"] {
        std::fs::write(&file, damage).unwrap();
        assert!(progress::read(&file).is_empty());
    }
    opened(driver.press("\n")).press("n0").shows("2/11");
    assert_eq!(progress::read(&file)["meaning"].slide, 1);
}

#[test]
fn a_recent_run_reopens_at_its_slide_with_its_answers() {
    let lesson = "lesson: [{ask: {question: q, choices: [x, y], answer: 0}}, {step: 5, say: middle}, {say: last}]";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &["train.pace=0"], SMALL);
    driver.press("bn0");
    let folder = driver.home.path().join("recent");
    for (left_at, onward) in [("middle", "n0"), ("last", "ppn0")] {
        assert_eq!(recent::list(&folder).len(), 1);
        opened(driver.press("$\n")).shows(left_at).press(onward);
    }
    opened(driver.press("$\n")).shows("middle").press("p").shows("✗ You said: y");
}

#[test]
fn the_arrows_move_a_query_and_the_next_slide_puts_it_back() {
    let mut driver = Driver::open("meaning", &[], SMALL);
    driver.run("slide Move the query").shows("2×3 + 1×1 = score 7").press("ll").shows("3×3 + 1×1 = score 10");
    driver.press("pnn").shows("2×3 + 1×1 = score 7");
}

/// The figures on the table's line for this key.
fn table_line(driver: &mut Driver, key: &str) -> String {
    let lines = driver.lines();
    let line = lines.iter().find(|line| line.contains(&format!(" {key}  "))).unwrap();
    let figures = line.split_whitespace().filter(|word| *word == "?" || word.parse::<f64>().is_ok());
    figures.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_slide_that_points_at_the_inputs_leaves_out_the_matrices() {
    let mut driver = Driver::open("by-hand", &[], SMALL);
    assert!(!driver.shows("inputs 3 rows, 4 columns").text().contains("w_query"));
    driver.press("n").shows("w_query 4 rows, 3 columns").shows("1×1 + 0×0 + 1×1 + 0×1 = 2");
}

#[test]
fn a_large_screen_adds_no_unexplained_word_to_a_spare_slide() {
    assert!(!Driver::open("by-hand", &[], (160, 45)).shows("The inputs").text().contains("matrices"));
    let slide = "lesson: [{view: flow, picture: map, panels: [map], phase: softmax}]";
    let (mut driver, _folder) = open(&format!("{RNN}{slide}"), &["train.pace=0"], (160, 45));
    driver.shows("score → softmax → sum");
}

#[test]
fn the_table_fills_in_one_answer_at_a_time() {
    let mut driver = Driver::open("by-hand", &[], SMALL);
    driver.run("slide Make a score").shows("\"x1\" asks");
    assert_eq!(table_line(&mut driver, "x2"), "4 4 0 ? ?");
    assert_eq!(table_line(driver.press("4\n"), "x2"), "4 4 0 4 0 0 4 ?");
    assert_eq!(table_line(driver.press("n0.47\n"), "x2"), "4 4 0 4 0 0 4 54.6 0.468");
    assert_eq!(table_line(driver.press("n"), "x2"), "4 4 0 4 0 0 4 54.6 0.468 2 8 0 ?");
    assert_eq!(table_line(driver.press("1.94\n"), "x2"), "4 4 0 4 0 0 4 54.6 0.468 2 8 0 0.94 3.75 0.00");
    assert_eq!(table_line(driver.press("nb"), "x2"), "4 4 0 8 8 0 16 8886111 0.982 2 8 0 1.96 7.86 0.00");
}

#[test]
fn to_hide_the_softmax_hides_the_weights_in_every_picture_and_keeps_the_scores() {
    for (picture, score) in [
        ("view: scores", Some("16")),
        ("view: scores, picture: arrows", Some("score 16")),
        ("view: heads, picture: grid", None),
        ("view: heads, picture: words", None),
        ("view: heads, picture: lines", None),
        ("view: flow, phase: softmax", None),
    ] {
        for hidden in ["softmax", "muted"] {
            let model = "model: {kind: worked, score: dot, inputs: [[4, 0]], memory: [[4, 1], [3, 2]]}";
            let slide = format!("{{{picture}, focus: {{key: 0}}, keep_hidden: [{hidden}], say: x}}");
            let (mut driver, _folder) = open(&format!("{model}\nlesson: [{slide}]"), &[], (100, 30));
            let text = driver.text();
            // 1 / (1 + e⁻⁴) = 0.982
            assert_eq!(text.contains(".98"), hidden != "softmax", "{picture}\n{text}");
            assert!(score.is_none_or(|score| text.contains(score)), "{picture}\n{text}");
        }
    }
}

#[test]
fn a_slide_chooses_whether_the_loss_has_a_log_axis() {
    let lesson = "lesson: [{step: 5, log_axis: false, say: a}, {say: b}, {log_axis: true, say: c}]";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &["train.pace=0"], (120, 40));
    driver.shows("Loss by step").press("n").shows("Loss by step").press("n").shows("Loss (log) by step");
}

#[test]
fn a_slide_names_the_axes_of_the_values_and_later_slides_keep_them() {
    let mut driver = Driver::open("meaning", &[], SMALL);
    driver.run("slide something to give").shows("water →").shows("money ↑").shows("ducks (3, 0)");
    driver.press("n").shows("water →").shows("money ↑").shows("ducks .84 × (3, 0)");
    driver.shows("context of \"bank\" (2.66, 0.19)");
    assert!(!driver.text().contains("move the query"), "no query is drawn");
}
