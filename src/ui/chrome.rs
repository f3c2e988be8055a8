//! What every view shares: the title bar, the keys that matter, and the timeline.

use ratatui::style::{Modifier, Style};

use super::{Hit, Pen, Screen, ViewName};
use crate::controller::Snapshot;
use crate::named::Named;
use crate::text::{Width, brief, capitalized, grouped};

/// The columns that the tabs take with every name written out.
fn tabs_width() -> usize {
    ViewName::ALL.iter().map(|view| view.name().len() + " 1  ".len()).sum()
}

pub fn title(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let snapshot = screen.snapshot;
    let warning = interventions_label(screen);
    let variant = variant_label(snapshot);
    let all_names = pen.width() >= tabs_width() - 1 + (warning.width() + variant.width() + 1).max(20);
    let tabs_start = tabs(pen, screen.selection.view, all_names);

    let mut pen = pen.part(0, 0, tabs_start.saturating_sub(1), 1);
    let title = &snapshot.plan.scenario.title;
    let has_room = pen.width() > 11 + title.width() + warning.width() + variant.width();
    let mut x = pen.text(0, 0, if has_room { " attnlab  " } else { " " }, theme.accent);
    if !warning.is_empty() {
        x = pen.spans(x, 0, &[(warning.as_str(), theme.bad.add_modifier(Modifier::REVERSED)), (" ", theme.text)]);
    }
    pen.spans(x, 0, &[(&variant, theme.accent), (title, theme.strong)]);
}

fn interventions_label(screen: Screen) -> String {
    let active: Vec<_> =
        screen.snapshot.inspection.setup.scenario.interventions.iter().chain(screen.interventions).collect();
    match &active[..] {
        [] => String::new(),
        [only] => format!(" {only} "),
        [others @ .., last] => format!(" {last} +{} ", others.len()),
    }
}

fn variant_label(snapshot: &Snapshot) -> String {
    let name = &snapshot.branch().name;
    let setup = &snapshot.inspection.setup;
    match (snapshot.branches.len(), setup.scenario.repeats()) {
        (1, _) => String::new(),
        (_, 1) => format!("[{name}] "),
        _ => format!("[{name} seed {}] ", setup.seed),
    }
}

/// From the right. Without `all_names` only the open view has its name. Returns the column where they start.
fn tabs(pen: &mut Pen, open: ViewName, all_names: bool) -> usize {
    let mut x = pen.width().saturating_sub(1);
    for (index, &view) in ViewName::ALL.iter().enumerate().rev() {
        let number = index + 1;
        let name = capitalized(view.name());
        let gap = if number == ViewName::ALL.len() { "" } else { " " };
        let (tab, style) = match (view == open, all_names) {
            (true, _) => (format!("[{number} {name}]"), pen.theme.accent),
            (false, true) => (format!(" {number} {name}{gap}"), pen.theme.dim),
            (false, false) => (format!(" {number}{gap}"), pen.theme.dim),
        };
        x = pen.right(x, 0, &tab, style);
        pen.hit(x, 0, tab.width(), 1, Hit::View(view));
    }
    x
}

/// As many as fit, and always the last.
pub fn hints<'a>(pen: &mut Pen, hints: &[(&'a str, &'a str)]) {
    let Some((last, others)) = hints.split_last() else { return };
    let size = |(key, does): &(&str, &str)| key.width() + does.width() + 3;
    let theme = pen.theme;
    let spans = |&(key, does): &(&'a str, &'a str)| [(key, theme.accent), (" ", theme.dim), (does, theme.dim)];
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
    if !snapshot.inspection.setup.trains() {
        pen.text(1, 0, "These numbers were typed in: nothing is trained.", theme.dim);
        return;
    }
    let step = snapshot.inspection.step;
    let total = snapshot.planned_steps();
    let sign = snapshot.heading_to.map_or("‖", |goal| if goal < snapshot.step { "◀" } else { "▶" });
    let counter = format!(" {sign} {:>1$}/{2} ", grouped(step), grouped(total).len(), grouped(total));
    let start = pen.text(0, 0, &counter, if snapshot.heading_to.is_some() { theme.accent } else { theme.strong });

    let (status, style) = status(pen, snapshot, !screen.is_spare());
    // A fixed room for the figures keeps the bar still as they change.
    let room = if pen.width() >= 80 { 42 } else { 25 };
    let end = pen.width().saturating_sub(room.max(status.width() + 2));
    pen.text(end + 1, 0, &status, style);
    let cells = end.saturating_sub(start).max(2);
    let cell_of = |step: usize| (step * (cells - 1) + total / 2) / total.max(1);
    for cell in 0..cells {
        let (letter, style) = match cell {
            _ if cell == cell_of(step) => ("●", theme.accent),
            _ if branch.parent.as_ref().is_some_and(|(_, at)| cell == cell_of(*at)) => ("┳", theme.strong),
            _ if cell < cell_of(step) => ("━", theme.accent),
            _ if cell <= cell_of(branch.record.steps()) => ("━", theme.dim),
            _ => ("─", theme.border),
        };
        pen.put(start + cell, 0, letter, style);
        pen.hit(start + cell, 0, 1, 1, Hit::Step(cell * total / (cells - 1)));
    }
}

/// What stands after the timeline's bar.
fn status(pen: &Pen, snapshot: &Snapshot, in_detail: bool) -> (String, Style) {
    let theme = pen.theme;
    let branch = snapshot.branch();
    let step = snapshot.inspection.step;
    if branch.divergence.is_some() && step == branch.record.steps() {
        return ("diverged: this is the last good step".into(), theme.bad);
    }
    if branch.drifted {
        return ("drifted: replaying from saved weights".into(), theme.bad);
    }
    if !in_detail {
        return ("steps of training".into(), theme.dim);
    }
    let pace = if snapshot.pace == 0.0 {
        "flat out".into()
    } else {
        format!("{} steps/s", (snapshot.pace * 10.0).round() / 10.0)
    };
    match branch.record.metrics(step) {
        None if snapshot.heading_to.is_none() => {
            let verb = if branch.record.steps() > 0 { "play" } else { "train" };
            (format!("Space: {verb}  {pace}"), theme.accent)
        }
        Some(metrics) if pen.width() >= 80 => {
            let [rate, norm] = [metrics.learning_rate, metrics.grad_norm].map(|figure| brief(figure.into()));
            (format!("{pace}  rate {rate}  |grad| {norm}"), theme.dim)
        }
        _ => (pace, theme.dim),
    }
}
