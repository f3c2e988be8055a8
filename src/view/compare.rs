//! Compare: variants and forks on shared axes, in one table, and on the same input.

use unicode_width::UnicodeWidthStr;

use super::curves::Plot;
use super::labels::clipped;
use super::widgets::{answer, chart, grid, strip, thumbnail};
use super::{GridData, Hit, Pen, Scale, Screen, panels, split_bottom, split_left, window};
use crate::scenario::{Axis, Cells, Chart, Hidden, Measure};
use crate::studio::BranchScene;
use crate::text::{brief, grouped};

pub fn draw(pen: &mut Pen, screen: Screen) {
    let count = screen.scene.groups(screen.selection.variants.as_deref()).len();
    let roomy = pen.height() >= 28;
    let [top, table_area] =
        split_bottom(pen.area(), (count + if roomy { 3 } else { 1 } + usize::from(count == 1)).min(pen.height() / 2));
    let ([mut chart_area, grid_area], chart) = match roomy {
        true => (split_bottom(top, usize::from(top.height) / 2), screen.selection.chart),
        false => (split_left(top, pen.width() / 2), screen.selection.chart),
    };
    if roomy && screen.selection.maximized.is_none() {
        let second;
        [chart_area, second] = split_left(chart_area, pen.width() / 2);
        let other =
            if chart.by == Axis::Step { Chart { measure: Measure::Exact, by: Axis::Length } } else { Chart::default() };
        curves_of(&mut pen.at(second), screen, other);
    }
    panels(
        pen,
        screen,
        &[
            (|pen, screen| curves_of(pen, screen, screen.selection.chart), chart_area),
            (grids, grid_area),
            (figures, table_area),
        ],
    );
}

fn curves_of(pen: &mut Pen, screen: Screen, chart: Chart) {
    let plot = Plot::of_variants(screen.scene, screen.selection, chart, 2 * pen.width());
    // Where the names do not fit, the table below is the legend.
    let fits = plot.lines.iter().map(|line| line.label.width() + 4).sum::<usize>() + 2 <= pen.width();
    chart::panel(pen, &plot, fits || screen.selection.maximized.is_some());
}

fn what_it_is(branch: &BranchScene) -> String {
    let changed = branch.parent.as_ref().and_then(|(parent, step)| {
        let own =
            branch.changes.iter().filter(|change| change.step == *step).flat_map(|change| change.settings.clone());
        Some(format!("{parent} from step {step}: {}", own.reduce(|all, next| format!("{all} {next}"))?))
    });
    let faults = branch.setup.model.spec.faults().iter().map(|fault| format!(", {fault}"));
    changed.unwrap_or_else(|| branch.setup.model.spec.summary() + &faults.collect::<String>())
}

/// A row of titles, then a row for each variant. With several seeds a figure is their mean.
pub fn table(screen: Screen) -> Vec<Vec<String>> {
    let (scene, secret) = (screen.scene, screen.hides(Hidden::Model));
    let titles = ["variant", "loss", "tokens", "whole", "BLEU", "parameters", "ms/step", "in sequence", "what it is"];
    let row = |seeds: Vec<usize>| {
        let (first, count) = (&scene.branches[seeds[0]], seeds.len());
        let mean = |of: &dyn Fn(usize) -> Option<f64>| {
            seeds.iter().map(|&branch| of(branch)).sum::<Option<f64>>().map(|sum| sum / count as f64)
        };
        let diverged = seeds.iter().any(|&branch| scene.branches[branch].divergence.is_some());
        let mut row = vec![format!(
            "{}{}{}",
            first.name,
            if count > 1 { format!(" ×{count}") } else { String::new() },
            if diverged { " (diverged)" } else { "" }
        )];
        row.extend(Measure::OF_ANSWERS.map(|measure| {
            mean(&|branch| scene.evaluation_of(branch)?.get(measure))
                .map_or("–".into(), |value| measure.format(value))
        }));
        let (model, time) = (&first.setup.model, mean(&|branch| scene.branches[branch].record.milliseconds_a_step()));
        let facts = [
            grouped(model.tensors.parameters()),
            time.map_or("–".into(), brief),
            model.sequential_steps(first.setup.longest()).to_string(),
            what_it_is(first),
        ];
        row.extend(facts.map(|fact| if secret { "?".into() } else { fact }));
        row
    };
    std::iter::once(titles.map(String::from).to_vec())
        .chain(scene.groups(screen.selection.variants.as_deref()).into_iter().map(row))
        .collect()
}

fn figures(pen: &mut Pen, screen: Screen) {
    let (theme, scene, rows) = (pen.theme, screen.scene, table(screen));
    let groups = scene.groups(screen.selection.variants.as_deref());
    let step =
        groups.first().and_then(|seeds| scene.evaluation_of(seeds[0])).map_or(scene.step, |evaluation| evaluation.step);
    let title =
        format!("Measures at step {}; in sequence: layers or time steps that cannot run in parallel", grouped(step));
    let mut pen = if pen.height() >= rows.len() + 2 { pen.frame(&title) } else { pen.below(0) };
    let widths: Vec<usize> = (0..rows[0].len())
        .map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(24))
        .collect();
    let gap = if widths[..8].iter().sum::<usize>() + 20 <= pen.width() { 2 } else { 1 };
    let selected = groups.iter().position(|seeds| seeds.contains(&scene.look.branch));
    let shown = window(groups.len(), pen.height().saturating_sub(1), selected.unwrap_or(0));
    for (y, index) in std::iter::once(None).chain(shown.map(Some)).enumerate() {
        let (row, mut x) = (&rows[index.map_or(0, |index| index + 1)], 3);
        let style = if index.is_none() {
            theme.dim
        } else if index == selected {
            theme.strong
        } else {
            theme.text
        };
        if let Some(index) = index {
            pen.put(0, y, if Some(index) == selected { "▸" } else { " " }, theme.accent);
            pen.put(1, y, chart::MARKS[index % chart::MARKS.len()], theme.series(index));
            pen.hit(0, y, usize::MAX, 1, Hit::Branch(groups[index][0]));
        }
        for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
            match column {
                0 => _ = pen.text(x, y, &clipped(cell, *width), style),
                8 if x + 12 <= pen.width() => _ = pen.text(x, y, cell, theme.dim),
                _ if column < 8 && x + width <= pen.width() => _ = pen.right(x + width, y, cell, style),
                _ => {}
            }
            x += width + gap;
        }
    }
    if scene.groups(None).len() == 1 {
        pen.text(3, 2, "Only one run so far: f forks it here with a setting changed.", theme.accent);
    }
}

fn grids(pen: &mut Pen, screen: Screen) {
    let (theme, look) = (pen.theme, &screen.scene.look);
    let input = look
        .setup
        .task
        .as_ref()
        .map_or(String::new(), |task| task.language.text(0, &look.answer.subject.example.source));
    let mut inside = pen.frame(&format!("Same input: {input}"));
    let count = look.compared.len().max(1);
    let rows = (1..=(inside.height() / 4).max(1))
        .min_by_key(|rows| {
            std::cmp::Reverse(
                (inside.width() / count.div_ceil(*rows)).min(3 * (inside.height() / rows).saturating_sub(1)),
            )
        })
        .unwrap_or(1);
    let columns = count.div_ceil(rows).min((inside.width() / 7).max(1));
    let (width, height) = (inside.width().saturating_sub(1) / columns, inside.height() / rows);
    let selected = look
        .compared
        .iter()
        .position(|(branch, ..)| screen.scene.branches[*branch].name == screen.scene.branch().name)
        .unwrap_or(0);
    for (slot, index) in window(look.compared.len(), rows * columns, selected).enumerate() {
        let (branch, written, trace) = &look.compared[index];
        let (scene, mut tile) = (
            &screen.scene.branches[*branch],
            inside.part(1 + slot % columns * width, slot / columns * height, width.saturating_sub(1), height),
        );
        tile.hit(0, 0, width, 1, Hit::Branch(*branch));
        let x = tile.spans(
            0,
            0,
            &[
                (chart::MARKS[index % chart::MARKS.len()], theme.series(index)),
                (" ", theme.text),
                (&scene.name, theme.strong),
            ],
        );
        let (x, y) = if height > 5 && tile.width() < x + 20 { (0, 1) } else { (x + 1, 0) };
        if let Some(task) = scene.setup.task.as_ref().filter(|_| !trace.prefix.is_empty() && tile.width() >= x + 5) {
            let spans = answer::written(written, &task.language, theme, tile.width() - x);
            tile.spans(x, y, &spans);
        }
        let mut tile = tile.below(y + 1);
        match screen.selection.head_in(trace).map(|head| (head, GridData::of(head, Cells::Weights).hiding(screen))) {
            Some((head, data))
                if tile.width() >= 8 + head.key_tokens.len() && tile.height() > head.query_tokens.len() =>
            {
                grid::draw(&mut tile, &data, screen.selection.cell(head));
            }
            Some((_, data)) => thumbnail::draw(&mut tile, &data),
            None => {
                _ = tile.paragraph(
                    0,
                    if trace.prefix.is_empty() {
                        "cannot read this input"
                    } else if tile.width() < 9 {
                        "no grid"
                    } else {
                        "no attention"
                    },
                    theme.dim,
                )
            }
        }
    }
    let mut footer = pen.footer();
    let x = strip::legend(&mut footer, 0, 0, Scale::Share);
    footer.text(
        x,
        0,
        if footer.width() > 50 { " rows: writing · columns: looking at " } else { " ↓ writing → looking at " },
        theme.dim,
    );
}
