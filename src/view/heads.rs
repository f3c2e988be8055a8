//! Heads: every head at once, or one grid large.

use unicode_width::UnicodeWidthStr;

use super::widgets::{grid, strip, thumbnail};
use super::{GridData, Hit, Pen, Scale, Screen, Sort, split_bottom, window};
use crate::model::{HeadId, HeadTally, HeadTrace};
use crate::scenario::{Cells, Hidden, Measure};
use crate::studio::Scene;
use crate::text::{grouped, percent};

/// A caption's three lines, and a grid of three.
const LEAST_TILE: (usize, usize) = (19, 6);
/// A pattern with less of the weight than this does not describe the head.
const CLEAR_PATTERN: f64 = 0.3;

pub fn short_name(id: HeadId) -> String {
    format!("{} L{} H{}", id.place.site, id.place.layer, id.head)
}

/// Over the validation examples where there are any, or else on this input.
fn tally(scene: &Scene, index: usize) -> HeadTally {
    scene
        .evaluation()
        .and_then(|evaluation| evaluation.total.heads.get(index).copied())
        .unwrap_or(scene.look.trace.heads[index].tally)
}

/// What the head at this index measurably does: its pattern, its entropy, and the accuracy without it.
pub fn caption(scene: &Scene, index: usize) -> [String; 3] {
    let tally = tally(scene, index);
    let top = tally.mean(Measure::TopWeight).unwrap_or(0.0);
    let pattern = match tally.best_pattern() {
        Some((pattern, share)) if share >= CLEAR_PATTERN && share >= top / 2.0 => {
            format!("{} {}", pattern.label(), percent(share))
        }
        _ => format!("{}, top {}", if top < CLEAR_PATTERN { "flat" } else { "other" }, percent(top)),
    };
    let muted = scene.details.muted.get(index).map_or("…".into(), |share| percent(*share));
    [pattern, format!("{:.2}", tally.mean(Measure::Entropy).unwrap_or(0.0)), muted]
}

fn shown_caption(screen: Screen, index: usize) -> [String; 3] {
    let [pattern, entropy, muted] = caption(screen.scene, index);
    [pattern, entropy, if screen.hides(Hidden::Muted) { "?".into() } else { muted }]
}

/// Indexes into the trace's heads.
pub fn sorted(scene: &Scene, sort: Sort) -> Vec<usize> {
    let rank = |index: usize| match sort {
        Sort::Model => Some(0.0),
        Sort::By(Measure::Entropy) => tally(scene, index).mean(Measure::Entropy),
        Sort::By(measure) => tally(scene, index).mean(measure).map(|share| -share),
        Sort::Muted => scene.details.muted.get(index).copied(),
    };
    let mut order: Vec<(f64, usize)> =
        (0..scene.look.trace.heads.len()).map(|index| (rank(index).unwrap_or(f64::MAX), index)).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    order.into_iter().map(|(_, index)| index).collect()
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let style = pen.theme.dim;
    match screen.head() {
        None => _ = pen.frame("Heads").padded().paragraph(1, screen.no_head(), style),
        Some(head) if screen.selection.shows_one_grid(screen.scene) => one(pen, screen, head),
        Some(head) => all(pen, screen, head),
    }
}

/// Columns and rows of tiles: the largest tiles that show every head, or else as many as fit.
fn tiling(count: usize, per_layer: usize, (width, height): (usize, usize)) -> (usize, usize) {
    let (most_columns, most_rows) = ((width / LEAST_TILE.0).max(1), (height / LEAST_TILE.1).max(1));
    let merit = |columns: &usize| {
        let rows = count.div_ceil(*columns);
        let grid = (width / columns - 1).min(3 * (height / rows).saturating_sub(3));
        // Rows that hold whole layers are easier to read.
        (
            rows <= most_rows,
            columns.is_multiple_of(per_layer) || per_layer.is_multiple_of(*columns),
            if rows <= most_rows { grid } else { *columns },
        )
    };
    let columns = (1..=most_columns.min(count)).max_by_key(merit).unwrap_or(1);
    (columns, count.div_ceil(columns).min(most_rows))
}

fn all(pen: &mut Pen, screen: Screen, selected: &HeadTrace) {
    let (theme, scene, sort) = (pen.theme, screen.scene, screen.selection.sort);
    let (heads, order) = (&scene.look.trace.heads, sorted(scene, sort));
    let per_layer = heads.iter().filter(|head| head.id.place == selected.id.place).count();
    let (columns, rows) =
        tiling(heads.len(), per_layer, (pen.width().saturating_sub(3), pen.height().saturating_sub(2)));
    let at = order.iter().position(|&index| heads[index].id == selected.id).unwrap_or(0);
    let shown = window(heads.len().div_ceil(columns), rows, at / columns);
    let shown = shown.start * columns..heads.len().min(shown.end * columns);
    let which = if shown.len() < heads.len() {
        format!("Heads {}–{} of {}", shown.start + 1, shown.end, heads.len())
    } else {
        format!("All {} heads", heads.len())
    };
    let title = match sort {
        Sort::Model => which,
        Sort::By(measure) => format!("{which}, by {}", measure.label()),
        Sort::Muted => format!("{which}, the most missed first"),
    };
    let mut inside = pen.frame(&title);
    let (width, height) = (inside.width().saturating_sub(1) / columns, inside.height() / rows);
    inside.hit(0, 0, 0, 0, Hit::Columns(columns));
    for (slot, &index) in order[shown].iter().enumerate() {
        let (head, [pattern, entropy, muted]) = (&heads[index], shown_caption(screen, index));
        let (x, y) = (1 + slot % columns * width, slot / columns * height);
        inside.hit(x, y, width, height, Hit::Head(head.id));
        let mut tile = inside.part(x, y, width.saturating_sub(1), height - usize::from(height > 8));
        let is_selected = head.id == selected.id;
        let end = tile.text(
            0,
            0,
            &format!("{}{}", if is_selected { "▸" } else { "" }, short_name(head.id)),
            if is_selected { theme.selected } else { theme.strong },
        );
        if !head.changes.is_empty() {
            tile.text(end + 1, 0, if head.is_muted() { "off" } else { "set" }, theme.bad);
        }
        let pattern = match sort {
            Sort::By(measure) if measure != Measure::Entropy => {
                format!("{} {}", measure.label(), tally(scene, index).mean(measure).map_or("–".into(), percent))
            }
            _ => pattern,
        };
        // Where tiles are low and wide, the caption gives a line to the grid.
        let two_lines = tile.height() < 9 && tile.width() >= 23 && head.changes.is_empty();
        if !screen.hides(Hidden::Weights) {
            tile.text(0, 1, &pattern, theme.text);
            if two_lines {
                for (y, (name, figure)) in [("e ", &entropy), ("m ", &muted)].into_iter().enumerate() {
                    tile.spans(17, y, &[(name, theme.dim), (figure, theme.text)]);
                }
            } else {
                let names = if tile.width() >= 24 { ["entropy ", " muted "] } else { ["e ", " muted "] };
                tile.spans(
                    0,
                    2,
                    &[(names[0], theme.dim), (&entropy, theme.text), (names[1], theme.dim), (&muted, theme.text)],
                );
            }
        }
        let weights = GridData::of(head, Cells::Weights).hiding(screen);
        thumbnail::draw(&mut tile.below(if two_lines { 2 } else { 3 }), &weights);
    }
    let axes = " rows: writing or reading · columns: looking at ";
    if title.width() + axes.width() + 6 <= pen.width() {
        pen.right(pen.width() - 2, 0, axes, theme.dim);
    }
    let mut footer = pen.footer();
    let x = strip::legend(&mut footer, 0, 0, Scale::Share);
    let examples = scene.evaluation().map_or(String::new(), |all| {
        format!(" · measured on {} examples at step {}", grouped(all.total.examples as usize), all.step)
    });
    let meaning = format!(
        " e: entropy · m(uted): whole answers right without that head{} ",
        if footer.width() > 130 { &examples } else { "" }
    );
    footer.text(x, 0, &meaning, theme.dim);
}

fn one(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let (theme, scene, cell) = (pen.theme, screen.scene, screen.selection.cell(head));
    let data = GridData::of(head, screen.selection.cells).hiding(screen);
    let trains = scene.look.setup.task.is_some() && !data.hidden;
    let [top, bottom] = split_bottom(
        pen.area(),
        if !trains {
            0
        } else if pen.height() >= 16 {
            2
        } else {
            1
        },
    );
    let lacking = screen.selection.cells == Cells::Gradients && head.score_gradients.is_none();
    let shown = match screen.selection.cells {
        _ if lacking => "weights (gradients need a true prefix)",
        Cells::Weights => "weights",
        Cells::Scores => "scores",
        Cells::Gradients => "d loss / d score",
    };
    grid::panel(
        &mut pen.at(top),
        &format!("{}: {shown}{}", head.id, if head.is_muted() { ", muted" } else { "" }),
        &data,
        cell,
    );

    let (mut pen, index) =
        (pen.at(bottom), scene.look.trace.heads.iter().position(|other| other.id == head.id).unwrap_or(0));
    let x = pen.text(1, 0, "this cell's weight over training ", theme.dim);
    let past: Vec<(usize, f32)> = scene
        .details
        .history
        .iter()
        .flat_map(|past| past.iter())
        .filter_map(|(step, heads)| Some((*step, *heads.get(index)?.get(cell)?)))
        .collect();
    match &past[..] {
        [] => _ = pen.text(x, 0, "…", theme.dim),
        [(_, only)] => _ = pen.text(x, 0, &format!("{only:.2} at step 0"), theme.text),
        [(_, first), .., (last_step, last)] => {
            let (x, end) = (
                pen.text(x, 0, &format!("{first:.2} "), theme.text),
                format!(" {last:.2} at step {}", grouped(*last_step)),
            );
            let cells = pen.width().saturating_sub(x + end.width() + 1).clamp(2, 48);
            for at in 0..cells {
                let (_, weight) =
                    past[past.partition_point(|(step, _)| *step <= at * last_step / (cells - 1)).saturating_sub(1)];
                pen.put(
                    x + at,
                    0,
                    ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"][((weight * 8.0) as usize).min(7)],
                    theme.series(0),
                );
            }
            pen.text(x + cells, 0, &end, theme.text);
        }
    }
    let [pattern, entropy, muted] = shown_caption(screen, index);
    pen.spans(
        1,
        1,
        &[
            ("this head: ", theme.dim),
            (&pattern, theme.text),
            (" · entropy ", theme.dim),
            (&entropy, theme.text),
            (" · whole answers if muted ", theme.dim),
            (&muted, theme.text),
        ],
    );
}
