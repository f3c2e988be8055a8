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
    driver.shows("1. What attention is").shows("▸ meaning").shows("5 min");
    opened(driver.press("\n")).press("nn3\nn0").shows("4/10 1 right").shows("go on from slide 4");
    assert_eq!(progress::read(&progress_file(&driver))["meaning"].slide, 3);
    opened(driver.press("\n")).shows(" 4/10").press("p").shows("✓ 3.");
    driver.run("slide 9").press("n").shows("You answered 1 of 3 right").shows("the next lesson, dates");
    driver.key(crossterm::event::KeyCode::PageDown);
    opened(&mut driver).shows("Dates, with").shows(" 1/").press("0").shows("5 min ✓").shows("▸ dates");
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
    opened(driver.press("\n")).press("n0").shows("2/10");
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
    driver.run("slide Move the query").shows("1×2 + 1×1 = score 3").press("ll").shows("2×2 + 1×1 = score 5");
    driver.press("pnn").shows("1×2 + 1×1 = score 3");
}
