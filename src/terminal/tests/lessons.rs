//! Every lesson can be taken on a small terminal.

use super::*;
use crate::scenario::{ViewName, built_in};
use crate::ui::{Hit, token_label};

fn squeezed(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_whitespace()).collect()
}

/// The pane's whole text, found by scrolling.
fn pane_text(driver: &mut Driver) -> String {
    let mut lines: Vec<String> = Vec::new();
    for turn in 0.. {
        let screen = driver.lines();
        let (area, Hit::Lesson(most)) = driver.app.hits.all().find(|(_, hit)| matches!(hit, Hit::Lesson(_))).unwrap()
        else {
            unreachable!()
        };
        lines.truncate((2 * turn).min(most));
        lines.extend(
            screen[area.top().into()..area.bottom().into()].iter().map(|line| line.trim_matches('│').to_string()),
        );
        if 2 * turn >= most {
            break;
        }
        driver.press("J");
    }
    squeezed(&lines.concat())
}

fn check_slide(driver: &mut Driver, name: &str) {
    let screen = driver.text();
    let explorer = driver.explorer();
    let page = explorer.slides.page().unwrap().clone();
    let snapshot = explorer.snapshot.clone();
    let ui = explorer.ui.clone();
    let selection = &ui.selection;
    let values: Vec<Option<f64>> =
        snapshot.details.figures.iter().map(|figure| Some(*figure.as_ref().unwrap())).collect();
    assert_eq!(
        (values.len(), snapshot.inspection.step),
        (page.figures.len(), page.step.min(snapshot.planned_steps())),
        "{name}\n{screen}"
    );
    assert!(
        snapshot.inspection.problem.is_none() && screen.contains(&page.fill(&page.slide.title, &values)),
        "{name}\n{screen}"
    );
    assert!(pane_text(driver).contains(&squeezed(&page.fill(&page.slide.say, &values))), "{name}\n{screen}");

    let Some(head) = selection.head_in(&snapshot.inspection.trace) else { return };
    let (query, key) = selection.cell(head);
    assert!(page.slide.focus.is_none_or(|focus| focus.query.is_none_or(|wanted| wanted == query)
        && focus.fixed_key().is_none_or(|wanted| wanted == key)));
    let drawn = |hit: Hit| driver.app.hits.all().any(|(area, other)| hit == other && !area.is_empty());
    let visible = match selection.view {
        ViewName::Heads if !ui.views.heads.shows_one_grid(&snapshot) => drawn(Hit::Head(head.id)),
        ViewName::Train | ViewName::Heads | ViewName::Scores => {
            drawn(Hit::Cell(query, key)) && screen.contains(&token_label(&head.query_tokens[query]))
        }
        ViewName::Flow => {
            let stages = crate::inspect::phases(&snapshot.inspection.setup.model.config, Some(head.id.attention));
            driver
                .app
                .hits
                .all()
                .any(|(_, crate::ui::views::flow::PhaseBox(index))| index == ui.views.flow.stage(&stages))
        }
        ViewName::Compare => drawn(Hit::Branch(snapshot.inspection.branch)),
    };
    assert!(visible, "{name}: the focus is not on screen\n{screen}");
}

fn walk(driver: &mut Driver, name: &str) {
    let count = driver.explorer().slides.count();
    let mut states = Vec::new();
    assert!(count > 0, "{}", driver.text());
    for number in 0..count {
        if let Some(ask) = driver.explorer().slides.open_question().cloned() {
            let text = pane_text(driver);
            let mut pieces = ask.choices.iter().chain([&ask.question]).filter_map(|piece| piece.split("${").next());
            assert!(pieces.all(|piece| text.contains(&squeezed(piece))), "{name}\n{}", driver.text());
            driver.press("n");
        }
        check_slide(driver, name);
        states.push(driver.explorer().ui.clone());
        // Wandering off must not change the next slide.
        driver.press("3jl").press(if number + 1 < count { "n" } else { "" });
    }
    for state in states.iter().rev().skip(1) {
        check_slide(driver.press("p"), name);
        assert_eq!(&driver.explorer().ui, state, "{name}");
    }
}

#[test]
fn every_lesson_walks_forward_and_back() {
    // A small batch, few measures and narrow layers keep this quick; `verify` checks the claims on the real thing.
    let quick = ["train.pace=0", "train.eval_every=0", "train.batch=3", "task.valid_size=64"];
    let settings = |name| match name {
        "by-hand" => &[][..],
        "paper-size" => &["train.pace=0", "model.d_model=16", "model.d_ff=16"],
        "shapes" | "tutorial" => &quick[..1],
        _ => &quick,
    };
    // Side by side, since much of a walk is waiting for the controller to settle.
    std::thread::scope(|scope| {
        for name in built_in::names() {
            let settings = settings(name);
            scope.spawn(move || walk(&mut Driver::open(name, settings, SMALL), name));
        }
    });
}

const KOREAN: &str = "lesson:
  - title: 어디를 보는가
    step: 5
    ask: {question: 월을 쓸 때 어디를 볼까요?, choices: [연도, 월], answer: 1, because: 월은 월에서 옵니다.}
    hide: [weights]
    say: 모델은 날짜를 한 글자씩 읽고 쓰는데 지금 손실은 ${loss} 입니다. 가중치는 모델이 어디를 보는지 알려 줄 뿐이고 그것이 중요한지는 개입을 해 보아야 알 수 있습니다. 한 행의 합은 언제나 하나입니다.
    claims: [{measure: loss, above: 100}]
  - {title: 끝, step: end, view: heads, say: 끝입니다.}
";

#[test]
fn a_korean_lesson_wraps_lines_up_and_takes_an_answer() {
    let (mut driver, _folder) = open(&format!("{RNN}{KOREAN}"), &["train.pace=0"], SMALL);
    assert_eq!(driver.shows("A  연도").explorer().snapshot.step, 0);
    assert!(!driver.text().contains("모델은"));
    let lines = driver.press("b").shows("✓ 월.").shows("모델은").lines();
    assert!(
        lines[16..22].iter().all(|line| line.width() == 80 && line.ends_with(['│', '╮', '╯'])),
        "{}",
        lines.join("\n")
    );
    assert!(pane_text(&mut driver).contains("✗loss="));
    assert_eq!(driver.explorer().snapshot.journal.answers[0].given, "월");
    walk(&mut driver, "korean");
}

#[test]
fn what_is_kept_hidden_outlasts_the_answer_and_a_close_claim_shows_its_digits() {
    let lesson = "lesson:
      - ask: {question: a, number: 1, when: after}
        hide: [weights]
        keep_hidden: [answer_key]
        claims: [{measure: weight, keys: {from: 0, to: 11}, above: 0.9999}]
      - {}";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &[], SMALL);
    let answered = driver.shows("\" ? ").press("=1\n").shows("= 1 (> 0.9999)").text();
    assert!(!answered.contains('•') && !answered.contains("\" ? "), "{answered}");
    driver.press("n").shows("• answer key");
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
    driver.press("L").shows("c chart").press("c").shows("Whole answers by step");
    driver.press("Lzb").shows("following row 0");
    assert!(driver.explorer().slides.open_question().is_some());
    driver.press("\x1bc").shows("✗ The answer: x");
}

#[test]
fn a_slide_can_light_luongs_cell_or_his_query() {
    let lesson = "lesson: [{view: flow, phase: cell}, {phase: query}, {phase: update, keep_hidden: [weights]}]";
    let (mut driver, _folder) = open(&format!("{RNN}{lesson}"), &["model.query=current"], SMALL);
    driver.shows("▸decoder GRU").press("n").shows("▸query from s[t]").press("n").shows("Hidden until");
}
