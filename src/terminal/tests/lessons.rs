//! Every lesson can be taken, on terminals of three sizes.

use super::*;
use crate::inspect::Measure;
use crate::lesson::Page;
use crate::lesson::glossary::unmarked;
use crate::scenario::{Claim, Numbers, ViewName, built_in};
use crate::ui::{Hit, pointing, token_label};

fn squeezed(text: &str) -> String {
    unmarked(text).chars().filter(|letter| !letter.is_whitespace()).collect()
}

/// The pane's whole text, found by scrolling.
fn pane_text(driver: &mut Driver) -> String {
    let mut lines: Vec<String> = Vec::new();
    driver.press("KKKKKKKK");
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
        snapshot.inspection.problem.is_none() && screen.contains(&unmarked(&page.fill(&page.slide.title, &values))),
        "{name}\n{screen}"
    );
    assert!(pane_text(driver).contains(&squeezed(&page.fill(&page.slide.say, &values))), "{name}\n{screen}");
    check_figures(driver, &page, &values, name);
    if let Some(pointer) = &page.slide.point {
        let focus = selection.head_in(&snapshot.inspection.trace).map(|head| head.id);
        let places = pointing::places(pointer, focus, &driver.app.hits);
        assert!(!places.is_empty() && places.iter().all(|areas| !areas.is_empty()), "{name}: {pointer:?}\n{screen}");
    }
    if page.panels.is_some() || page.slide.point.is_some() {
        let left_out = page.panels.iter().flatten().find(|panel| driver.panel(**panel).is_none());
        return assert_eq!(left_out, None, "{name}\n{screen}");
    }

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
        ViewName::Flow | ViewName::Generate | ViewName::Why => {
            driver.app.hits.all().any(|(_, mark)| matches!(mark, Landmark::Panel(_)))
        }
        ViewName::Compare => drawn(Hit::Branch(snapshot.inspection.branch)),
    };
    assert!(visible, "{name}: the focus is not on screen\n{screen}");
}

/// A figure that the text quotes must be the one in any panel that shows its measure for its variant.
fn check_figures(driver: &mut Driver, page: &Page, values: &[Option<f64>], name: &str) {
    let screen = driver.text();
    let selected = driver.explorer().snapshot.branch().name.clone();
    let is_quoted =
        |figure: &Claim| figure.name.as_ref().is_some_and(|name| page.slide.say.contains(&format!("${{{name}}}")));
    for (figure, value) in
        page.figures.iter().zip(values).filter(|(figure, _)| is_quoted(figure) && figure.minus.is_none())
    {
        let variant = figure.variant.as_ref().unwrap_or(&selected);
        let is_shown =
            [Measure::Exact, Measure::TokenAccuracy, Measure::Bleu].contains(&figure.measure) && !figure.unpadded;
        let shown = match page.view {
            ViewName::Train if is_shown && *variant == selected => {
                driver.panel(PanelName::Measures).map(|area| driver.text_in(area))
            }
            ViewName::Compare if is_shown => driver.panel(PanelName::Table).and_then(|area| {
                let is_its_line = |line: &&str| line.split_whitespace().take(4).any(|word| word == variant);
                driver.text_in(area).lines().find(is_its_line).map(String::from)
            }),
            _ => None,
        };
        let quoted = figure.measure.format(value.unwrap());
        assert!(shown.is_none_or(|shown| shown.contains(&quoted)), "{name}: {quoted} is not in its panel\n{screen}");

        let explorer = driver.explorer();
        let Some(head) = explorer.ui.selection.head_in(&explorer.snapshot.inspection.trace) else { continue };
        if let (Some(Numbers::One(query)), Some(Numbers::One(key))) = (&figure.queries, &figure.keys)
            && *variant == selected
            && figure.selector().is_all()
            && !page.followed.free_running
            && page.switches == Default::default()
            && explorer.snapshot.inspection.setup.scenario.repeats() == 1
            && (page.focus.head.is_some() || explorer.snapshot.inspection.trace.heads.len() == 1)
        {
            assert!((f64::from(head.weights[(*query, *key)]) - value.unwrap()).abs() < 1e-4, "{name}\n{screen}");
        }
    }
}

fn pane_area(driver: &mut Driver) -> Vec<Rect> {
    driver.draw();
    driver.app.hits.areas(&|hit| matches!(hit, Hit::Lesson(_)))
}

fn walk(driver: &mut Driver, name: &str) {
    let count = driver.explorer().slides.count();
    let mut states = Vec::new();
    assert!(count > 0, "{}", driver.text());
    let is_of_the_course = built_in::source(name).is_some();
    for number in 0..count {
        if let Some(ask) = driver.explorer().slides.open_question().cloned() {
            let text = pane_text(driver);
            let mut pieces = ask.choices.iter().chain([&ask.question]).filter_map(|piece| piece.split("${").next());
            assert!(pieces.all(|piece| text.contains(&squeezed(piece))), "{name}\n{}", driver.text());
            let asked_in = pane_area(driver);
            // These quick runs fail claims, and a failed claim takes a line.
            if driver.press("n").explorer().slides.page().unwrap().slide.claims.is_empty() {
                assert_eq!(pane_area(driver), asked_in, "{name}: the picture changed its size\n{}", driver.text());
            }
        }
        for size in SIZES.into_iter().rev() {
            driver.size = size;
            driver.settle();
            check_slide(driver, name);
        }
        assert!(!driver.text().contains("[["), "{name}: a marked term is not in the glossary\n{}", driver.text());
        let panels = driver.explorer().slides.page().unwrap().panels.clone();
        assert!(panels.is_some() || !is_of_the_course, "{name}: slide {number} shows panels that it has not explained");
        states.push(driver.explorer().ui.clone());
        // Wandering off must not change the next slide.
        driver.press("3jl").press(if number + 1 < count { "n" } else { "" });
    }
    for state in states.iter().rev().skip(1) {
        check_slide(driver.press("p"), name);
        assert_eq!(&driver.explorer().ui, state, "{name}");
    }
}

/// A small batch, few measures and narrow layers keep a walk quick; `verify` checks the claims on the real thing.
fn quick_settings(name: &str) -> &'static [&'static str] {
    const QUICK: &[&str] = &["train.pace=0", "train.eval_every=0", "train.batch=3", "task.valid_size=64"];
    match name {
        "by-hand" | "sentence" | "cost" => &[],
        "meaning" => &["variants.example 3.train.pace=0"],
        "paper-size" => &["train.pace=0", "model.d_model=16", "model.d_ff=16"],
        "learning" | "block" | "stability" | "shapes" | "tutorial" | "next-token" | "beam" => &QUICK[..1],
        "grokking" => &QUICK[..3],
        _ => QUICK,
    }
}

#[test]
fn every_lesson_walks_forward_and_back() {
    // Side by side, since much of a walk is waiting for the controller to settle.
    std::thread::scope(|scope| {
        for name in built_in::names().filter(|name| built_in::megabytes(name).is_none()) {
            let settings = quick_settings(name);
            scope.spawn(move || walk(&mut Driver::open(name, settings, SMALL), name));
        }
    });
}

#[test]
#[ignore = "needs real models in the Hugging Face cache"]
fn every_lesson_on_a_real_model_walks_forward_and_back() {
    for name in built_in::names().filter(|name| built_in::megabytes(name).is_some()) {
        walk(&mut Driver::open(name, &[], SMALL), name);
    }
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
        lines[17..22].iter().all(|line| line.width() == 80 && line.ends_with(['│', '╮', '╯'])),
        "{}",
        lines.join("\n")
    );
    assert!(pane_text(&mut driver).contains("✗loss="));
    assert_eq!(driver.explorer().snapshot.journal.answers[0].given, "월");
    walk(&mut driver, "korean");
}

/// The pane scrolls, but a learner should not have to.
#[test]
fn no_translated_slide_is_cut_off_on_a_small_terminal() {
    let mut cut = Vec::new();
    super::languages::in_each_language(|_| {
        for name in built_in::COURSE.iter().filter(|lesson| lesson.is_core()).map(|lesson| lesson.name) {
            let mut driver = Driver::open(name, quick_settings(name), SMALL);
            let count = driver.explorer().slides.count();
            let mut slide = 0;
            while slide < count {
                let page = driver.explorer().slides.page().unwrap().clone();
                assert!(!page.translation.0.is_empty(), "{name}");
                driver.draw();
                // These quick runs fail claims, and a failed claim takes a line.
                let failed = driver.explorer().snapshot.details.figures.iter().zip(&page.figures);
                let failed = failed.filter(|(value, claim)| !claim.holds(*value.as_ref().unwrap())).count();
                if driver.app.hits.all().any(|(_, hit)| matches!(hit, Hit::Lesson(more) if more > failed)) {
                    cut.push(format!("{name}: {}", page.slide.title));
                }
                slide += usize::from(driver.explorer().slides.open_question().is_none());
                driver.press("n");
            }
        }
    });
    assert!(cut.is_empty(), "{cut:#?}");
}
