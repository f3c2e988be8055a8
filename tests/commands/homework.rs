//! Homework's file and its marks, and the lesson as a page. `src/terminal/tests/homework.rs` has the whole week.

use serde_json::json;

use crate::common::Folder;
use crate::support::{REVERSE, RNN, Unzipped, scenario};

const LESSON: &str = r#"title: "<script>alert(1)</script> & co"
lesson:
  - {title: "</section><b>", say: "Watch <i>this</i>: ${loss}."}
  - step: 4
    ask: {question: "Which <one>?", choices: ["=1+1", "<u>other"], answer: 1, because: SECRET because, why_not: [SECRET not]}
    say: SECRET after
    recap: SECRET recap
    claims: [{measure: loss, below: 77.125}] # SECRET comment
  - ask: {question: How many?, number: 31337}
"#;

fn folder() -> Folder {
    Folder::with(&(scenario(REVERSE, RNN, "steps: 4") + LESSON))
}

fn assignment(folder: &Folder) -> String {
    let shown = folder.run("show work.attn").ok().stdout;
    crate::common::typed(&serde_yaml::from_str::<serde_json::Value>(&shown).unwrap()["homework"])
}

#[test]
fn no_answer_is_anywhere_in_the_homework() {
    let folder = folder();
    folder.run("assign s.yaml work.attn").ok();
    for (entry, bytes) in Unzipped::of(folder.read("work.attn")).0 {
        let text = String::from_utf8_lossy(&bytes);
        assert!(["SECRET", "31337", "77.125", "answer:"].iter().all(|word| !text.contains(word)), "{entry}: {text}");
    }
    folder.run("assign work.attn again.attn").refused(&["homework already"]);
}

#[test]
fn names_and_answers_stay_text_and_a_bad_file_stops_nothing() {
    let folder = folder();
    folder.run("assign s.yaml work.attn").ok();
    let id = assignment(&folder);
    let hand_in = |file: &str, id: &str, name: &str, when: &str, choice: usize| {
        let answers = json!([{"slide": 1, "given": "", "choice": choice}, {"slide": 2, "given": "31337"}]);
        let own = json!({"attnlab_submission": 1, "assignment": id, "title": "t", "name": name, "submitted": when, "answers": answers});
        folder.write(&format!("in/{file}.json"), own.to_string());
    };
    hand_in("a", &id, "=cmd()", "1", 0);
    hand_in("b", &id, "김민준", "2", 1);
    hand_in("c", &id, "김민준", "1", 0);
    hand_in("d", "0", "Other", "1", 1);
    let done = folder.write("in/e.json", "{").run("marks s.yaml in").ok().says(&[
        "c.json is left out",
        "d.json",
        "another assignment",
        "e.json is damaged",
    ]);
    assert_eq!(
        done.stdout,
        "\u{FEFF}name,score,2. Which <one>?,3. How many?\n'=cmd(),1,'=1+1,31337\n김민준,2,<u>other,31337\n"
    );
    done.says(&["hard: 1 of 2", "\"=1+1\" drew 1 answer"]);
}

#[test]
fn the_slides_load_nothing_and_their_text_stays_text() {
    let folder = folder();
    folder.run("export s.yaml page.html --slides").ok();
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    for markup in [
        "<script>alert",
        "<i>this",
        "<u>other",
        "</section><b>",
        "<one>",
        "${loss}",
        " src=",
        "<link",
        "@import",
        "url(http",
    ] {
        assert!(!page.contains(markup), "{markup}");
    }
    assert!(page.contains("&lt;script&gt;alert(1)") && page.contains("<svg"));
}
