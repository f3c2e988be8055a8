//! Every number agrees with what PyTorch gave for the cases in tests/reference, on each set of kernels.

use serde_json::{Value, json};

use crate::common::{Done, Folder, names_in, typed};

/// `found` may hold more keys than `wanted`.
fn agree(found: &Value, wanted: &Value, at: &str, tolerance: f64) {
    match (found, wanted) {
        (Value::Object(_), Value::Object(wanted)) => {
            for (key, item) in wanted {
                agree(&found[key], item, &format!("{at}.{key}"), tolerance);
            }
        }
        (Value::Array(found), Value::Array(wanted)) => {
            assert_eq!(found.len(), wanted.len(), "the length of {at}");
            for (index, (one, other)) in found.iter().zip(wanted).enumerate() {
                agree(one, other, &format!("{at}[{index}]"), tolerance);
            }
        }
        (Value::Number(found), Value::Number(wanted)) if wanted.is_f64() => {
            let [found, wanted] = [found, wanted].map(|number| number.as_f64().unwrap());
            assert!((found - wanted).abs() <= tolerance * (0.1 + wanted.abs()), "{at} is {found}, not {wanted}");
        }
        _ => assert_eq!(found, wanted, "{at}"),
    }
}

fn with_heads_sorted(mut pass: Value) -> Value {
    let place = |head: &Value| ["site", "layer", "head"].map(|key| head[key].to_string());
    pass["attention"].as_array_mut().unwrap().sort_by_key(place);
    pass
}

fn check(case: &str, kernels: &str) {
    let folder = Folder::copy_of(&format!("tests/reference/cases/{case}"));
    let wanted: Value = serde_json::from_slice(&folder.read("expected.json")).unwrap();
    let run = |arguments: &str| Done::of(folder.command(arguments).arg("--json").env("ATTNLAB_KERNELS", kernels)).ok();
    let at = |part: &str| format!("{case}: {part}");
    if wanted["steps"].is_null() {
        return agree(&run("inspect scenario.yaml").lines()[0], &wanted["inspect"], &at("inspect"), 2e-4);
    }

    let [input, target] = ["input", "target"].map(|key| typed::<String>(&wanted["probe"][key]));
    let padding = wanted["probe"]["pad_to"].as_u64().map_or(String::new(), |length| format!("--pad-to {length}"));
    let inspect = format!("inspect scenario.yaml --step 0 --input '{input}' {padding}");
    let given = run(&format!("{inspect} --target '{target}' --gradients")).lines().remove(0);
    agree(&with_heads_sorted(given), &with_heads_sorted(wanted["inspect"].clone()), &at("inspect"), 2e-4);
    let written: Vec<String> = typed(&run(&inspect).lines()[0]["output"]);
    assert!(written.starts_with(&typed::<Vec<String>>(&wanted["output_starts"])), "{case} wrote {written:?}");

    let trained = run("train scenario.yaml");
    for key in ["parameters", "source_vocabulary", "target_vocabulary"] {
        assert_eq!(trained.last("start")[key], wanted[key], "{}", at(key));
    }
    agree(&trained.events("eval")[0], &wanted["first_eval"], &at("first eval"), 2e-4);
    agree(&json!(trained.events("step")), &wanted["steps"], &at("steps"), 2e-3);
    agree(&trained.last("eval"), &wanted["last_eval"], &at("last eval"), 2e-3);
    assert!(kernels.is_empty() || trained.last("start")["kernels"] == kernels, "{kernels} did not run");
}

fn check_all(kernels: &str) {
    let cases = names_in("tests/reference/cases");
    assert!(cases.len() >= 47);
    for case in &cases {
        check(case, kernels);
    }
}

#[test]
fn on_the_widest_kernels() {
    check_all("");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn on_avx2_kernels() {
    assert!(is_x86_feature_detected!("avx2"), "this processor cannot test them");
    check_all("avx2");
}

#[test]
fn on_portable_kernels() {
    check_all("portable");
}
