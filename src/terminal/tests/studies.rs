//! Many inputs, differences, adapters and classifiers in the seven views.

use super::*;
use crate::run::InputChoice;

const ROWS: &str = "input,target,against,patch_from
the cat sat on the mat and the, dog, cat,the cat sat on the dog and the
the dog, and, sat,the
the dog and the, mat, sat,the cat and the
";

fn with_file(model: &str, text: &str) -> (Driver, tempfile::NamedTempFile) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    (Driver::open(tiny_model(model), &[], (120, 34)), file)
}

fn followed(driver: &Driver) -> String {
    let InputChoice::Typed(probe) = &driver.app.explorer.as_ref().unwrap().snapshot.inspection.input else {
        panic!("no row is open")
    };
    probe.input.clone()
}

#[test]
fn why_shows_means_and_leads_from_a_head_to_its_rows_and_back() {
    let (mut driver, file) = with_file("gpt2", ROWS);
    // The two rows' own figures are in tests/fixtures/research/patching.json.
    let wanted: serde_json::Value =
        serde_json::from_slice(&std::fs::read(tiny_model("../research/patching.json")).unwrap()).unwrap();
    let [first, second] = [0, 1].map(|row| wanted["models"]["gpt2"][row]["logit_difference"].as_f64().unwrap());
    let mean = format!("{:.2} ± {:.2}", first.midpoint(second), (first - second).abs() / 2.0);
    driver.run(&format!("means {}", file.path().display())).shows("The mean of 2 rows").shows(&mean);
    driver
        .run("paths-to query:1.2")
        .shows("path to query:1.2")
        .press("k\n")
        .shows("matters most")
        .shows("the dog and the → mat");
    driver.press("\n").shows("Why \"");
    assert!(ROWS.contains(&format!("\n{},", followed(&driver))));
    driver.press("\x1b").shows("matters most");
}

#[test]
fn enter_on_an_example_opens_its_line_at_its_cell() {
    let (mut driver, file) = with_file("gpt2", "the cat sat\non the mat and the dog\n");
    driver
        .run("head 1.2")
        .shows("layer 1 · head 2")
        .run(&format!("examples {}", file.path().display()))
        .shows("L1 H2, in 2 lines")
        .shows("looks at");
    let sightings = driver.app.explorer.as_ref().unwrap().snapshot.details.examples.clone().unwrap();
    let cell = &sightings.found.strongest[1];
    driver.press("j\n").shows(&format!("{:.3}", cell.weight));
    assert_eq!(followed(&driver), sightings.asked.prompts.rows[cell.input].input);
    driver.run("head 7.0").shows("no layer 7");
}

#[test]
fn a_fine_tuned_model_shows_what_moved_and_goes_back_to_the_same_bits() {
    let scenario = serde_json::json!({
        "task": {"kind": "text", "examples": ["the cat sat on the mat", "the dog and the cat"], "valid": 0},
        "model": {"kind": "pretrained", "from": tiny_model("llama"), "lora": {"rank": 2}},
        "train": {"steps": 9, "batch": 2, "learning_rate": 0.05, "pace": 0},
    });
    let (mut driver, _folder) = open(&scenario.to_string(), &[], (120, 34));
    driver.run("picture adapter").shows("B: all 0").shows("W + 2 × B A").shows("16×2");
    let last = driver.run("step 9").press("1").shows("moved most").press("2").shows("minus step 0").text();
    assert_ne!(driver.run("step 4").text(), last);
    assert_eq!(driver.run("step 9").text(), last);
    driver.run("minus 9").shows("moved 0%").run("fork train.learning_rate=0.01").press("5").shows("fork-1");
}

#[test]
fn every_picture_of_every_kind_of_model_is_drawn_at_every_size() {
    let classifiers = ["bert-text", "gpt2-text", "roberta-score", "qwen2-tokens"]
        .map(|name| format!("../research/classifiers/{name}"));
    for name in ["gpt-neox", "gemma3", "distilbert", "t5"].map(String::from).into_iter().chain(classifiers) {
        for size in [(60, 16), (160, 45)] {
            let mut driver = Driver::open(tiny_model(&name), &[], size);
            driver
                .run(if name == "distilbert" { "input the catx[MASK]" } else { "input the catx sat" })
                .run("whole-words");
            for view in ["1", "2", "3", "4", "5", "6", "7"] {
                driver.press(view);
                for _ in 0..6 {
                    assert!(driver.press("djl").text().contains("? help"), "{name}, view {view}");
                }
            }
            driver.run("picture tokens").shows("attribution");
        }
    }
}

#[test]
fn the_map_and_the_formulas_show_what_is_special_to_a_family() {
    let mut neox = Driver::open(tiny_model("gpt-neox"), &[], (160, 45));
    neox.press("4")
        .shows("beside attention")
        .shows("rope on 2 of 8")
        .run("picture rotation")
        .shows("6 dims that do not turn");
    let mut gemma = Driver::open(tiny_model("gemma3"), &[], (160, 45));
    gemma.press("4").shows("then norm").shows("q,k normed").run("head 0.0").press("3").shows("√5").shows("window 3");
}
