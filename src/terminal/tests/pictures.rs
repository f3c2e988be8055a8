//! The pictures are true: these tests read the drawn screen, and hold it against the model's numbers.

use std::collections::HashSet;

use nalgebra::DMatrix;
use ratatui::style::Color;

use super::*;
use crate::named::Named;
use crate::scenario::Picture;
use crate::ui::widgets::map::MapPart;
use crate::ui::{Hit, Theme, ThemeName};

/// The selected head's weights, queries and keys.
fn head(driver: &mut Driver) -> [DMatrix<f32>; 3] {
    let explorer = driver.explorer();
    let head = explorer.ui.selection.head_in(&explorer.snapshot.inspection.trace).unwrap();
    [&head.weights, &head.queries, &head.keys].map(Clone::clone)
}

/// (area, row, column) of each cell that was drawn in a panel.
fn cells_in(driver: &mut Driver, panel: PanelName) -> Vec<(Rect, usize, usize)> {
    let panel = driver.panel(panel).unwrap();
    let cell = |(area, hit)| if let Hit::Cell(row, column) = hit { Some((area, row, column)) } else { None };
    driver.app.hits.all().filter_map(cell).filter(|(area, ..)| panel.intersects(*area)).collect()
}

fn brightness(colour: Color) -> f32 {
    let Color::Rgb(red, green, blue) = colour else { panic!("{colour:?} is no shade") };
    0.3 * f32::from(red) + 0.59 * f32::from(green) + 0.11 * f32::from(blue)
}

/// `drawn` is (weight, brightness).
fn assert_brighter_is_heavier(mut drawn: Vec<(f32, f32)>) {
    drawn.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert!(drawn.windows(2).all(|pair| pair[1].1 >= pair[0].1 - 1.0), "{drawn:?}");
    assert!(drawn[drawn.len() - 1].1 > drawn[0].1 + 20.0, "{drawn:?}");
}

#[test]
fn each_wires_and_each_words_shade_follows_its_weight() {
    for wiring in ["model.query=previous", "model.query=current"] {
        let (mut driver, _folder) = open(RNN, &[wiring, "train.steps=150"], (100, 30));
        let [weights, ..] = head(driver.press("$"));
        for query in [0, 3, 9] {
            driver.explorer().ui.selection.query = query;
            let buffer = driver.run("picture map").draw();
            let wire = |(area, row, column): (Rect, usize, usize)| {
                let lowest = area.rows().next_back().unwrap().positions().find(|at| buffer[*at].symbol() != " ");
                (weights[(row, column)], brightness(buffer[lowest.unwrap()].fg))
            };
            let wires = cells_in(&mut driver, PanelName::Map);
            assert!(wires.len() == weights.ncols() && wires.iter().all(|wire| wire.1 == query));
            assert_brighter_is_heavier(wires.into_iter().map(wire).collect());

            let buffer = driver.run("picture words").draw();
            let word =
                |(area, _, column): (Rect, _, _)| (weights[(query, column)], brightness(buffer[area.as_position()].bg));
            let words = cells_in(&mut driver, PanelName::Attention);
            assert_eq!(words.len(), weights.ncols());
            assert_brighter_is_heavier(words.into_iter().map(word).collect());
        }
    }
}

#[test]
fn a_keys_place_along_the_arrow_gives_its_dot_product() {
    let (mut driver, _folder) = open(TRANSFORMER, &["model.heads=2"], (160, 45));
    driver.press("$").run("picture arrows");
    for _ in 0..12 {
        let [weights, queries, keys] = head(driver.press("}l"));
        let points = cells_in(&mut driver, PanelName::Keys);
        let query = queries.row(points[0].1);
        let buffer = driver.draw();
        let panel = driver.panel(PanelName::Keys).unwrap();
        // A point can cover the origin's mark.
        let Some(origin) = panel.positions().find(|at| buffer[*at].symbol() == "+") else { continue };
        let along = |&(area, _, key): &(Rect, usize, usize)| {
            (f32::from(area.x) - f32::from(origin.x), query.dot(&keys.row(key)))
        };
        let places: Vec<(f32, f32)> = points.iter().map(along).collect();
        let farthest = places.iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).unwrap();
        let columns_a_unit = farthest.0 / farthest.1;
        assert!(
            columns_a_unit > 0.0
                && places.len() == weights.row(points[0].1).iter().filter(|weight| **weight > 0.0).count(),
            "{places:?}"
        );
        assert!(places.iter().all(|(columns, dot)| (columns - dot * columns_a_unit).abs() <= 2.0), "{places:?}");
    }
}

#[test]
fn the_map_has_every_attention_of_the_model_and_no_other() {
    let models: [(&str, &[&str]); 7] = [
        (RNN, &[]),
        (RNN, &["model.query=current"]),
        (RNN, &["model.score=none"]),
        (WORKED, &[]),
        (TRANSFORMER, &["model.encoder_layers=0", "model.decoder_layers=3"]),
        (TRANSFORMER, &["model.encoder_layers=1", "model.d_ff=0"]),
        (TRANSFORMER, &["model.encoder_layers=12", "model.decoder_layers=7"]),
    ];
    for (yaml, settings) in models {
        let (mut driver, _folder) = open(yaml, settings, SMALL);
        let heads = driver.explorer().snapshot.inspection.setup.model.heads();
        let own: HashSet<_> = heads.iter().map(|head| head.attention).collect();
        for size in SIZES {
            driver.size = size;
            let screen = driver.run("picture map").text();
            let attention = |(area, mark): (Rect, _)| match mark {
                Landmark::Attention(id) if !area.is_empty() => Some(id),
                _ => None,
            };
            assert_eq!(driver.app.hits.all().filter_map(attention).collect::<HashSet<_>>(), own, "{screen}");
            assert_eq!(screen.contains("one vector of"), own.is_empty(), "{screen}");
        }
    }
}

#[test]
fn a_click_on_the_map_lights_that_part() {
    let (mut driver, _folder) = open(TRANSFORMER, &[], (100, 30));
    driver.run("picture map");
    let output = driver.app.hits.areas(&|part: MapPart| part == MapPart::Output)[0];
    assert_eq!(driver.click(output).explorer().ui.views.flow.phase, crate::inspect::Phase::Output);
}

#[test]
fn every_picture_is_drawn_at_every_size_and_theme_and_can_be_exported() {
    const KOREAN: &str =
        "task: {kind: pairs, valid: 0, examples: [[나는 사과를 먹었다, 먹었다 나는]]}\nmodel: {kind: rnn}\n";
    const LONG: &str = "task: {kind: copy, length: [200, 200], valid_size: 1}
model: {kind: transformer, d_model: 8, d_ff: 8, heads: 2, positions: rope, encoder_layers: 4, decoder_layers: 4}\n";
    for yaml in [RNN, KOREAN, LONG] {
        let (mut driver, folder) = open(&format!("{yaml}variants: {{a: {{}}, b: {{}}}}"), &[], SMALL);
        let mut screens = HashSet::new();
        for picture in Picture::ALL {
            let file = folder.path().join(format!("{picture}.svg"));
            if driver.run(&format!("picture {picture}")).text().contains("no view can draw") {
                let of_transformers = [
                    Picture::Rotation,
                    Picture::Vector,
                    Picture::Contributions,
                    Picture::Lens,
                    Picture::Stream,
                    Picture::Paths,
                    Picture::Tokens,
                ];
                assert!(
                    of_transformers.contains(picture) || *picture == Picture::Adapter,
                    "{picture}: {}",
                    driver.text()
                );
                continue;
            }
            driver.run(&format!("export {}", file.display()));
            let is_new = screens.insert(std::fs::read_to_string(&file).unwrap());
            // With no other input, it asks for one, as `patches` does.
            assert!(is_new || *picture == Picture::Paths, "{picture} is exported as another");
            for (size, theme) in SIZES
                .into_iter()
                .chain([(60, 16)])
                .flat_map(|size| ThemeName::ALL.iter().map(move |theme| (size, *theme)))
            {
                driver.size = size;
                driver.app.theme = Theme::new(theme, true);
                assert!(driver.lines().iter().all(|line| line.width() == usize::from(size.0)), "{picture}");
            }
        }
    }
}
