//! Tokenizers in the forms that came before `tokenizer.json`.

use serde_json::{Value, json};

use crate::common::{Folder, typed};
use crate::pretrained::{agrees, model};

fn without_its_tokenizer(name: &str) -> (Folder, Value) {
    let folder = model(name);
    let whole = serde_json::from_slice(&folder.read("tokenizer.json")).unwrap();
    std::fs::remove_file(folder.path("tokenizer.json")).unwrap();
    (folder, whole)
}

#[test]
fn vocab_json_with_merges_reads_as_tokenizer_json_does() {
    let (folder, whole) = without_its_tokenizer("gpt2");
    let merges = typed::<Vec<[String; 2]>>(&whole["model"]["merges"]).into_iter().map(|pair| pair.join(" ") + "\r\n");
    folder
        .write("vocab.json", whole["model"]["vocab"].to_string())
        .write("merges.txt", "#version: 0.2\r\n".to_string() + &merges.collect::<String>());
    agrees(&folder, "gpt2");
    folder.write(
        "tokenizer_config.json",
        json!({"bos_token": "[CLS]", "add_bos_token": true, "add_prefix_space": true}).to_string(),
    );
    assert_eq!(folder.json("inspect . --input cat")["source"], json!(["[CLS]", " cat"]));
    folder
        .write("tokenizer_config.json", r#"{"tokenizer_class": "CLIPTokenizer"}"#)
        .run("check .")
        .refused(&["vocab.json", "clip"]);
}

#[test]
fn vocab_txt_follows_its_config() {
    let (folder, _) = without_its_tokenizer("bert");
    folder.write("vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\ncafe\nCafé\n##s\n,\n");
    let ids = || folder.json("inspect . --input 'Cafés, [MASK] x[SEP]cafe'")["source_ids"].clone();
    assert_eq!(ids(), json!([2, 5, 7, 8, 4, 1, 3, 5, 3]));
    folder.write("tokenizer_config.json", r#"{"do_lower_case": false}"#);
    assert_eq!(ids(), json!([2, 6, 7, 8, 4, 1, 3, 5, 3]));
}
