//! Training learns, repeats itself exactly, and stops when it diverges.

use serde_json::json;

use crate::common::{Folder, number, typed};
use crate::support::{DECODER_ONLY, REVERSE, RNN, TRANSFORMER, Unzipped, scenario};

#[test]
fn an_rnn_learns_dates_and_where_to_look() {
    let train = "steps: 400, learning_rate: 0.01, schedule: cosine, eval_every: 0";
    let measured = Folder::with(&scenario("kind: dates", "kind: rnn", train)).train("s.yaml").events("eval");
    assert_eq!(measured[0]["exact"], 0.0);
    assert!(number(&measured[1]["exact"]) >= 0.98, "{}", measured[1]);
    assert!(number(&measured[1]["alignment"]) > 2.0 * number(&measured[0]["alignment"]), "{}", measured[1]);
}

#[test]
fn a_transformer_learns_to_reverse() {
    let model = "kind: transformer, d_model: 32, d_ff: 64, encoder_layers: 1, decoder_layers: 1";
    let train = "steps: 700, learning_rate: 0.01, warmup: 50, schedule: cosine, eval_every: 0";
    let last = Folder::with(&scenario("kind: reverse, length: [3, 6]", model, train)).train("s.yaml").last("eval");
    assert!(number(&last["exact"]) >= 0.95, "{last}");
}

#[test]
fn threads_change_no_bit() {
    for model in [RNN, TRANSFORMER, DECODER_ONLY] {
        let folder = Folder::with(&scenario("kind: dates", &format!("{model}, dropout: 0.2"), "steps: 6, batch: 70"));
        let [one, three] = [1, 3].map(|count| folder.train(&format!("s.yaml --threads {count} --save {count}.attn")));
        assert_eq!((one.events("step"), one.events("eval")), (three.events("step"), three.events("eval")), "{model}");
        assert!(Unzipped::of(folder.read("1.attn")).state(0, 6) == Unzipped::of(folder.read("3.attn")).state(0, 6));
        assert_ne!(folder.train("s.yaml --set model.dropout=0").losses(), one.losses());
    }
}

#[test]
fn repeats_take_the_following_seeds() {
    let folder = Folder::with(&(scenario(REVERSE, RNN, "steps: 3") + "seed: 5"));
    let alone = [5, 6, 7].map(|seed| folder.train(&format!("s.yaml --set seed={seed}")).events("step"));
    assert_eq!(folder.train("s.yaml --set repeats=3").events("step"), alone.concat());
    assert_ne!(alone[0][0]["loss"], alone[1][0]["loss"]);
}

#[test]
fn measures_come_at_the_start_at_every_interval_and_at_the_end() {
    let folder = Folder::with(&scenario(REVERSE, RNN, "steps: 5, eval_every: 2"));
    let lines = folder.train("s.yaml").lines();
    let order: Vec<String> =
        lines[1..].iter().map(|line| format!("{}{}", typed::<String>(&line["event"]), line["step"])).collect();
    assert_eq!(order.join(" "), "eval0 step1 step2 eval2 step3 step4 eval4 step5 eval5 done5");
    folder.run("train s.yaml").ok().prints(&["parameters", "exact", "reached step 5"]);
}

#[test]
fn a_run_that_diverges_stops_on_its_last_good_step() {
    let train = "steps: 200, optimizer: sgd, learning_rate: 1000, weight_decay: 1, clip: 0, eval_every: 0";
    let folder = Folder::with(&scenario(REVERSE, TRANSFORMER, train));
    let trained = folder.run("train s.yaml --json --save r.attn").status(1);
    let (done, good) = (trained.last("done"), trained.losses().len());
    assert!((1..200).contains(&good));
    assert_eq!(json!([done["step"], done["diverged"]]), json!([good, true]));
    trained.says(&["diverged", &format!("last good step, {good}")]);
    let pass = folder.json("inspect r.attn --input abc --target cba");
    assert!(pass["step"] == good && pass["loss"].is_number(), "{pass}");
    folder.run("inspect s.yaml --step 200").status(1).says(&["diverged"]);
    // A fork from before it can take another way.
    let fork = folder.train("r.attn --from-step 0 --set train.learning_rate=0.01 --set train.steps=20");
    assert_eq!(fork.last("done")["step"], 20);
}
