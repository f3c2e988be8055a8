//! What every view shares: the title bar, the keys that matter, and the timeline.

use ratatui::style::{Modifier, Style};

use super::{Hit, Pen, Screen, ViewName};
use crate::controller::Snapshot;
use crate::language::t;
use crate::named::Named;
use crate::text::{Width, brief, capitalized, grouped};

fn tab_name(view: ViewName) -> String {
    t(&capitalized(view.name())).into()
}

/// The columns that the tabs take with every name written out, and so many spaces between two.
fn tabs_width(gap: usize) -> usize {
    ViewName::ALL.iter().map(|view| "1 ".len() + tab_name(*view).width() + gap).sum::<usize>() + 1
}

pub fn title(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let snapshot = screen.snapshot;
    let warning = interventions_label(screen);
    let variant = variant_label(snapshot);
    let fits = |gap: &usize| pen.width() >= tabs_width(*gap) + (warning.width() + variant.width() + 3).max(17);
    let gap = [2, 1].into_iter().find(fits);
    // A view's name may be a word that the lesson has yet to explain.
    let tabs_start = if screen.is_minimal() { pen.width() } else { tabs(pen, screen, gap) };

    let mut pen = pen.part(0, 0, tabs_start.saturating_sub(gap.map_or(0, |gap| 2 - gap)), 1);
    let title = snapshot.plan.title();
    let has_room = pen.width() > 11 + title.width() + warning.width() + variant.width();
    let mut x = pen.text(0, 0, if has_room { " attnlab  " } else { " " }, theme.accent);
    if !warning.is_empty() {
        x = pen.spans(x, 0, &[(warning.as_str(), theme.bad.add_modifier(Modifier::REVERSED)), (" ", theme.text)]);
    }
    pen.spans(x, 0, &[(variant.as_str(), theme.accent), (title, theme.strong)]);
}

fn interventions_label(screen: Screen) -> String {
    let active: Vec<_> =
        screen.snapshot.inspection.setup.scenario.interventions.iter().chain(screen.interventions).collect();
    match &active[..] {
        [] if !screen.snapshot.inspection.trace.findings.is_empty() && screen.selection.view != ViewName::Train => {
            t(" looks wrong: see 1 ").into()
        }
        [] => String::new(),
        [only] => match only.value.filter(|_| only.query.is_none() && only.selector().is_all()) {
            Some(value) => format!(" {} {value} ", only.kind),
            None => format!(" {only} "),
        },
        [others @ .., last] => format!(" {last} +{} ", others.len()),
    }
}

fn variant_label(snapshot: &Snapshot) -> String {
    let name = &snapshot.branch().name;
    let setup = &snapshot.inspection.setup;
    match (snapshot.branches.len(), setup.scenario.repeats()) {
        (1, _) => String::new(),
        (_, 1) => format!("[{name}] "),
        _ => t!("[{name} seed {}] ", setup.seed, name),
    }
}

/// From the right. Without a gap to put between names, only the open view has its own. Returns where they start.
fn tabs(pen: &mut Pen, screen: Screen, gap: Option<usize>) -> usize {
    let theme = pen.theme;
    let open = screen.selection.view;
    let mut x = pen.width().saturating_sub(1);
    for (index, &view) in ViewName::ALL.iter().enumerate().rev() {
        let name = format!("{} {}", index + 1, tab_name(view));
        let (tab, style) = match (view == open, gap) {
            (true, _) => (format!("[{name}]"), theme.accent),
            (false, Some(_)) => (name, theme.dim),
            (false, None) => ((index + 1).to_string(), theme.dim),
        };
        let start = pen.right(x, 0, &tab, style);
        pen.hit(start, 0, tab.width(), 1, Hit::View(view));
        // A bracket stands in the place of a space.
        let is_beside_open = view == open || index.checked_sub(1).is_some_and(|before| ViewName::ALL[before] == open);
        x = start.saturating_sub(if is_beside_open { 1 } else { gap.unwrap_or(2) });
    }
    x
}

/// As many as fit, and always the last.
pub fn hints<'a>(pen: &mut Pen, hints: &[(&'a str, &'a str)]) {
    let Some((last, others)) = hints.split_last() else { return };
    let size = |(key, does): &(&str, &str)| key.width() + t(does).width() + 3;
    let theme = pen.theme;
    let spans = |&(key, does): &(&'a str, &'a str)| [(key, theme.accent), (" ", theme.dim), (t(does), theme.dim)];
    let mut x = 1;
    for hint in others {
        if x + size(hint) + size(last) <= pen.width() + 1 {
            x = pen.spans(x, 0, &spans(hint)) + 2;
        }
    }
    pen.spans(pen.width().saturating_sub(size(last) - 1), 0, &spans(last));
}

pub fn timeline(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let snapshot = screen.snapshot;
    let branch = screen.snapshot.branch();
    let setup = &snapshot.inspection.setup;
    if setup.can.edit_numbers {
        pen.text(1, 0, t("The numbers of this example were chosen by its author."), theme.dim);
        return;
    }
    if !setup.has_timeline() {
        let end =
            if screen.is_busy { pen.right(pen.width() - 1, 0, t(" working…"), theme.accent) } else { pen.width() };
        pen.part(1, 0, end.saturating_sub(1), 1).first_that_fits(0, 0, &setup.in_words(), theme.dim);
        return;
    }
    let step = snapshot.inspection.step;
    let total = snapshot.planned_steps();
    let paused = if screen.is_minimal() { " " } else { "‖" };
    let sign = snapshot.heading_to.map_or(paused, |goal| if goal < snapshot.step { "◀" } else { "▶" });
    let counter = format!(" {sign} {:>1$}/{2} ", grouped(step), grouped(total).len(), grouped(total));
    let start = pen.text(0, 0, &counter, if snapshot.heading_to.is_some() { theme.accent } else { theme.strong });

    let (status, style) = status(pen, screen);
    // A fixed room for the figures keeps the bar still as they change.
    let room = if pen.width() >= 80 { 42 } else { 25 };
    let end = pen.width().saturating_sub(room.max(status.width() + 2));
    pen.text(end + 1, 0, &status, style);
    let cells = end.saturating_sub(start).max(2);
    let cell_of = |step: usize| (step * (cells - 1) + total / 2) / total.max(1);
    let saved = setup.timeline.saved_steps().filter(|steps| 2 * steps.len() < cells).unwrap_or_default();
    for cell in 0..cells {
        let (letter, style) = match cell {
            _ if cell == cell_of(step) => ("●", theme.accent),
            _ if branch.parent.as_ref().is_some_and(|(_, at)| cell == cell_of(*at)) => ("┳", theme.strong),
            _ if saved.iter().any(|&at| cell == cell_of(at)) => ("┿", theme.strong),
            _ if cell < cell_of(step) => ("━", theme.accent),
            _ if cell <= cell_of(branch.record.steps()) => ("━", theme.dim),
            _ => ("─", theme.border),
        };
        pen.put(start + cell, 0, letter, style);
        pen.hit(start + cell, 0, 1, 1, Hit::Step(cell * total / (cells - 1)));
    }
}

/// What stands after the timeline's bar.
fn status(pen: &Pen, screen: Screen) -> (String, Style) {
    let theme = pen.theme;
    let snapshot = screen.snapshot;
    let branch = snapshot.branch();
    let step = snapshot.inspection.step;
    if branch.has_diverged && step == branch.record.steps() {
        return (t("diverged: this is the last good step").into(), theme.bad);
    }
    if branch.drifted {
        return (t("drifted: replaying from saved weights").into(), theme.bad);
    }
    if let Some(steps) = branch.setup.timeline.saved_steps() {
        let number = steps.partition_point(|&saved| saved <= step);
        let place = match snapshot.inspection.trace.recorded_at {
            Some(earlier) if earlier != step => t!("grids of step {}", grouped(earlier)),
            _ => t!(
                "{} {number} of {}",
                if branch.setup.can.run { t("checkpoint") } else { t("record") },
                steps.len(),
                number
            ),
        };
        return if screen.is_busy { (place + t("  working…"), theme.accent) } else { (place, theme.dim) };
    }
    if screen.is_minimal() {
        return (t("steps of training").into(), theme.dim);
    }
    let pace = if snapshot.pace == 0.0 {
        t("flat out").into()
    } else {
        t!("{} steps/s", (snapshot.pace * 10.0).round() / 10.0)
    };
    match branch.record.metrics(step) {
        None if snapshot.heading_to.is_none() => {
            let verb = if branch.record.steps() > 0 { t("play") } else { t("train") };
            (t!("Space: {verb}  {pace}", verb, pace), theme.accent)
        }
        Some(metrics) if pen.width() >= 80 => {
            let [rate, norm] = [metrics.learning_rate, metrics.grad_norm].map(|figure| brief(figure.into()));
            (t!("{pace}  rate {rate}  |grad| {norm}", pace, rate, norm), theme.dim)
        }
        _ => (pace, theme.dim),
    }
}
