//! What a slide can do: hide, point, ask and present.

use ratatui::style::Modifier;

use super::*;
use crate::lesson::glossary::{self, TERMS};
use crate::ui::Hit;

const THREE_INPUTS: &str = "model: {kind: worked, score: dot, inputs: [[1, 1], [1, -1], [0, 0]]}\n";

#[test]
fn what_is_kept_hidden_outlasts_the_answer_and_a_close_claim_shows_its_digits() {
    let lesson = "lesson:
      - ask: {question: a, number: 1, when: after}
        hide: [weights]
        keep_hidden: [answer_key]
        claims: [{measure: weight, keys: {from: 0, to: 11}, above: 0.9999}]
      - {}";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &[], SMALL);
    let answered = driver.shows("\" ? ").press("1\nC").shows("= 1 (> 0.9999)").text();
    assert!(!answered.contains('•') && !answered.contains("\" ? "), "{answered}");
    driver.press("n").shows("• right place");
}

#[test]
fn a_hidden_weight_is_not_written_as_zero() {
    for (view, picture) in [("heads", "words"), ("heads", "lines"), ("flow", "map")] {
        let slide = format!("view: {view}, picture: {picture}, input: 1/2, keep_hidden: [weights]");
        let (mut driver, _folder) = open(&format!("{RNN}lesson: [{{{slide}, say: hidden}}]"), &[], SMALL);
        let text = driver.shows("hidden").text();
        assert!(!text.contains(" .00"), "{text}");
    }
}

#[test]
fn saving_the_file_reloads_it() {
    let (mut driver, folder) = open(&format!("{RNN}lesson: [{{say: one}}]"), &[], SMALL);
    driver.press("$");
    let mut save = |text: String, wanted: &str| {
        std::fs::write(folder.path().join("test.yaml"), text).unwrap();
        driver.app.tick();
        let waited = std::cell::Cell::new(false);
        driver.wait_until(|_| waited.replace(true));
        driver.settle();
        driver.shows(wanted).explorer().snapshot.branch().record.steps()
    };
    assert_eq!(save(format!("{RNN}lesson: [{{say: another}}]"), "another"), 20);
    assert_eq!(save(format!("{RNN}lesson: [{{say: broken, variant: nobody}}]"), "another"), 20);
    assert_eq!(save(format!("{RNN}lesson: [{{say: broken, variant: nobody else}}]"), "nobody"), 20);
    assert_eq!(save(format!("{RNN}seed: 1\nlesson: [{{say: afresh}}]"), "afresh"), 0);
}

#[test]
fn only_a_question_in_sight_takes_its_letters() {
    let lesson = "lesson: [{ask: {question: which, choices: [x, y, z], answer: 0}}]";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &[], (130, 30));
    assert!(!driver.text().contains("c chart"));
    driver.size.0 = 160;
    driver.press("L").shows("c chart").press("c").shows("Whole answers by step");
    driver.press("Lzb").shows("following row 0");
    assert!(driver.explorer().slides.open_question().is_some());
    driver.press("\x1bc").shows("✗ You said: z. The answer: x");
}

#[test]
fn a_slide_can_light_luongs_cell_or_his_query() {
    let lesson =
        "lesson: [{view: flow, picture: shapes, phase: cell}, {phase: query}, {phase: update, keep_hidden: [weights]}]";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &["model.query=current"], SMALL);
    driver.shows("▸decoder GRU").press("n").shows("▸query from s[t]").press("n").shows("Hidden until");
}

#[test]
fn a_number_is_simply_typed_and_a_wrong_choice_is_told_why() {
    let lesson = "lesson:
      - ask: {question: share, number: 0.47, tolerance: 0.01}
      - ask: {question: sign, number: -2}
      - ask: {question: which, choices: [x, y, z], answer: 1, why_not: [too early, too late], because: reason}";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &[], SMALL);
    driver.press("0.47\n").shows("✓ 0.47").press("n-3\n").shows("✗ You said: -3. The answer: -2.");
    driver.press("nc").shows("✗ You said: z. too late. The answer: y.").press("n").shows("1 of 3 right");
}

#[test]
fn a_question_can_stand_over_its_own_picture_before_anything_happens() {
    let lesson =
        "lesson: [{}, {view: heads, step: end, interventions: [{do: mute}], ask: {question: q, number: 1, step: 5}}]";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &["train.pace=0"], SMALL);
    assert!(!driver.press("n").shows("[2 Heads]").shows(" 5/20").text().contains("mute all"));
    driver.press("n").shows("20/20").shows("mute all");
}

#[test]
fn what_is_pointed_at_keeps_its_colour_and_the_rest_dims_until_the_learner_moves() {
    let lesson = "lesson: [{view: heads, step: end}, {point: {rows: [1, 2], columns: 3}}]";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &["train.pace=0"], SMALL);
    let plain = driver.draw();
    let pointed = driver.press("n").draw();
    let cells: Vec<_> = driver.app.hits.all::<Hit>().filter(|(_, hit)| matches!(hit, Hit::Cell(..))).collect();
    assert!(cells.len() > 100);
    let moved = driver.press("k").draw();
    for (area, hit) in cells {
        let at = area.as_position();
        assert_eq!(pointed[at] == plain[at], matches!(hit, Hit::Cell(1 | 2, 3)), "{hit:?}");
        assert_eq!(moved[at], plain[at]);
    }
}

#[test]
fn a_slide_can_leave_panels_out() {
    let (mut driver, _folder) =
        open(&format!("{RNN}lesson: [{{panels: [curves]}}, {{}}, {{view: train}}]"), &[], SMALL);
    for _ in 0..2 {
        assert_eq!((driver.panel(PanelName::Curves).unwrap().width, driver.panel(PanelName::Attention)), (80, None));
        driver.press("n");
    }
    driver.shows("BLEU");
}

#[test]
fn claims_are_one_mark_until_asked_for_or_false() {
    let lesson = "lesson: [{claims: [{measure: loss, above: 0.1}]}, {claims: [{measure: loss, below: 0.1}]}]";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &[], SMALL);
    assert!(!driver.shows("numbers checked").text().contains("loss ="));
    driver.press("C").shows("✓ loss =").press("Cn").shows("✗ loss =").shows("a check failed");
}

#[test]
fn the_glossary_opens_anywhere_and_at_a_marked_term() {
    let mut library = Driver::empty(SMALL);
    library.app.show_library();
    library.press("iqq").shows("▸ query").shows("what a word is looking for");
    let lesson = "lesson: [{say: 'the [[Weights]] and the [[dot product]] of [[1, 0]]'}]";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &[], SMALL);
    driver.shows("the Weights and the dot product of [[1, 0]]").press("i").shows("▸ weight").press("\x1b");
    let marked = driver.app.hits.areas(&|hit| matches!(hit, Hit::Term(_)));
    assert_eq!(driver.text_in(marked[1]), "dot product\n");
    driver.click(marked[1]).shows("▸ dot product").shows("1×3 + 2×4");
    for term in TERMS.iter() {
        assert!(term.also.iter().chain([&term.term]).all(|name| glossary::find(name) == Some(term)), "{}", term.term);
    }
}

#[test]
fn presenting_lasts_and_slides_are_found_by_list_and_by_title() {
    let lesson = "lesson: [{title: One fish, say: first}, {title: Two fish, say: second}, {title: '1984', say: third}]";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &[], SMALL);
    let usual = driver.panel(PanelName::Attention).unwrap();
    assert!(driver.press("Pn").shows("second").panel(PanelName::Attention).unwrap().area() > usual.area() * 3 / 2);
    assert!(!driver.press("Sj\n").shows("third").text().contains("Compare"));
    driver.run("slide one").shows("first").run("slide 1984").shows("third").run("slide 1").shows("second");
    driver.run("slide fish").shows("several titles").run("slide 7").shows("count from 0 to 2");
}

#[test]
fn a_cell_that_a_slide_names_is_boxed_and_on_a_spare_slide_no_other_is() {
    let slide = "view: heads, zoom: grid, focus: {query: 2, key: 2}, point: {cells: [[0, 1]]}";
    for (panels, wanted) in [("", vec![(0, 1), (2, 2)]), (", panels: [attention]", vec![(0, 1)])] {
        let (mut driver, _folder) = open(&format!("{THREE_INPUTS}lesson: [{{{slide}{panels}}}]"), &[], SMALL);
        let screen = driver.draw();
        let boxed = driver.app.hits.all::<Hit>().filter_map(|(area, hit)| {
            let Hit::Cell(query, key) = hit else { return None };
            area.positions().any(|at| screen[at].modifier.contains(Modifier::REVERSED)).then_some((query, key))
        });
        assert_eq!(boxed.collect::<Vec<_>>(), wanted);
    }
}

#[test]
fn the_words_picture_dots_the_right_place_unless_it_is_hidden() {
    let slide = "view: heads, picture: words, panels: [attention], input: 2 May 2001, focus: {query: 6}";
    let dates = "task: {kind: dates}\nmodel: {kind: rnn}\n";
    let lesson = format!("{dates}lesson: [{{{slide}}}, {{keep_hidden: [answer_key]}}]");
    let (mut driver, _folder) = open(&lesson, &[], SMALL);
    let dots = |driver: &mut Driver| driver.text().matches('•').count();
    assert_eq!(dots(driver.shows("• right place")), "May".len() + 1);
    assert_eq!(dots(driver.press("n")), 0);
}

#[test]
fn the_table_can_hide_the_shares_and_keep_what_they_are_made_from() {
    let lesson =
        "lesson: [{view: scores, panels: [table], ask: {question: q, number: 1, when: after}, hide: [shares]}]";
    let (mut driver, _folder) = open(&format!("{THREE_INPUTS}{lesson}"), &[], (100, 30));
    // The scores are 2, 0 and 0: e² = 7.39, and 7.39 / 9.39 = 0.787.
    assert!(!driver.shows("7.39").shows("9.39").text().contains("0.787"));
    driver.press("n").shows("0.787");
}

#[test]
fn a_slide_that_leaves_panels_out_leaves_the_tabs_out_too() {
    let (mut driver, _folder) = open(&format!("{RNN}lesson: [{{panels: [curves]}}, {{view: train}}]"), &[], SMALL);
    assert!(!driver.text().contains("[1"));
    driver.press("n").shows("[1 Train]");
}

#[test]
fn space_on_the_first_screen_shows_the_model_learning_and_n_brings_the_slide_back() {
    let mut driver =
        Driver::open("dates", &["train.steps=20", "train.pace=0", "lesson.2.step=10", "lesson.3.ask.step=10"], SMALL);
    assert_eq!(driver.shows("nonsense").panel(PanelName::Curves), None);
    let text = driver.press(" ").shows("20/20").text();
    assert!(!text.contains("nonsense") && !text.contains("knows nothing"), "{text}");
    assert!(
        [PanelName::Curves, PanelName::Attention, PanelName::Answers].iter().all(|name| driver.panel(*name).is_some())
    );
    assert_eq!(driver.press("n").shows("nonsense").shows(" 0/20").panel(PanelName::Curves), None);
    for change in ["]", "m", "."] {
        assert!(!driver.press(change).text().contains("nonsense"));
        driver.press("n").shows("nonsense");
    }
}

#[test]
fn a_lesson_that_is_opened_by_name_goes_on_where_it_was_left() {
    let mut driver = Driver::open("meaning", &[], SMALL);
    driver.press("nnnnn");
    let before = driver.explorer().slides.progress();
    assert!(!before.answers.is_empty());
    let opened = crate::run::open("meaning".as_ref(), &[], crate::run::History::Full).unwrap();
    driver.press("0").app.open(opened, Default::default()).unwrap();
    assert_eq!(driver.explorer().slides.progress(), before);
}
