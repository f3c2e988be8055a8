//! One question over many inputs, against plain hooks and loops in PyTorch.

use serde_json::{Value, json};

use crate::common::{Folder, number, typed};
use crate::pretrained::model;
use crate::support::{DECODER_ONLY, REVERSE, RNN, TRANSFORMER, assert_near, each, research, scenario};

fn with_rows(name: &str) -> Folder {
    let rows =
        typed::<Vec<[String; 4]>>(&research("patching.json")["rows"]).into_iter().map(|row| row.join(",") + "\n");
    let folder = model(name);
    folder.write("rows.csv", "input,target,against,patch_from\n".to_string() + &rows.collect::<String>());
    folder
}

#[test]
fn patches_and_paths_with_their_means_and_errors_are_those_of_plain_hooks() {
    for (name, wanted) in research("patching.json")["models"].as_object().unwrap() {
        let folder = with_rows(name);
        for receivers in wanted[0]["paths"].as_object().unwrap().keys() {
            let found = folder.json(&format!("explain . --data rows.csv --rows --paths-to {receivers}"));
            let what = &format!("{name}, {receivers}");
            for (field, pointer) in [("patches", "/patches".into()), ("paths", format!("/paths/{receivers}"))] {
                let [first, second] = [0, 1].map(|row| typed::<Vec<f64>>(wanted[row].pointer(&pointer).unwrap()));
                assert_near(&each(&found["rows"][1][field], "logit_difference"), &second, 1e-4, what);
                let of_both = |join: fn(f64, f64) -> f64| {
                    first.iter().zip(&second).map(|(a, b)| join(*a, *b)).collect::<Vec<_>>()
                };
                assert_near(&each(&found[field], "logit_difference"), &of_both(f64::midpoint), 1e-4, what);
                // Of two figures, the standard error is half their distance.
                assert_near(&each(&found[field], "standard_error"), &of_both(|a, b| (a - b).abs() / 2.0), 1e-4, what);
            }
            assert_near(&each(&found["rows"], "logit_difference"), &each(wanted, "logit_difference"), 1e-4, what);
            assert_near(
                &[each(&found["contributions"], "value").iter().sum()],
                &[number(&found["logit_difference"])],
                1e-4,
                what,
            );
        }
    }
}

#[test]
fn any_format_gives_the_same_means_and_a_row_that_cannot_be_used_is_named() {
    let folder = with_rows("gpt2");
    let clean = folder.json("explain . --data rows.csv --stream");
    assert_eq!((&clean["count"], &clean["stream"][0]["position"]), (&json!(2), &json!(-4)));
    let record = |[input, target, against, patch_from]: [String; 4]| json!({"note": 1, "patch_from": patch_from, "input": input, "against": against, "target": target});
    let mut records: Vec<Value> =
        typed::<Vec<[String; 4]>>(&research("patching.json")["rows"]).into_iter().map(record).collect();
    records.insert(1, record(["the cat", " dog", " cat", "the"].map(String::from)));
    records.push(json!({"input": "the", "target": " dog", "patch_from": "the"}));
    folder.write("rows.jsonl", records.iter().map(|record| record.to_string() + "\n").collect::<String>());
    let done = folder.run("explain . --data rows.jsonl --stream --json").ok().says(&[
        "line 2 is left out",
        "equal length",
        "line 4",
        "`against` is empty",
    ]);
    assert!(!done.stderr.contains("left out column"), "{}", done.stderr);
    assert_eq!(done.lines()[0]["patches"], clean["patches"]);
    assert_eq!(
        folder.write("rows.json", json!(records).to_string()).json("explain . --data rows.json")["patches"],
        clean["patches"]
    );
    folder.write("typed.csv", "id, input, target, against\n1, a cat, dog, cat\n2, a cat, dog, dog\n");
    let typed = folder.run("explain . --data typed.csv").ok();
    typed.says(&["line 2 starts with a space", "line 3 is left out", "the same token"]);
    folder.write("bare.csv", "the cat, dog\n").run("explain . --data bare.csv").refused(&["`input` and `target`"]);
    folder.run("explain . --data rows.csv --paths-to query:7.0").refused(&["no head 7.0"]);
    folder.run("explain . --input the --paths-to output").refused(&["--patch-from"]);
}

#[test]
fn a_path_from_the_last_layer_to_the_output_is_that_heads_patch() {
    for own in [TRANSFORMER, DECODER_ONLY] {
        let folder = Folder::with(&scenario(REVERSE, own, "steps: 5"));
        let found =
            folder.json("explain s.yaml --input abc --target cba --position 1 --patch-from abd --paths-to output");
        let [patches, paths] = ["patches", "paths"].map(|field| each(&found[field], "logit_difference"));
        assert_near(&paths[paths.len() - 2..], &patches[patches.len() - 2..], 1e-5, own);
        assert!((paths[0] - patches[0]).abs() > 1e-6, "{own}");
    }
}

#[test]
fn attributions_are_those_of_a_plain_loop_and_add_up() {
    for (name, wanted) in research("attributions.json").as_object().unwrap() {
        let found = model(name).json(&format!(
            "explain . --input '{}' --target ' dog' --against ' cat' --tokens",
            typed::<String>(&wanted["input"])
        ));
        let (values, wanted_values) = (each(&found["attributions"], "value"), typed::<Vec<f64>>(&wanted["values"]));
        let largest = wanted_values.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        assert_near(&values, &wanted_values, 0.04 * largest, name);
        assert_near(&[number(&found["baseline_logit_difference"])], &[number(&wanted["baseline"])], 1e-4, name);
        let change = number(&found["logit_difference"]) - number(&wanted["baseline"]);
        assert_near(&[values.iter().sum()], &[change], 0.05 * change.abs(), name);
    }
}

#[test]
fn examples_are_each_lines_strongest_cell_with_the_models_own_weight() {
    let lines = ["the cat sat on the mat", "a", "the dog and, the cat", "on the mat"];
    let folder = model("llama");
    folder.write("lines.txt", lines.join("\n"));
    for (flag, first_key) in [("", 1), ("--with-markers", 0)] {
        let strongest = |line: &&str| {
            let weights: Vec<Vec<f64>> = typed(
                &folder.json(&format!("inspect . --input '{line}' --target a --layer 1 --head 2"))["attention"][0]["weights"],
            );
            weights.iter().flat_map(|row| &row[first_key..]).copied().fold(0.0, f64::max)
        };
        let mut wanted: Vec<f64> = lines.iter().map(strongest).collect();
        wanted.sort_by(|a, b| b.total_cmp(a));
        let found = folder.json(&format!("examples . --data lines.txt --layer 1 --head 2 --top 3 {flag}"));
        assert_near(&each(&found["examples"], "weight"), &wanted[..3], 1e-5, flag);
        assert_near(&[each(&found["distances"], "share").iter().sum()], &[1.0], 1e-6, flag);
    }
    folder.run("examples . --data lines.txt --layer 1").refused(&["4 heads", "--head"]);
    let own = Folder::with(&scenario(REVERSE, RNN, "steps: 5"));
    own.write("pairs.tsv", "abc\tcba\nabcd\tdcba\n")
        .run("examples s.yaml --data pairs.tsv")
        .ok()
        .prints(&["2 lines", "looks at"]);
}

#[test]
fn heads_are_pruned_in_the_order_of_michels_importance() {
    let folder = with_rows("gpt2");
    let found = folder.json("prune . --data rows.csv --set 'task.columns=[input, target]' --out chart.svg");
    let mut heads: Vec<Value> = typed(&found["heads"]);
    assert!(each(&found["heads"], "importance").is_sorted());
    let muted = heads[..2]
        .iter()
        .map(|head| json!({"do": "mute", "layer": head["layer"], "head": head["head"]}))
        .collect::<Value>();
    let measured = folder.json(&format!(
        "evaluate . --data rows.csv --set 'task.columns=[input, target]' --set 'interventions={muted}'"
    ));
    assert_eq!((&found["pruning"][2]["muted"], &found["pruning"][2]["loss"]), (&json!(2), &measured["loss"]));
    heads.sort_by_key(|head| (head["layer"].as_u64(), head["head"].as_u64()));
    assert_near(
        &each(&heads.into(), "importance"),
        &typed::<Vec<f64>>(&research("importance.json")),
        1e-4,
        "importance",
    );
    assert!(String::from_utf8(folder.read("chart.svg")).unwrap().contains("least important first"));
}
