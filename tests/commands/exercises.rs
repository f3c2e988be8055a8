//! What needs no Python. python/tests judges answers.

use crate::common::Folder;

#[test]
fn every_exercise_follows_lessons_that_exist() {
    let folder = Folder::empty();
    let lessons = folder.json("list");
    let exercises = folder.run("exercise --json").ok().lines();
    assert!(exercises.len() >= 10);
    for name in exercises.iter().flat_map(|exercise| exercise["lessons"].as_array().unwrap()) {
        assert!(lessons.as_array().unwrap().iter().any(|lesson| lesson["name"] == *name), "{name}");
    }
}

#[test]
fn a_starter_is_written_once_and_never_over_a_file() {
    let folder = Folder::empty();
    folder.run("exercise multi-head --torch").refused(&["--check multi_head.py"]);
    let starter = String::from_utf8(folder.read("multi_head.py")).unwrap();
    assert!(starter.contains("import torch") && starter.contains("def multi_head(x, w_q, w_k, w_v, w_o, heads):"));
    folder.write("multi_head.py", "mine").run("exercise multi-head").says(&["kept"]);
    assert_eq!(folder.read("multi_head.py"), b"mine");
}

#[test]
fn no_python_gets_one_line() {
    let folder = Folder::empty();
    let done =
        folder.write("a.py", "").run("exercise softmax --check a.py --python ./none").refused(&["install Python"]);
    assert_eq!(done.stderr.lines().count(), 1);
}
