//! The command line itself.

use crate::common::Folder;
use crate::support::{REVERSE, TRANSFORMER, scenario};

#[test]
fn bad_usage_gets_status_2_and_a_hint() {
    let folder = Folder::with("model: {kind: worked, inputs: [[1, 0], [0, 1]]}");
    folder.run("train datse").refused(&["did you mean `dates`"]);
    folder.run("show datse").refused(&["did you mean `dates`"]);
    folder.run("train missing.yaml").refused(&["cannot read missing.yaml"]);
    folder.run("train s.yaml").refused(&["nothing to train", "attnlab inspect"]);
    folder.run("train s.yaml --sav r.attn").refused(&["--save"]);
    folder.run("train s.yaml --threads 0").refused(&["--threads"]);
    folder.run("completions cmd").refused(&["bash"]);
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Folder::empty().run(&format!("completions {shell}")).ok().prints(&["attnlab", "inspect", "from-step"]);
    }
}

#[test]
fn inspect_narrows_to_a_head_and_needs_a_target_for_gradients() {
    let folder = Folder::with(&scenario(REVERSE, TRANSFORMER, "steps: 0"));
    let done = folder.run("inspect s.yaml --site cross --layer 1 --head 0").ok().prints(&["cross · layer 1 · head 0"]);
    assert_eq!(done.stdout.matches("· layer").count(), 1);
    folder.run("inspect s.yaml --head 2").refused(&["no head 2"]);
    folder.run("inspect s.yaml --input abc --gradients").refused(&["--target"]);
}

#[test]
fn a_files_control_characters_never_reach_the_terminal() {
    let folder = Folder::empty();
    folder.write("words.tsv", "\x1B[31mred\trouge\x07\n");
    for command in ["check words.tsv", "inspect words.tsv --step 0", "inspect words.tsv --step 0 --mistakes 1"] {
        let done = folder.run(command).ok().prints(&["␛"]);
        assert!(!(done.stdout + &done.stderr).contains(['\x1B', '\x07']), "{command}");
    }
}
