//! `schema` knows the keys and words of scenario files. tests/reference/check_schema.py uses a full validator.

use regex::Regex;
use serde_json::Value;

use crate::common::{Folder, names_in, project};

/// The part of JSON Schema that decides on keys, words and types.
fn accepts(root: &Value, schema: &Value, value: &Value) -> bool {
    let Some(rules) = schema.as_object() else { return schema != false };
    let list = |rule: &Value| rule.as_array().cloned().unwrap_or_else(|| vec![rule.clone()]);
    let is_a = |kind: &Value| match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => kind == "number" || (kind == "integer" && !number.is_f64()),
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    };
    let keeps = |(name, rule): (&String, &Value)| match name.as_str() {
        "$ref" => accepts(root, root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value),
        "anyOf" | "oneOf" => list(rule).iter().any(|choice| accepts(root, choice, value)),
        "type" => list(rule).iter().any(is_a),
        "enum" | "const" => list(rule).contains(value),
        "pattern" => value.as_str().is_none_or(|text| Regex::new(rule.as_str().unwrap()).unwrap().is_match(text)),
        "items" => value.as_array().into_iter().flatten().all(|item| accepts(root, rule, item)),
        "required" => !value.is_object() || list(rule).iter().all(|key| value.get(key.as_str().unwrap()).is_some()),
        _ => true,
    };
    let rule_for = |key: &str| schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
    rules.iter().all(keeps)
        && value.as_object().into_iter().flatten().all(|(key, item)| accepts(root, rule_for(key), item))
}

fn validator() -> impl Fn(&str) -> bool {
    let schema: Value = serde_json::from_str(&Folder::empty().run("schema").ok().stdout).unwrap();
    move |yaml| accepts(&schema, &schema, &serde_yaml::from_str(yaml).unwrap())
}

#[test]
fn it_accepts_the_reference_scenarios() {
    let (accepts, cases) = (validator(), names_in("tests/reference/cases"));
    let paths = cases.iter().map(|case| format!("tests/reference/cases/{case}/scenario.yaml"));
    for path in paths.chain(["tests/fixtures/format-1/every-key.yaml".into()]) {
        assert!(accepts(&std::fs::read_to_string(project(&path)).unwrap()), "{path}");
    }
}

#[test]
fn it_rejects_typos() {
    let sound =
        "{task: {kind: copy, length: [1, 2]}, model: {kind: rnn, score: dot}, train: {steps: 5}, lesson: [{say: a}]}";
    let accepts = validator();
    assert!(accepts(sound));
    for word in ["task", "copy", "length", "rnn", "score", "dot", "steps", "5", "say"] {
        assert!(!accepts(&sound.replace(word, &format!("{word}x"))), "{word}");
    }
}

#[test]
fn it_accepts_what_the_loader_does_and_checks_inside_variants() {
    let lenient = "title: 2025\nprobes: [007, 12]\ntask: {kind: Copy, distinct: yes, valid_size: 1_000}
model: {kind: transformer}\ntrain:\ninterventions:
variants:\n  a:\n  b: {model: {heads: 2}, task: {symbols: 12}, train: {steps: 5}}\n  c: {model: {kind: rnn, cell: lstm}}
lesson: [{ask: {question: 1, choices: [1, 2], answer: 0}}]";
    let accepts = validator();
    Folder::with(lenient).run("check s.yaml").ok();
    assert!(accepts(lenient));
    for word in ["heads", "symbols", "steps", "lstm", "yes"] {
        let wrong = lenient.replace(word, &format!("{word}x"));
        Folder::with(&wrong).run("check s.yaml").status(2);
        assert!(!accepts(&wrong), "{word}");
    }
}
