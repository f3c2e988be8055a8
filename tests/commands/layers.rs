//! A folder of the source uses only those above it.

use crate::common::{names_in, project};

const ORDER: [&str; 13] = [
    "tensor",
    "scenario",
    "task",
    "nn",
    "train",
    "run",
    "lesson",
    "controller",
    "view",
    "export",
    "tui",
    "cli",
    "workbench",
];

/// Every source file under a folder, tests aside.
fn sources(folder: &str) -> Vec<String> {
    let paths =
        names_in(folder).into_iter().filter(|name| !name.starts_with("tests")).map(|name| format!("{folder}/{name}"));
    paths.flat_map(|path| if project(&path).is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn no_folder_uses_one_below_it() {
    let folders = names_in("src").into_iter().filter(|name| !name.ends_with(".rs"));
    for folder in folders {
        let place =
            ORDER.iter().position(|known| *known == folder).unwrap_or_else(|| panic!("src/{folder} has no place"));
        for path in sources(&format!("src/{folder}")) {
            let text = std::fs::read_to_string(project(&path)).unwrap();
            for below in &ORDER[place + 1..] {
                assert!(!text.contains(&format!("crate::{below}")), "{path} uses {below}");
            }
        }
    }
}
