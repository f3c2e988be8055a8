//! Files that are easy to read as something that their users do not mean.

use serde_json::{Value, json};

use crate::common::{Folder, project};
use crate::support::{RNN, validation_pairs};

#[track_caller]
fn examples(folder: &Folder, arguments: &str) -> Value {
    folder.json(&format!("check {arguments}"))["variants"][0]["first_examples"].clone()
}

fn holding(data: &str) -> Folder {
    let folder = Folder::empty();
    folder.write("data.txt", data);
    folder
}

#[test]
fn each_is_read_as_it_is_meant() {
    let folder = Folder::copy_of("tests/inputs/misread");
    let pairs = [
        "hidden-sheet.xlsx",
        "later-sheet.xlsx",
        "chart-first.xlsx",
        "first-record-short.jsonl",
        "anki-html.txt",
        "wordy-header.csv",
    ];
    for name in pairs {
        assert_eq!(examples(&folder, name)[0], json!(["garden", "jardin"]), "{name}");
    }
    assert_eq!(examples(&folder, "hash-row.tsv")[0], json!(["#garden: tag", "jardin"]));
    assert_eq!(examples(&folder, "prose.txt")[0], "When the rain stopped, we walked to the harbour.");
    assert_eq!(examples(&folder, "dialogue.txt")[0], "\"Is it far?\" asked the boy, who was tired.");
    folder.run("check later-sheet.xlsx").ok().says(&["`Lexicon` is read"]);
    folder.run("check formulas.xlsx").refused(&["formula with no stored value", "row 1"]);
}

#[test]
fn a_workbooks_numbers_are_as_they_are_shown() {
    let folder = Folder::empty();
    folder.write("data.xlsx", std::fs::read(project("tests/inputs/shown.xlsx")).unwrap());
    let shown: Vec<String> = validation_pairs(&folder, "data.xlsx").into_iter().map(|(_, target)| target).collect();
    assert_eq!(shown, ["007", "2025-09-20", "50%", "01:30", "0.3", "12.5%", "26:05"]);
}

#[test]
fn small_flaws_change_no_pair() {
    for data in [
        "cat\r\tchat\ndog\tchien\nox\tboeuf\n",
        "cat\tchat\r\r\ndog\tchien\r\r\nox\tboeuf\r\r\n",
        "cat\tchat\rdog\tchien\rox\tboeuf\n",
        "#note: by me, today, for class\ncat,chat\ndog,chien\nox,boeuf\n",
        "# source\ttarget\ncat\tchat\ndog\tchien\nox\tboeuf\n",
        "Sentence (English);Sentence (French)\ncat;chat\ndog;chien\nox;boeuf\n",
        "target_text,source_text\nchat,cat\nchien,dog\nboeuf,ox\n",
        "cat, chat\ndog, chien\nox, boeuf\n",
        "#html:true\n<div>cat</div>[sound:cat.mp3]\tchat&nbsp;\ndog<br>\t<i>chien</i>\no<b>x</b>\tboeuf\n",
        r#"{"0": {"b": "seul"}, "1": {"a": "cat", "b": "chat"}, "2": {"a": "dog", "b": "chien"}, "3": {"b": "boeuf", "a": "ox"}}"#,
    ] {
        let wanted = json!([["cat", "chat"], ["dog", "chien"], ["ox", "boeuf"]]);
        assert_eq!(examples(&holding(data), "data.txt"), wanted, "{data:?}");
    }
}

#[test]
fn what_is_in_doubt_is_said() {
    for (data, said) in [
        ("#note: by me\ncat\tchat\ndog\tchien\n", "skipped 1 line of comment"),
        ("#note: by me,today\ncat,chat\ndog,chien\n", "line 1 starts with #"),
        ("Spoken English,Written German\ncat,Katze\ndog,Hund\n", "looks like a header"),
        ("cat<br>\tchat\ndog\tchien\n", "HTML"),
    ] {
        holding(data).run("check data.txt").ok().says(&[said]);
    }
}

#[test]
fn a_block_makes_a_bare_file_one_text() {
    let folder = holding(&"to be,or not\n".repeat(9));
    assert_eq!(examples(&folder, "data.txt --set task.block=8")[0], "to be,or not");
}

#[test]
fn a_name_opens_whether_its_accents_are_composed_or_apart() {
    let names = ["caf\u{E9}/\u{D55C}.tsv", "cafe\u{301}/\u{1112}\u{1161}\u{11AB}.tsv"];
    for (stored, typed) in names.iter().flat_map(|stored| names.map(|typed| (stored, typed))) {
        let folder = Folder::with(&format!("task: {{kind: pairs, file: {typed}}}\nmodel: {{{RNN}}}"));
        folder.write(stored, "cat\tchat\n").run("check s.yaml").ok();
        assert_eq!(examples(&folder, typed), json!([["cat", "chat"]]));
    }
}

#[test]
fn millions_of_blank_lines_or_of_columns_take_little_memory() {
    let folder = holding(&format!("ab\tba\n{}aab\tbba\n", "\n".repeat(20_000_000)));
    let capped = |arguments: &str| folder.run_under("-d 300000", arguments);
    capped("train data.txt --set train.steps=1 --save run.attn").ok();
    folder.write("in.txt", format!("ab{}", "\n".repeat(3_000_000)));
    assert_eq!(capped("generate run.attn --inputs in.txt").ok().stdout.lines().count(), 3_000_000);
    for cells in ["{\"0\":1}", "[1,2]"] {
        let columns: Vec<String> = (0..3_000_000).map(|column| format!("\"c{column}\":{cells}")).collect();
        folder.write("wide.json", format!("{{{}}}", columns.join(",")));
        capped("check wide.json --set task.columns=[c0,c1]").ok();
    }
    folder.write("long.txt", "ab ".repeat(17_000_000));
    capped("generate run.attn --inputs long.txt").ok().says(&["line 1", "the limit is 1.00 MiB"]);
}
