//! No run of keys, clicks and sizes makes it panic.

use crossterm::event::{Event as TerminalEvent, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

use super::*;
use crate::tensor::random::{Purpose, below, stream};
use crate::terminal::commands;
use crate::terminal::event::Event;

const COMMANDS: [&str; 21] = [
    "mean",
    "patch",
    "patch-from edcba",
    "patch-from 18 Jun 2026",
    "against a",
    "input the cat[MASK] => the",
    "patch-from the dog[MASK]",
    "input",
    "input 한글 🙂 abc => ?",
    "input abcabcabcabcabcabcabc",
    "pad 30",
    "example 1",
    "uniform",
    "hard",
    "force",
    "temperature 0.01",
    "restore",
    "fork train.learning_rate=1e30 train.clip=0",
    "theme shade",
    "theme light",
    "chart bleu length",
];

/// `pick` draws a number below the one that it is given.
fn do_anything(driver: &mut Driver, mut pick: impl FnMut(usize) -> usize) {
    // Saving, exporting and the library reach outside the test's folder, and are tested on their own.
    let letters: Vec<char> = " ..,><+-hhjjkkllvV{}12345677dddzcysgo[]wbtmenpJKL=?abrEFUOB)".chars().collect();
    let named = [
        KeyCode::Enter,
        KeyCode::Enter,
        KeyCode::Enter,
        KeyCode::Esc,
        KeyCode::Tab,
        KeyCode::BackTab,
        KeyCode::Home,
        KeyCode::PageDown,
    ];
    match pick(20) {
        0 => {
            driver.size = [
                (pick(70) as u16, pick(20) as u16),
                (60 + pick(4) as u16, 16 + pick(4) as u16),
                (60 + pick(200) as u16, 16 + pick(60) as u16),
            ][pick(3)];
        }
        1 | 2 => {
            let kind = [
                MouseEventKind::Down(MouseButton::Left),
                MouseEventKind::Drag(MouseButton::Left),
                MouseEventKind::ScrollDown,
            ][pick(3)];
            let column = pick(usize::from(driver.size.0) + 2) as u16;
            let row = pick(usize::from(driver.size.1) + 2) as u16;
            driver.app.handle(Event::Terminal(TerminalEvent::Mouse(MouseEvent {
                kind,
                column,
                row,
                modifiers: KeyModifiers::NONE,
            })));
        }
        3 if pick(3) == 0 => driver.app.perform(commands::parse(COMMANDS[pick(COMMANDS.len())])),
        4..=7 => driver.key(named[pick(named.len())]),
        _ => driver.key(KeyCode::Char(letters[pick(letters.len())])),
    }
}

#[test]
fn random_keys_clicks_and_sizes_never_panic() {
    let variants = format!(
        "{RNN}repeats: 2\nvariants: {{a: {{}}, b: {{model: {{score: none}}}}, c: {{model: {{kind: transformer, d_model: 8, encoder_layers: 0}}}}}}"
    );
    let text = "task: {kind: text, tokens: words, examples: [안녕 하세요, a supercalifragilisticexpialidocious day]}\nmodel: {kind: transformer, d_model: 8, encoder_layers: 0, positions: learned, max_positions: 9}\ntrain: {steps: 5}";
    let faulty =
        TRANSFORMER.replace("heads: 8", "heads: 2, faults: [scrambled_heads, softmax_over_queries, unmasked_padding]");
    let additive = "model: {kind: worked, score: additive, inputs: [[1e30, 0]], memory: [[1, 2, 3], [1e-30, 0, -1e30]], w_key: [[1, 0], [0, 1], [1e30, 1]], v: [2, -1]}";
    let lesson = format!(
        "{WORKED}lesson: [{{ask: {{question: a, number: 1}}, hide: [model, formula, weights, context], view: scores}}, {{ask: {{question: b, choices: [c, d], answer: 0}}}}]"
    );
    let pretrained = ["gpt2", "llama", "t5", "bert"]
        .map(|name| format!("model: {{kind: pretrained, from: {:?}}}", tiny_model(name)));
    let trained = [RNN, TRANSFORMER, &variants, text, &faulty, additive, &lesson].into_iter();
    for (seed, yaml) in trained.chain(pretrained.iter().map(String::as_str)).enumerate() {
        let (mut driver, _folder) = open(yaml, &[], SMALL);
        let mut generator = stream(seed as u64, Purpose::Batch, &[]);
        let mut pick = |count| below(&mut generator, count);
        for turn in 0..2500 {
            do_anything(&mut driver, &mut pick);
            if turn % 100 == 0 {
                driver.explorer().link.tell(|controller| controller.go_to(7));
                driver.settle();
            }
            driver.catch_up();
            let width = usize::from(driver.size.0);
            let lines = driver.lines();
            assert!(lines.iter().all(|line| line.width() == width), "{}", lines.join("\n"));
        }
        // A controller that had panicked would never answer.
        driver.explorer().link.tell(|controller| controller.go_to(0));
        driver.settle();
    }
}
