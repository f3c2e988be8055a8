//! One self-contained page about a run.

use std::sync::Arc;

use super::figures::{sheet, subtitle};
use super::svg::escape;
use super::{chart, grid};
use crate::controller::Snapshot;
use crate::error::Result;
use crate::inspect::{Measure, TraceMode};
use crate::lesson::{self, Lesson};
use crate::run::{GivenAnswer, Mistake, Run};
use crate::scenario::{Cells, Chart};
use crate::text::{brief, counted, grouped, tidy};
use crate::train::State;
use crate::ui::curves::Plot;
use crate::ui::views::compare;
use crate::ui::{GridData, Screen, Selection, UiState, logged};

const FRAMES: usize = 20;
const MISTAKES: usize = 30;
/// The page may load nothing from anywhere.
pub(super) const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn report(run: &mut Run, snapshot: &Snapshot, ui: &UiState) -> Result<String> {
    let scenario = &snapshot.plan.scenario;
    let setup = &snapshot.inspection.setup;
    let source: Vec<String> = snapshot.plan.document.source.text.lines().map(escape).collect();
    let settings: String =
        snapshot.plan.settings.iter().map(|setting| format!("<p><code>--set {}</code></p>", escape(setting))).collect();
    let sections = [
        (
            "Measures",
            if setup.can.take_input { table(compare::table(Screen::plain(snapshot, ui))) } else { String::new() },
        ),
        ("Curves", if setup.has_timeline() { curves(snapshot, ui) } else { String::new() }),
        ("Attention", frames(run, snapshot, ui)?),
        (
            "Diagnosis",
            table_of(["what looks wrong"], snapshot.inspection.trace.findings.iter().map(|one| [one.to_string()])),
        ),
        ("Wrong examples", mistakes(snapshot)),
        ("Answers", answers(snapshot)),
        (
            "Notes",
            table_of(
                ["step", "note"],
                snapshot.journal.notes.iter().map(|note| [grouped(note.step), note.text.clone()]),
            ),
        ),
        ("Scenario", format!("{settings}<pre>{}</pre>", source.join("\n"))),
    ];
    let body: String = sections
        .iter()
        .filter(|(_, body)| !body.is_empty())
        .map(|(heading, body)| format!("<h2>{heading}</h2>\n{body}\n"))
        .collect();
    let [title, about, subtitle] =
        [&scenario.title, &tidy(&scenario.about), &subtitle(snapshot)].map(|text| escape(text));
    let style = include_str!("report.css");
    let script = include_str!("report.js");
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<h1>{title}</h1>
<p>{about}</p>
<p class="quiet">{subtitle}</p>
{body}<script>{script}</script>
</body>
</html>
"#
    ))
}

/// The first row is the titles. Nothing, if there is no other.
fn table(rows: Vec<Vec<String>>) -> String {
    let row = |(index, cells): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>\n",
            cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect::<String>()
        )
    };
    if rows.len() < 2 {
        String::new()
    } else {
        format!("<table>\n{}</table>", rows.iter().enumerate().map(row).collect::<String>())
    }
}

fn table_of<const N: usize>(titles: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    table(std::iter::once(titles.map(String::from)).chain(rows).map(Vec::from).collect())
}

fn curves(snapshot: &Snapshot, ui: &UiState) -> String {
    let plot = if snapshot.branches.len() > 1 { Plot::of_variants } else { Plot::of_branch };
    let charts = [
        Chart::by_step(Measure::Loss),
        Chart::by_step(snapshot.inspection.setup.headline()),
        Chart::by_length(snapshot.inspection.setup.headline()),
        Chart::by_step(Measure::GradNorm),
    ];
    let named = |name: &str| {
        let selection = Selection { curve: Some(name.into()), ..ui.selection.clone() };
        plot(snapshot, &selection, selection.chart, 400)
    };
    let plots: Vec<Plot> = if snapshot.inspection.setup.can.run {
        charts.map(|chart| plot(snapshot, &ui.selection, chart, 400)).into()
    } else {
        logged::charts(snapshot).into_iter().map(named).collect()
    };
    let figures =
        plots.iter().map(|plot| sheet(&plot.title, (560.0, 380.0), |svg, area| chart::draw(svg, area, plot)).svg());
    format!("<div class=\"pair\">{}</div>", figures.collect::<String>())
}

/// The selected head's grid at steps over the run, under a slider.
fn frames(run: &mut Run, snapshot: &Snapshot, ui: &UiState) -> Result<String> {
    let inspection = &snapshot.inspection;
    let branch = &mut run.branches[snapshot.inspection.branch];
    let mut states = branch.landmarks(FRAMES);
    states.retain(|state| state.step < inspection.step);
    // An input need not have been recorded at every step.
    let trace_at =
        |state: &State| inspection.setup.checkpoint(state).trace(&inspection.answer.input, &[], TraceMode::Generating);
    states.retain(|state| {
        inspection.setup.can.run || trace_at(state).is_ok_and(|trace| trace.recorded_at == Some(state.step))
    });
    states.push(Arc::new(branch.current()));
    let mode = if inspection.trace.teacher_forced { TraceMode::TeacherForcing } else { TraceMode::Generating };
    let mut frames = String::new();
    for state in &states {
        let trace = inspection.setup.checkpoint(state).trace(&inspection.answer.input, &inspection.hooks, mode)?;
        let Some(head) = ui.selection.head_in(&trace) else {
            return Ok("<p>This model has no attention, so there is no grid.</p>".into());
        };
        let title = format!("{} at step {}", head.id, grouped(state.step));
        let figure = sheet(&title, (900.0, 560.0), |svg, area| {
            grid::draw(svg, area, &title, &GridData::of(head, Cells::Weights));
        })
        .svg();
        frames += &format!(
            "<div class=\"frame\" data-step=\"{}\"{}>{figure}</div>\n",
            state.step,
            if state.step < inspection.step { " hidden" } else { "" }
        );
    }
    let last = states.len() - 1;
    let slider = format!(
        r#"<p><button id="play" type="button">Play</button> <label>Step <input id="step" type="range" min="0" max="{last}" value="{last}"></label> <output id="shown">{}</output></p>"#,
        inspection.step
    );
    Ok(if last == 0 { frames } else { slider + "\n" + &frames })
}

fn mistakes(snapshot: &Snapshot) -> String {
    let (Some(task), Some(measured)) = (&snapshot.inspection.setup.task, &snapshot.details.measured) else {
        return String::new();
    };
    let wrong = measured.wrong();
    let rows = wrong.iter().take(MISTAKES).map(|outcome| {
        let mistake = Mistake::of(outcome, task);
        [mistake.input.clone(), mistake.shown(), mistake.targets[0].clone(), brief(mistake.loss.into())]
    });
    let which = if wrong.len() > MISTAKES { format!("; these are the worst {MISTAKES}") } else { String::new() };
    format!(
        "<p>{} wrong of {}{which}.</p>{}",
        wrong.len(),
        counted(measured.outcomes.len(), "input"),
        table_of(["input", "it wrote", "right answer", "loss"], rows)
    )
}

fn answers(snapshot: &Snapshot) -> String {
    let lesson = Lesson::of(&snapshot.plan);
    let rows = snapshot.journal.answers.iter().map(|GivenAnswer { slide, question, given }| {
        let asked = slide.and_then(|slide| lesson.pages.get(slide)?.slide.ask.as_ref());
        let verdict =
            asked.and_then(|ask| lesson::is_right(ask, given)).map_or("", |right| if right { " ✓" } else { " ✗" });
        let given = if given.is_empty() { "(revealed)".into() } else { format!("{given}{verdict}") };
        [tidy(question), given, asked.map(lesson::right_answer).unwrap_or_default()]
    });
    table_of(["question", "your answer", "right answer"], rows)
}
