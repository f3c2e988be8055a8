//! A verdict as a scenario: two recordings, and a lesson of the task, the arithmetic and the hints.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Checker, EXERCISES, Verdict};
use crate::error::Result;
use crate::run::{History, Opened, Plan, Run};
use crate::scenario::{Files, Source};
use crate::text::printable;

const MOST_PRINTED_LINES: usize = 40;

/// In a slide, `${` would ask for a figure.
fn as_text(text: &str) -> String {
    text.lines().take(MOST_PRINTED_LINES).map(printable).join("\n").replace("${", "$ {")
}

impl Verdict {
    pub fn headline(&self) -> String {
        match &self.mistake {
            _ if self.passed => "✓ Passed".into(),
            Some(mistake) => format!("✗ {mistake}"),
            None => "✗ Not right yet".into(),
        }
    }

    fn is_of_the_starter(&self) -> bool {
        self.message.contains("Not written yet")
    }
}

impl Checker {
    pub fn opened(&self, verdict: &Verdict) -> Result<Opened> {
        let recording = |whose: &str| json!({"model": {"kind": "recording", "from": whose}});
        let scenario = json!({
            "title": self.exercise.title,
            "variants": {"yours": recording("yours"), "expected": recording("expected")},
            "lesson": self.slides(verdict),
        });
        let source = Source { name: format!("the exercise {}", self.exercise.name), text: scenario.to_string() };
        let plan = Plan::new(Arc::new(source), &[], Files::in_folder(Path::new(&verdict.folder)), &[])?;
        let run = Run::new(plan, History::Least);
        Ok(Opened { run, scenario_path: None, saved_path: None, is_bare: true, notices: Vec::new() })
    }

    fn slides(&self, verdict: &Verdict) -> Vec<Value> {
        let exercise = self.exercise;
        let [head, query, key] = verdict.cell.unwrap_or_default();
        let slide = |title: &str, say: &str, view: &str| {
            let focus = json!({"head": head, "query": query, "key": key});
            let mut slide =
                json!({"title": title, "say": as_text(say), "view": view, "variant": "expected", "focus": focus});
            slide["panels"] = if view == "compare" { json!(["grids"]) } else { json!(["table", "terms"]) };
            slide
        };
        let title = format!("Write {} in {}, and save", exercise.signature, self.file.display());
        let task = [&exercise.task, &exercise.equation, &exercise.shapes].iter().join("\n");
        let mut slides = Vec::new();
        if !verdict.is_of_the_starter() {
            let printed =
                if verdict.printed.is_empty() { String::new() } else { format!("\nIt printed: {}", verdict.printed) };
            slides.push(slide(&verdict.headline(), &format!("{}{printed}", verdict.message), "compare"));
        }
        if verdict.passed {
            let next = EXERCISES.iter().skip_while(|other| other.name != exercise.name).nth(1);
            let say = next.map_or("That was the last.".into(), |next| {
                format!("Press q, and then: attnlab exercise {}", next.name)
            });
            slides.push(slide("What next", &say, "compare"));
            return slides;
        }
        if verdict.cell.is_some() {
            let say =
                "This is the right arithmetic of the first cell where your grid differs. Press p to see both grids.";
            slides.push(slide("The first cell that differs", say, "scores"));
        }
        slides.push(slide(&as_text(&title), &task, "compare"));
        for (index, hint) in exercise.hints.iter().enumerate() {
            slides.push(slide(&format!("Hint {} of {}", index + 1, exercise.hints.len()), hint, "compare"));
        }
        slides
    }
}
