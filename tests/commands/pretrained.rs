//! Tiny models of each family, against transformers; and folders that are not as they should be.

use serde_json::{Value, json};

use crate::common::{Folder, names_in, number, typed};

pub fn model(name: &str) -> Folder {
    Folder::copy_of(&format!("tests/fixtures/models/{name}"))
}

pub fn edit_config(folder: &Folder, edit: impl FnOnce(&mut Value)) {
    let mut config = serde_json::from_slice(&folder.read("config.json")).unwrap();
    edit(&mut config);
    folder.write("config.json", config.to_string());
}

pub fn agrees(folder: &Folder, name: &str) {
    let wanted: Value = serde_json::from_slice(&folder.read("expected.json")).unwrap();
    let [input, target] = ["input", "target"].map(|key| typed::<String>(&wanted[key]));
    let found = folder.json(&format!("inspect . --input '{input}' --target '{target}' --top 2"));
    assert_eq!([&found["source_ids"], &found["output_ids"]], [&wanted["source_ids"], &wanted["output_ids"]], "{name}");
    assert!((number(&found["loss"]) - number(&wanted["loss"])).abs() < 1e-4, "{name}");
    let top: Vec<Value> = typed::<Vec<Value>>(&found["likeliest"]).iter().map(|row| row[0]["id"].clone()).collect();
    assert_eq!((Value::from(top), &found["probabilities"]), (wanted["likeliest"].clone(), &Value::Null), "{name}");
    let (heads, rows) = (typed::<Vec<Value>>(&found["attention"]), typed::<Vec<Vec<f64>>>(&wanted["last_rows"]));
    assert_eq!(heads.len(), rows.len());
    for (head, row) in heads.iter().zip(rows) {
        let own = typed::<Vec<Vec<f64>>>(&head["weights"]).pop().unwrap();
        assert!(own.len() == row.len() && own.iter().zip(row).all(|(a, b)| (a - b).abs() < 1e-4), "{name}: {head}");
    }
    let explained = folder.json(&format!("explain . --input '{input}' --target '{target}'"));
    assert!((number(&explained["logit_difference"]) - number(&wanted["logit_difference"])).abs() < 1e-4, "{name}");
    if !name.contains("bert") {
        assert_eq!(
            folder.json(&format!("generate . --input '{input}' --max-tokens 6"))["ids"],
            wanted["greedy"],
            "{name}"
        );
    }
}

#[test]
fn every_family_agrees_with_transformers() {
    let names = names_in("tests/fixtures/models");
    assert_eq!(names.len(), 16);
    for name in names {
        agrees(&model(&name), &name);
    }
}

#[test]
fn rope_is_read_as_older_versions_wrote_it() {
    let folder = model("llama-3");
    edit_config(&folder, |config| {
        let mut scaling = config.as_object_mut().unwrap().remove("rope_parameters").unwrap();
        config["rope_theta"] = scaling.as_object_mut().unwrap().remove("rope_theta").unwrap();
        config["rope_scaling"] = scaling;
    });
    agrees(&folder, "llama-3");
    edit_config(&folder, |config| {
        config["original_max_position_embeddings"] =
            std::mem::replace(&mut config["rope_scaling"]["original_max_position_embeddings"], 64.into());
    });
    agrees(&folder, "llama-3");
}

#[test]
fn the_newer_families_are_read_as_older_versions_wrote_them() {
    for (name, newer, older) in [
        ("gpt-neox-serial", ["rope_parameters"; 2], json!({"rotary_pct": 0.5, "rotary_emb_base": 50})),
        ("qwen2", ["layer_types", "rope_parameters"], json!({"rope_theta": 10_000})),
        (
            "gemma3",
            ["layer_types", "rope_parameters"],
            json!({
            "sliding_window_pattern": 2, "rope_theta": 300, "rope_local_base_freq": 20, "rope_scaling": {"rope_type": "linear", "factor": 2},
            }),
        ),
        ("roberta", ["model_type"; 2], json!({"model_type": "xlm-roberta"})),
    ] {
        let folder = model(name);
        edit_config(&folder, |config| {
            let config = config.as_object_mut().unwrap();
            config.retain(|key, _| !newer.contains(&key.as_str()));
            config.extend(older.as_object().unwrap().clone());
        });
        agrees(&folder, name);
    }
}

/// A prompt of over 42 tokens takes the path that keeps no grid, and `inspect` the one that keeps them all.
#[test]
fn a_long_prompt_is_read_alike_whether_or_not_its_grids_are_kept() {
    let text = "the cat and the dog sat on é ".repeat(11);
    for name in ["llama", "gpt-neox", "mistral", "gemma3"] {
        let folder = model(name);
        let [one, three] = [1, 3]
            .map(|threads| folder.json(&format!("generate . --input '{text}' --max-tokens 1 --threads {threads}")));
        assert_eq!(one, three);
        let kept = folder.json(&format!("inspect . --input '{text}' --target a --top 1"));
        let best = &kept["likeliest"][0][0];
        assert_eq!(best["id"], one["ids"][0], "{name}");
        assert!((number(&best["probability"]).ln() - number(&one["log_probability"])).abs() < 1e-4, "{name}");
    }
}

#[test]
fn tokens_are_shown_as_people_read_them_and_threads_change_no_bit() {
    let folder = model("gpt2");
    let [one, three] = [1, 3].map(|threads| folder.json(&format!("inspect . --input 'the cat é' --threads {threads}")));
    assert_eq!(one["source"], json!(["the", " cat", " ", "<C3>", "<A9>"]));
    assert_eq!(one, three);
}

#[test]
fn a_setting_that_changes_the_arithmetic_is_refused_by_name() {
    for (name, key, value) in [
        ("gpt2", "scale_attn_by_inverse_layer_idx", json!(true)),
        ("gpt2", "activation_function", json!("mish")),
        ("gpt2", "model_type", json!("mamba")),
        ("gpt2", "n_head", json!(5)),
        ("gpt2", "n_layer", json!(1e12)),
        ("llama", "quantization_config", json!({"bits": 4})),
        ("llama", "rope_parameters", json!({"rope_type": "yarn", "factor": 2})),
        ("bert", "position_embedding_type", json!("relative_key")),
        ("bert", "is_decoder", json!(true)),
        ("bert", "is_causal", json!(true)),
        ("gpt2", "is_causal", json!(false)),
        ("llama", "is_causal", json!(false)),
        ("llama", "sliding_window", json!(4)),
        ("gemma3", "final_logit_softcapping", json!(30)),
        ("gemma3", "use_bidirectional_attention", json!(true)),
        ("qwen2", "layer_types", json!(["full_attention", "chunked_attention"])),
        ("qwen3", "layer_types", json!(["full_attention", "sliding_attention"])),
        ("mistral", "partial_rotary_factor", json!(0.5)),
        ("distilbert", "activation", json!("mish")),
        ("roberta", "pad_token_id", json!(48)),
    ] {
        let folder = model(name);
        edit_config(&folder, |config| config[key] = value);
        folder.run("check .").refused(&[if key.starts_with("rope") { "yarn" } else { key }]);
    }
}

#[test]
fn a_damaged_or_missing_file_is_named() {
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        let folder = model("gpt2");
        let bytes = folder.read(file);
        folder.write(file, &bytes[..bytes.len() - 9]).run("check .").refused(&[file]);
        std::fs::remove_file(folder.path(file)).unwrap();
        folder.write("pytorch_model.bin", "a pickle").run("check .").refused(&[file]);
    }
    let folder = model("gpt2");
    edit_config(&folder, |config| config["n_inner"] = 11.into());
    folder.run("check .").refused(&["c_fc", "config.json makes it"]);
}

#[test]
fn a_tokenizer_that_its_crate_panics_on_is_named() {
    let whole: Value = serde_json::from_slice(&model("llama").read("tokenizer.json")).unwrap();
    let with = |pointer: &str, value: Value| {
        let mut edited = whole.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        edited.to_string()
    };
    let text = whole.to_string();
    let cut_in_the_decoder = text[..text.find("\"decoder\"").unwrap() + 20].to_string();
    let unknown_marker = with("/post_processor/special_tokens", serde_json::json!({}));
    let no_table = with("/normalizer", serde_json::json!({"type": "Precompiled", "precompiled_charsmap": "?"}));
    for damaged in [cut_in_the_decoder, unknown_marker, no_table] {
        let outcome =
            model("llama").write("tokenizer.json", damaged).run("check .").refused(&["not a whole tokenizer"]);
        assert!(!outcome.stderr.contains("panicked"), "{}", outcome.stderr);
    }
}

#[test]
fn what_needs_training_is_refused_and_the_rest_takes_it() {
    let folder = model("gpt2");
    for command in ["train .", "inspect . --target a --gradients", "export . w.safetensors", "export . c.csv"] {
        folder.run(command).refused(&["a pretrained model with no `lora` is only run"]);
    }
    folder.run(&format!("generate . --input {}", "x".repeat(49))).refused(&["49 tokens", "48"]);
    for command in [
        "export . a.svg --view heads --by-value",
        "export . b.svg --panel overview",
        "export . c.html",
        "export . d.png --view why",
    ] {
        folder.run(command).ok();
    }
    let lesson = "lesson: [{input: the cat, interventions: [{do: mute, layer: 0}], claims: [{measure: loss, minus: intact, above: 1e-6}, {measure: loss, minus: intact, below: -1e-6}]}]";
    folder.write("s.yaml", format!("model: {{kind: pretrained, from: .}}\n{lesson}"));
    folder.run("verify s.yaml").status(1).prints(&["1 of 2 claims hold"]);
}

#[test]
fn a_users_text_is_measured_as_inspect_measures_it() {
    let folder = model("gpt2");
    folder.write("text.txt", "the cat sat on the mat");
    let alone = folder.json("inspect . --input the --target ' cat sat on the mat'");
    let measured = folder.json("evaluate . --data text.txt");
    assert!((number(&measured["loss"]) - number(&alone["loss"])).abs() < 1e-5);
    let checked = folder.json("check . --set 'task={kind: text, file: text.txt}'");
    assert_eq!(checked["variants"][0]["first_examples"], json!(["the cat sat on the mat"]));
    let t5 = model("t5");
    let measured = t5
        .write("in.txt", "the cat\nthe dog\n")
        .write("out.txt", "sat\non\n")
        .json("evaluate . --data in.txt --references out.txt");
    assert_eq!((&measured["examples"], &measured["sacrebleu"]), (&json!(2), &json!(0.0)));
}

#[test]
fn a_folder_of_checkpoints_has_those_steps() {
    let folder = Folder::empty();
    for (step, name) in [(5, "gpt2"), (40, "gpt2-later")] {
        for file in ["config.json", "model.safetensors"] {
            folder.write(&format!("run/checkpoint-{step}/{file}"), model(name).read(file));
        }
    }
    folder.write("run/tokenizer.json", model("gpt2").read("tokenizer.json"));
    folder.write("run/checkpoint-40/trainer_state.json", r#"{"log_history": [{"step": 10, "loss": 4.5}]}"#);
    for (flag, name) in [("--step 5", "gpt2"), ("", "gpt2-later")] {
        let found = folder.json(&format!("inspect run {flag} --input the --target ' cat'"));
        assert_eq!(found["loss"], model(name).json("inspect . --input the --target ' cat'")["loss"]);
    }
    folder.run("inspect run --step 7").refused(&["no checkpoint at step 7", "40"]);
    folder.run("export run curves.csv").ok();
    assert!(String::from_utf8(folder.read("curves.csv")).unwrap().contains("default,0,10,4.5,"));
}
