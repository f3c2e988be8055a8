//! `prune`: the measures as more and more heads are muted.

use serde_json::{Value, json};

use super::Output;
use super::answering::{decoding, model_of};
use super::arguments::{Common, Prune};
use super::evaluate::{measure, read, with_task};
use super::inspect::json::of_id;
use super::inspect::tables::print_table;
use super::opening::exit_status;
use super::output::{notice, progress};
use crate::error::{Error, Result};
use crate::export::{self, Cell, Table, variants};
use crate::inspect::{Mean, Measure};
use crate::named::Named;
use crate::nn::Hook;
use crate::run::{History, atomic};
use crate::scenario::ending;
use crate::text::percent;
use crate::train::{Evaluation, Importance};

/// A tenth of the heads at a time, as in Michel et al. 2019.
const ROUNDS: usize = 10;

pub fn run(own: &Prune, common: &Common, output: &mut Output) -> Result<u8> {
    let asked = &own.evaluate;
    check_out(own)?;
    let mut ready = None;
    let (mut opened, index) =
        with_task(asked, common).open_at(&asked.what, asked.step, History::Least, |run, setup| {
            own.out.as_deref().map(|path| export::check_is_free(run, path)).transpose()?;
            crate::train::matching_heads(&setup.model.heads(), &Default::default())?;
            ready = Some((decoding(asked.decoding, setup)?, read(asked, run, setup)?));
            Ok(())
        })?;
    let (settings, set) = ready.expect("read before training");
    let branch = &mut opened.run.branches[index];
    let (checkpoint, hooks) = model_of(branch, settings)?;
    let mut importance = Importance::new(checkpoint.model.heads());
    for held in progress("ranking the heads", set.task.validation.len()).wrap_iter(set.task.validation.iter()) {
        importance.add(&checkpoint, &held.example, &hooks)?;
    }
    let ranked = importance.ranked();
    let mut counts: Vec<usize> = (0..=ROUNDS).map(|round| (round * ranked.len() + ROUNDS / 2) / ROUNDS).collect();
    counts.dedup();
    let mut rounds = Vec::new();
    for muted in counts {
        let hooks = hooks.iter().cloned().chain(ranked[..muted].iter().map(|(id, _)| Hook::mute(*id))).collect();
        let evaluation = measure(&(checkpoint.clone(), hooks), &set, &Vec::new(), branch.step())?;
        rounds.push(Round { muted, share: muted as f64 / ranked.len() as f64, evaluation });
    }

    let mut measures = variants::headline_measures(branch.setup());
    measures.extend(
        Some(Measure::Exact).filter(|exact| !measures.contains(exact) && rounds[0].evaluation.get(*exact).is_some()),
    );
    let heads: Value = ranked.iter().map(|&(id, importance)| of_id(id, json!({"importance": importance}))).collect();
    output.emit(
        &json!({"step": branch.step(), "pruning": rounds.iter().map(Round::json).collect::<Value>(), "heads": heads}),
    );
    let table = table(&rounds, &measures);
    print_table(table.lines(" ± ", str::to_string), output);
    if let Some(path) = &own.out {
        let charted = own.measure.unwrap_or(Measure::Loss);
        let points: Option<Vec<_>> =
            rounds.iter().map(|round| Some((round.share, round.evaluation.get(charted)?))).collect();
        match points {
            _ if Table::can_be_named(path) => table.write(path)?,
            Some(points) => export::pruning::write(path, charted, &points)?,
            None => return Err(Error::new(format!("`{charted}` is not measured on this file"))),
        }
        notice(&format!("wrote {}", path.display()));
    }
    Ok(exit_status(&opened))
}

fn check_out(own: &Prune) -> Result<()> {
    let Some(path) = &own.out else { return Ok(()) };
    if !Table::can_be_named(path) && !matches!(ending(path).as_str(), "svg" | "png") {
        return Err(Error::new(format!("cannot tell what to write from the name {}", path.display()))
            .help("end it in .csv, .tex, .md, .svg or .png"));
    }
    atomic::check_is_not_data(path, std::iter::once(&own.evaluate.data).chain(&own.evaluate.references))?;
    atomic::check_writable(path)
}

struct Round {
    muted: usize,
    share: f64,
    evaluation: Evaluation,
}

impl Round {
    fn json(&self) -> Value {
        let mut fields = json!({"share": self.share, "muted": self.muted});
        for measure in Measure::evaluated().filter(|measure| !measure.is_of_heads()) {
            fields[measure.name()] = self.evaluation.get(measure).into();
        }
        fields
    }
}

fn table(rounds: &[Round], measures: &[Measure]) -> Table {
    let row = |round: &Round| {
        let figures = measures.iter().map(|&measure| Cell::Measured(measure, Mean::of(round.evaluation.get(measure))));
        [percent(round.share), round.muted.to_string()].map(Cell::Text).into_iter().chain(figures).collect()
    };
    let titles = ["share", "muted"].into_iter().chain(measures.iter().map(|measure| measure.name()));
    Table { titles: titles.map(String::from).collect(), rows: rounds.iter().map(row).collect() }
}
