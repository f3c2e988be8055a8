//! Tables and figures for print, and differences between grids.

use serde_json::{Value, json};

use crate::common::{Folder, number, typed};
use crate::pretrained::model;
use crate::support::{REVERSE, TRANSFORMER, assert_near, each, scenario};

const ODD_NAME: &str = r"[50%_of $x & \y|<z>";

fn variants() -> Folder {
    let more = format!(
        "repeats: 3\nprobes: [{{input: abc, target: cba}}]\nvariants: {{slow: {{}}, '{ODD_NAME}': {{train: {{learning_rate: 0.05}}}}}}\n"
    );
    Folder::with(&(scenario(REVERSE, TRANSFORMER, "steps: 6") + &more))
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn compare_gives_each_variants_mean_and_deviation_and_names_stay_text() {
    let folder = variants();
    let ends: Vec<Value> =
        folder.train("s.yaml --save run.attn").events("eval").into_iter().filter(|event| event["step"] == 6).collect();
    let rows = folder.run("compare run.attn --json").ok().lines();
    assert_eq!((rows.len(), &rows[1]["variant"]), (2, &json!(ODD_NAME)));
    assert_eq!(rows, folder.run("compare s.yaml --json").ok().lines());
    for row in rows {
        let losses: Vec<f64> =
            ends.iter().filter(|end| end["variant"] == row["variant"]).map(|end| number(&end["loss"])).collect();
        let mean = losses.iter().sum::<f64>() / 3.0;
        let deviation = (losses.iter().map(|loss| (loss - mean).powi(2)).sum::<f64>() / 2.0).sqrt();
        assert_near(
            &[number(&row["loss"]["mean"]), number(&row["loss"]["deviation"])],
            &[mean, deviation],
            1e-9,
            "loss",
        );
    }
    for name in ["table.tex", "table.md", "table.csv --panel table"] {
        folder.run(&format!("export run.attn {name}")).ok();
    }
    assert!(
        text(&folder, "table.tex")
            .contains(r"{}[50\%\_of \$x \& \textbackslash{}y\textbar{}\textless{}z\textgreater{} & 3 & ")
    );
    assert!(text(&folder, "table.md").contains(r"| \[50%\_of \$x &amp; \\y\|&lt;z&gt; | 3 | "));
    assert!(text(&folder, "table.csv").starts_with("variant,seeds,loss,loss_deviation,"));
}

#[test]
fn a_difference_is_one_grid_minus_the_other() {
    let folder = variants();
    let look = |flags: &str| folder.json(&format!("inspect s.yaml {flags}"));
    let grid = |found: &Value, field: &str| typed::<Vec<Vec<f64>>>(&found["attention"][3][field]).concat();
    for (flags, other) in [
        ("--minus-step 2".into(), "--step 2".into()),
        (format!("--minus-variant '{ODD_NAME}'"), format!("--variant '{ODD_NAME}'")),
    ] {
        let (found, other): (Value, String) = (look(&flags), other);
        let wanted: Vec<f64> = grid(&found, "weights")
            .iter()
            .zip(grid(&look(&other), "weights"))
            .map(|(own, other)| own - other)
            .collect();
        assert_near(&grid(&found, "difference"), &wanted, 1e-6, &flags);
        let moved = wanted.iter().map(|change| change.abs()).sum::<f64>() / (2.0 * 4.0);
        assert!(each(&found["moved"], "distance").iter().any(|distance| (distance - moved).abs() < 1e-6), "{flags}");
        folder.run(&format!("export s.yaml moved.csv {flags}")).ok();
        assert!(text(&folder, "moved.csv").starts_with("layer,head,value\nencoder 0,0,"));
        folder.run(&format!("export s.yaml one.svg --head 0 {flags}")).ok();
    }
    folder.run("inspect s.yaml --minus-step 99").refused(&["no step 99"]);
}

#[test]
fn a_map_of_heads_has_a_colour_bar_and_its_table_the_same_figures() {
    let folder = model("gpt2");
    folder.write("rows.csv", "input,target,patch_from\nthe cat sat, on,the dog sat\nthe dog, sat,the cat\n");
    let flags = "--data rows.csv --paths-to output";
    let found = folder.json(&format!("explain . {flags}"));
    let changes: Vec<f64> =
        each(&found["paths"], "logit_difference").iter().map(|own| own - number(&found["logit_difference"])).collect();
    folder.run(&format!("export . map.csv {flags}")).ok();
    let table = text(&folder, "map.csv");
    let values: Vec<f64> = table.lines().skip(1).map(|line| line.split(',').nth(2).unwrap().parse().unwrap()).collect();
    assert!(table.starts_with("layer,head,value,standard_error\n0,0,"));
    assert_near(&values, &changes, 1e-5, "the table");
    folder.run(&format!("export . map.svg {flags}")).ok();
    assert!(
        ["the mean of 2 rows", "change in the logit difference", ">0<"]
            .iter()
            .all(|words| text(&folder, "map.svg").contains(words))
    );
    folder.run(&format!("export . rows.csv {flags}")).refused(&["the data itself"]);
}

#[test]
fn whole_words_add_their_keys_and_average_their_queries() {
    let folder = model("gpt2");
    let [pieces, words] = ["", "--words"].map(|flag| {
        folder.json(&format!("inspect . --input 'the catx, on' --target a {flag}"))["attention"][1].clone()
    });
    assert_eq!(
        (&pieces["key_tokens"], &words["key_tokens"]),
        (&json!(["the", " cat", "x", ",", " on"]), &json!(["the", " catx", ",", " on"]))
    );
    let [pieces, words] = [pieces, words].map(|head| typed::<Vec<Vec<f64>>>(&head["weights"]));
    assert_near(
        &[words[3][1], words[1][0]],
        &[pieces[4][1] + pieces[4][2], pieces[1][0].midpoint(pieces[2][0])],
        1e-6,
        "words",
    );
    assert_near(&words.iter().map(|row| row.iter().sum()).collect::<Vec<_>>(), &[1.0; 4], 1e-6, "rows");
}

#[test]
fn a_table_is_never_another_than_was_asked_for_or_written_over_the_data() {
    let folder =
        Folder::with("task: {kind: pairs, file: own.csv, valid: 0}\nmodel: {kind: transformer}\ntrain: {steps: 1}");
    folder.write("own.csv", "ab,ba\n").write("test.csv", "ba,ab\n");
    folder.run("prune s.yaml --data test.csv --out own.csv").refused(&["own files"]);
    folder.run("export s.yaml lens.csv --view why --picture lens").refused(&["no table"]);
    folder.run("export s.yaml one.md --view heads --head 0").refused(&["overview"]);
    folder.write("rows.csv", "input,target,agianst,Patch_From\nab,ba,ab,bb\n");
    let said = folder.run("explain s.yaml --data rows.csv").ok().stderr;
    assert!(said.contains("agianst") && said.matches("is not read").count() == 1, "{said}");
    folder.write("rows.csv", "input,target,a,b,c,d,e,f,g,h,agianst\nab,ba,1,2,3,4,5,6,7,8,ab\n");
    folder.run("explain s.yaml --data rows.csv").ok().says(&["column agianst is not read"]);
}

#[test]
fn a_translators_drafts_outlast_another_export() {
    let folder = Folder::empty();
    let header = "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=UTF-8\\n\"\n\n";
    folder.write(
        "fr.po",
        &(header.to_string() + "# To check.\n#, fuzzy\nmsgid \"Which bank?\"\nmsgstr \"Quelle banque ?\"\n"),
    );
    folder.run("export meaning fr.po").ok();
    let written = std::fs::read_to_string(folder.path("fr.po")).unwrap();
    assert!(["To check.", "fuzzy", "Quelle banque ?"].iter().all(|kept| written.contains(kept)), "{written}");
    assert!(written.matches("msgid").count() > 10);
}
