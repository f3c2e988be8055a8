//! The drawn curves are the recorded figures. They are read back off the screen, by the chart's own axis labels.

use super::*;
use crate::inspect::Measure;
use crate::ui::{Hit, Theme, ThemeName, dots_of};

/// A chart as someone looking at it would read it.
struct ChartReading {
    /// (step, height in dots from the top) for each dot of the training curve, and each mark of the other.
    dots: Vec<(f64, f64)>,
    marks: Vec<(f64, f64)>,
    /// (height, value) for each label of the upright axis.
    ticks: Vec<(f64, f64)>,
    log: bool,
}

impl ChartReading {
    fn of(driver: &mut Driver) -> Self {
        let buffer = driver.draw();
        let lines = lines_of(&buffer);
        let columns = driver.app.hits.all().filter(|(area, hit)| matches!(hit, Hit::Step(_)) && area.height > 1);
        let area = columns.map(|(area, _)| area).reduce(|all, column| all.union(column)).unwrap();
        let steps = driver.explorer().snapshot.planned_steps() as f64;
        let step_at = |dot: f64| steps * dot / f64::from(2 * area.width - 1);
        let training = Theme::new(ThemeName::Dark, true).series(0).fg;
        let mut reading = Self { dots: vec![], marks: vec![], ticks: vec![], log: lines[1].contains("(log)") };
        for position in area.positions() {
            let cell = &buffer[position];
            let left = f64::from(2 * (position.x - area.x));
            let top = f64::from(4 * position.y);
            if cell.symbol() == "●" {
                reading.marks.push((step_at(left + 0.5), top + 1.5));
            }
            let dots = dots_of(cell.symbol().chars().next().unwrap()).filter(|_| Some(cell.fg) == training);
            reading.dots.extend(dots.into_iter().flatten().map(|(x, y)| (step_at(left + x as f64), top + y as f64)));
        }
        for (y, line) in lines.iter().enumerate() {
            let label = line.split_once('┤').and_then(|(label, _)| label.trim_matches(['│', ' ']).parse().ok());
            reading.ticks.extend(label.map(|value| (4.0 * y as f64 + 1.5, value)));
        }
        reading
    }

    /// Where the axis says that a value belongs.
    fn height_of(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.log { value.ln() } else { value };
        let [(top, high), .., (bottom, low)] = self.ticks[..] else { panic!("the axis has too few labels") };
        top + (bottom - top) * (scaled(high) - scaled(value)) / (scaled(high) - scaled(low))
    }
}

#[test]
fn the_loss_curves_pass_through_the_recorded_losses() {
    // A label can be read to half a cell, and so can a mark.
    const SLACK: f64 = 4.0;
    let (mut driver, _folder) = open(RNN, &["train.steps=60", "train.eval_every=10"], (160, 60));
    driver.press("$zzs");
    for keys in ["", "y"] {
        let reading = ChartReading::of(driver.press(keys));
        let record = driver.explorer().snapshot.branch().record.clone();
        let height_at = |step: usize| reading.height_of(record.metrics(step.clamp(1, 60)).unwrap().loss.into());
        assert!(height_at(60) - height_at(1) > 20.0 * SLACK, "the loss must fall for this to show anything");
        assert!(reading.dots.len() > 300);
        for &(step, height) in &reading.dots {
            let around = [step - 0.3, step + 0.3].map(|step| [step.floor(), step.ceil()]).concat();
            let heights: Vec<f64> = around.iter().map(|&step| height_at(step as usize)).collect();
            let on_the_curve =
                heights.iter().any(|&at| at < height + SLACK) && heights.iter().any(|&at| at > height - SLACK);
            assert!(on_the_curve, "a dot at step {step} is at {height}, not among {heights:?}");
        }
        assert_eq!(reading.marks.len(), 7);
        for (step, height) in reading.marks.iter().copied() {
            let evaluation = record.evaluation_by(step.round() as usize).unwrap();
            assert_eq!(evaluation.step as f64, step.round());
            assert!((reading.height_of(evaluation.get(Measure::Loss).unwrap()) - height).abs() < SLACK, "step {step}");
        }
    }
}
