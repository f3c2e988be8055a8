//! The numbers on the drawn Scores view add up, and are the ones that `inspect --json` prints.

use serde_json::Value;

use super::*;

/// The numbers on each line that has at least `least`.
fn numbers(lines: &[String], least: usize) -> Vec<Vec<f64>> {
    let on = |line: &String| line.split([' ', '│', '▸']).filter_map(|word| word.parse().ok()).collect::<Vec<f64>>();
    lines.iter().map(on).filter(|found| found.len() >= least).collect()
}

#[track_caller]
fn near(found: f64, wanted: f64, slack: f64) {
    assert!((found - wanted).abs() <= slack, "{found} is not {wanted}");
}

fn json_row(head: &Value, name: &str, row: usize) -> Vec<f64> {
    head[name][row].as_array().unwrap().iter().filter_map(Value::as_f64).collect()
}

fn check(model: &str) {
    let yaml = format!(
        "task: {{kind: reverse, symbols: 6, valid_size: 4}}\nmodel: {model}\ntrain: {{steps: 30, learning_rate: 0.03}}\nprobes: [{{input: abcd, target: dcba}}]"
    );
    let (mut driver, folder) = open(&yaml, &[], (120, 24));
    let json = crate::cli::inspect_json(&folder.path().join("test.yaml"));
    let head = json["attention"].as_array().unwrap().iter().rfind(|head| head["head"] == 0).unwrap();
    driver.press("$3l").explorer().ui.selection.key = Some(2);
    check_row(&mut driver, head);
    check_cell(&mut driver, head, model);
    check_product(&mut driver, head, model);
}

/// Score, exp and weight for each of five keys, then the totals.
fn check_row(driver: &mut Driver, head: &Value) {
    let lines = driver.lines();
    let shift: f64 =
        lines[3].split_once("exp(s").map_or(0.0, |(_, rest)| rest[..rest.find(')').unwrap()].parse().unwrap());
    let table = numbers(&lines[4..9], 3);
    let totals = numbers(&lines[9..10], 3).remove(0);
    assert_eq!(table.len(), 5, "{}", lines.join("\n"));
    for (key, shown) in table.iter().enumerate() {
        let [score, exp, weight] = shown[shown.len() - 3..] else { unreachable!() };
        near(score, json_row(head, "scores", 1)[key], 0.0051);
        near(weight, json_row(head, "weights", 1)[key], 0.00051);
        near(exp, (score + shift).exp(), 0.001 + 0.011 * exp);
        near(weight, exp / totals[1], 0.011);
    }
    near(table.iter().map(|shown| shown[shown.len() - 1]).sum(), totals[2], 0.003);
}

/// Each line is dim, q, k, …, term, value, weight × value.
fn check_cell(driver: &mut Driver, head: &Value, model: &str) {
    let lines = driver.press("\n").lines();
    let dimensions = numbers(&lines[3..15], 6);
    let q = json_row(head, "queries", 1);
    let k = json_row(head, "keys", 2);
    assert_eq!(dimensions.len(), q.len(), "{}", lines.join("\n"));
    for (dim, shown) in dimensions.iter().enumerate() {
        let [term, value, product] = shown[shown.len() - 3..] else { unreachable!() };
        near(shown[1], q[dim], 0.00051);
        near(shown[2], k[dim], 0.00051);
        near(value, json_row(head, "values", 2)[dim], 0.00051);
        near(product, value * json_row(head, "weights", 1)[2], 0.0011);
        if model.contains("additive") {
            near(shown[4], shown[3].tanh(), 0.0011);
            near(term, shown[4] * shown[5], 0.003);
        } else {
            near(term, shown[1] * shown[2], 0.001 * (1.0 + shown[1].abs() + shown[2].abs()));
        }
    }
    let line = lines.iter().find(|line| line.contains("Σ of all")).unwrap();
    let factor = |word: &str| {
        word.strip_prefix('÷')
            .map(|by| 1.0 / by.parse::<f64>().unwrap())
            .or(word.strip_prefix('×').map(|by| by.parse().unwrap()))
    };
    let [_, sum, score] = numbers(std::slice::from_ref(line), 3)[0][..] else { panic!("{line}") };
    near(dimensions.iter().map(|shown| shown[shown.len() - 3]).sum(), sum, 0.007);
    near(sum * line.split(' ').filter_map(factor).product::<f64>(), score, 0.002 * (1.0 + sum.abs()));
    near(score, json_row(head, "scores", 1)[2], 0.00051);
}

/// The row times the matrix behind k[0], where there is a matrix.
fn check_product(driver: &mut Driver, head: &Value, model: &str) {
    let lines: Vec<String> = driver.press("l\n").lines().iter().map(|line| line.chars().take(42).collect()).collect();
    if lines.concat().contains("No matrix") {
        return assert!(model.contains("dot"));
    }
    let products = numbers(&lines[3..], 4);
    for shown in products.iter().filter(|shown| shown.len() == 4) {
        near(shown[1] * shown[2], shown[3], 0.004);
    }
    let last = |label: &str| {
        lines
            .iter()
            .find(|line| line.contains(label))
            .map_or(0.0, |line| *numbers(std::slice::from_ref(line), 1)[0].last().unwrap())
    };
    near(products.iter().map(|shown| shown[3]).sum(), last("Σ of all"), 0.007);
    near(last("Σ of all") + last("  + bias"), last("= k[0]"), 0.0016);
    near(last("= k[0]"), json_row(head, "keys", 2)[0], 0.00051);
}

#[test]
fn each_score_function_adds_up() {
    for score in ["dot", "scaled_dot", "general", "additive"] {
        for normalize in [false, true] {
            check(&format!(
                "{{kind: rnn, encoder_hidden: 6, decoder_hidden: 12, score: {score}, normalize: {normalize}}}"
            ));
        }
    }
    check("{kind: transformer, d_model: 12, heads: 2, d_k: 12, d_v: 12}");
}

#[test]
fn editing_a_worked_number_changes_everything_after_it() {
    let (mut driver, _folder) = open(WORKED, &["model.score=dot"], SMALL);
    driver.press("e3\n");
    let inspection = driver.explorer().snapshot.inspection.clone();
    // q = [3, 0] × [[1, 2], [0, 1]] = [3, 6], and k = [3, 0].
    assert_eq!((inspection.trace.heads[0].queries[(0, 1)], inspection.trace.heads[0].scores[(0, 0)]), (6.0, 9.0));
    // w_key was left out, and so is the identity until its first number is changed.
    driver.shows("dim 0: 3 × 3 = 9").press("llll+").shows("dim 0: 3 × 6 = 18");
}

#[test]
fn quick_presses_on_a_worked_number_add_up() {
    let (mut driver, _folder) = open(WORKED, &[], SMALL);
    for letter in "e++++-".chars() {
        driver.key(crossterm::event::KeyCode::Char(letter));
    }
    driver.settle();
    assert_eq!(driver.explorer().snapshot.inspection.trace.heads[0].keys[(0, 0)], 4.0);
}

#[test]
fn no_column_title_is_cut_at_80_columns() {
    for score in ["dot", "scaled_dot", "general", "additive"] {
        let (mut driver, _folder) = open(RNN, &[&format!("model.score={score}"), "model.normalize=true"], SMALL);
        let titles = driver.press("3").lines().swap_remove(3);
        assert!(titles.contains("w×value") && !titles.contains('…'), "{titles}");
    }
}

#[test]
fn an_online_softmax_ends_on_the_context() {
    let mut driver = Driver::open("cost", &[], SMALL);
    let lines = driver.run("slide The same answer").lines();
    let numbers = |label: &str| lines.iter().find_map(|line| Some(line.split_once(label)?.1.to_string())).unwrap();
    assert!(
        numbers("blend ÷ total").contains("2.03") && numbers("blend ÷ total") == numbers("row at once"),
        "{lines:#?}"
    );
}

#[test]
fn an_update_moves_an_embedding_against_its_gradient() {
    let mut driver = Driver::open("learning", &[], (100, 30));
    let lines = driver.run("slide The score follows").lines();
    let numbers = |label: &str| -> Vec<f32> {
        let rest = lines.iter().find_map(|line| Some(line.split_once(label)?.1)).unwrap();
        rest.split_whitespace().filter_map(|word| word.parse().ok()).take(6).collect()
    };
    let [old, gradient, new] = ["embedding of", "input's gradient", "after the update"].map(numbers);
    assert!(old != new && (0..6).all(|at| (old[at] - 0.5 * gradient[at] - new[at]).abs() < 0.0015), "{lines:#?}");
}
