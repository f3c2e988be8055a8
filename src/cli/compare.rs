//! `compare`: a row for each variant, with each measure's mean and deviation over its seeds.

use std::path::Path;

use serde_json::json;

use super::Output;
use super::arguments::Common;
use super::inspect::tables::print_table;
use super::opening::{bring_along, exit_status};
use crate::controller::{Controller, Needs, Reply, Request};
use crate::error::{Error, Result};
use crate::export::variants;
use crate::inspect::Measure;
use crate::named::Named;
use crate::run::History;

pub fn run(what: &Path, step: Option<usize>, common: &Common, output: &mut Output) -> Result<u8> {
    let (mut opened, index) = common.open_at(what, step, History::Least, |_, setup| {
        setup.require(setup.can.take_input, "it has no measures to compare")
    })?;
    let step = bring_along(&mut opened, index, step, common.variant.is_none())?;
    let status = exit_status(&opened);
    let compared = (0..opened.run.branches.len()).collect();
    let mut controller = Controller::frozen_at(opened.run, step);
    controller.want(Request { needs: Needs { compared, ..Needs::default() }, ..Request::default() });
    controller.finish();
    if let Some(Reply::Failed(problem)) = controller.take_replies().pop() {
        return Err(Error::failure(problem));
    }
    let snapshot = controller.snapshot();
    for seeds in snapshot.groups(None) {
        let first = &snapshot.branches[seeds[0]];
        let mut fields = json!({
            "variant": first.name,
            "seeds": seeds.len(),
            "step": snapshot.evaluation_of(seeds[0]).map(|evaluation| evaluation.step),
            "parameters": first.setup.model.tensors.parameters(),
        });
        for measure in Measure::evaluated().chain(Measure::ON_TRAINING) {
            fields[measure.name()] = snapshot
                .over_seeds(&seeds, measure)
                .map(|mean| json!({"mean": mean.value, "deviation": mean.deviation}))
                .into();
        }
        output.emit(&fields);
    }
    print_table(variants::table(&snapshot).lines(" ± ", str::to_string), output);
    Ok(status)
}
