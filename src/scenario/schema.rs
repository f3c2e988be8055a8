//! The JSON Schema of scenario files: from the same types that the loader fills, and then made as lenient as it is.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::Scenario;

pub fn schema() -> Value {
    let mut schema = schemars::schema_for!(Scenario).to_value();
    // A variant gives only what it changes, so it needs no `kind` nor any other key.
    for (key, name) in [("task", "TaskSpec"), ("model", "ModelSpec")] {
        let mut kinds = schema["$defs"][name]["oneOf"].clone();
        for kind in kinds.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            kind.remove("required");
        }
        schema["$defs"]["Overlay"]["properties"][key] = json!({"anyOf": kinds});
    }
    loosen(&mut schema);
    schema
}

fn loosen(schema: &mut Value) {
    let Some(rules) = schema.as_object_mut() else { return };
    for (name, rule) in rules.iter_mut() {
        match (name.as_str(), rule) {
            ("properties" | "$defs", Value::Object(named)) => named.values_mut().for_each(loosen),
            ("anyOf" | "oneOf" | "prefixItems", Value::Array(listed)) => listed.iter_mut().for_each(loosen),
            ("items" | "additionalProperties", rule) => loosen(rule),
            _ => {}
        }
    }
    if let Some(Value::Object(properties)) = rules.get_mut("properties") {
        properties.insert("<<".into(), json!({"description": "Merges another block into this one."}));
    }
    if let Some(words) = rules.remove("enum").or_else(|| rules.remove("const").map(|word| json!([word]))) {
        let spellings: Vec<String> =
            words.as_array().into_iter().flatten().filter_map(Value::as_str).map(any_case).collect();
        rules.remove("type");
        rules.insert("anyOf".into(), json!([{"enum": words}, {"type": "string", "pattern": whole(&spellings)}]));
    } else {
        widen_type(rules);
    }
}

/// The loader reads every scalar as text and lets the key say what it is, whatever YAML would make of it.
fn widen_type(rules: &mut Map<String, Value>) {
    let Some(own) = rules.get("type") else { return };
    let types: Vec<Value> = own.as_array().cloned().unwrap_or_else(|| vec![own.clone()]);
    let (more, pattern): (&[&str], _) = match types[0].as_str() {
        Some("string") => (&["number", "boolean", "null"], None),
        Some("boolean") => (&["string"], Some(whole(&["true", "false", "yes", "no", "on", "off"].map(any_case)))),
        Some("integer" | "number") => {
            (&["string"], Some(r"^\s*[-+]?[0-9_]*\.?[0-9_]+\.?([eE][-+]?[0-9]+)?\s*$".into()))
        }
        // Left empty, a block or a list has no entries.
        _ if !rules.contains_key("required") && !rules.contains_key("minItems") => (&["null"], None),
        _ => return,
    };
    let types = types.into_iter().chain(more.iter().map(|&kind| Value::from(kind)));
    rules.insert("type".into(), types.unique().collect());
    rules.extend(pattern.map(|pattern| ("pattern".into(), pattern.into())));
}

fn any_case(word: &str) -> String {
    let either = |letter: char| {
        if letter.is_alphabetic() { format!("[{letter}{}]", letter.to_ascii_uppercase()) } else { letter.into() }
    };
    word.chars().map(either).collect()
}

fn whole(choices: &[String]) -> String {
    format!("^({})$", choices.join("|"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Validators refuse such a schema as a whole.
    #[test]
    fn no_rule_names_a_type_twice() {
        let schema = schema();
        let mut left = vec![&schema];
        while let Some(rule) = left.pop() {
            assert!(rule["type"].as_array().is_none_or(|types| types.iter().all_unique()), "{rule}");
            left.extend(rule.as_object().into_iter().flat_map(Map::values));
            left.extend(rule.as_array().into_iter().flatten());
        }
    }
}
