//! The files in tests/inputs: ordinary ones read alike, and bad ones are refused well.

use serde_json::{Value, json};

use crate::common::{Folder, project};

/// The vocabularies and the losses.
fn outcome(folder: &Folder, scenario: &str) -> Value {
    let trained = folder.train(scenario);
    let start = trained.last("start");
    json!([start["source_vocabulary"], start["target_vocabulary"], trained.losses()])
}

fn scenarios(folder: &Folder) -> Vec<String> {
    let names: Vec<String> = folder.names().into_iter().filter(|name| name.ends_with(".yaml")).collect();
    assert!(names.len() > 10);
    names
}

#[test]
fn every_way_of_saving_the_pairs_trains_alike() {
    let folder = Folder::copy_of("tests/inputs/pairs");
    let names = folder.names();
    let of_file = |name: &str| {
        let task = json!({"kind": "pairs", "file": name, "valid": 0});
        let scenario = json!({"task": task, "model": {"kind": "rnn"}, "train": {"steps": 4, "batch": 5}});
        outcome(folder.write("s.yaml", scenario.to_string()), "s.yaml")
    };
    let expected = std::fs::read(project("tests/inputs/pairs.expected.json")).unwrap();
    let (clean, expected) = (of_file("clean.tsv"), serde_json::from_slice::<Value>(&expected).unwrap());
    assert_eq!([&clean[0], &clean[1]], [&expected["source_vocabulary"], &expected["target_vocabulary"]]);
    for name in &names {
        assert_eq!(of_file(name), clean, "{name}");
    }
}

#[test]
fn every_way_of_typing_the_scenario_trains_alike() {
    let folder = Folder::copy_of("tests/inputs/scenarios");
    // In place, since one of them reads ../pairs.
    let of_file =
        |name: &str| outcome(&folder, &format!("'{}'", project("tests/inputs/scenarios").join(name).display()));
    let clean = of_file("clean.yaml");
    for name in &scenarios(&folder) {
        assert_eq!(of_file(name), clean, "{name}");
    }
}

#[test]
fn each_bad_file_is_refused_with_the_words_on_its_first_line() {
    let folder = Folder::copy_of("tests/inputs/bad");
    for name in scenarios(&folder) {
        let text = String::from_utf8_lossy(&folder.read(&name)).into_owned();
        let first = text.lines().next().unwrap();
        let message = folder.run_capped(&format!("train {name}")).status(2).stderr.replace(first, "").to_lowercase();
        for word in first.strip_prefix("# expect: ").unwrap().split(" | ") {
            assert!(message.contains(word), "{name} does not say {word:?}:\n{message}");
        }
    }
}
