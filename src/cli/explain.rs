//! `explain`: why one token of an answer.

use itertools::Itertools;
use serde_json::{Value, json};

use super::Output;
use super::arguments::{Common, Explain, first_probe_with};
use super::inspect::json::of_tokens;
use super::inspect::tables::print_table;
use super::opening::exit_status;
use super::output::{notice, progress, short};
use crate::error::{Error, Result};
use crate::inspect::{Checkpoint, Explanation, Guess, Input, Subject, TraceMode, Why};
use crate::nn::{HeadId, Part, Side, Site};
use crate::run::{History, Setup};
use crate::ui::token_label;

/// Of the contributions and the patches, how many are printed for people.
const LISTED: usize = 10;

/// All that is printed.
struct Findings {
    checkpoint: Checkpoint,
    explanation: Explanation,
    lens: Vec<Guess>,
    patches: Vec<(HeadId, f32)>,
    /// Layer after layer.
    stream: Vec<f32>,
}

pub fn run(own: &Explain, common: &Common, output: &mut Output) -> Result<u8> {
    let why =
        Why { position: own.position, against: own.rivals.against.clone(), patch_from: own.rivals.patch_from.clone() };
    let (mut opened, index) =
        common.open_at(&own.what, own.step, History::Least, |_, setup| given_subject(own, setup, &why).map(drop))?;
    let branch = &mut opened.run.branches[index];
    let setup = branch.setup().clone();
    let (checkpoint, hooks) = (branch.checkpoint(), branch.hooks(&[])?);
    let (input, subject) = given_subject(own, &setup, &why)?;
    input.notice.as_deref().inspect(|text| notice(text));
    let rival = input.typed.as_ref().zip(why.against.as_ref());
    rival.and_then(|(prompt, against)| setup.tokenizer.glued(prompt, against)).inspect(|text| notice(text));
    let subject = match subject {
        Some(subject) => subject,
        None => {
            let trace = checkpoint.trace(&input, &hooks, TraceMode::Generating)?;
            setup.subject(trace.example, &trace.output_ids, &input, &why).map_err(Error::without_place)?
        }
    };
    if subject.against == Some(subject.token) {
        notice("the two answers have the same token here, so the difference is 0: pick another --position");
    }
    if setup.model.as_transformer().is_none() {
        notice("an RNN has no residual stream, so it has no contributions and no lens; patching its attention works");
    }

    let explanation = checkpoint.explain(subject, &hooks)?;
    let row = explanation.row;
    let lens =
        (0..checkpoint.lens_depth()).flat_map(|layer| checkpoint.lens(&explanation, layer, row..row + 1)).collect();
    let heads = setup.model.heads();
    let patches = sweep("patching heads", heads.len(), |done| checkpoint.patch_next_heads(&explanation, done, &hooks));
    let (layers, positions) = checkpoint.stream_shape(&explanation);
    let count = if own.stream { layers * positions } else { 0 };
    let stream =
        sweep("patching the stream", count, |done| checkpoint.patch_next_positions(&explanation, done, &hooks));
    checkpoint.weights.check_unchanged()?;
    let findings =
        Findings { checkpoint, explanation, lens, patches: heads.into_iter().zip(patches).collect(), stream };
    output.emit(&findings.json(branch.step()));
    findings.print(output);
    Ok(exit_status(&opened))
}

/// No subject yet where the model must first answer for itself.
fn given_subject(own: &Explain, setup: &Setup, why: &Why) -> Result<(Input, Option<Subject>)> {
    let input = setup.input(&first_probe_with(setup, own.input.as_deref(), own.target.as_deref(), None)?, 0)?;
    setup.check_patches(&[], &input)?;
    if own.target.is_some() && input.example.target.is_empty() && !setup.tokenizer.closes_targets() {
        return Err(Error::new("the target has no token"));
    }
    if !input.target_given && setup.can.take_input {
        return Ok((input, None));
    }
    let outputs = setup.tokenizer.batch([&input.example], input.padding).labels;
    let subject = setup.subject(input.example.clone(), &outputs, &input, why).map_err(Error::without_place)?;
    Ok((input, Some(subject)))
}

/// Calls `next` with how many are done, until all are or it gives none.
fn sweep(label: &str, count: usize, next: impl Fn(usize) -> Vec<f32>) -> Vec<f32> {
    let bar = progress(label, count);
    let mut all = Vec::new();
    while let Some(more) = (all.len() < count).then(|| next(all.len())).filter(|more| !more.is_empty()) {
        all.extend(more);
        bar.set_position(all.len() as u64);
    }
    all
}

impl Findings {
    fn token(&self, id: usize) -> &str {
        self.checkpoint.tokenizer.token(Side::Target, id)
    }

    fn json(&self, step: usize) -> Value {
        let Explanation { subject, own, other, contributions, .. } = &self.explanation;
        let last_site = if self.checkpoint.model.config.is_encoder_only() { Site::Encoder } else { Site::Decoder };
        let contributions = contributions.iter().map(|contribution| {
            let (part, site, layer, head) = match contribution.part {
                Part::Embedding => ("embedding", Some(last_site), None, None),
                Part::Head(id) => ("head", Some(id.attention.site), Some(id.attention.layer), Some(id.head)),
                Part::FeedForward(layer) => ("feed_forward", Some(last_site), Some(layer), None),
                Part::Bias => ("bias", None, None, None),
            };
            json!({"part": part, "site": site, "layer": layer, "head": head, "value": short(contribution.value)})
        });
        let lens = self.lens.iter().enumerate().map(|(layer, guess)| {
            let likeliest = of_tokens(&guess.likeliest, &self.checkpoint.tokenizer);
            json!({"layer": layer, "logit_difference": short(guess.logit_difference), "likeliest": likeliest})
        });
        let patches = self.patches.iter().map(|(HeadId { attention, head }, figure)| {
            json!({"site": attention.site, "layer": attention.layer, "head": head, "logit_difference": short(*figure)})
        });
        let positions = self.checkpoint.stream_shape(&self.explanation).1;
        let stream = self.stream.iter().enumerate().map(|(at, figure)| {
            json!({"layer": at / positions, "position": at % positions, "logit_difference": short(*figure)})
        });
        json!({
            "step": step, "position": subject.position,
            "token": self.token(subject.token), "against": subject.against.map(|id| self.token(id)),
            "logit_difference": short(own.logit_difference),
            "other_logit_difference": other.as_ref().map(|other| short(other.logit_difference)),
            "contributions": contributions.collect::<Value>(), "lens": lens.collect::<Value>(),
            "patches": patches.collect::<Value>(), "stream": stream.collect::<Value>(),
        })
    }

    fn print(&self, output: &mut Output) {
        let Explanation { subject, own, other, contributions, .. } = &self.explanation;
        let figure = own.logit_difference;
        let label = |id| format!("\"{}\"", token_label(self.token(id)));
        let against = subject.against.map_or("the mean".into(), label);
        output.say(&format!(
            "position {}: the logit of {} minus {against} is {figure:.3}",
            subject.position,
            label(subject.token)
        ));
        if let Some(other) = other {
            output.say(&format!("on the other text it is {:.3}", other.logit_difference));
        }

        let largest = contributions.iter().sorted_by(|a, b| b.value.abs().total_cmp(&a.value.abs())).collect_vec();
        let mut rows =
            largest.iter().take(LISTED).map(|one| vec![one.part.name(), format!("{:+.3}", one.value)]).collect_vec();
        if let Some(rest) = largest.get(LISTED..).filter(|rest| !rest.is_empty()) {
            rows.push(vec![
                format!("{} others", rest.len()),
                format!("{:+.3}", rest.iter().map(|one| one.value).sum::<f32>()),
            ]);
        }
        table(&["part", "adds"], rows, output);

        let of_layer = |(layer, guess): (usize, &Guess)| {
            let (id, chance) = guess.likeliest[0];
            vec![
                format!("layer {layer}"),
                format!("{:.3}", guess.logit_difference),
                format!("{} {chance:.2}", label(id)),
            ]
        };
        table(
            &["the lens after", "difference", "likeliest"],
            self.lens.iter().enumerate().map(of_layer).collect(),
            output,
        );

        let moved = self.patches.iter().sorted_by(|a, b| (b.1 - figure).abs().total_cmp(&(a.1 - figure).abs()));
        let of_head = |(id, patched): &(HeadId, f32)| {
            vec![id.short_name(), format!("{patched:.3}"), format!("{:+.3}", patched - figure)]
        };
        table(&["patched", "difference", "change"], moved.take(LISTED).map(of_head).collect(), output);

        let positions = self.checkpoint.stream_shape(&self.explanation).1.max(1);
        let titles =
            std::iter::once("stream patched at".into()).chain((0..positions).map(|at| at.to_string())).collect_vec();
        let changes = |(layer, row): (usize, &[f32])| {
            std::iter::once(format!("layer {layer}"))
                .chain(row.iter().map(|patched| format!("{:+.2}", patched - figure)))
                .collect()
        };
        table(&titles, self.stream.chunks(positions).enumerate().map(changes).collect(), output);
    }
}

/// Nothing, if there are no rows.
fn table(titles: &[impl ToString], mut rows: Vec<Vec<String>>, output: &mut Output) {
    if !rows.is_empty() {
        rows.insert(0, titles.iter().map(ToString::to_string).collect());
        output.say("");
        print_table(rows, output);
    }
}
