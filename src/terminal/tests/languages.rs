//! Every catalogue is whole, and what it translates still fits.

use itertools::Itertools;

use crate::language::{self, Language, OF_THIS_TEST};
use crate::lesson::{glossary, translation};
use crate::run::scenario_as_written;
use crate::scenario::built_in::COURSE;

pub(super) fn in_each_language(mut test: impl FnMut(&Language)) {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/language/catalogues");
    for entry in std::fs::read_dir(folder).unwrap() {
        let language = Box::leak(Box::new(Language::new(entry.unwrap().file_name().to_str().unwrap())));
        OF_THIS_TEST.set(Some(language));
        test(language);
    }
    OF_THIS_TEST.set(None);
}

fn sources(folder: &std::path::Path) -> String {
    let read = |path: std::path::PathBuf| match path.extension() {
        _ if path.ends_with("tests") => String::new(),
        None => sources(&path),
        Some(ending) if ending == "rs" => std::fs::read_to_string(path).unwrap(),
        Some(_) => String::new(),
    };
    std::fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap().path())).collect()
}

#[test]
fn the_interface_lacks_no_text_and_keeps_each_placeholder() {
    let source = sources(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let source = regex::Regex::new(r"\\\n\s*").unwrap().replace_all(&source, "");
    let literals = regex::Regex::new(r#"\bt!?\(\s*("(?:[^"\\]|\\.)*")"#).unwrap();
    let typed = literals.captures_iter(&source).map(|found| serde_json::from_str::<String>(&found[1]).unwrap());
    let texts = typed.chain(crate::terminal::commands::all().map(|command| command.does.into())).unique().collect_vec();
    assert!(texts.len() > 500);
    let placeholder = regex::Regex::new(r"\{(\w*)\}").unwrap();
    // `{}` may become `{0}`, for another order of words.
    let names = |text: &str| {
        placeholder
            .captures_iter(text)
            .map(|found| found[1].trim_matches(char::is_numeric).to_string())
            .sorted()
            .collect_vec()
    };
    in_each_language(|language| {
        let missing = texts.iter().filter(|text| !language.interface.0.contains_key(*text)).collect_vec();
        assert!(missing.is_empty(), "{}: {}", language.code, serde_json::json!(missing));
        for (english, own) in &language.interface.0 {
            assert_eq!(names(english), names(own), "{english}");
        }
        for entry in glossary::TERMS.iter() {
            assert!(language.glossary.0.contains_key(&entry.term), "{}", entry.term);
        }
    });
}

/// A slide's English is its translation's key, so a change to it shows here.
#[test]
fn the_core_is_translated_whole_with_its_figures_and_terms() {
    in_each_language(|_| {
        for lesson in COURSE.iter().filter(|lesson| lesson.is_core()) {
            let faults = translation::faults(
                &scenario_as_written(lesson.name.as_ref()).unwrap(),
                &language::of_lesson(lesson.name).unwrap(),
            );
            assert!(faults.is_empty(), "{}: {faults:#?}", lesson.name);
        }
    });
}
