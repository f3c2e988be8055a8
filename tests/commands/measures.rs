//! The measures of `train`, worked out again from the passes that `inspect` prints.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::common::{Folder, number, typed};
use crate::support::{REVERSE, RNN, TRANSFORMER, scenario, validation_pairs};

/// The figures whose mean a measure is.
#[derive(Default)]
struct Means(BTreeMap<&'static str, Vec<f64>>);

impl Means {
    fn add(&mut self, measure: &'static str, figure: impl Into<f64>) {
        self.0.entry(measure).or_default().push(figure.into());
    }

    fn get(&self, measure: &str) -> Option<f64> {
        self.0.get(measure).map(|figures| figures.iter().sum::<f64>() / figures.len() as f64)
    }

    fn assert_are(&self, reported: &Value) {
        for measure in self.0.keys() {
            let wanted = self.get(measure).unwrap();
            assert!((number(&reported[measure]) - wanted).abs() < 1e-4, "{measure} is {wanted} in {reported}");
        }
    }

    fn add_answer(&mut self, given: &Value, vocabulary: &[String], exact: bool) {
        let rows: Vec<Vec<f64>> = typed(&given["probabilities"]);
        for (token, row) in typed::<Vec<String>>(&given["output"]).iter().zip(rows) {
            let chance = row[vocabulary.iter().position(|known| known == token).unwrap()];
            self.add("loss", -chance.ln());
            self.add("token_accuracy", row.iter().all(|other| *other <= chance));
        }
        self.add("exact", exact);
    }

    /// For the task `reverse`, with `n` symbols.
    fn add_head(&mut self, head: &Value, n: usize) {
        let (keys, site): (Vec<String>, String) = (typed(&head["key_tokens"]), typed(&head["site"]));
        let first = usize::from(site == "decoder"); // after <sos>
        for (i, row) in typed::<Vec<Vec<f64>>>(&head["weights"]).iter().enumerate() {
            self.add("same_position", row[i]);
            self.add("first_token", row[0]);
            self.add("top_weight", row.iter().copied().fold(0.0, f64::max));
            self.add("entropy", row.iter().filter(|w| **w > 0.0).map(|w| -w * w.ln()).sum::<f64>());
            if i > 0 {
                self.add("previous_token", row[i - 1]);
            }
            let mirror = (first..first + n).contains(&i).then(|| 2 * first + n - 1 - i);
            if let Some(key) = mirror.filter(|key| !head["scores"][i][key].is_null()) {
                self.add("mirror", row[key]);
                (site == "cross").then(|| self.add("alignment", row[key]));
            }
            let copies: Vec<usize> = (0..i).filter(|&j| site != "cross" && keys[j] == keys[i]).collect();
            if !copies.is_empty() {
                self.add("induction", copies.iter().map(|j| row[j + 1]).sum::<f64>());
            }
        }
    }
}

fn check(model: &str) {
    let folder = Folder::with(&scenario(REVERSE, model, "steps: 150, learning_rate: 0.02, label_smoothing: 0.1"));
    let trained = folder.train("s.yaml --save r.attn --set model.dropout=0.05");
    let (reported, vocabulary) =
        (trained.last("eval"), typed::<Vec<String>>(&trained.last("start")["target_vocabulary"]));
    let (mut total, mut by_length, mut by_head) = (Means::default(), BTreeMap::new(), BTreeMap::new());
    let place = |head: &Value| ["site", "layer", "head"].map(|key| head[key].to_string());
    for (source, target) in validation_pairs(&folder, "s.yaml") {
        let [own, given] = ["", &format!("--target {target}")]
            .map(|target| folder.json(&format!("inspect r.attn --input {source} {target}")));
        for means in [&mut total, by_length.entry(source.len()).or_default()] {
            means.add_answer(&given, &vocabulary, own["text"] == target && own["cut"] == false);
        }
        for head in typed::<Vec<Value>>(&given["attention"]) {
            Means::add_head(by_head.entry(place(&head)).or_default(), &head, source.len());
        }
    }
    for measure in ["alignment", "previous_token", "same_position", "mirror", "first_token", "induction"] {
        let best = by_head.values().filter_map(|head| head.get(measure)).reduce(f64::max);
        if let Some(best) = best {
            total.add(measure, best);
        }
    }
    for measure in ["entropy", "top_weight"] {
        for head in by_head.values() {
            total.add(measure, head.get(measure).unwrap());
        }
    }
    assert!((0.01..0.99).contains(&total.get("exact").unwrap()), "a mix of right and wrong answers tests more");
    total.assert_are(&reported);
    let [lengths, heads] = ["by_length", "by_head"].map(|key| typed::<Vec<Value>>(&reported[key]));
    assert_eq!([lengths.len(), heads.len()], [by_length.len(), by_head.len()]);
    for group in &lengths {
        by_length[&typed::<usize>(&group["length"])].assert_are(group);
    }
    for head in &heads {
        by_head[&place(head)].assert_are(head);
    }
}

#[test]
fn of_an_rnn() {
    check(RNN);
}

#[test]
fn of_a_transformer() {
    check(TRANSFORMER);
}

#[test]
fn any_target_of_a_source_is_right() {
    let task = "kind: pairs, valid: 0, examples: [[a, wxyz], [a, zyxw], [b, xxyy]]";
    let last = Folder::with(&scenario(task, RNN, "steps: 200, learning_rate: 0.02")).train("s.yaml").last("eval");
    assert_eq!([number(&last["exact"]), number(&last["bleu"]).round()], [1.0, 100.0]);
    assert!(number(&last["token_accuracy"]) < 1.0);
}

#[test]
fn unk_never_matches() {
    let task = "kind: pairs, valid: 0, vocabulary: 1, examples: [[a, xxxq]]";
    let folder = Folder::with(&scenario(task, RNN, "steps: 200, learning_rate: 0.02"));
    assert_eq!(folder.json("inspect s.yaml --input a")["output"][3], "<unk>");
    // 3 of 4 tokens match, 2 of 3 pairs, 1 of 2 triples, and the one quadruple counts half.
    let (last, bleu) = (folder.train("s.yaml").last("eval"), 100.0 * (0.75_f64 * 2.0 / 3.0 * 0.5 * 0.5).powf(0.25));
    assert!((number(&last["bleu"]) - bleu).abs() < 1e-6 && last["exact"] == 0.0, "{last}");
}

#[test]
fn a_role_picks_the_head_with_the_most_or_least_of_a_measure() {
    let folder = Folder::with(&scenario(REVERSE, TRANSFORMER, "steps: 20"));
    let mut heads: Vec<Value> = typed(&folder.train("s.yaml").last("eval")["by_head"]);
    heads.sort_by(|a, b| number(&a["entropy"]).total_cmp(&number(&b["entropy"])));
    for (role, head) in [("least", &heads[0]), ("most", &heads[heads.len() - 1])] {
        let muted = |which: &str| folder.json(&format!("inspect s.yaml --set 'interventions=[{{do: mute, {which}}}]'"));
        let by_number = format!("site: {}, layer: {}, head: {}", head["site"], head["layer"], head["head"]);
        assert_eq!(muted(&format!("head: {{{role}: entropy}}")), muted(&by_number));
    }
}

#[test]
fn a_window_is_a_softmax_over_the_keys_that_are_left() {
    let inputs = "inputs: [[1], [0], [2], [1]], score: dot, causal_mask: true";
    let folder =
        Folder::with(&format!("model: {{kind: worked, {inputs}}}\ninterventions: [{{do: window, value: 2, key: 0}}]"));
    let row: Vec<f64> = crate::common::typed(&folder.json("inspect s.yaml")["attention"][0]["weights"][3]);
    let exps = [1_f64.exp(), 0.0, 2_f64.exp(), 1_f64.exp()];
    assert!(
        row.iter().zip(exps).all(|(weight, exp)| (weight - exp / exps.iter().sum::<f64>()).abs() < 1e-6),
        "{row:?}"
    );
}

#[test]
fn by_value_takes_each_value_after_its_heads_part_of_the_output_projection() {
    let model = "kind: transformer, d_model: 4, heads: 2, encoder_layers: 0, decoder_layers: 1";
    let claim = "{measure: weight, head: 1, queries: 2, keys: 1, above: 0}";
    let lesson = format!("probes: [ab]\nlesson: [{{input: ab, by_value: true, claims: [{claim}]}}]");
    let folder = Folder::with(&format!("task: {{kind: copy}}\nmodel: {{{model}}}\ntrain: {{steps: 0}}\n{lesson}"));
    folder.run("export s.yaml w.safetensors").ok();
    let bytes = folder.read("w.safetensors");
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    let w_o = crate::support::floats(tensors.tensor("decoder.layers.0.self_attn.out_proj.weight").unwrap().data());
    let head = &folder.json("inspect s.yaml")["attention"][1];
    let carried = |key: usize| {
        let value: Vec<f32> = crate::common::typed(&head["values"][key]);
        let squares: f32 = w_o.chunks(4).map(|row| (row[2] * value[0] + row[3] * value[1]).powi(2)).sum();
        number(&head["weights"][2][key]) * f64::from(squares.sqrt())
    };
    let found = number(&folder.json("verify s.yaml")["value"]);
    assert!((found - carried(1) / (0..3).map(carried).sum::<f64>()).abs() < 1e-5);
}

#[test]
fn a_term_that_the_glossary_lacks_gets_a_notice_and_a_matrix_does_not() {
    let folder = Folder::with(
        "model: {kind: worked, inputs: [[1]]}\nlesson: [{say: '[[softmax]] [[sofmax]] [[1, 2], [3, 4]]'}]",
    );
    assert_eq!(folder.run("check s.yaml").ok().says(&["[[sofmax]]"]).stderr.lines().count(), 1);
}
