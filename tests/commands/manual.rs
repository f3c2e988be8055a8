//! Every example in README.md and docs/ works.
//!
//! A `yaml` or `text` block after a line that ends in "`name.ext`:" is written to that file. A `yaml` block with a
//! top-level `model:` must pass `check`. Each line of an `sh` block is run, in one folder a page.

use std::path::Path;

use crate::common::{Done, Folder, PROGRAM, names_in, project};

/// Lines for the project's own folder.
const SKIPPED: &[&str] = &["cargo", "python", "pip", "uv ", "git", ".ci", "benches/", "cd "];
const WITHOUT_A_SCREEN: &[&str] = &[
    "exercise",
    "assign",
    "marks",
    "examples",
    "compare",
    "prune",
    "explain",
    "generate",
    "evaluate",
    "list",
    "show",
    "check",
    "train",
    "inspect",
    "export",
    "verify",
    "schema",
    "completions",
    "help",
    "--help",
    "-h",
    "--version",
    "-V",
];

struct Block<'a> {
    language: &'a str,
    file: Option<&'a str>,
    text: String,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut lines, mut before, mut blocks) = (page.lines(), "", Vec::new());
    while let Some(line) = lines.next() {
        if let Some((indent, language)) = line.split_once("```").filter(|(indent, _)| indent.trim().is_empty()) {
            let inside = lines.by_ref().take_while(|line| line.trim() != "```");
            let text = inside.map(|line| line.strip_prefix(indent).unwrap_or(line).to_string() + "\n").collect();
            let named = before.strip_suffix("`:").and_then(|rest| rest.rsplit('`').next());
            blocks.push(Block { language, file: named.filter(|name| name.contains('.') && !name.contains(' ')), text });
        }
        before = if line.trim().is_empty() { before } else { line.trim_end() };
    }
    blocks
}

fn run_line(folder: &Folder, page: &str, line: &str) {
    let path = format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let output = folder.program("sh").args(["-c", line]).env("PATH", path).env("HOME", folder.path("")).output();
    let (done, mut words) = (Done::new(format!("{page}: {line}"), output.unwrap()), line.split_whitespace());
    if words.next() == Some("attnlab") && !words.any(|word| WITHOUT_A_SCREEN.contains(&word)) {
        // There is no terminal here, so this is as far as the explorer gets.
        done.refused(&["attnlab train"]);
    } else {
        done.ok();
    }
}

/// Returns how many examples it tried.
fn follow(page: &str) -> usize {
    let (folder, text, mut tried) = (Folder::empty(), std::fs::read_to_string(project(page)).expect(page), 0);
    for Block { language, file, text } in blocks(&text) {
        if ["yaml", "text"].contains(&language) {
            let name = file.unwrap_or("example.yaml");
            folder.write(name, &text);
            if language == "yaml" && text.lines().any(|line| line.starts_with("model:")) {
                Done { command: format!("{page}:\n{text}"), ..folder.run(&format!("check {name}")) }.ok();
                tried += 1;
            }
        } else if language == "sh" {
            let joined = text.replace("\\\n", "");
            let commands = joined.lines().map(|line| line.split(" #").next().unwrap_or(line).trim());
            for line in commands.filter(|line| !SKIPPED.iter().any(|start| line.starts_with(start))) {
                run_line(&folder, page, line);
                tried += 1;
            }
        }
    }
    tried
}

#[test]
fn the_readme_works() {
    assert!(follow("README.md") > 0);
}

#[test]
fn the_docs_work() {
    let pages = names_in("docs").into_iter().filter(|name| name.ends_with(".md"));
    assert!(pages.map(|name| follow(&format!("docs/{name}"))).sum::<usize>() > 10);
}
