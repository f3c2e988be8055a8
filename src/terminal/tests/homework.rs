//! A week of homework: it is assigned, answered, handed in and marked.

use super::*;
use crate::lesson::homework;
use crate::lesson::submission::Submission;
use crate::run::{self, History, file};

const LESSON: &str = "title: Week one
lesson:
  - {ask: {question: Which?, choices: [left, right], answer: 1, because: It is so.}}
  - {ask: {question: How many?, number: 7}}
  - {ask: {question: Why?}}
";

#[test]
fn three_learners_hand_in_and_nothing_tells_them_what_is_right() {
    let folder = tempfile::tempdir().unwrap();
    let [scenario, work] = ["week.yaml", "week.attn"].map(|name| folder.path().join(name));
    std::fs::write(&scenario, format!("{RNN}{LESSON}")).unwrap();
    let mut run = run::open(&scenario, &[], History::ForSaving).unwrap().run;
    let plan = run.plan.clone();
    run.seek(0, 20).unwrap();
    homework::make(&mut run).unwrap();
    file::save(&mut run, &work).unwrap();

    let mut scores = Vec::new();
    // The second changes an answer, and the third has the first one's name and leaves two open.
    for (name, keys) in [("Ada", "bn7\nn=so it is\n"), ("민준", "ban8\nn=왜\n"), ("Ada", "b")] {
        let mut driver = Driver::open(&work, &[], SMALL);
        let text = driver.shows(" 1/3").press(keys).text();
        assert!(
            !["✓", "✗", "It is so"].iter().any(|sign| text.split_once("Lesson").unwrap().1.contains(sign)),
            "{text}"
        );
        let explorer = driver.app.explorer.as_mut().unwrap();
        let said = explorer.submit(name, folder.path()).unwrap();
        assert_eq!(said.contains("2, 3"), keys == "b", "{said}");
        let handed = Submission::read(&explorer.submitted.as_ref().unwrap().1.path).unwrap();
        assert_eq!(handed.assignment, homework::assignment_id(&plan).unwrap());
        scores.push((
            homework::questions(&plan).filter(|(slide, ask)| handed.is_right(*slide, ask)).count(),
            handed.answers.last().unwrap().given.clone(),
        ));
    }
    assert_eq!(scores, [(2, "so it is".into()), (0, "왜".into()), (1, "right".into())]);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 5);
}
