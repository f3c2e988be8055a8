//! The built-in scenarios: listed, shown, and true.

use serde_json::Value;

use crate::common::{Folder, names_in, project, typed};

fn listed() -> Vec<Value> {
    typed(&Folder::empty().json("list"))
}

#[test]
fn list_and_show_give_every_file_of_the_course() {
    let (folder, listed) = (Folder::empty(), listed());
    assert_eq!((listed.len(), &listed[0]["name"]), (names_in("scenarios").len(), &"meaning".into()));
    for scenario in listed {
        let [name, title, about] = ["name", "title", "about"].map(|key| typed::<String>(&scenario[key]));
        assert!(!title.is_empty() && !about.is_empty(), "{name}");
        folder.run("list").ok().prints(&[&name, &title]);
        let written = std::fs::read_to_string(project(&format!("scenarios/{name}.yaml"))).unwrap();
        assert_eq!(folder.run(&format!("show {name}")).ok().stdout, written);
    }
}

/// This trains the whole course, a lesson on each core.
#[test]
fn every_lesson_has_its_shape_and_its_claims_hold() {
    let waiting = std::sync::Mutex::new(listed().into_iter());
    let next = || waiting.lock().unwrap().next();
    let take_lessons = || std::iter::from_fn(next).filter_map(|lesson| fault_of(lesson["name"].as_str()?)).collect();
    let failures: Vec<Vec<String>> = std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(8);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(take_lessons)).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    });
    assert!(failures.concat().is_empty(), "{}", failures.concat().join("\n"));
}

fn fault_of(name: &str) -> Option<String> {
    let folder = Folder::empty();
    let scenario: Value = serde_yaml::from_str(&folder.run(&format!("show {name}")).ok().stdout).unwrap();
    let slides = scenario["lesson"].as_array().map_or(&[][..], Vec::as_slice);
    let has = |key: &str| slides.iter().any(|slide| slide[key].is_object() || slide[key][0].is_object());
    if !((5..=12).contains(&slides.len()) && has("ask") && has("claims")) {
        return Some(format!("{name} needs 5 to 12 slides, a question and a claim"));
    }
    // `.ci/run` verifies those that need a download.
    let verified =
        (scenario["model"]["kind"] != "pretrained").then(|| folder.run(&format!("verify {name} --threads 1")))?;
    (verified.status != Some(0)).then(|| format!("{name}:\n{}{}", verified.stdout, verified.stderr))
}

#[test]
fn no_position_is_right_too_often_and_every_wrong_choice_has_its_reason() {
    let mut positions = Vec::new();
    for name in names_in("scenarios") {
        let scenario: Value =
            serde_yaml::from_slice(&std::fs::read(project("scenarios").join(&name)).unwrap()).unwrap();
        let slides = scenario["lesson"].as_array().unwrap();
        assert!(slides.iter().any(|slide| slide["recap"].is_string()), "{name}");
        for ask in slides.iter().map(|slide| &slide["ask"]).filter(|ask| ask.is_object()) {
            assert!(ask["when"] == "after" || !ask["step"].is_null(), "{name}: not over its own picture: {ask}");
            assert_eq!(ask["choices"].is_array(), ask["why_not"].is_array(), "{name}: {ask}");
            positions.extend(ask["answer"].as_u64());
        }
    }
    for position in 0..9 {
        let right = positions.iter().filter(|&&answer| answer == position).count();
        assert!(right * 5 <= positions.len() * 2, "choice {position} is right in {right} of {}", positions.len());
    }
}
