//! Why, on average over the rows of a file; and for one part, the rows where it matters most.

use itertools::Itertools;
use ratatui::layout::Layout;

use super::{WhyView, figures, parts};
use crate::controller::{Snapshot, Survey};
use crate::inspect::Mean;
use crate::language::{counted, t};
use crate::nn::Part;
use crate::scenario::Picture;
use crate::task::Prompt;
use crate::ui::labels::{fixed, signed};
use crate::ui::{GETTING_READY, Pen, Screen, Selection, rows_or_rest, split_bottom, window};

pub fn draw(pen: &mut Pen, screen: Screen) {
    let Screen { snapshot, selection, views, .. } = screen;
    let Some(survey) = &snapshot.details.survey else { return pen.empty_frame(t("Why"), t(GETTING_READY)) };
    if let Some(problem) = survey.problem() {
        return pen.empty_frame(t("Why"), &problem);
    }
    let [top, body] = Layout::vertical([2, 0].map(rows_or_rest)).areas(pen.area());
    heading(&mut pen.at(top), survey);
    let pen = &mut pen.at(body);
    let Some(part) = views.why.part(selection, snapshot) else { return };
    let has_other = survey.asked.prompts.has_other(&survey.asked.why);
    if !has_other && views.why.picture(selection, snapshot) != Picture::Contributions {
        return pen.empty_frame(
            t("Patching"),
            t("Patching needs another input for each row: give the file a column `patch_from`."),
        );
    }
    if views.why.zoomed_in {
        return rows(pen, screen, part);
    }
    let means = figures::of_parts(screen);
    let [top, bottom] = split_bottom(pen.area(), 1);
    let rest = parts::map(&mut pen.at(top), screen, &means, part, true);
    parts::largest(&mut pen.at(rest), screen, &means, part);
    if let Some((_, mean)) = means.iter().find(|(own, _)| *own == part) {
        let spans =
            [(format!("{}: ", parts::name(screen, part)), pen.theme.dim), (with_error(*mean), pen.theme.strong)];
        pen.at(bottom).spans(1, 0, &spans);
    }
}

fn with_error(mean: Mean) -> String {
    fixed(mean.value as f32, 2)
        + &mean.standard_error().map(|error| format!(" ± {}", fixed(error as f32, 2))).unwrap_or_default()
}

fn heading(pen: &mut Pen, survey: &Survey) {
    let theme = pen.theme;
    let prompts = &survey.asked.prompts;
    let rows = if survey.done() < prompts.rows.len() {
        t!("{} of {}", survey.rows.len(), counted(prompts.rows.len(), "row"))
    } else {
        counted(survey.rows.len(), "row")
    };
    let x = pen.text(1, 0, &t!("The mean of {rows} of {}", prompts.file, rows), theme.strong);
    if let Some((line, why)) = survey.left_out.first() {
        pen.text(x + 2, 0, &t!("{} left out; line {line}: {why}", survey.left_out.len(), line, why), theme.bad);
    }
    let Some(mean) = Mean::of(survey.rows.iter().map(|(_, row)| row.logit_difference)) else { return };
    let other = Mean::of(survey.rows.iter().filter_map(|(_, row)| row.other_logit_difference));
    let other = other.map(|other| format!("  ({} {})", t("other"), with_error(other))).unwrap_or_default();
    let spans = [
        (t("logit difference ").into(), theme.dim),
        (with_error(mean), theme.accent),
        (other, theme.text),
        (t("  ± one standard error").into(), theme.dim),
    ];
    pen.spans(1, 1, &spans);
}

/// Each with the part's figure there and its own logit difference, the largest figure first.
fn ranked<'a>(view: &WhyView, selection: &Selection, snapshot: &'a Snapshot) -> Vec<(&'a Prompt, f32, f32)> {
    let Some((survey, part)) = snapshot.details.survey.as_ref().zip(view.part(selection, snapshot)) else {
        return Vec::new();
    };
    let picture = view.picture(selection, snapshot);
    let rows = survey.rows.iter().filter_map(|(index, row)| {
        let (_, figure) = figures::of_row(view, picture, snapshot, row).into_iter().find(|(own, _)| *own == part)?;
        Some((&survey.asked.prompts.rows[*index], figure, row.logit_difference))
    });
    rows.sorted_by(|a, b| b.1.abs().total_cmp(&a.1.abs())).collect()
}

pub fn selected_row<'a>(view: &WhyView, selection: &Selection, snapshot: &'a Snapshot) -> Option<&'a Prompt> {
    let ranked = ranked(view, selection, snapshot);
    ranked.get(view.rank).or(ranked.last()).map(|(row, ..)| *row)
}

fn rows(pen: &mut Pen, screen: Screen, part: Part) {
    let theme = pen.theme;
    let ranked = ranked(&screen.views.why, screen.selection, screen.snapshot);
    let selected = screen.views.why.rank.min(ranked.len().saturating_sub(1));
    let mut pen = pen.frame(&t!("The rows where {} matters most", parts::name(screen, part)));
    for (title, end) in [(t("its part"), 10), (t("whole"), 17), (t("line"), 23)] {
        pen.right(end, 0, title, theme.dim);
    }
    for (index, y) in window(ranked.len(), pen.height().saturating_sub(1), selected).zip(1..) {
        let (row, figure, whole) = ranked[index];
        pen.pointer(y, index == selected);
        pen.right(10, y, &signed(figure), theme.label(index == selected));
        pen.right(17, y, &fixed(whole, 2), theme.text);
        pen.right(23, y, &row.line.to_string(), theme.dim);
        pen.spans(
            25,
            y,
            &[
                (row.input.as_str(), theme.text),
                (" →", theme.dim),
                (row.target.as_deref().unwrap_or_default(), theme.accent),
            ],
        );
    }
}
