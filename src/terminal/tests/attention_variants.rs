//! Each newer stage of attention is on screen, with the numbers of the pass that ran.

use super::*;
use crate::inspect::HeadTrace;
use crate::named::Named;
use crate::scenario::Picture;

fn with(keys: &str, size: (u16, u16)) -> (Driver, tempfile::TempDir) {
    let model = format!("model: {{kind: transformer, encoder_layers: 0, d_model: 16, d_ff: 8, {keys}}}");
    open(&format!("task: {{kind: copy, valid_size: 4}}\n{model}\ntrain: {{steps: 2}}\nprobes: [abcd]"), &[], size)
}

impl Driver {
    fn of_head<T>(&mut self, read: impl FnOnce(&HeadTrace) -> T) -> T {
        let explorer = self.explorer();
        read(explorer.ui.selection.head_in(&explorer.snapshot.inspection.trace).unwrap())
    }
}

#[test]
fn the_dials_give_each_pairs_turn_and_its_share_of_the_score() {
    let (mut driver, _folder) = with("positions: rope, rope_base: 100", (100, 30));
    driver.press("3lll").run("picture rotation").explorer().ui.selection.key = Some(1);
    let added =
        driver.of_head(|head| head.queries[(3, 1)] * head.keys[(1, 1)] + head.queries[(3, 3)] * head.keys[(1, 3)]);
    // The pairs turn by 1 and by 0.1 radians a position.
    driver.shows("q 172° k 57°").shows("q 17° k 5.7°").shows(&format!("adds {added:.2}")).shows("2 apart");
}

#[test]
fn the_table_has_the_bias_the_window_and_phi() {
    let (mut driver, _folder) = with("positions: alibi, window: 3", (120, 30));
    driver.press("3llll").shows("q·k / √4 + bias, window 3").shows("too far").shows("-0.50");
    let (mut driver, _folder) = with("attention: linear", (120, 30));
    let total = driver.press("3ll").of_head(|head| head.scores.row(2).sum());
    assert!(!driver.shows("φ(k)").shows(&format!("{total:.2}")).text().contains("exp"));
}

#[test]
fn the_cache_grows_until_its_window_is_full() {
    let (mut driver, _folder) = with("kv_heads: 2, window: 7", (100, 30));
    // 2 layers × 2 kv heads × (4 + 4) numbers × 4 bytes for each token.
    driver.press("6").shows("needs 768 B").press("l").shows("needs 896 B").press("l").shows("needs 896 B");
    driver.shows("so far: 8. With no cache: 21.").press("5").shows("896 B").press("4").shows("2 heads share k,v");
}

#[test]
fn every_picture_draws_for_every_key() {
    for keys in [
        "positions: rope, kv_heads: 1, window: 2",
        "positions: relative, activation: swiglu",
        "attention: linear, positions: rope",
    ] {
        for size in [(60, 16), SMALL, LARGE] {
            let (mut driver, _folder) = with(keys, size);
            for picture in Picture::ALL {
                driver.run(&format!("picture {picture}"));
                for key in "ll\n\n\x1b\x1b".chars() {
                    assert!(!driver.press(&key.to_string()).text().contains("NaN"));
                }
            }
        }
    }
}

#[test]
fn a_cache_with_room_has_each_token_under_its_slot() {
    let lesson = "lesson: [{title: Cache, say: Look., view: generate, panels: [cache]}]";
    let model = "model: {kind: transformer, encoder_layers: 0, d_model: 16, d_ff: 8}";
    let yaml = format!("task: {{kind: copy, valid_size: 4}}\n{model}\ntrain: {{steps: 2}}\nprobes: [abcd]\n{lesson}");
    let (mut driver, _folder) = open(&yaml, &[], (100, 30));
    driver.settle();
    let lines = lines_of(&driver.draw());
    let row = lines.iter().position(|line| line.contains("layer 0")).unwrap();
    let under = lines[row].chars().zip(lines[row + 2].chars());
    let labels: String = under.filter(|(mark, _)| *mark == '■').map(|(_, label)| label).collect();
    assert_eq!((labels.chars().count(), labels.contains("abcd")), (6, true), "{labels}");
}
