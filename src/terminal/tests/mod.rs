//! The explorer as a user drives it, with no terminal.

mod arithmetic;
mod attention_variants;
mod course;
mod curves;
mod generating;
mod homework;
mod keeping;
mod languages;
mod lessons;
mod pictures;
mod pretrained;
mod random;
mod recordings;
mod running;
mod screens;
mod slides;
mod studies;
#[cfg(unix)]
mod terminal;
mod why;

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::driver::Driver;
use super::event::Event;
use crate::scenario::PanelName;
use crate::text::Width;
use crate::ui::Landmark;

const SMALL: (u16, u16) = (80, 24);
const SIZES: [(u16, u16); 3] = [SMALL, (100, 30), (160, 45)];
const LARGE: (u16, u16) = (200, 50);

const RNN: &str = "task: {kind: dates, valid_size: 16}
model: {kind: rnn, embedding: 8, encoder_hidden: 8, decoder_hidden: 16}
train: {steps: 20, batch: 8, learning_rate: 0.02}
probes: [18 Jun 2025, 1969/07/21]\n";
const TRANSFORMER: &str = "task: {kind: reverse, symbols: 6, length: [3, 5], valid_size: 16}
model: {kind: transformer, d_model: 16, heads: 8, d_ff: 8, dropout: 0.1}
train: {steps: 20, batch: 8}
probes: [abcde]\n";
const WORKED: &str =
    "model: {kind: worked, inputs: [[1, 0], [0, 2], [1, 1]], w_query: [[1, 2], [0, 1]], causal_mask: true}\n";

/// The folder holds the scenario, and lasts as long as it is kept.
fn open(yaml: &str, settings: &[&str], size: (u16, u16)) -> (Driver, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.yaml");
    std::fs::write(&path, yaml).unwrap();
    (Driver::open(path, settings, size), folder)
}

fn tiny_model(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/models").join(name)
}

/// A line as a terminal would show it: a wide letter covers the cell after it.
fn lines_of(buffer: &Buffer) -> Vec<String> {
    let line = |cells: &[ratatui::buffer::Cell]| {
        let mut line = String::new();
        for (x, cell) in cells.iter().enumerate() {
            line += if line.width() <= x { cell.symbol() } else { "" };
        }
        line
    };
    buffer.content.chunks(buffer.area.width.max(1).into()).map(line).collect()
}

impl Driver {
    fn lines(&mut self) -> Vec<String> {
        lines_of(&self.draw())
    }

    fn text(&mut self) -> String {
        self.lines().join("\n")
    }

    #[track_caller]
    fn shows(&mut self, wanted: &str) -> &mut Self {
        let text = self.text();
        assert!(text.contains(wanted), "no {wanted:?} in\n{text}");
        self
    }

    /// What has been drawn within an area.
    fn text_in(&mut self, area: Rect) -> String {
        let buffer = self.draw();
        area.rows().map(|row| row.positions().map(|at| buffer[at].symbol()).collect::<String>() + "\n").collect()
    }

    fn panel(&mut self, name: PanelName) -> Option<Rect> {
        self.draw();
        self.app.hits.areas(&|mark: Landmark| mark == Landmark::Panel(name)).pop()
    }

    fn click(&mut self, area: Rect) -> &mut Self {
        let kind = MouseEventKind::Down(MouseButton::Left);
        let click = MouseEvent { kind, column: area.x, row: area.y, modifiers: KeyModifiers::NONE };
        self.app.handle(Event::Terminal(crossterm::event::Event::Mouse(click)));
        self.settle();
        self
    }

    fn run(&mut self, command: &str) -> &mut Self {
        // As the keys that would type it do.
        self.app.message = None;
        self.app.perform(super::commands::parse(command));
        self.settle();
        self
    }
}
