//! Fine-tuning with LoRA against peft, and adapters in and out.

use std::collections::BTreeMap;

use safetensors::SafeTensors;
use serde_json::{Value, json};

use crate::common::{Folder, names_in, project, typed};
use crate::pretrained::model;
use crate::support::{Unzipped, assert_near, floats, research};

const WEIGHTS: &str = "adapter_model.safetensors";
const TUNING: &str = "task: {kind: text, file: mine.txt, block: 8}
model: {kind: pretrained, from: ., lora: {rank: 2, alpha: 4}}
train: {steps: 12, batch: 4, learning_rate: 0.02}
";

/// A base, with peft's adapter of it in `peft/`.
fn with_adapter(name: &str) -> Folder {
    let folder = if name.ends_with("-text") {
        Folder::copy_of(&format!("tests/fixtures/research/classifiers/{name}"))
    } else {
        model(name)
    };
    for file in [WEIGHTS, "adapter_config.json", "gradients.safetensors"] {
        folder.write(
            &format!("peft/{file}"),
            std::fs::read(project("tests/fixtures/research/adapters").join(name).join(file)).unwrap(),
        );
    }
    folder
}

fn tuning(name: &str) -> Folder {
    let folder = model(name);
    folder.write("s.yaml", TUNING).write("mine.txt", "the cat sat on the mat and the dog sat on the cat\n".repeat(6));
    folder
}

fn tensors(folder: &Folder, file: &str) -> BTreeMap<String, Vec<f64>> {
    let bytes = folder.read(file);
    let all = SafeTensors::deserialize(&bytes).unwrap().tensors();
    all.into_iter().map(|(name, view)| (name, floats(view.data()).into_iter().map(f64::from).collect())).collect()
}

#[test]
fn from_the_same_adapter_the_gradients_and_ten_losses_are_pefts_in_every_family() {
    let names = names_in("tests/fixtures/research/adapters");
    assert_eq!(names.len(), 12);
    for name in names {
        let (folder, wanted) = (with_adapter(&name), research(&format!("adapters/{name}/expected.json")));
        let scenario = json!({
            "task": {"kind": "pairs", "examples": wanted["pairs"], "valid": 0},
            "model": {"kind": "pretrained", "from": "peft", "lora": true},
            "train": {"steps": 10, "batch": 2, "learning_rate": 0.01, "clip": 0},
        });
        folder.write("s.yaml", scenario.to_string());
        assert_near(&folder.train("s.yaml").losses(), &typed::<Vec<f64>>(&wanted["losses"]), 2e-3, &name);

        // One plain step at a rate of 1 takes the gradient away.
        folder.run("export s.yaml out --adapter --step 1 --set train.optimizer=sgd --set train.learning_rate=1").ok();
        let [start, after, gradients] = ["peft/adapter_model", "out/adapter_model", "peft/gradients"]
            .map(|file| tensors(&folder, &format!("{file}.safetensors")));
        assert!(after.keys().eq(start.keys()), "{name}: {:?}", after.keys());
        for (tensor, gradient) in gradients {
            let own: Vec<f64> =
                start[&tensor].iter().zip(&after[&tensor]).map(|(start, after)| start - after).collect();
            assert_near(&own, &gradient, 3e-4, &format!("{name}: {tensor}"));
        }
    }
}

#[test]
fn step_0_is_the_base_and_an_exported_adapter_opens_as_the_step_that_it_was() {
    for name in ["gpt2", "gpt-neox", "qwen2"] {
        let folder = tuning(name);
        let look = |what: &str| folder.json(&format!("inspect {what} --input 'the cat' --target ' sat on'"));
        assert_eq!(look("s.yaml --step 0")["loss"], look(".")["loss"]);
        folder.run("export s.yaml out --adapter --step 7").ok();
        let (trained, opened) = (look("s.yaml --step 7"), look("out"));
        assert_eq!([&trained["loss"], &trained["attention"]], [&opened["loss"], &opened["attention"]]);
        assert!(trained["loss"].as_f64() < look(".")["loss"].as_f64());
        let explained = folder.json("explain out --input 'the cat' --target ' sat'");
        let sum: f64 = crate::support::each(&explained["contributions"], "value").iter().sum();
        assert_near(&[sum], &[typed(&explained["logit_difference"])], 1e-4, name);
    }
}

#[test]
fn a_saved_run_holds_only_the_adapter_and_goes_on_and_forks_with_the_same_bits() {
    let folder = tuning("gpt2");
    let whole = folder.train("s.yaml --save whole.attn --threads 1").losses();
    assert_eq!(folder.train("s.yaml --threads 3").losses(), whole);
    folder.train("s.yaml --set train.steps=5 --save part.attn");
    assert_eq!(folder.train("part.attn --set train.steps=12").losses(), whole[5..]);
    assert_eq!(folder.train("whole.attn --from-step 3 --set train.eval_every=4").losses(), whole[3..]);
    let saved = Unzipped::of(folder.read("whole.attn"));
    for (entry, bytes) in
        saved.0.iter().filter(|(entry, _)| entry.ends_with(".safetensors") && entry.contains("/step-"))
    {
        assert!(SafeTensors::deserialize(bytes).unwrap().names().iter().all(|name| name.contains(".lora_")), "{entry}");
    }
    let moved = |step: usize| {
        crate::support::each(&folder.json(&format!("inspect whole.attn --minus-step {step}"))["moved"], "distance")
    };
    assert!(
        moved(12).iter().all(|distance| *distance == 0.0)
            && moved(0)[0] > 0.001
            && moved(0).is_sorted_by(|a, b| a >= b)
    );
}

#[test]
fn on_names_the_layers_and_what_cannot_be_trained_is_refused_before_it_starts() {
    let folder = tuning("llama");
    let trained = |on: &str| {
        folder.json(&format!("check s.yaml --set 'model.lora.on={on}'"))["variants"][0]["trained_parameters"].clone()
    };
    // Two layers of rank 2, with 16 inputs and 16, 8 or 12 outputs.
    assert_eq!([trained("query"), trained("[q_proj, value]"), trained("feed_forward")], [128, 224, 336]);
    folder.run("check s.yaml --set model.lora.on=c_attn").refused(&["no layer `c_attn`", "q_proj"]);
    folder.run("train s.yaml --set train.batch=900000").refused(&["memory", "batch", "task.block"]);
    folder.run("check . --set model.lora=true").refused(&["needs data"]);
    folder.run("export . out --adapter").refused(&["trains no adapter"]);
    folder.run("export s.yaml . --adapter").status(2);
    tuning("gpt2").run("check s.yaml --set model.lora.on=query").refused(&["one layer", "c_attn"]);
}

#[test]
fn a_kind_of_adapter_or_a_setting_that_is_not_supported_is_refused_by_name() {
    for (key, value) in [
        ("peft_type", json!("IA3")),
        ("use_dora", json!(true)),
        ("bias", json!("all")),
        ("rank_pattern", json!({"c_fc": 4})),
        ("init_lora_weights", json!("pissa")),
        ("a_setting_of_next_year", json!(3)),
        ("base_model_name_or_path", json!("/no/such/folder")),
    ] {
        let folder = with_adapter("gpt2");
        let mut config: Value = serde_json::from_slice(&folder.read("peft/adapter_config.json")).unwrap();
        config[key] = value;
        folder.write("peft/adapter_config.json", config.to_string()).run("check peft").refused(&[key]);
    }
}

#[test]
fn a_trainers_folder_of_adapters_is_a_timeline() {
    let folder = tuning("gpt2");
    for step in [4, 8] {
        folder.run(&format!("export s.yaml run/checkpoint-{step} --adapter --step {step}")).ok();
    }
    let loss = |what: &str| folder.json(&format!("inspect {what} --input the --target ' cat'"))["loss"].clone();
    assert_eq!([loss("run --step 4"), loss("run")], [loss("s.yaml --step 4"), loss("s.yaml --step 8")]);
}
