//! An explanation as JSON. Scripts rely on these names.

use serde_json::{Value, json};

use super::report::{Patched, Report};
use crate::cli::inspect::json::{of_id, of_tokens};
use crate::cli::output::short;
use crate::inspect::{Attributions, Mean};
use crate::nn::{HeadId, Part, Side, Site};
use crate::task::Prompt;

impl Report<'_> {
    pub fn json(&self) -> Value {
        self.fields(false)
    }

    pub fn json_of_means<'r>(
        &self,
        left_out: Value,
        rows: Option<impl Iterator<Item = (&'r Prompt, Report<'r>)>>,
    ) -> Value {
        let mut fields = self.fields(true);
        fields["count"] = self.rows.len().into();
        fields["left_out"] = left_out;
        if let Some(rows) = rows {
            let of_row = |(row, report): (&Prompt, Report)| {
                let mut fields = report.json();
                (fields["line"], fields["input"]) = (row.line.into(), row.input.as_str().into());
                fields
            };
            fields["rows"] = rows.map(of_row).collect();
        }
        fields
    }

    fn fields(&self, are_means: bool) -> Value {
        let with = |mut fields: Value, name: &str, mean: Mean| {
            fields[name] = short(mean.value as f32);
            if are_means {
                fields["standard_error"] = mean.standard_error().into();
            }
            fields
        };
        let patched = |fields, patched: &Patched| with(fields, "logit_difference", patched.figure);
        let by_head = |heads: Vec<(HeadId, Patched)>| {
            heads.iter().map(|(id, own)| patched(of_id(*id, json!({})), own)).collect::<Value>()
        };
        let only = self.only().filter(|_| !are_means);
        let lens = self.lens().into_iter().enumerate().map(|(layer, mean)| {
            let mut fields = with(json!({"layer": layer}), "logit_difference", mean);
            fields["likeliest"] = json!(only.map(|only| of_tokens(&only.lens[layer].likeliest, &self.setup.tokenizer)));
            fields
        });
        let stream = self
            .stream()
            .into_iter()
            .enumerate()
            .flat_map(|(layer, row)| row.into_iter().map(move |(position, own)| (layer, position, own)));
        let start = json!({
            "step": self.step,
            "position": self.rows[0].subject.position,
            "token": only.map(|only| self.token(only.subject.token)),
            "against": only.and_then(|only| Some(self.token(only.subject.against?))),
        });
        let mut fields = with(start, "logit_difference", self.mean(|row| row.logit_difference));
        fields["other_logit_difference"] = self.other().map(|mean| short(mean.value as f32)).into();
        if are_means {
            fields["other_standard_error"] = self.other().and_then(Mean::standard_error).into();
        }
        fields["contributions"] =
            self.contributions().into_iter().map(|(part, mean)| with(self.of_part(part), "value", mean)).collect();
        fields["lens"] = lens.collect();
        fields["patches"] = by_head(self.patches());
        fields["stream"] =
            stream.map(|(layer, position, own)| patched(json!({"layer": layer, "position": position}), &own)).collect();
        if self.receivers.is_some() {
            fields["paths"] = by_head(self.paths());
        }
        if let Some(attributions) = only.and_then(|only| only.attributions.as_ref()) {
            self.add_attributions(&mut fields, attributions);
        }
        fields
    }

    fn of_part(&self, part: Part) -> Value {
        let last_site = if self.setup.model.config.is_encoder_only() { Site::Encoder } else { Site::Decoder };
        let (part, site, layer, head) = match part {
            Part::Embedding => ("embedding", Some(last_site), None, None),
            Part::Head(id) => ("head", Some(id.attention.site), Some(id.attention.layer), Some(id.head)),
            Part::FeedForward(layer) => ("feed_forward", Some(last_site), Some(layer), None),
            Part::Bias => ("bias", None, None, None),
        };
        json!({"part": part, "site": site, "layer": layer, "head": head})
    }

    fn add_attributions(&self, fields: &mut Value, attributions: &Attributions) {
        let token = |&(id, value): &(u32, f32)| json!({"token": self.setup.tokenizer.token(Side::Source, id as usize), "value": short(value)});
        fields["attributions"] = attributions.tokens.iter().map(token).collect();
        fields["baseline_logit_difference"] = short(attributions.baseline_logit_difference);
        fields["attribution_steps"] = attributions.steps.into();
    }
}
