//! The built-in scenarios: listed, shown, and true.

use serde_json::Value;

use crate::common::{Folder, names_in, project, typed};

fn listed() -> Vec<Value> {
    typed(&Folder::empty().json("list"))
}

#[test]
fn list_and_show_give_every_file_of_the_course() {
    let (folder, listed) = (Folder::empty(), listed());
    assert_eq!((listed.len(), &listed[0]["name"]), (names_in("scenarios").len(), &"dates".into()));
    for scenario in listed {
        let [name, title, about] = ["name", "title", "about"].map(|key| typed::<String>(&scenario[key]));
        assert!(!title.is_empty() && !about.is_empty(), "{name}");
        folder.run("list").ok().prints(&[&name, &title]);
        let written = std::fs::read_to_string(project(&format!("scenarios/{name}.yaml"))).unwrap();
        assert_eq!(folder.run(&format!("show {name}")).ok().stdout, written);
    }
}

/// This trains the whole course, so it is the slowest test by far.
#[test]
fn every_lesson_has_its_shape_and_its_claims_hold() {
    let (folder, mut failures) = (Folder::empty(), Vec::new());
    for name in listed().iter().map(|scenario| typed::<String>(&scenario["name"])) {
        let scenario: Value = serde_yaml::from_str(&folder.run(&format!("show {name}")).ok().stdout).unwrap();
        let slides = scenario["lesson"].as_array().map_or(&[][..], Vec::as_slice);
        let has = |key: &str| slides.iter().any(|slide| slide[key].is_object() || slide[key][0].is_object());
        if !((5..=12).contains(&slides.len()) && has("ask") && has("claims")) {
            failures.push(format!("{name} needs 5 to 12 slides, a question and a claim"));
            continue;
        }
        let verified = folder.run(&format!("verify {name}"));
        if verified.status != Some(0) {
            failures.push(format!("{name}:\n{}{}", verified.stdout, verified.stderr));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
