//! Models, prompts and test sets as people save and type them.

use safetensors::SafeTensors;
use serde_json::{Value, json};

use crate::common::{Folder, number, project, typed};
use crate::pretrained::{agrees, model};

/// A tensor that is given no name is dropped.
fn rename_tensors(folder: &Folder, rename: impl Fn(&str) -> Option<String>) {
    let bytes = folder.read("model.safetensors");
    let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors().into_iter();
    let renamed = tensors.filter_map(|(name, view)| Some((rename(&name)?, view)));
    folder.write("model.safetensors", safetensors::serialize(renamed, None).unwrap());
}

fn edit_tokenizer(folder: &Folder, edit: impl FnOnce(&mut Value)) {
    let mut tokenizer = serde_json::from_slice(&folder.read("tokenizer.json")).unwrap();
    edit(&mut tokenizer);
    folder.write("tokenizer.json", tokenizer.to_string());
}

fn put(folder: &Folder, at: &str, name: &str) {
    for file in ["config.json", "model.safetensors", "tokenizer.json"] {
        folder.write(&format!("{at}/{file}"), model(name).read(file));
    }
}

#[test]
fn a_target_is_tokenized_with_its_prompt() {
    let folder = model("llama");
    // As Llama 2's does, it puts a space before any text that it is given alone.
    edit_tokenizer(&folder, |tokenizer| tokenizer["normalizer"] = json!({"type": "Prepend", "prepend": " "}));
    for (prompt, target) in [("the cat", " sat"), ("the cat ", "sat")] {
        let done = folder.run(&format!("inspect . --input '{prompt}' --target '{target}' --json")).ok();
        assert_eq!(
            json!([done.lines()[0]["source"], done.lines()[0]["output"]]),
            json!([["[CLS]", " the", " cat"], [" sat"]])
        );
        assert_eq!(done.stderr, "");
    }
    assert_eq!(folder.json("explain . --input 'the cat ' --target sat --against dog")["against"], " dog");
    folder.run("inspect . --input 'the cat' --target sat").ok().says(&["reads \"catsat\""]);
}

#[test]
fn a_target_keeps_its_space_from_any_kind_of_file() {
    let folder = model("gpt2");
    let wanted = folder.json("inspect . --input 'the cat' --target ' sat'")["loss"].clone();
    folder
        .write("a.tsv", "the cat\t sat\n")
        .write("b.csv", "input,target\nthe cat, sat\n")
        .write("c.txt", "the cat ||| sat\n");
    folder
        .write("d.jsonl", r#"{"prompt": "the cat", "completion": " sat"}"#)
        .write("in.txt", "the cat\n")
        .write("out.txt", " sat\n");
    for data in ["a.tsv", "b.csv", "c.txt --set task.separator=|||", "d.jsonl", "in.txt --references out.txt"] {
        assert!(
            (number(&folder.json(&format!("evaluate . --data {data}"))["loss"]) - number(&wanted)).abs() < 1e-5,
            "{data}"
        );
    }
    folder.write("a.tsv", "the cat\tsat\n").run("evaluate . --data a.tsv").ok().says(&["on line 1", "catsat"]);
}

#[test]
fn any_target_of_a_repeated_source_is_right() {
    let folder = model("gpt2");
    let prompts = ["the", "the cat", "the dog sat", "on the mat and", "cat", "dog and"];
    let answered =
        prompts.map(|prompt| (prompt, folder.json(&format!("generate . --input '{prompt}' --max-tokens 1"))));
    let is_plain = |(_, answer): &&(&str, Value)| {
        typed::<String>(&answer["text"]).trim_start().starts_with(|first: char| first.is_ascii_graphic())
    };
    let (prompt, answer) = answered.iter().find(is_plain).unwrap();
    let rows = [json!([prompt, " mat mat"]), json!([prompt, answer["text"]]), json!(["sat sat", " sat sat sat"])];
    folder.write("pairs.jsonl", rows.map(|row| format!("{row}\n")).concat());
    assert_eq!(folder.json("evaluate . --data pairs.jsonl")["exact"], 0.5);
}

#[test]
fn a_text_is_scored_whole_in_windows_that_lie_end_to_end() {
    let folder = model("gpt2");
    let loss = |flags: &str| number(&folder.json(flags)["loss"]);
    folder.write("text.txt", "the cat\n\n  sat on\n");
    assert!(
        (loss("evaluate . --data text.txt") - loss("inspect . --input the --target ' cat\n\n  sat on\n'")).abs() < 1e-5
    );
    folder.write("text.txt", "the cat sat on the");
    let halves =
        loss("inspect . --input the --target ' cat sat'") + loss("inspect . --input ' sat' --target ' on the'");
    assert!((loss("evaluate . --data text.txt --set task.block=2") - halves / 2.0).abs() < 1e-5);
    // It is cut into pieces to be tokenized, and no piece gains or loses a token.
    folder.write("text.txt", format!("the{}", " cat sat on the".repeat(12_000)));
    assert_eq!(folder.json("evaluate . --data text.txt")["examples"], 1000);
    folder.run("evaluate . --data text.txt --set task.block=49").refused(&["at most 48"]);
}

#[test]
fn a_typed_marker_is_not_added_again_and_a_separator_starts_the_second_segment() {
    for (name, typed) in [("llama", "[CLS]the cat"), ("t5", "the cat[END]"), ("bert", "[CLS]the cat[END]")] {
        let folder = model(name);
        assert_eq!(
            folder.json(&format!("inspect . --input '{typed}'")),
            folder.json("inspect . --input 'the cat'"),
            "{name}"
        );
    }
    let folder = model("bert");
    let wanted: Value = serde_json::from_slice(&std::fs::read(project("tests/reference/pair.json")).unwrap()).unwrap();
    let found = folder.json(&format!("inspect . --input '{}'", typed::<String>(&wanted["input"])));
    let row = typed::<Vec<f64>>(&found["attention"][0]["weights"][0]);
    let wanted = typed::<Vec<f64>>(&wanted["first_row"]);
    assert!(row.len() == wanted.len() && row.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-4));
}

#[test]
fn every_end_token_ends_an_answer() {
    let folder = model("gpt2");
    let whole = typed::<Vec<u32>>(&folder.json("generate . --input the --max-tokens 6")["ids"]);
    folder.write(
        "generation_config.json",
        json!({"eos_token_id": [1, 5, 6, 7, 8, whole[0]], "do_sample": true}).to_string(),
    );
    let done = folder.run("generate . --input the --json").ok().says(&["`do_sample`"]);
    assert_eq!(done.lines()[0]["ids"], json!([whole[0]]));
}

#[test]
fn tied_weights_open_under_either_name() {
    for (name, embedding) in
        [("gpt2", "transformer.wte.weight"), ("llama", "model.embed_tokens.weight"), ("t5", "shared.weight")]
    {
        let folder = model(name);
        rename_tensors(&folder, |tensor| Some(tensor.replace(embedding, "lm_head.weight")));
        agrees(&folder, name);
    }
}

#[test]
fn an_added_token_with_no_embedding_is_harmless_until_it_is_typed() {
    let folder = model("gpt2");
    edit_tokenizer(&folder, |tokenizer| {
        let mut pad = tokenizer["added_tokens"][0].clone();
        (pad["id"], pad["content"]) = (tokenizer["model"]["vocab"].as_object().unwrap().len().into(), "<|pad|>".into());
        tokenizer["added_tokens"].as_array_mut().unwrap().push(pad);
    });
    agrees(&folder, "gpt2");
    folder.run("generate . --input '<|pad|>'").refused(&["<|pad|>", "no embedding"]);
}

#[test]
fn a_model_with_no_output_layer_shows_its_attention() {
    for (name, dropped) in [("gpt2-untied", "lm_head"), ("bert", "cls."), ("t5", "decoder.")] {
        let folder = model(name);
        let first_row =
            || folder.json("inspect . --input 'the cat' --target '' --layer 1")["attention"][0]["weights"][1].clone();
        let wanted = first_row();
        rename_tensors(&folder, |tensor| (!tensor.starts_with(dropped)).then(|| tensor.into()));
        assert_eq!(first_row(), wanted, "{name}");
        for command in ["generate . --input the", "explain . --input the"] {
            assert!(!folder.run(command).refused(&["predicts no tokens"]).stderr.contains("MASK"));
        }
        for view in ["train", "heads", "scores", "flow", "generate"] {
            folder.run(&format!("export . {view}.svg --view {view}")).ok();
        }
    }
}

#[test]
fn an_adapter_that_cannot_be_read_is_not_passed_over() {
    model("gpt2").write("adapter_config.json", "{}").run("check .").refused(&["adapter_config.json"]);
}

#[test]
fn a_trainers_folder_ends_with_its_own_model_and_leaves_out_what_does_not_fit() {
    let folder = Folder::empty();
    for (at, name) in [
        ("out", "gpt2-later"),
        ("out/checkpoint-5", "gpt2"),
        ("out/checkpoint-3", "gpt2-untied"),
        ("out/checkpoint-9", "gpt2"),
    ] {
        put(&folder, at, name);
    }
    folder.write("out/checkpoint-9/model.safetensors", &model("gpt2").read("model.safetensors")[..9000]);
    folder.write("out/checkpoint-5/trainer_state.json", r#"{"global_step": 5, "max_steps": 12}"#);
    let done = folder
        .run("inspect out --input the --target ' cat' --json")
        .ok()
        .says(&["checkpoint-9 is left out", "checkpoint-3 is left out"]);
    let wanted = model("gpt2-later").json("inspect . --input the --target ' cat'");
    assert_eq!(json!([done.lines()[0]["step"], done.lines()[0]["loss"]]), json!([12, wanted["loss"]]));
    put(&folder, "out/checkpoint-12", "gpt2-later");
    folder.run("inspect out --step 1").refused(&["use one of: 5, 12\n"]);
}

#[test]
fn other_names_for_a_model_open_it_or_say_what_to_type() {
    let folder = Folder::empty();
    put(&folder, "dates", "gpt2");
    for name in ["./dates", "dates/config.json", "dates/model.safetensors"] {
        folder.run(&format!("check {name}")).ok().prints(&["pretrained"]);
    }
    folder.run("check dates").ok().says(&["./dates"]);
    for name in ["Qwen/Qwen2.5-0.5B", "https://huggingface.co/Qwen/Qwen2.5-0.5B/tree/main", "hf://Qwen/Qwen2.5-0.5B"] {
        folder.run(&format!("check {name}")).refused(&["type hf:Qwen/Qwen2.5-0.5B"]);
    }
}

#[test]
fn a_wide_beam_takes_no_more_than_its_estimate() {
    let folder = Folder::with(
        "task: {kind: text, examples: [abcdefgh], valid: 0}\ntrain: {steps: 0}
model: {kind: transformer, encoder_layers: 0, d_model: 256, decoder_layers: 4}",
    );
    // The cache takes 4 layers × 2 × 150 × 420 × 256 × 4 bytes: 516 MB.
    let arguments = format!("generate s.yaml --input {} --beam 150 --max-tokens 6", "abcdefg".repeat(59));
    folder.run_under("-d 750000", &arguments).ok();
}
