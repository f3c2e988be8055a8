//! A row of figures for each variant and fork.

use std::iter::once;

use itertools::Itertools;
use ratatui::style::Style;

use crate::controller::BranchSnapshot;
use crate::inspect::Measure;
use crate::language::t;
use crate::scenario::Hidden;
use crate::text::{Width, brief, bytes, grouped};
use crate::ui::labels::clipped;
use crate::ui::widgets::chart;
use crate::ui::{Hit, Pen, Screen, window};

/// A name, then numbers, then a description.
const TITLES: [&str; 9] =
    ["variant", "loss", "tokens", "whole", "BLEU", "parameters", "ms/step", "in sequence", "what it is"];
const SEQUENCE: usize = 7;
const WIDEST_COLUMN: usize = 24;
/// After the pointer and the series' mark.
const LEFT: usize = 3;

/// A row of titles, then a row for each variant.
pub fn rows(screen: Screen) -> Vec<Vec<String>> {
    if !screen.snapshot.inspection.setup.can.run {
        return logged_rows(screen);
    }
    let mut titles = TITLES;
    if is_text(screen) {
        [titles[3], titles[4]] = [t("perplexity"), t("in training")];
    }
    let mut rows = vec![titles.map(|title| t(title).into()).to_vec()];
    let groups = screen.groups();
    rows.extend(groups.iter().map(|seeds| row(screen, seeds)));
    let setups = groups.iter().map(|seeds| &screen.snapshot.branches[seeds[0]].setup);
    let caches: Vec<Option<usize>> = setups.map(|setup| setup.model.cache_bytes(setup.longest())).collect();
    if caches.iter().any(Option::is_some) {
        // Among Transformers alone it says more than the steps in sequence, and a narrow table keeps it instead.
        let column = if caches.contains(&None) { SEQUENCE + 1 } else { SEQUENCE - 1 };
        let shown = |cache: Option<usize>| {
            if screen.hides(Hidden::Model) { "?".into() } else { cache.map_or("–".into(), bytes) }
        };
        for (row, cell) in rows.iter_mut().zip(once(t("cache").into()).chain(caches.into_iter().map(shown))) {
            row.insert(column, cell);
        }
    }
    // A description is full of words that a slide has not explained.
    for cell in rows.iter_mut().filter(|_| screen.is_minimal()).filter_map(|row| row.last_mut()) {
        cell.clear();
    }
    rows
}

/// Each curve's latest figure.
fn logged_rows(screen: Screen) -> Vec<Vec<String>> {
    let snapshot = screen.snapshot;
    let branches = || screen.groups().into_iter().map(|seeds| &snapshot.branches[seeds[0]]);
    let names = branches().filter_map(|branch| branch.setup.timeline.named_curves()).flat_map(|curves| curves.keys());
    let names: Vec<&String> = names.unique().take(6).collect();
    let row = |branch: &BranchSnapshot| {
        let figure =
            |name: &String| branch.setup.timeline.named_curves()?.get(name)?.range(..=snapshot.step).next_back();
        let figures = names.iter().map(|name| figure(name).map_or("–".into(), |(_, figure)| brief(*figure)));
        once(branch.name.clone()).chain(figures).chain([description(branch)]).collect()
    };
    let titles = once("variant").chain(names.iter().map(|name| name.as_str())).chain(["what it is"]);
    once(titles.map(String::from).collect()).chain(branches().map(row)).collect()
}

fn is_text(screen: Screen) -> bool {
    screen.snapshot.branches.iter().all(|branch| branch.setup.tokenizer.is_text())
}

/// With several seeds a figure is their mean, and a measure has their deviation too.
fn row(screen: Screen, seeds: &[usize]) -> Vec<String> {
    let snapshot = screen.snapshot;
    let first = &screen.snapshot.branches[seeds[0]];
    let mean = |of: &dyn Fn(usize) -> Option<f64>| {
        seeds.iter().map(|&branch| of(branch)).sum::<Option<f64>>().map(|sum| sum / seeds.len() as f64)
    };
    let mut name = first.name.clone();
    if seeds.len() > 1 {
        name += &format!(" ×{}", seeds.len());
    }
    if seeds.iter().any(|&branch| snapshot.branches[branch].has_diverged) {
        name += t(" (diverged)");
    }
    let of_text = [Measure::Loss, Measure::TokenAccuracy, Measure::Perplexity, Measure::TrainTokenAccuracy];
    let measures = (if is_text(screen) { of_text } else { Measure::OF_ANSWERS }).map(|measure| {
        let mean = snapshot.over_seeds(seeds, measure);
        let deviation =
            mean.and_then(|mean| mean.deviation).map(|deviation| format!(" ±{}", measure.format(deviation)));
        measure.format_known(mean.map(|mean| mean.value))
            + &deviation.filter(|_| !screen.is_minimal()).unwrap_or_default()
    });
    let tensors = &first.setup.model.tensors;
    let mut facts = [
        grouped(if first.setup.can.train { tensors.learned_parameters() } else { tensors.parameters() }),
        mean(&|branch| snapshot.branches[branch].record.milliseconds_a_step()).map_or("–".into(), brief),
        first.setup.model.sequential_steps(first.setup.longest()).to_string(),
        description(first),
    ];
    if screen.hides(Hidden::Model) {
        facts.fill("?".into());
    }
    once(name).chain(measures).chain(facts).collect()
}

/// What a fork changed, or else the model.
fn description(branch: &BranchSnapshot) -> String {
    if let Some((parent, step)) = &branch.parent {
        let at_fork = branch.changes.iter().filter(|change| change.step == *step);
        let settings: Vec<&str> = at_fork.flat_map(|change| &change.settings).map(String::as_str).collect();
        if !settings.is_empty() {
            return t!("{parent} from step {step}: {}", settings.join(" "), parent, step);
        }
    }
    let config = &branch.setup.model.config;
    config.faults().iter().fold(config.summary(), |words, fault| format!("{words}, {fault}"))
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let snapshot = screen.snapshot;
    let rows = rows(screen);
    let groups = screen.groups();
    let measured = groups.first().and_then(|seeds| snapshot.evaluation_of(seeds[0]));
    let step = grouped(measured.map_or(snapshot.step, |evaluation| evaluation.step));
    let note = if pen.width() >= 90 && snapshot.inspection.setup.can.run {
        t("; in sequence: layers or time steps that cannot run in parallel")
    } else {
        ""
    };
    let title = t!("Measures at step {step}{note}", step, note);
    let mut pen = if pen.height() >= rows.len() + 2 { pen.frame(&title) } else { pen.below(0) };

    let width_of = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(WIDEST_COLUMN);
    let widths: Vec<usize> = (0..rows[0].len() - 1).map(width_of).collect();
    draw_row(&mut pen, 0, &rows[0], &widths, theme.dim);
    let selected = groups.iter().position(|seeds| seeds.contains(&snapshot.inspection.branch));
    for (index, y) in window(groups.len(), pen.height().saturating_sub(1), selected.unwrap_or(0)).zip(1..) {
        let is_selected = Some(index) == selected;
        pen.pointer(y, is_selected);
        let series = snapshot.series(groups[index][0]);
        pen.put(1, y, chart::mark(series), theme.series(series));
        pen.hit(0, y, usize::MAX, 1, Hit::Branch(groups[index][0]));
        draw_row(&mut pen, y, &rows[index + 1], &widths, if is_selected { theme.strong } else { theme.text });
    }
    if snapshot.groups(None).len() == 1 {
        let advice = if snapshot.inspection.setup.can.run {
            t("Only one run so far. Press f to fork it here with a setting changed.")
        } else {
            t("To compare recordings, name several, or the folder that holds them.")
        };
        pen.text(LEFT, 2, advice, theme.accent);
    }
}

/// A column that does not fit is left out whole.
fn draw_row(pen: &mut Pen, y: usize, row: &[String], widths: &[usize], style: Style) {
    let gap = if widths.iter().sum::<usize>() + 20 <= pen.width() { 2 } else { 1 };
    pen.text(LEFT, y, &clipped(&row[0], widths[0]), style);
    let mut x = LEFT + widths[0] + gap;
    for (number, width) in row.iter().zip(widths).skip(1) {
        if x + width <= pen.width() {
            pen.right(x + width, y, number, style);
        }
        x += width + gap;
    }
    if x + 12 <= pen.width() {
        pen.text(x, y, &row[widths.len()], pen.theme.dim);
    }
}
