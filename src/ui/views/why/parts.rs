//! Contributions and patches, as layers × heads, beside the largest of them.

use itertools::Itertools;
use ratatui::layout::Rect;

use super::figures;
use crate::inspect::{Explanation, Mean};
use crate::language::t;
use crate::nn::Part;
use crate::scenario::{Hidden, PanelName, Picture};
use crate::text::Width;
use crate::ui::curves::Plot;
use crate::ui::labels::{fixed, signed};
use crate::ui::widgets::layer_map::{LayerCell, LayerMap, attention_label};
use crate::ui::widgets::{chart, strip};
use crate::ui::{Hit, Landmark, Pen, Screen, share, split_bottom, split_left};

/// (row, column), or the first cell.
pub fn place_of(table: &[Vec<Part>], part: Part) -> (usize, usize) {
    let find = |(row, parts): (usize, &Vec<Part>)| Some((row, parts.iter().position(|other| *other == part)?));
    table.iter().enumerate().find_map(find).unwrap_or_default()
}

pub fn contributions(pen: &mut Pen, screen: Screen, explanation: &Explanation, selected: Part) {
    let figures = figures::of_parts(screen);
    let [top, bottom] = split_bottom(pen.area(), 1);
    let has_chart = screen.snapshot.inspection.setup.has_timeline() && screen.shows(PanelName::Curves);
    let is_beside = has_chart || screen.shows(PanelName::Largest);
    let rest = map(&mut pen.at(top), screen, &figures, selected, is_beside);
    let has_list = screen.shows(PanelName::Largest) && (!has_chart || rest.height >= 18);
    let [list, curve] = share(rest, split_bottom(rest, usize::from(rest.height) * 3 / 5), [has_list, has_chart]);
    largest(&mut pen.at(list), screen, &figures, selected);
    if has_chart && !curve.is_empty() {
        over_training(&mut pen.at(curve), screen, explanation, selected);
    }
    if !screen.hides(Hidden::Weights) {
        sum(&mut pen.at(bottom), explanation);
    }
}

pub fn patches(pen: &mut Pen, screen: Screen, explanation: &Explanation, selected: Part) {
    let theme = pen.theme;
    let before = explanation.own.logit_difference;
    let changes = figures::of_parts(screen);
    let [top, bottom] = split_bottom(pen.area(), 1);
    let rest = map(&mut pen.at(top), screen, &changes, selected, screen.shows(PanelName::Largest));
    largest(&mut pen.at(rest), screen, &changes, selected);
    if let Some((_, change)) =
        changes.iter().find(|(part, _)| *part == selected).filter(|_| !screen.hides(Hidden::Weights))
    {
        let words = match screen.views.why.picture(screen.selection, screen.snapshot) {
            Picture::Paths => t!("with only this path of {} from the other text: ", name(screen, selected)),
            _ => t!("with {} from the other text: ", name(screen, selected)),
        };
        let figures = format!("{} → {}", fixed(before, 2), fixed(before + change.value as f32, 2));
        pen.at(bottom).spans(1, 0, &[(words, theme.dim), (figures, theme.strong)]);
    }
}

/// Returns the room that is left beside it, if any is wanted.
pub fn map(pen: &mut Pen, screen: Screen, figures: &[(Part, Mean)], selected: Part, leaves_room: bool) -> Rect {
    let Screen { snapshot, selection, views, .. } = screen;
    let model = &snapshot.inspection.setup.model;
    let table = figures::table(&views.why, selection, snapshot);
    let coming = figures::patched_parts(&views.why, views.why.picture(selection, snapshot), snapshot);
    let cell = |row: usize, column: usize| {
        let part = table[row].get(column)?;
        Some(match figures.iter().find(|(own, _)| own == part) {
            _ if screen.hides(Hidden::Weights) => LayerCell::Unknown("?"),
            Some((_, mean)) => LayerCell::Figure(mean.value as f32),
            None => LayerCell::Unknown(if coming.contains(part) { "…" } else { "·" }),
        })
    };
    let widest = table.iter().max_by_key(|row| row.len()).map_or(&[][..], Vec::as_slice);
    let title = |part: &Part| if let Part::Head(id) = part { format!("H{}", id.head) } else { "ff".into() };
    let label = |row: &Vec<Part>| {
        if let Part::Head(id) = row[0] { attention_label(model, id.attention) } else { String::new() }
    };
    let scale = figures::scale(figures);
    let map = LayerMap {
        columns: widest.iter().map(title).collect(),
        rows: table.iter().map(label).collect(),
        scale,
        selected: place_of(&table, selected),
        widths: [1, 9],
        cell: &cell,
        mark: &|pen, row, column| mark(pen, table[row][column]),
    };
    let width = map.wanted_width().max(pen.width() / 2).min(pen.width().saturating_sub(18));
    let [own, rest] = share(pen.area(), split_left(pen.area(), width), [screen.shows(PanelName::Parts), leaves_room]);
    let mut pen = pen.at(own);
    pen.mark(Landmark::Panel(PanelName::Parts));
    map.draw(&mut pen.frame(&figures::title(screen)));
    let mut footer = pen.footer();
    let x = if screen.hides(Hidden::Weights) { 0 } else { strip::legend(&mut footer, 0, 0, scale) };
    if widest.iter().any(|part| matches!(part, Part::FeedForward(_))) {
        footer.first_that_fits(x, 0, &[t(" ff: feed-forward ")], footer.theme.dim);
    }
    rest
}

fn mark(pen: &mut Pen, part: Part) {
    if let Part::Head(id) = part { pen.mark(Hit::Head(id)) } else { pen.mark(part) }
}

/// Without the site, where the model has only the one.
pub fn name(screen: Screen, part: Part) -> String {
    match part {
        Part::Head(id) => {
            format!("{} H{}", attention_label(&screen.snapshot.inspection.setup.model, id.attention), id.head)
        }
        Part::FeedForward(layer) => format!("L{layer} ff"),
        _ => part.name(),
    }
}

pub fn largest(pen: &mut Pen, screen: Screen, figures: &[(Part, Mean)], selected: Part) {
    let figures: Vec<(Part, f32)> = figures.iter().map(|(part, mean)| (*part, mean.value as f32)).collect();
    let theme = pen.theme;
    pen.mark(Landmark::Panel(PanelName::Largest));
    let mut pen = pen.frame(t("Largest"));
    if screen.hides(Hidden::Weights) {
        return;
    }
    let sorted = figures.iter().sorted_by(|a, b| b.1.abs().total_cmp(&a.1.abs())).take(pen.height()).collect_vec();
    let left = sorted
        .iter()
        .map(|(part, _)| name(screen, *part).width())
        .max()
        .unwrap_or(0)
        .min(pen.width().saturating_sub(8))
        + 7;
    for (y, &&(part, figure)) in sorted.iter().enumerate() {
        pen.part(0, y, left - 6, 1).text(0, 0, &name(screen, part), theme.label(part == selected));
        pen.right(left, y, &signed(figure), theme.text);
        let room = pen.width().saturating_sub(left + 1);
        strip::bar(
            &mut pen,
            left + 1,
            y,
            room,
            figure.abs() / sorted[0].1.abs(),
            theme.series(usize::from(figure > 0.0)),
        );
        mark(&mut pen.part(0, y, usize::MAX, 1), part);
    }
}

fn over_training(pen: &mut Pen, screen: Screen, explanation: &Explanation, selected: Part) {
    pen.mark(Landmark::Panel(PanelName::Curves));
    let index = explanation.contributions.iter().position(|one| one.part == selected);
    let history = screen.snapshot.details.sweeps.history.iter().filter(|_| !screen.hides(Hidden::Weights));
    let figures: Vec<(usize, f32)> = history.filter_map(|(step, all)| Some((*step, all[index?]))).collect();
    let name = name(screen, selected);
    let plot = Plot::of_contribution(screen.snapshot, screen.selection, &name, &figures);
    chart::panel(pen, &Plot { title: t!("What {name} adds, by step", name), ..plot }, false);
}

/// The four kinds of part, and their total.
fn sum(pen: &mut Pen, explanation: &Explanation) {
    let theme = pen.theme;
    let has_feed_forward = explanation.contributions.iter().any(|one| matches!(one.part, Part::FeedForward(_)));
    let terms = [
        (t("embedding"), Some(Part::Embedding), explanation.sum(|part| part == Part::Embedding)),
        (t("heads"), None, explanation.sum(|part| matches!(part, Part::Head(_)))),
        (
            if pen.width() >= 76 { t("feed-forward") } else { "ff" },
            None,
            explanation.sum(|part| matches!(part, Part::FeedForward(_))),
        ),
        (t("biases"), Some(Part::Bias), explanation.sum(|part| part == Part::Bias)),
    ];
    let mut x = 1;
    for (_, (name, part, figure)) in terms.into_iter().enumerate().filter(|(index, _)| *index != 2 || has_feed_forward)
    {
        let end = pen.spans(x, 0, &[(format!("{name} "), theme.dim), (signed(figure), theme.text)]);
        if let Some(part) = part {
            pen.hit(x, 0, end - x, 1, part);
        }
        x = end + 2;
    }
    pen.spans(x, 0, &[(t("sum ").into(), theme.dim), (fixed(explanation.sum(|_| true), 2), theme.accent)]);
}
