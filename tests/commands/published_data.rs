//! Data in the layouts that it is published in: read right, or with the setting named that settles it.

use std::collections::BTreeMap;
use std::io::Write;

use serde_json::{Value, json};

use crate::common::{Folder, project, typed};
use crate::support::{Unzipped, validation_pairs};

const OTTER: [&str; 2] = ["the otter paints the fence", "la loutre peint la clôture"];

fn holding(data: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::empty();
    folder.write("data.txt", data);
    folder
}

#[track_caller]
fn first_examples(folder: &Folder, arguments: &str) -> Value {
    folder.json(&format!("check {arguments}"))["variants"][0]["first_examples"].clone()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_brought_file_is_read_right_or_names_its_setting() {
    let folder = Folder::copy_of("tests/inputs/brought");
    let expected = std::fs::read(project("tests/inputs/brought.expected.json")).unwrap();
    let expected: BTreeMap<String, Value> = serde_json::from_slice(&expected).unwrap();
    assert_eq!(expected.len(), folder.names().len());
    for (name, wanted) in expected {
        let bare = folder.run(&format!("check {name} --json"));
        let said = bare.stderr.replace(&name, "").to_lowercase();
        let is_right = |found: &Value| {
            let found = &found["variants"][0];
            let has_token = |token| typed::<Vec<Value>>(&found["source_vocabulary"]).contains(token);
            (&found["train_examples"], &found["first_examples"]) == (&wanted["count"], &wanted["first"])
                && wanted.get("token").is_none_or(has_token)
        };
        if let Some(word) = wanted["refused"].as_str() {
            assert!(said.contains(word), "{name}: {said}");
            bare.status(2);
        } else if let Some(setting) = wanted["set"].as_str() {
            let key = setting.split('=').next().unwrap();
            assert!(is_right(&bare.lines()[0]) || said.contains(key), "{name} does not name {key}: {said}");
            assert!(is_right(&folder.json(&format!("check {name} --set '{setting}'"))), "{name}");
        } else {
            assert!(is_right(&bare.lines()[0]), "{name}: {}", bare.stdout);
        }
    }
}

#[test]
fn other_files_of_those_kinds_just_open() {
    let user = |text: &str| json!({"role": "user", "content": text});
    let assistant = |text: &str| json!({"role": "assistant", "content": [{"type": "text", "text": text}]});
    let turns = json!([{"role": "system", "content": "Translate."}, user("cat"), assistant("chat"), user("dog"), assistant("chien")]);
    for data in [
        "#separator:Pipe\n#guid column:1\n#tags column:4\nx;1|cat|chat|a b\ny,2|dog|chien|a\n",
        "#separator:Semicolon\n#columns:Deck;Target;Source\nA;chat;cat\nA;chien;dog\n",
        "\u{FEFF}sep=|\r\ncat|chat\r\ndog|chien\r\n",
        "\"front\" \"back\"\n\"1\" \"cat\" \"chat\"\n\"2\" \"dog\" \"chien\"\n",
        "front,back\n1,cat,chat\n2,dog,chien\n",
        "{\n  \"cat\": \"chat\",\n  \"dog\": [\"chien\"]\n}\n",
        r#"{"en": ["cat", "dog"], "fr": ["chat", "chien"]}"#,
        r#"{"0": {"7": "cat", "3": "dog"}, "1": {"3": "chien", "7": "chat"}}"#,
        r#"{"0": {"a": "cat", "b": "chat"}, "1": {"b": "chien", "a": "dog"}}"#,
        &json!({"id": 7, "messages": turns}).to_string(),
        &format!("{turns:#}"),
    ] {
        let wanted = json!([["cat", "chat"], ["dog", "chien"]]);
        assert_eq!(first_examples(&holding(data), "data.txt"), wanted, "{data}");
        assert_eq!(first_examples(&holding(gzipped(data.as_bytes())), "data.txt"), wanted, "{data}");
    }
    assert_eq!(first_examples(&holding(r#"["ada", "bo", "cy"]"#), "data.txt"), json!(["ada", "bo", "cy"]));
    let marked = holding("<start> The cat . <end>\t<start> Le chat . <end>\n").json("check data.txt");
    assert_eq!(
        typed::<Vec<String>>(&marked["variants"][0]["target_vocabulary"])[4..],
        [".", "<end>", "<start>", "Le", "chat"]
    );
}

#[test]
fn the_advice_in_a_message_works_as_it_is_printed() {
    let folder = Folder::copy_of("tests/inputs/brought");
    for (name, wanted) in [
        ("sentence-ids.tsv", OTTER),
        ("id-key.jsonl", OTTER),
        ("unlisted-header.tsv", OTTER),
        ("korean-sheet.csv", ["수달이 울타리를 칠한다", OTTER[0]]),
        ("tags-last.tsv", ["blick V;PST", "blicked"]),
        ("instruction.json", ["Write it backwards. plum", "mulp"]),
        ("word-then-sounds.dict", ["blick", "B L IH1 K"]),
    ] {
        let said = folder.run(&format!("check {name}")).stderr;
        let flag = said.split('`').find(|code| code.starts_with("--set ")).unwrap_or_else(|| panic!("{name}: {said}"));
        assert_eq!(first_examples(&folder, &format!("{name} {flag}"))[0], json!(wanted), "{name} {flag}");
        // `show` prints the setting too.
        folder.write("s.yaml", folder.run(&format!("show {name} {flag}")).ok().stdout);
        assert_eq!(first_examples(&folder, "s.yaml")[0], json!(wanted), "{name} {flag}");
    }
    // As a shell leaves it, with no quotes.
    assert_eq!(first_examples(&folder, "triple-bar.txt --set 'task.separator=|||'")[0], json!(OTTER));
    assert_eq!(
        first_examples(&folder, "in-out.txt --set 'task.separator= OUT: '")[0],
        json!(["IN: hop once", "DO_HOP"])
    );
    let said = folder.run("check subwords.tsv --set task.tokens=characters --set train.steps=7").ok().stderr;
    assert!(said.contains("characters → characters") && !said.contains("400 steps"), "{said}");
}

#[test]
fn what_is_shown_is_trained_on_and_is_as_it_was_read() {
    let rows: Vec<[String; 2]> = (0..40).map(|n| [format!("The Cat, no. {n}!"), format!("Le Chat {n}")]).collect();
    let folder = holding(rows.iter().map(|row| row.join("\t") + "\tCC-BY\n").collect::<String>());
    let what = "data.txt --set task.valid=0.8 --set task.tokens=words";
    let held = validation_pairs(&folder, what);
    let is_trained = |row: &&[String; 2]| !held.iter().any(|(_, target)| *target == row[1].to_lowercase());
    let wanted: Vec<&[String; 2]> = rows.iter().filter(is_trained).take(3).collect();
    assert_eq!(first_examples(&folder, what), json!(wanted));
    let trained = folder.run(&format!("train {what} --set train.steps=1")).ok();
    trained.prints(&[&wanted[0].join(" → ")]).says(&["left out column 2 (\"CC-BY\")", "columns=[[0, 2], 1]"]);
}

#[test]
fn a_senseless_pick_is_refused_until_it_is_asked_for() {
    let folder = Folder::copy_of("tests/inputs/brought");
    folder.run("check korean-sheet.csv").refused(&[
        "handful of labels",
        "분야",
        "화자",
        "번역문",
        "columns=[원문, 번역문]",
    ]);
    folder.run("check sentence-ids.tsv").refused(&["holds ids", "4107", "columns=[1, 3]"]);
    folder
        .run("check sentence-ids.tsv --set task.columns=[0,1]")
        .ok()
        .says(&["left out column 2", "left out column 3"]);
    let repeated =
        ["Va !", "Marche.", "En route !", "Bouge !", "File !", "Pars."].map(|way| format!("Go.\t{way}\tby {way}\n"));
    holding(repeated.concat()).run("check data.txt").ok();
}

#[test]
fn packed_files_keep_to_the_limit_and_damage_is_named() {
    let mib = gzipped(&b"a\tb\n".repeat(1 << 18));
    holding(mib.repeat(129)).run_capped("check data.txt").refused(&["unpacks to more than", "128 MiB"]);
    holding(&mib[..mib.len() / 2]).run("check data.txt").refused(&["damaged gzip"]);
    let workbook = Unzipped::of(std::fs::read(project("tests/inputs/brought/workbook.xlsx")).unwrap());
    let with_sheet = |sheet: Vec<u8>| {
        let mut workbook = workbook.clone();
        workbook.0.insert("xl/worksheets/sheet1.xml".into(), sheet);
        holding(workbook.zipped())
    };
    with_sheet(vec![b' '; 129 << 20]).run_capped("check data.txt").refused(&["unpacks to more than"]);
    let far_corners = r#"<worksheet><sheetData><row r="2"><c r="B2"><v>0.30000000000000004</v></c><c r="C2" t="b"><v>1</v></c></row>
        <row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData></worksheet>"#;
    assert_eq!(first_examples(&with_sheet(far_corners.into()), "data.txt"), json!([["0.3", "TRUE"]]));
}

#[test]
fn a_run_of_an_older_format_keeps_the_rows_that_it_was_trained_on() {
    for format in [1, 2] {
        keeps_its_rows(&Folder::copy_of(&format!("tests/fixtures/format-{format}/read-otherwise")));
    }
}

fn keeps_its_rows(folder: &Folder) {
    let trained_on: BTreeMap<String, Vec<(String, String)>> =
        serde_json::from_slice(&folder.read("pairs.json")).unwrap();
    for (run, pairs) in trained_on {
        assert_eq!(validation_pairs(folder, &run), pairs, "{run}");
        assert_eq!(folder.run(&format!("inspect {run} --step 2")).ok().stderr, "", "{run} drifts");
        folder.run(&format!("train {run} --set train.steps=4 --save new-{run}")).ok();
        assert_eq!(validation_pairs(folder, &format!("new-{run}")), pairs, "{run}, saved again");
    }
}

#[test]
fn a_saved_run_has_its_rows_and_never_reads_its_file_again() {
    let folder = holding("ab\tba\naab\tbba\n");
    folder.run("train data.txt --set train.steps=1 --save run.attn").ok();
    let mut run = Unzipped::of(folder.read("run.attn"));
    run.rewrite("files/0", b"\xFF no reader takes this".to_vec());
    assert_eq!(first_examples(folder.write("run.attn", run.zipped()), "run.attn")[0], json!(["ab", "ba"]));
}
