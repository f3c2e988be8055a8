//! The Generate view: what it draws is what the model gave, and the other views follow it.

use super::*;
use crate::generate::probabilities;
use crate::text::percent;

const TEXT: &str =
    "task: {kind: text, examples: [the otter paints, the heron hides, 수달 the end], block: 8, valid: 0.3}
model: {kind: transformer, encoder_layers: 0, decoder_layers: 1, d_model: 16}
train: {steps: 10}\n";

impl Driver {
    fn answer(&mut self) -> crate::generate::Generated {
        self.explorer().snapshot.inspection.answer.generated.clone()
    }

    fn panel_text(&mut self, name: PanelName) -> String {
        let area = self.panel(name).unwrap();
        self.text_in(area)
    }
}

#[test]
fn the_bars_are_the_probabilities_before_and_after_the_cut_offs() {
    let (mut driver, _folder) = open(RNN, &[], (100, 30));
    driver.press("$6ll").run("decode temperature=0.5 top_k=2");
    let mut own: Vec<f64> =
        probabilities(&driver.answer().logits[2]).into_iter().skip(2).map(|(_, share)| share).collect();
    own.sort_by(|a, b| b.total_cmp(a));
    let bars = driver.panel_text(PanelName::NextToken);
    let figures = |line: usize| {
        bars.lines()
            .nth(2 + line)
            .unwrap()
            .split(' ')
            .filter(|word| word.ends_with('%') || *word == "out")
            .collect::<Vec<_>>()
    };
    let sharpened = own[0].powi(2) / (own[0].powi(2) + own[1].powi(2));
    assert_eq!(figures(0), [percent(own[0]), percent(sharpened)], "{bars}");
    assert_eq!(figures(2), [percent(own[2]), "out".into()], "{bars}");
}

#[test]
fn a_picked_token_is_followed_by_every_view_until_it_is_undone() {
    let (mut driver, _folder) = open(RNN, &[], (100, 30));
    let greedy = driver.press("$6").answer();
    let picked = driver.press("ljj\n").answer();
    assert!(picked.tokens[0] == greedy.tokens[0] && picked.tokens.get(1) != greedy.tokens.get(1));
    let trace_ids = |driver: &mut Driver| driver.explorer().snapshot.inspection.trace.example.target.clone();
    assert!(picked.tokens.starts_with(&trace_ids(driver.press("3"))) && driver.explorer().ui.selection.query == 1);
    assert_eq!(driver.press("6\x1b").answer(), greedy);
}

#[test]
fn a_beam_shows_its_tree_with_what_was_dropped() {
    let (mut driver, _folder) = open(RNN, &[], (120, 40));
    assert!(driver.press("$6").panel(PanelName::Beam).is_none());
    let first_round = driver.press("B").answer().rounds.remove(0);
    let tree = driver.panel_text(PanelName::Beam);
    assert!(tree.contains(&format!("{} ✗", percent(first_round[2].log_probability.exp()))), "{tree}");
    driver.shows("beam of 2").press("G").shows("greedy");
}

#[test]
fn running_text_is_sampled_and_its_attention_slides_with_it() {
    for size in SIZES {
        let (mut driver, _folder) = open(TEXT, &[], size);
        let first = driver.press("$6").shows("sampled at temperature 1").run("decode max_tokens=20").answer();
        assert_ne!(driver.press("A").answer().tokens, first.tokens);
        let answer = driver.press(&"l".repeat(15)).shows("token 16 of 20").shows("looks at").answer();
        let trace = &driver.explorer().snapshot.inspection.trace;
        assert_eq!(trace.prefix_ids, answer.tokens[7..15].iter().map(|&id| id as usize).collect::<Vec<_>>());
        for view in "123456".chars() {
            assert!(!driver.press(&view.to_string()).text().contains("BLEU"));
        }
    }
}
