//! A chart's lines and axes, worked out once for the terminal and for SVG.

use std::collections::BTreeMap;

use super::Selection;
use crate::controller::Snapshot;
use crate::inspect::Measure;
use crate::language::t;
use crate::run::Record;
use crate::scenario::{Axis, Chart, Hidden};
use crate::text::{brief, capitalized, grouped};
use crate::train::{Evaluation, Group};

/// `low` and `high` keep what thinning or averaging would hide: a spike, or the range over seeds.
#[derive(Clone, Copy, Debug)]
pub struct CurvePoint {
    pub x: f64,
    pub y: f64,
    pub low: f64,
    pub high: f64,
}

pub struct Curve {
    pub label: String,
    pub series: usize,
    pub points: Vec<CurvePoint>,
    /// Measured now and then, so each point gets a mark.
    pub marked: bool,
}

pub struct Plot {
    pub title: String,
    pub measure: Measure,
    pub by: Axis,
    pub lines: Vec<Curve>,
    pub x: [f64; 2],
    pub y: [f64; 2],
    pub log: bool,
    pub log_steps: bool,
    /// The step on screen.
    pub cursor: Option<f64>,
    /// Beside a plain line on a minimal slide, a line between marks would show only as specks.
    pub joins_marks: bool,
}

/// Every chart that `c` goes through.
pub fn charts(is_text: bool) -> Vec<Chart> {
    let of_answers = if is_text {
        vec![Chart::by_step(Measure::Perplexity), Chart::by_step(Measure::TokenAccuracy)]
    } else {
        vec![
            Chart::by_step(Measure::Exact),
            Chart::by_length(Measure::Exact),
            Chart { measure: Measure::Exact, by: Axis::TargetLength },
            Chart::by_step(Measure::TokenAccuracy),
            Chart::by_step(Measure::Bleu),
            Chart::by_length(Measure::Bleu),
            Chart::by_step(Measure::Alignment),
        ]
    };
    let others = [Measure::Entropy, Measure::LearningRate, Measure::GradNorm].map(Chart::by_step);
    [&[Chart::default()][..], &of_answers, &others].concat()
}

/// At most `columns` points over `total` steps.
fn from_steps(
    record: &Record,
    measure: Measure,
    total: usize,
    columns: usize,
    selection: &Selection,
) -> Vec<CurvePoint> {
    let growth = (total.max(1) as f64).powf(1.0 / columns.max(1) as f64) - 1.0;
    let even = total.div_ceil(columns.max(1));
    let width = |first: usize| if selection.log_steps { (first as f64 * growth) as usize } else { even }.max(1);
    let point = |first: usize| {
        let width = width(first);
        let own = record.summary(measure, first..first + width)?;
        let last = (first + width - 1).min(record.steps());
        let reach = (if selection.log_steps { first / 20 } else { total / 100 }).max(width);
        // The window stays centred, so that a falling curve is not drawn late.
        let reach = if selection.smooth && measure != Measure::LearningRate { reach.min(first - 1) } else { 0 };
        let around = if reach > 0 { record.summary(measure, first - reach..first + width + reach)? } else { own };
        Some(CurvePoint {
            x: (first + last) as f64 / 2.0,
            y: around.mean(),
            low: own.low.into(),
            high: own.high.into(),
        })
    };
    std::iter::successors(Some(1), |&first| Some(first + width(first))).map_while(point).collect()
}

fn points(snapshot: &Snapshot, branch: usize, chart: Chart, columns: usize, selection: &Selection) -> Vec<CurvePoint> {
    let record = &snapshot.branches[branch].record;
    let at = |x: usize, y: f64| CurvePoint { x: x as f64, y, low: y, high: y };
    if let Some(logged) = logged(snapshot, branch, chart) {
        return thinned(logged, columns);
    }
    if chart.measure.is_of_steps() {
        return from_steps(record, chart.measure, snapshot.planned_steps(), columns, selection);
    }
    let of_length = |group: &Group| Some(at(group.length, group.get(chart.measure, None)?));
    let evaluation = snapshot.evaluation_of(branch).into_iter();
    match chart.by {
        Axis::Length => {
            return evaluation.flat_map(Evaluation::by_length).filter_map(|group| of_length(&group)).collect();
        }
        Axis::TargetLength => return evaluation.flat_map(|one| &one.by_target_length).filter_map(of_length).collect(),
        Axis::Step => {}
    }
    let all: Vec<CurvePoint> =
        record.evaluations.iter().filter_map(|one| Some(at(one.step, one.get(chart.measure)?))).collect();
    let few = if selection.log_steps { 8 * columns } else { columns };
    all.chunks(all.len().div_ceil(few.max(1)).max(1)).map(merged).collect()
}

/// This curve by step, where a pretrained model's own log has it.
fn logged(snapshot: &Snapshot, branch: usize, chart: Chart) -> Option<&BTreeMap<usize, f64>> {
    snapshot.branches[branch].setup.timeline.curve(chart.measure).filter(|_| chart.by == Axis::Step)
}

pub fn thinned(by_step: &BTreeMap<usize, f64>, columns: usize) -> Vec<CurvePoint> {
    let all: Vec<CurvePoint> =
        by_step.iter().map(|(&step, &y)| CurvePoint { x: step as f64, y, low: y, high: y }).collect();
    all.chunks(all.len().div_ceil(columns.max(1)).max(1)).map(merged).collect()
}

fn merged(points: &[CurvePoint]) -> CurvePoint {
    let mean = |of: fn(&CurvePoint) -> f64| points.iter().map(of).sum::<f64>() / points.len() as f64;
    let (low, high) = points
        .iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), point| (low.min(point.low), high.max(point.high)));
    CurvePoint { x: mean(|point| point.x), y: mean(|point| point.y), low, high }
}

impl Plot {
    /// The selected branch: training and validation together, where there are both.
    pub(super) fn measured(snapshot: &Snapshot, selection: &Selection, chart: Chart, columns: usize) -> Self {
        let line = |series: usize, measure: Measure| {
            let (name, now) = if measure.is_of_steps() {
                (
                    t("train"),
                    snapshot
                        .branch()
                        .record
                        .metrics(snapshot.inspection.step)
                        .map(|metrics| metrics.get(measure).into()),
                )
            } else {
                let name = match chart.by {
                    Axis::Step if Measure::ON_TRAINING.contains(&measure) => t("train"),
                    Axis::Step => t("valid"),
                    _ => t("all lengths"),
                };
                (name, snapshot.evaluation().and_then(|evaluation| evaluation.get(measure)))
            };
            let now = logged(snapshot, snapshot.inspection.branch, Chart { measure, ..chart })
                .map_or(now, |own| own.range(..=snapshot.inspection.step).next_back().map(|(_, y)| *y));
            let points = points(snapshot, snapshot.inspection.branch, Chart { measure, ..chart }, columns, selection);
            Curve {
                label: format!("{name} {}", measure.format_known(now)),
                series,
                points,
                marked: !measure.is_of_steps(),
            }
        };
        if chart.by == Axis::Step && matches!(chart.measure, Measure::Loss | Measure::TrainLoss) {
            let lines = vec![line(0, Measure::TrainLoss), line(1, Measure::Loss)];
            return Self::new(snapshot, selection, Chart::by_step(Measure::Loss), lines);
        }
        let chart = Chart { measure: chart.measure.on_validation(), ..chart };
        let training = chart.measure.on_training().filter(|_| chart.by == Axis::Step).map(|measure| line(0, measure));
        let lines = training.filter(|line| !line.points.is_empty()).into_iter().chain([line(1, chart.measure)]);
        Self::new(snapshot, selection, chart, lines.collect())
    }

    /// A line for each variant: the mean over its seeds, with their range.
    pub(super) fn measured_in_variants(
        snapshot: &Snapshot,
        selection: &Selection,
        chart: Chart,
        columns: usize,
    ) -> Self {
        let line = |seeds: Vec<usize>| {
            let mut all: Vec<CurvePoint> =
                seeds.iter().flat_map(|&branch| points(snapshot, branch, chart, columns, selection)).collect();
            all.sort_by(|a, b| a.x.total_cmp(&b.x));
            let points = all.chunk_by(|a, b| a.x == b.x).map(merged).collect();
            Curve {
                label: snapshot.branches[seeds[0]].name.clone(),
                series: snapshot.series(seeds[0]),
                points,
                marked: !chart.measure.is_of_steps(),
            }
        };
        Self::new(snapshot, selection, chart, selection.groups(snapshot).into_iter().map(line).collect())
    }

    /// One part's contribution at steps over the run: (step, figure).
    pub fn of_contribution(snapshot: &Snapshot, selection: &Selection, name: &str, figures: &[(usize, f32)]) -> Self {
        let point =
            |&(step, y): &(usize, f32)| CurvePoint { x: step as f64, y: y.into(), low: y.into(), high: y.into() };
        let line = Curve { label: name.into(), series: 1, points: figures.iter().map(point).collect(), marked: false };
        let mut plot = Self::new(snapshot, selection, Chart::by_step(Measure::Contribution), vec![line]);
        plot.y[0] = plot.lines[0].points.iter().map(|point| point.y).fold(0.0, f64::min);
        plot
    }

    pub(super) fn new(
        snapshot: &Snapshot,
        selection: &Selection,
        Chart { measure, by }: Chart,
        mut lines: Vec<Curve>,
    ) -> Self {
        if by == Axis::Step && selection.hides(Hidden::LaterSteps) {
            for line in &mut lines {
                line.points.retain(|point| point.x <= snapshot.step as f64);
            }
        }
        let log = selection.log_axis
            && matches!(measure, Measure::Loss | Measure::TrainLoss | Measure::GradNorm | Measure::Perplexity);
        let log_steps = selection.log_steps && by == Axis::Step;
        let all = || lines.iter().flat_map(|line| &line.points);
        let span = |values: &mut dyn Iterator<Item = f64>| {
            values
                .filter(|value| value.is_finite())
                .fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
        };
        let [low, high] =
            span(&mut all().flat_map(|point| [point.low, point.high]).filter(|value| !log || *value > 0.0));
        let y = match measure {
            _ if measure.is_share() || measure == Measure::TopWeight => [0.0, 1.0],
            Measure::Bleu => [0.0, 100.0],
            _ if low > high => [if log { 0.1 } else { 0.0 }, 1.0],
            _ if log => [low.min(high / 4.0), high],
            _ => [0.0, if high > 0.0 { high } else { 1.0 }],
        };
        let [first, last] = span(&mut all().map(|point| point.x));
        let x = if by == Axis::Step || first > last {
            [0.0, snapshot.planned_steps().max(1) as f64]
        } else {
            [first, last.max(first + 1.0)]
        };
        let scale = if log { t(" (log)") } else { "" };
        let along = match by {
            Axis::Step if log_steps => t("step (log)"),
            Axis::Step => t("step"),
            Axis::Length => t("input length"),
            Axis::TargetLength => t("target length"),
        };
        let title = t!("{}{scale} by {along}", capitalized(measure.label()), scale, along);
        Self {
            joins_marks: selection.panels.is_none() || lines.iter().all(|line| line.marked),
            title,
            measure,
            by,
            lines,
            x,
            y,
            log,
            log_steps,
            cursor: (by == Axis::Step).then_some(snapshot.inspection.step as f64),
        }
    }

    /// From 0 at the left to 1 at the right.
    pub fn across(&self, x: f64) -> f64 {
        // A log axis starts at step 1, and step 0 is drawn there too.
        let share = if self.log_steps {
            x.max(1.0).ln() / self.x[1].max(2.0).ln()
        } else {
            (x - self.x[0]) / (self.x[1] - self.x[0])
        };
        share.clamp(0.0, 1.0)
    }

    /// The step that lies so far across.
    pub fn step_at(&self, share: f64) -> usize {
        (if self.log_steps { self.x[1].powf(share) } else { self.x[1] * share }).round() as usize
    }

    /// From 0 at the top to 1 at the bottom. None for a number that is not finite: a gap.
    pub fn down(&self, y: f64) -> Option<f64> {
        let [low, value, high] =
            [self.y[0], y, self.y[1]].map(|value| if self.log { value.max(self.y[0]).ln() } else { value });
        y.is_finite().then(|| ((high - value) / (high - low)).clamp(0.0, 1.0))
    }

    /// At most about `count` round values, with their labels.
    pub fn y_ticks(&self, count: usize) -> Vec<(f64, String)> {
        let label = |value: f64| match brief(value) {
            _ if self.measure.is_share() => self.measure.format(value),
            text if text.contains('e') => text.replace(".0e", "e"),
            text if text.contains('.') => text.trim_end_matches('0').trim_end_matches('.').into(),
            text => text,
        };
        let values = if self.log {
            let first = self.y[0].log10().floor() as i32;
            let last = self.y[1].log10().ceil() as i32;
            let digits: &[f64] = match (self.y[1] / self.y[0]).log10() {
                ..1.3 => &[1.0, 2.0, 3.0, 5.0],
                decades if 2.0 * decades <= count.max(4) as f64 => &[1.0, 3.0],
                _ => &[1.0],
            };
            let all = (first..=last).flat_map(|power| digits.iter().map(move |digit| digit * 10_f64.powi(power)));
            let inside: Vec<f64> = all.filter(|value| (self.y[0]..=self.y[1]).contains(value)).collect();
            inside.iter().rev().copied().step_by(inside.len().div_ceil(count.max(1)).max(1)).collect()
        } else {
            round_steps(self.y, count, 0.0)
        };
        values.into_iter().map(|value| (value, label(value))).collect()
    }

    pub fn x_ticks(&self, count: usize) -> Vec<(f64, String)> {
        let powers = (0..).map(|power| 10_f64.powi(power)).take_while(|step| *step <= self.x[1]);
        let values = if self.log_steps { powers.collect() } else { round_steps(self.x, count, 1.0) };
        values.into_iter().map(|value| (value, grouped(value as usize))).collect()
    }
}

/// Multiples of 1, 2 or 5 times a power of ten, at least `least` apart.
fn round_steps([low, high]: [f64; 2], count: usize, least: f64) -> Vec<f64> {
    let rough = ((high - low) / count.max(1) as f64).max(least);
    let power = 10_f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0]
        .map(|digit| digit * power)
        .into_iter()
        .find(|step| *step >= rough * 0.999)
        .unwrap_or(rough);
    let first = (low / step).ceil();
    (0..=count + 1).map(|index| (first + index as f64) * step).filter(|value| *value <= high * (1.0 + 1e-9)).collect()
}
