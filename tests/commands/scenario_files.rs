//! Reading a scenario: errors, notices, `--set` and variants.

use serde_json::json;

use crate::common::Folder;
use crate::support::{REVERSE, RNN, TRANSFORMER, scenario, validation_pairs};

const BLOCKS: &str = "task:\n  kind: copy\nmodel:\n  kind: rnn\n  cell: gru\ntrain:\n  steps: 2\n";

#[test]
fn an_error_gives_the_file_the_line_the_key_and_what_would_do() {
    let mistakes: [(&str, &str, &[&str]); 10] = [
        ("steps", "stpes", &["s.yaml:7", "stpes", "did you mean `steps`"]),
        ("gru", "lsmt", &["s.yaml:5", "model.cell", "lsmt", "`lstm`"]),
        ("copy", "revers", &["s.yaml:2", "task.kind", "`reverse`"]),
        ("steps: 2", "steps: many", &["s.yaml:7", "train.steps", "many", "number"]),
        ("steps: 2", "learning_rate: .nan", &["s.yaml:7", "train.learning_rate"]),
        ("steps: 2", "steps: 2\n  steps: 3", &["s.yaml:8", "`steps` is repeated"]),
        ("cell: gru", "dropout: 1", &["s.yaml:5", "model.dropout", "below 1"]),
        ("cell: gru", "faults: [scrambled_heads]", &["s.yaml:5", "needs a transformer"]),
        ("steps: 2", "steps: 2\nvariants:\n  a: {model: {scor: dot}}", &["s.yaml:9", "`score`", "variant `a`"]),
        ("task:", "```yaml\ntask:", &["s.yaml:1", "remove the ``` lines"]),
    ];
    for (right, wrong, words) in mistakes {
        Folder::with(&BLOCKS.replace(right, wrong)).run("check s.yaml").refused(words);
    }
}

#[test]
fn text_copied_from_a_web_page_reads_alike() {
    let folder = Folder::with(BLOCKS);
    folder.write("pasted.YML", BLOCKS.replace(' ', "\u{A0}")).write("notepad.yaml.txt", BLOCKS.replace('\n', "\r\n"));
    for name in ["pasted.YML", "notepad.yaml.txt"] {
        assert_eq!(folder.train(name).losses(), folder.train("s.yaml").losses(), "{name}");
    }
}

#[test]
fn text_is_taken_as_typed() {
    let folder = Folder::with(&scenario("kind: pairs, valid: 0, examples: [[007, 1.10], [no, null]]", RNN, ""));
    assert_eq!(json!(validation_pairs(&folder, "s.yaml")), json!([["007", "1.10"], ["no", "null"]]));
}

#[test]
fn paths_start_at_the_scenario() {
    let folder = Folder::empty();
    folder.write("class/s.yaml", scenario("kind: pairs, file: words.tsv", RNN, "")).write("class/word.tsv", "a\tb\n");
    folder.run("check class/s.yaml").refused(&["words.tsv", "did you mean `word.tsv`"]);
    folder.write("class/words.tsv", "cat\tchat\n").run("check class/s.yaml").ok().prints(&["cat → chat"]);
}

#[test]
fn check_goes_on_after_a_bad_file() {
    let folder = Folder::with(BLOCKS);
    let lines =
        folder.write("bad.yaml", BLOCKS.replace("gru", "x")).run("check bad.yaml s.yaml --json").status(2).lines();
    assert_eq!(
        json!([lines[0]["ok"], lines[0]["line"], lines[1]["ok"], lines[1]["title"]]),
        json!([false, 5, true, "s"])
    );
}

#[test]
fn notices_name_idle_keys_and_unknown_tokens() {
    let folder = Folder::with(&(scenario(REVERSE, RNN, "momentum: 0.9") + "probes: [abz]"));
    folder.run("check s.yaml").ok().says(&["train.momentum has no effect", "probes.0", "<unk>"]);
    assert_eq!(folder.run("check s.yaml --set train.optimizer=sgd --set probes=[ab]").ok().stderr, "");
}

#[test]
fn set_is_the_same_as_writing_it() {
    let folder = Folder::with(BLOCKS);
    let written = scenario("kind: copy, length: [2, 3]", "kind: transformer, heads: 2", "steps: 3") + "seed: 7";
    let settings = "--set 'task.length=[2, 3]' --set model.kind=transformer --set model.heads=2 --set seed=7";
    let set = folder.train(&format!("s.yaml {settings} --set train.steps=9 --set train.steps=3"));
    assert_eq!(set.losses(), folder.write("written.yaml", written).train("written.yaml").losses());
    folder.run("check s.yaml --set train.stpes=1").refused(&["--set", "`steps`"]);
    folder.run("check s.yaml --set train.steps").refused(&["KEY=VALUE"]);
}

#[test]
fn a_variant_trains_as_it_would_alone() {
    let variants = format!("variants:\n  plain: {{model: {{score: none}}}}\n  other: {{model: {{{TRANSFORMER}}}}}");
    let folder = Folder::with(&(scenario(REVERSE, RNN, "steps: 3") + &variants));
    let alone = [&format!("{RNN}, score: none"), TRANSFORMER]
        .map(|model| Folder::with(&scenario(REVERSE, model, "steps: 3")).train("s.yaml").losses());
    assert_eq!(folder.train("s.yaml").losses(), alone.concat());
    assert_eq!(folder.train("s.yaml --variant other").losses(), alone[1]);
    assert_eq!(folder.train("s.yaml").last("done")["variant"], "other");
    folder.run("train s.yaml --variant plian").refused(&["did you mean `plain`"]);
    folder.run("check s.yaml --set model.score=general").says(&["does not reach the variant `plain`"]);
}

#[test]
fn variants_with_one_valid_length_share_their_validation_examples() {
    let task = "kind: copy, valid_length: [6, 9], valid_size: 20";
    let folder = Folder::with(&(scenario(task, RNN, "") + "variants: {a: {}, b: {task: {length: [2, 3]}}}"));
    assert_eq!(validation_pairs(&folder, "s.yaml --variant a"), validation_pairs(&folder, "s.yaml --variant b"));
}
