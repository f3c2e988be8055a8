//! Under a recording's curves: which input is shown, and what looks wrong.

use crate::language::t;
use crate::run::InputChoice;
use crate::text::wrap;
use crate::ui::{Hit, Pen, Screen, clipped};

/// With its frame.
pub fn height(screen: Screen, width: usize) -> usize {
    let findings = &screen.snapshot.inspection.trace.findings;
    let lines: usize = findings.iter().map(|finding| wrap(&finding.to_string(), width.saturating_sub(4)).len()).sum();
    lines.max(1) + 2
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let trace = &screen.snapshot.inspection.trace;
    let mut inside = pen.frame(t("Diagnosis"));
    let mut inside = inside.padded();
    let mut y = 0;
    for finding in &trace.findings {
        y = inside.paragraph(y, &finding.to_string(), theme.bad);
    }
    if trace.heads.is_empty() {
        inside.text(0, 0, t("Waiting for the script to record some attention."), theme.dim);
    } else if y == 0 {
        inside.text(0, 0, t("Nothing looks wrong in the weights of this step."), theme.dim);
    }
    inputs(&mut pen.footer(), screen);
}

/// From the one before the selected one on.
fn inputs(pen: &mut Pen, screen: Screen) {
    let inspection = &screen.snapshot.inspection;
    let probes = &inspection.setup.probes;
    let selected = match &inspection.input {
        InputChoice::Probe(index) => Some(index % probes.len()),
        _ => probes.iter().position(|probe| probe.input == inspection.input_text()),
    };
    if probes.len() < 2 {
        return;
    }
    let mut x = pen.text(0, 0, t(" inputs "), pen.theme.strong);
    for (index, probe) in probes.iter().enumerate().skip(selected.unwrap_or(0).saturating_sub(1)) {
        let is_selected = Some(index) == selected;
        let name = if probe.input.is_empty() { t("unnamed").into() } else { clipped(&probe.input, 24) };
        let end =
            pen.text(x, 0, &format!("{}{name} ", if is_selected { "▸" } else { " " }), pen.theme.label(is_selected));
        pen.hit(x, 0, end - x, 1, Hit::Probe(index));
        x = end;
    }
}
