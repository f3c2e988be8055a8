//! The shape of the source: what may import what.

use std::collections::{BTreeMap, BTreeSet};

use crate::common::{names_in, project};

/// A folder uses only those before it.
const ORDER: [&str; 20] = [
    "language",
    "tensor",
    "nn",
    "tokens",
    "generate",
    "inspect",
    "scenario",
    "pretrained",
    "recording",
    "task",
    "train",
    "run",
    "lesson",
    "exercise",
    "controller",
    "ui",
    "export",
    "terminal",
    "cli",
    "workbench",
];

/// A slide names a view, and the one list of views stands with them.
const ALLOWED: (&str, &str) = ("src/scenario/mod.rs", "ui::ViewName");

/// Every source file under a folder, tests aside, with its text.
fn sources(folder: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for name in names_in(folder).into_iter().filter(|name| !name.starts_with("tests")) {
        let path = format!("{folder}/{name}");
        if project(&path).is_dir() {
            found.extend(sources(&path));
        } else if name.ends_with(".rs") {
            let text = std::fs::read_to_string(project(&path)).unwrap();
            found.push((path, text.split("#[cfg(test)]\nmod tests {").next().unwrap().into()));
        }
    }
    found
}

fn module_of(path: &str) -> Vec<&str> {
    path.trim_end_matches(".rs").split('/').skip(1).filter(|part| *part != "mod").collect()
}

/// Every path that starts at `crate` or `super`, from the crate's root, with braces multiplied out.
fn imports(path: &str, text: &str) -> Vec<String> {
    let code: Vec<&str> = text.lines().map(|line| line.split("//").next().unwrap()).collect();
    let spaced = ["::", "{", "}", ",", ";", "(", ")", "<", ">", "&", "[", "!", "."]
        .iter()
        .fold(code.join(" "), |code, sign| code.replace(sign, &format!(" {sign} ")));
    let mut words = spaced.split_whitespace().peekable();
    let mut found = Vec::new();
    while let Some(&word) = words.peek() {
        if matches!(word, "crate" | "super") {
            follow(&mut words, module_of(path), &mut found);
        } else {
            words.next();
        }
    }
    found
}

type Words<'a> = std::iter::Peekable<std::str::SplitWhitespace<'a>>;

fn follow<'a>(words: &mut Words<'a>, mut path: Vec<&'a str>, found: &mut Vec<String>) {
    while let Some(word) = words.next() {
        match word {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            "{" => {
                while words.next_if_eq(&"}").is_none() {
                    follow(words, path.clone(), found);
                    while words.next_if(|word| !matches!(*word, "," | "}")).is_some() {}
                    words.next_if_eq(&",");
                }
                return;
            }
            name => path.push(name),
        }
        if words.next_if_eq(&"::").is_none() {
            break;
        }
    }
    found.push(path.join("::"));
}

#[test]
fn imports_are_found_however_they_are_written() {
    let text =
        "use crate::{ui, run::{Run as R, file}};\nuse super::super::cli; // crate::not\nlet x = crate::nn::f(1);";
    assert_eq!(imports("src/task/order.rs", text), ["ui", "run::Run", "run::file", "cli", "nn::f"]);
    assert_eq!(imports("src/task/mod.rs", "use super::ui::Pen;"), ["ui::Pen"]);
}

#[test]
fn no_folder_uses_one_after_it() {
    for folder in names_in("src").into_iter().filter(|name| !name.ends_with(".rs")) {
        let place = ORDER.iter().position(|known| *known == folder).unwrap_or_else(|| panic!("{folder} has no place"));
        for (path, text) in sources(&format!("src/{folder}")) {
            for import in imports(&path, &text).iter().filter(|import| (&path[..], &import[..]) != ALLOWED) {
                assert!(!ORDER[place + 1..].contains(&import.split("::").next().unwrap()), "{path} uses {import}");
            }
        }
    }
}

#[test]
fn the_terminal_code_has_no_import_circle() {
    let part = |path: &[&str]| path.get(1).unwrap_or(&"mod").to_string();
    let parts: BTreeSet<String> = sources("src/terminal").iter().map(|(path, _)| part(&module_of(path))).collect();
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (path, text) in sources("src/terminal") {
        let own = part(&module_of(&path));
        let used = uses.entry(own.clone()).or_default();
        for import in imports(&path, &text).iter().filter(|import| import.starts_with("terminal")) {
            let other = part(&Vec::from_iter(import.split("::")));
            // `mod.rs` stands on top of all the others.
            assert!(parts.contains(&other), "{path} uses {import}");
            used.extend((other != own).then_some(other));
        }
    }
    while let Some(leaf) = uses.keys().find(|&part| uses[part].iter().all(|used| !uses.contains_key(used))).cloned() {
        uses.remove(&leaf);
    }
    assert!(uses.is_empty(), "{uses:?}");
}

#[test]
fn no_two_files_import_each_other() {
    let files: Vec<_> = sources("src").into_iter().filter(|(path, _)| !path.contains("tests")).collect();
    let imported = |(path, text): &(String, String)| (module_of(path).join("::"), imports(path, text));
    let all: BTreeMap<String, Vec<String>> = files.iter().map(imported).collect();
    // A folder's `mod.rs` passes on names from its files.
    let home = |import: &String| {
        let (folder, name) = import.rsplit_once("::")?;
        let passed_on = |(path, text): &(String, String)| {
            let line =
                text.split("pub use ").skip(1).filter_map(|rest| rest.split_once(';')).map(|(line, _)| line).find(
                    |line| {
                        line.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                            .skip(1)
                            .any(|word| word == name)
                    },
                );
            line.filter(|_| module_of(path).join("::") == folder)
                .map(|line| format!("{folder}::{}", &line[..line.rfind("::").unwrap()]))
        };
        Some(import.clone())
            .filter(|own| all.contains_key(own))
            .or_else(|| files.iter().find_map(passed_on))
            .or(Some(folder.into()))
    };
    let is_a_folder = |module: &str| all.keys().any(|other| other.starts_with(&format!("{module}::")));
    let edges: BTreeSet<(String, String)> = all
        .iter()
        .flat_map(|(own, imports)| imports.iter().filter_map(home).map(move |other| (own.clone(), other)))
        .filter(|(own, other)| own != other && !is_a_folder(own) && !is_a_folder(other))
        .collect();
    assert!(
        edges.contains(&("nn::pass".into(), "nn::hooks".into()))
            && edges.contains(&("run::changes".into(), "run::branch".into()))
    );
    let circles: Vec<_> = edges.iter().filter(|(own, other)| edges.contains(&(other.clone(), own.clone()))).collect();
    assert!(circles.is_empty(), "{circles:?}");
}
