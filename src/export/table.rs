//! A table for a paper or a spreadsheet: LaTeX with booktabs, Markdown, or CSV.

use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;

use super::csv::as_csv;
use crate::error::{Error, Result};
use crate::inspect::{Mean, Measure};
use crate::run::atomic;
use crate::scenario::ending;
use crate::text::printable;

pub struct Table {
    pub titles: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone)]
pub enum Cell {
    Text(String),
    /// CSV has every digit, and the deviation in a column of its own.
    Measured(Measure, Option<Mean>),
    Number(Option<f64>),
}

impl Cell {
    /// For people, with `between` before any deviation.
    pub fn shown(&self, between: &str, escape: fn(&str) -> String) -> String {
        match self {
            Self::Text(text) => escape(&printable(text)),
            Self::Measured(_, None) | Self::Number(None) => escape("–"),
            Self::Measured(measure, Some(mean)) => [mean.value]
                .into_iter()
                .chain(mean.deviation)
                .map(|figure| escape(&measure.format(figure)))
                .join(between),
            Self::Number(Some(number)) => format!("{number:.3}"),
        }
    }
}

impl Table {
    pub fn can_be_named(path: &Path) -> bool {
        matches!(ending(path).as_str(), "tex" | "md" | "csv")
    }

    /// By the name's ending.
    pub fn write(&self, path: &Path) -> Result<()> {
        match ending(path).as_str() {
            "tex" => atomic::write(path, |file| file.write_all(self.latex().as_bytes())),
            "md" => atomic::write(path, |file| file.write_all(self.markdown().as_bytes())),
            "csv" => atomic::write(path, |file| self.csv(file)),
            _ => Err(Error::new(format!("{} is no name for a table: end it in .csv, .tex or .md", path.display()))),
        }
    }

    /// The titles, and then each row.
    pub fn lines(&self, between: &str, escape: fn(&str) -> String) -> Vec<Vec<String>> {
        let titles = self.titles.iter().map(|title| escape(&printable(title))).collect();
        std::iter::once(titles)
            .chain(self.rows.iter().map(|row| row.iter().map(|cell| cell.shown(between, escape)).collect()))
            .collect()
    }

    fn is_text(&self, column: usize) -> bool {
        self.rows.iter().all(|row| matches!(row[column], Cell::Text(_)))
    }

    fn latex(&self) -> String {
        let columns: String =
            (0..self.titles.len()).map(|column| if self.is_text(column) { 'l' } else { 'r' }).collect();
        // Without the braces, a name that starts with [ or * would be read as an argument of the line break before it.
        let lines = self
            .lines(r" $\pm$ ", as_latex)
            .into_iter()
            .map(|cells| format!("{{}}{} \\\\\n", cells.join(" & ")))
            .collect_vec();
        format!(
            "% Needs \\usepackage{{booktabs}}.\n\\begin{{tabular}}{{{columns}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n",
            lines[0],
            lines[1..].concat()
        )
    }

    fn markdown(&self) -> String {
        let mut lines = self.lines(" ± ", as_markdown);
        lines.insert(
            1,
            (0..self.titles.len()).map(|column| if self.is_text(column) { "---" } else { "---:" }.into()).collect(),
        );
        lines.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).join("")
    }

    fn csv(&self, mut out: impl Write) -> io::Result<()> {
        let has_deviation = |column: usize| {
            self.rows.iter().any(|row| matches!(row[column], Cell::Measured(_, Some(Mean { deviation: Some(_), .. }))))
        };
        let number = |number: Option<f64>| number.map(|number| (number as f32).to_string()).unwrap_or_default();
        let mut lines = vec![Vec::new(); 1 + self.rows.len()];
        for (column, title) in self.titles.iter().enumerate() {
            lines[0].push(title.clone());
            lines[0].extend(has_deviation(column).then(|| format!("{title}_deviation")));
            for (line, row) in lines[1..].iter_mut().zip(&self.rows) {
                let (own, deviation) = match &row[column] {
                    Cell::Text(text) => (text.clone(), None),
                    Cell::Measured(_, mean) => {
                        (number(mean.map(|mean| mean.value)), mean.and_then(|mean| mean.deviation))
                    }
                    Cell::Number(own) => (number(*own), None),
                };
                line.push(own);
                line.extend(has_deviation(column).then(|| number(deviation)));
            }
        }
        out.write_all(as_csv(&lines).as_bytes())
    }
}

fn as_latex(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '–' => r"\textendash{}".into(),
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    // Two hyphens would become a dash.
    text.chars().map(escaped).collect::<String>().replace("--", "-{}-").replace("--", "-{}-")
}

fn as_markdown(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    text.chars().map(escaped).collect()
}
