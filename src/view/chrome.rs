//! What every view shares: the title bar, the keys that matter, and the timeline.

use unicode_width::UnicodeWidthStr;

use super::{Hit, Pen, Screen};
use crate::scenario::{Named, ViewName};
use crate::text::{brief, grouped};

pub fn title(pen: &mut Pen, screen: Screen) {
    let (theme, scene) = (pen.theme, screen.scene);
    let active: Vec<String> =
        scene.look.setup.scenario.interventions.iter().chain(screen.interventions).map(ToString::to_string).collect();
    let warning = match &active[..] {
        [] => String::new(),
        [only] => format!(" {only} "),
        [.., last] => format!(" {last} +{} ", active.len() - 1),
    };
    let seed = if scene.look.setup.scenario.repeats() > 1 {
        format!(" seed {}", scene.look.setup.seed)
    } else {
        String::new()
    };
    let variant = if scene.branches.len() > 1 { format!("[{}{seed}] ", scene.branch().name) } else { String::new() };
    // Only the open view keeps its name where the bar is crowded.
    let all_names = pen.width() >= 47 + (warning.width() + variant.width() + 1).max(20);
    let mut x = pen.width().saturating_sub(1);
    for (index, &view) in ViewName::ALL.iter().enumerate().rev() {
        let (open, name) = (view == screen.selection.view, view.name());
        let name =
            if open || all_names { format!(" {}{}", name[..1].to_uppercase(), &name[1..]) } else { String::new() };
        let tab = if open { format!("[{}{name}]", index + 1) } else { format!(" {}{name}", index + 1) }
            + if open || index == 4 { "" } else { " " };
        x = pen.right(x, 0, &tab, if open { theme.accent } else { theme.dim });
        pen.hit(x, 0, tab.width(), 1, Hit::View(view));
    }
    let mut left = pen.part(0, 0, x.saturating_sub(1), 1);
    let title = &scene.plan.scenario.title;
    let brand = if left.width() > 11 + title.width() + warning.width() + variant.width() { " attnlab  " } else { " " };
    let alarm = theme.bad.add_modifier(ratatui::style::Modifier::REVERSED);
    let gap = if warning.is_empty() { "" } else { " " };
    left.spans(
        0,
        0,
        &[(brand, theme.accent), (&warning, alarm), (gap, theme.text), (&variant, theme.accent), (title, theme.strong)],
    );
}

/// As many as fit, and always the last.
pub fn hints(pen: &mut Pen, hints: &[(&str, &str)]) {
    let Some((last, others)) = hints.split_last() else { return };
    let size = |(key, does): &(&str, &str)| key.width() + does.width() + 3;
    let (theme, mut x) = (pen.theme, 1);
    for hint in others {
        if x + size(hint) + size(last) <= pen.width() + 1 {
            x = pen.spans(x, 0, &[(hint.0, theme.accent), (" ", theme.dim), (hint.1, theme.dim)]) + 2;
        }
    }
    pen.spans(
        pen.width().saturating_sub(size(last) - 1),
        0,
        &[(last.0, theme.accent), (" ", theme.dim), (last.1, theme.dim)],
    );
}

pub fn timeline(pen: &mut Pen, screen: Screen) {
    let (theme, scene, branch) = (pen.theme, screen.scene, screen.scene.branch());
    if scene.look.setup.task.is_none() {
        pen.text(1, 0, "A worked example: typed numbers, and no training.", theme.dim);
        return;
    }
    let (step, total) = (scene.look.step, scene.planned_steps());
    let sign = scene.heading_to.map_or("‖", |goal| if goal < scene.step { "◀" } else { "▶" });
    let counter = format!(" {sign} {:>1$}/{2} ", grouped(step), grouped(total).len(), grouped(total));
    let start = pen.text(0, 0, &counter, if scene.heading_to.is_some() { theme.accent } else { theme.strong });

    let pace =
        if scene.pace == 0.0 { "flat out".into() } else { format!("{} steps/s", (scene.pace * 10.0).round() / 10.0) };
    let figures = branch.record.figures(step).map(|figures| {
        format!("  rate {}  |grad| {}", brief(figures.learning_rate.into()), brief(figures.grad_norm.into()))
    });
    let (status, style) = match figures {
        _ if branch.divergence.is_some() && step == branch.record.steps() => {
            ("diverged: this is the last good step".into(), theme.bad)
        }
        _ if branch.drifted => ("drifted: replaying by keyframes".into(), theme.bad),
        None if scene.heading_to.is_none() => {
            (format!("Space: {}  {pace}", if branch.record.steps() > 0 { "play" } else { "train" }), theme.accent)
        }
        Some(figures) if pen.width() >= 80 => (pace + &figures, theme.dim),
        _ => (pace, theme.dim),
    };
    // A fixed room for the figures keeps the bar still as they change.
    let end = pen.width().saturating_sub(if pen.width() >= 80 { 42 } else { 25 }.max(status.width() + 2));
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
