//! An explanation as tables for people.

use std::iter::once;

use itertools::Itertools;

use super::report::{Patched, Report};
use crate::cli::inspect::tables::print_table;
use crate::cli::output::Output;
use crate::inspect::{Attributions, Mean};
use crate::nn::{HeadId, Side};
use crate::task::Prompt;
use crate::text::counted;
use crate::ui::{clipped, token_label};

/// Of the contributions and the patches, how many are printed.
const LISTED: usize = 10;

fn plain(mean: Mean) -> String {
    format!("{:.3}{}", mean.value, mean.standard_error().map_or(String::new(), |error| format!(" ± {error:.3}")))
}

fn signed(mean: Mean) -> String {
    format!("{}{}", if mean.value.is_sign_positive() { "+" } else { "" }, plain(mean))
}

impl Report<'_> {
    fn label(&self, id: usize) -> String {
        format!("\"{}\"", token_label(self.token(id)))
    }

    pub fn print(&self, output: &mut Output) {
        let figure = plain(self.mean(|row| row.logit_difference));
        output.say(&match self.only().map(|only| &only.subject) {
            Some(subject) => {
                let against = subject.against.map_or("the mean".into(), |id| self.label(id));
                format!(
                    "position {}: the logit of {} minus {against} is {figure}",
                    subject.position,
                    self.label(subject.token)
                )
            }
            None => format!(
                "over {}, the mean logit difference is {figure} (± one standard error)",
                counted(self.rows.len(), "row")
            ),
        });
        self.other().inspect(|other| output.say(&format!("on the other text it is {}", plain(*other))));

        let largest = self
            .contributions()
            .into_iter()
            .sorted_by(|a, b| b.1.value.abs().total_cmp(&a.1.value.abs()))
            .collect_vec();
        let mut rows = largest.iter().take(LISTED).map(|(part, mean)| vec![part.name(), signed(*mean)]).collect_vec();
        if let Some(rest) = largest.get(LISTED..).filter(|rest| !rest.is_empty()) {
            rows.push(vec![
                format!("{} others", rest.len()),
                format!("{:+.3}", rest.iter().map(|(_, mean)| mean.value).sum::<f64>()),
            ]);
        }
        table(&["part", "adds"], rows, output);

        let of_layer = |(layer, mean): (usize, Mean)| {
            let likeliest = self.only().map(|only| only.lens[layer].likeliest[0]);
            vec![
                format!("layer {layer}"),
                plain(mean),
                likeliest.map(|(id, chance)| format!("{} {chance:.2}", self.label(id))).unwrap_or_default(),
            ]
        };
        let titles = ["the lens after", "difference", if self.only().is_some() { "likeliest" } else { "" }];
        table(&titles, self.lens().into_iter().enumerate().map(of_layer).collect(), output);
        most_changed("patched", self.patches(), output);
        self.receivers.inspect(|receivers| most_changed(&format!("path to {receivers}"), self.paths(), output));

        let stream = self.stream();
        let positions = stream.iter().take(1).flatten().map(|(position, _)| position.to_string());
        let changes = |(layer, row): (usize, &Vec<(isize, Patched)>)| {
            once(format!("layer {layer}"))
                .chain(row.iter().map(|(_, own)| format!("{:+.2}", own.change.value)))
                .collect()
        };
        table(
            &once("stream patched at".into()).chain(positions).collect_vec(),
            stream.iter().enumerate().map(changes).collect(),
            output,
        );
        self.only().and_then(|only| only.attributions.as_ref()).inspect(|own| self.print_attributions(own, output));
    }

    fn print_attributions(&self, attributions: &Attributions, output: &mut Output) {
        let row = |&(id, value): &(u32, f32)| {
            vec![token_label(self.setup.tokenizer.token(Side::Source, id as usize)), format!("{value:+.3}")]
        };
        table(&["token", "attribution"], attributions.tokens.iter().map(row).collect(), output);
        let Attributions { baseline_logit_difference: baseline, change, .. } = attributions;
        output.say(&format!(
            "they add up to {:.3}; from the baseline's {baseline:.3} the figure changes by {change:.3}",
            attributions.sum()
        ));
    }
}

fn most_changed(title: &str, heads: Vec<(HeadId, Patched)>, output: &mut Output) {
    let largest = heads.iter().sorted_by(|a, b| b.1.change.value.abs().total_cmp(&a.1.change.value.abs())).take(LISTED);
    table(
        &[title, "difference", "change"],
        largest.map(|(id, own)| vec![id.short_name(), plain(own.figure), signed(own.change)]).collect(),
        output,
    );
}

pub fn print_rows<'r>(rows: impl Iterator<Item = (&'r Prompt, Report<'r>)>, output: &mut Output) {
    let rows = rows.collect_vec();
    let of_row = |(row, report): &(&Prompt, Report)| {
        let own = &report.rows[0];
        let other = own.other_logit_difference.map(|other| format!("{other:.3}")).unwrap_or_default();
        vec![
            format!("{}: {}", row.line, clipped(&row.input, 60)),
            report.label(own.subject.token),
            format!("{:.3}", own.logit_difference),
            other,
        ]
    };
    table(&["line", "token", "difference", "other text"], rows.iter().map(of_row).collect(), output);
    for (_, report) in &rows {
        report.rows[0].attributions.as_ref().inspect(|own| report.print_attributions(own, output));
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
