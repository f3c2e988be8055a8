//! The scenarios of tests/inputs/heavy, which strain the limits.

use crate::common::{Done, Folder};
use crate::support::{REVERSE, RNN, Unzipped, scenario};

fn heavy() -> Folder {
    Folder::copy_of("tests/inputs/heavy")
}

fn letters(count: usize) -> String {
    "abcdefgh".chars().cycle().take(count).collect()
}

#[test]
fn one_large_variant_keeps_its_weights_and_the_run_opens_on_it() {
    let folder = heavy();
    folder.write(
        "s.yaml",
        String::from_utf8(folder.read("one-large-variant.yaml"))
            .unwrap()
            .replace("  big:", "  v: {}\n  big:")
            .replace("  v62: {}", ""),
    );
    folder.train("s.yaml --variant big --save run.attn");
    let opened = folder.json("inspect run.attn");
    assert_eq!((&opened["variant"], &opened["step"]), (&"big".into(), &30.into()));
    // Another processor's rounding must not matter.
    folder.run("export run.attn here.safetensors").ok();
    Done::of(folder.command("export run.attn there.safetensors").env("ATTNLAB_KERNELS", "portable")).ok();
    assert!(folder.read("here.safetensors") == folder.read("there.safetensors"));
    assert_eq!(
        Unzipped::of(folder.read("run.attn")).manifest()["branches"][1]["keyframes"]
            .as_array()
            .unwrap()
            .last()
            .unwrap(),
        30
    );
}

#[test]
fn a_long_record_stays_small_and_opens_again() {
    let folder = heavy();
    let trained = folder.train("long-record.yaml --set repeats=1 --set train.steps=200 --save run.attn");
    assert!(trained.events("eval").iter().all(|eval| eval["by_length"][0]["entropy"].is_number()));
    let record = &Unzipped::of(folder.read("run.attn")).0["branches/0/evaluations.json"];
    assert!(record.len() < 12 << 20, "{}", record.len());
    assert_eq!(folder.json("inspect run.attn")["step"], 200);
    folder
        .run("train long-record.yaml --set train.steps=1000000 --save big.attn")
        .refused(&["eval_every", "too much to save"]);
}

#[cfg(unix)]
#[test]
fn more_threads_take_no_more_memory() {
    let script = "ulimit -d 1300000; exec \"$@\"";
    let arguments = "train memory-by-thread.yaml --threads 4 --set task.length=[250,255] --set model.encoder_layers=1";
    Done::of(heavy().program("sh").args(["-c", script, "sh", crate::common::PROGRAM]).args(arguments.split(' '))).ok();
}

#[test]
fn an_input_too_large_for_memory_is_refused_before_it_is_taken() {
    let long = letters(512);
    for command in ["inspect many-heads.yaml", "export many-heads.yaml out.svg"] {
        heavy().run_capped(&format!("{command} --input {long} --target {long}")).refused(&["memory limit"]);
    }
}

#[test]
fn large_outputs_are_streamed_or_drawn_compactly() {
    let folder = heavy();
    let long = letters(512);
    let input = format!("--input {long} --target {long} --set model.heads=2");
    folder.run_under("-d 400000", &format!("inspect long-outputs.yaml {input} --json")).ok().prints(&["answer_key"]);
    folder.run_capped(&format!("export long-outputs.yaml heads.svg --view heads {input}")).ok();
    assert!(folder.read("heads.svg").len() < 2 << 20);
}

#[test]
fn numbers_that_overflow_get_a_message() {
    for command in ["check overflow.yaml", "inspect overflow.yaml --json", "export overflow.yaml out.svg"] {
        heavy().run(command).refused(&["overflowed"]);
    }
}

#[test]
fn what_can_be_refused_before_training_is() {
    let folder = Folder::with(&scenario(REVERSE, RNN, "steps: 10000000"));
    let too_long = format!("inspect s.yaml --input {}", letters(600));
    for (command, cause) in [
        ("inspect s.yaml --head 3", "no head 3"),
        ("inspect s.yaml --input ab --gradients", "--target"),
        (&too_long, "512"),
        ("export s.yaml a.svg --site encoder", "no encoder attention"),
        ("export s.yaml a.svg --input ab --target ba --query 3", "rows 0 to 2"),
    ] {
        folder.run_under("-t 20", command).refused(&[cause]);
    }
    folder.run_under("-t 20", "export s.yaml nowhere/a.svg").status(1).says(&["cannot write"]);
}
