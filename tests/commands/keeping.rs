//! Work is never lost or silently replaced.

use crate::common::{Folder, names_in};
use crate::support::{REVERSE, RNN, Unzipped, scenario};

#[test]
fn a_variant_that_was_not_picked_blocks_nothing_and_an_error_names_its_own() {
    let variants = "variants:
  typo: {modle: {}}
  huge: {train: {batch: 100000000}}
  short: {model: {kind: transformer, positions: learned, max_positions: 3}}
  sound: {}";
    let folder = Folder::with(&(scenario(REVERSE, RNN, "steps: 3") + variants));
    folder.train("s.yaml --variant sound --save run.attn").says(&["`huge` is left out"]);
    assert_eq!(folder.json("inspect run.attn")["step"], 3);
    folder.run("check s.yaml --variant sound").ok();
    for name in ["typo", "huge", "short"] {
        folder.run(&format!("train s.yaml --variant {name}")).refused(&[&format!("in the variant `{name}`")]);
    }
}

#[test]
fn saving_over_another_run_keeps_that_under_recent() {
    let folder = Folder::with(&scenario(REVERSE, RNN, "steps: 3"));
    let recent = || std::fs::read_dir(folder.path("home/recent")).into_iter().flatten().map(|one| one.unwrap().path());
    folder.train("s.yaml --save run.attn");
    folder.train("run.attn --set train.steps=5 --save run.attn");
    assert_eq!(recent().count(), 0, "going on with a run replaces nothing");
    let old = folder.read("run.attn");
    folder.train("s.yaml --set seed=1 --save run.attn").says(&["is kept as"]);
    assert!(recent().map(|path| std::fs::read(path).unwrap()).eq([old]));
}

#[test]
fn a_run_with_notes_outlasts_newer_ones_without() {
    let folder = Folder::with(&scenario(REVERSE, RNN, "steps: 1"));
    folder.train("s.yaml --save run.attn");
    let mut noted = Unzipped::of(folder.read("run.attn"));
    noted.edit_manifest(|manifest| manifest["journal"]["notes"] = serde_json::json!([{"step": 1, "text": "mine"}]));
    folder.write("home/recent/noted.attn", noted.zipped());
    for _ in 0..22 {
        folder.train("s.yaml --save run.attn");
    }
    let kept = names_in(folder.path("home/recent").to_str().unwrap());
    assert!(kept.len() == 20 && kept.contains(&"noted.attn".into()), "{kept:?}");
}

#[test]
fn an_export_never_overwrites_what_the_run_was_made_from() {
    let folder = Folder::with(&scenario("kind: pairs, file: words.csv, valid: 0", RNN, "steps: 2"));
    folder.write("words.csv", "one,un\ntwo,deux\n").train("s.yaml --save words.attn");
    folder.write("elsewhere/copy.csv", folder.read("words.csv")).write("words.csv", "one,un\nsix,six\n");
    for name in ["words.csv", "elsewhere/copy.csv"] {
        folder.run(&format!("export words.attn {name}")).refused(&["own files"]);
    }
    folder.run("export words.attn curves.csv").ok();
}

#[cfg(unix)]
#[test]
fn a_failed_write_ends_with_status_1_and_one_message() {
    let folder = Folder::with(&scenario(REVERSE, RNN, "steps: 2"));
    let failed = folder.run_under("-f 8", "train s.yaml --save run.attn").status(1).says(&["cannot write run.attn"]);
    assert_eq!(failed.stderr.trim().lines().count(), 1, "{}", failed.stderr);
    assert_eq!(folder.names(), ["s.yaml"]);
}

#[test]
fn answers_kept_by_their_wording_find_their_slide() {
    let folder = Folder::copy_of("tests/inputs/heavy");
    folder.train("same-question-twice.yaml --save run.attn");
    let mut old = Unzipped::of(folder.read("run.attn"));
    old.edit_manifest(|manifest| {
        manifest["format"] = 1.into();
        manifest["journal"]["answers"] = serde_json::json!({"Is this model broken?": "Sound"});
    });
    folder.write("old.attn", old.zipped()).run("export old.attn report.html").ok();
    assert!(String::from_utf8(folder.read("report.html")).unwrap().contains("<td>Sound ✓</td><td>Sound</td>"));
}

#[test]
fn json_may_spell_an_emoji_as_two_escapes_and_excel_is_told_the_encoding() {
    let json = r#"{"title": "\ud83d\ude00 \\ud83d\u00e9", "task": {"kind": "copy"}, "model": {"kind": "rnn"},
        "train": {"steps": 1}, "variants": {"\ud55c": {}}}"#;
    let folder = Folder::with(json);
    assert_eq!(folder.json("check s.yaml")["title"], "😀 \\ud83dé");
    folder.run("export s.yaml curves.csv").ok();
    assert!(folder.read("curves.csv").starts_with("\u{FEFF}variant,".as_bytes()));
}
