//! The Why view writes the explanation's own figures.

use super::*;
use crate::nn::Part;
use crate::ui::Hit;

fn trained() -> (Driver, tempfile::TempDir) {
    let (mut driver, folder) = open(&TRANSFORMER.replace("heads: 8", "heads: 2"), &["train.pace=0"], (120, 40));
    driver.press("$7");
    (driver, folder)
}

/// The number in each head's cell of the map.
fn written(driver: &mut Driver) -> Vec<(crate::nn::HeadId, f32)> {
    let map = driver.panel(PanelName::Parts).unwrap();
    let cells = driver.app.hits.all().filter(|(area, _)| map.intersects(*area));
    let cells: Vec<_> =
        cells.filter_map(|(area, hit)| if let Hit::Head(id) = hit { Some((area, id)) } else { None }).collect();
    cells
        .into_iter()
        .map(|(area, id)| (id, driver.text_in(area).trim_matches([' ', '\n', '[', ']']).parse().unwrap()))
        .collect()
}

#[test]
fn contributions_are_written_in_their_cells_and_follow_training() {
    let (mut driver, _folder) = trained();
    driver.run("against a").shows("Why \"e\", not \"a\"?");
    let snapshot = driver.explorer().snapshot.clone();
    let explanation = snapshot.inspection.explanation().unwrap();
    driver.shows(&format!("sum {:.2}", explanation.own.logit_difference));
    let cells = written(&mut driver);
    assert_eq!(cells.len(), 8);
    assert!(
        cells
            .iter()
            .all(|(id, figure)| (explanation.contribution(Part::Head(*id)).unwrap().value - figure).abs() < 0.0051)
    );

    let (step, first) = snapshot.details.sweeps.history[0].clone();
    let at_start = driver.run("step 0").explorer().snapshot.inspection.explanation().unwrap().clone();
    assert_eq!((step, first.to_vec()), (0, at_start.contributions.iter().map(|one| one.value).collect()));
    driver.press("r").shows("Why \"d\"?").press("\n").shows("it read").shows("pushes down").press("\n");
    assert_eq!(driver.explorer().ui.selection.query, 1);
}

#[test]
fn a_patch_in_the_sweep_is_what_the_intervention_does() {
    let (mut driver, _folder) = trained();
    driver.run("patch-from abc").shows("5 tokens (a|b|c|d|e)").shows("3 tokens (a|b|c)");
    let figure =
        |driver: &mut Driver| driver.explorer().snapshot.inspection.explanation().unwrap().own.logit_difference;
    let before = figure(driver.run("patch-from abcdf"));
    let cells = written(&mut driver);
    assert_eq!(cells.len(), 12);
    driver.shows("e(f)");
    let (id, change) = cells.into_iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).unwrap();
    driver.explorer().ui.selection.head = Some(id);
    assert!(change.abs() > 0.01 && (figure(driver.run("patch")) - before - change).abs() < 0.0051);
    driver.run("restore").press("d").shows("the stream is patched").press("dddd").shows("The lens");
}

#[test]
fn what_a_model_lacks_is_said_and_the_rest_is_given() {
    let (mut driver, _folder) = open(RNN, &[], SMALL);
    driver.press("7").shows("no residual stream").run("patch-from 18 Jun 1995").shows("from the other text");
    open(WORKED, &[], SMALL).0.press("7").shows("no token to explain");
}

#[test]
fn seven_tabs_fit_80_columns_and_a_newcomer_sees_one_name() {
    let (mut driver, _folder) = open(RNN, &[], SMALL);
    driver.shows("[1 Train]").shows("2 Heads").shows("6 Generate").shows("7 Why");
    assert!(!Driver::open("dates", &[], SMALL).text().contains("Why"));
}
