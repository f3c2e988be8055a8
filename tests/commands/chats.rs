//! A model's own chat template.

use serde_json::json;

use crate::common::{Folder, typed};
use crate::pretrained::model;

const TEMPLATE: &str = "{{ bos_token }}{% for message in messages %}
  {% if message.role == 'system' and not loop.first %}{{ raise_exception('too late') }}{% endif %}
{{ message['role'].upper()[0] }}:{% generation %}{{ message.content.strip() }}{% endgeneration %}{{ eos_token }}
{%- endfor %}{% if add_generation_prompt %}A:{% endif %}";

fn chat_model(template: &str) -> Folder {
    let folder = model("llama");
    folder.write(
        "tokenizer_config.json",
        json!({"bos_token": "[CLS]", "eos_token": {"content": "[END]"}, "chat_template": template}).to_string(),
    );
    folder
}

fn read(folder: &Folder, flags: &str) -> String {
    typed::<Vec<String>>(&folder.json(&format!("inspect . --input ' the cat' {flags}"))["source"]).concat()
}

#[test]
fn the_input_is_the_last_turn_and_no_marker_is_added_twice() {
    let folder = chat_model(TEMPLATE);
    assert_eq!(read(&folder, "--chat"), "[CLS]U:the cat[END]A:");
    assert_eq!(
        read(&folder, "--system 'a: #1' --turn dog --turn mat"),
        "[CLS]S:a: #1[END]U:dog[END]A:mat[END]U:the cat[END]A:"
    );
    folder.write("chat_template.jinja", "{{ messages[0].content | tojson }} {{ {'a': [1, '<']} | tojson }}\n");
    assert_eq!(read(&folder, "--set model.chat=true"), "\" the cat\" {\"a\": [1, \"<\"]}");
    folder.run("check . --turn dog").refused(&["in pairs"]);
    model("gpt2").run("check . --chat").refused(&["no chat template"]);
}

#[test]
fn bare_text_is_remarked_on_once_and_the_templates_tokens_are_markers() {
    let folder = chat_model(TEMPLATE);
    folder.write("lines.txt", "the cat sat\nthe dog sat\n");
    assert_eq!(
        folder.run("generate . --inputs lines.txt --max-tokens 1").ok().stderr.matches("chat template").count(),
        1
    );
    assert!(!folder.run("generate . --inputs lines.txt --max-tokens 1 --chat").ok().stderr.contains("chat template"));
    let seen = folder.json("examples . --chat --data lines.txt --layer 0 --head 0");
    let mut keys: Vec<String> = seen["looks_at"].as_array().unwrap().iter().map(|one| typed(&one["token"])).collect();
    keys.sort();
    assert_eq!(keys, [" cat", " dog", " sat", "the"]);
}

#[test]
fn a_fine_tuned_assistant_learns_to_end_its_turn() {
    let folder = chat_model(TEMPLATE);
    let scenario = "task: {kind: pairs, examples: [[the cat, mat]], valid: 0}
model: {kind: pretrained, from: ., chat: true, lora: {on: all}}
train: {steps: 80, batch: 1, learning_rate: 0.02, eval_every: 0}";
    let answer = folder.write("s.yaml", scenario).json("generate s.yaml --input 'the cat'");
    assert_eq!((&answer["text"], &answer["cut"]), (&json!("mat"), &json!(false)));
}

#[test]
fn a_template_reads_no_file_and_is_stopped() {
    for (template, said) in [
        ("{% include 'config.json' %}", "cannot be used"),
        ("{{ raise_exception('no users') }}", "no users"),
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "was stopped"),
        (
            "{% set own = namespace(text='x') %}{% for a in range(60) %}{% set own.text = own.text ~ own.text %}{% endfor %}",
            "was stopped",
        ),
        ("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}", "the chat template"),
    ] {
        chat_model(template).run("check . --chat").refused(&[said]);
    }
}
