//! A recording in the explorer.

#[path = "../../../tests/common/recording.rs"]
mod written;

use super::*;
use written::{append, npy, record};

#[test]
fn it_follows_a_folder_that_grows() {
    let folder = tempfile::tempdir().unwrap();
    record(folder.path(), 0);
    let mut driver = Driver::open(folder.path(), &[], SIZES[1]);
    record(folder.path(), 20);
    driver.app.tick();
    driver.wait_until(|app| app.explorer.as_ref().is_some_and(|explorer| explorer.snapshot.inspection.step == 20));
    driver.press("3").shows("0.881");
    driver.press("4").shows("recording");
}

#[test]
fn no_key_fails_on_weights_that_are_wrong() {
    let folder = tempfile::tempdir().unwrap();
    record(folder.path(), 0);
    std::fs::write(folder.path().join("x.npy"), npy(&[2, 1, 3], &[f32::NAN, -4.0, 1e30, 0.0, 0.0, f32::INFINITY]))
        .unwrap();
    append(
        folder.path(),
        &serde_json::json!({"step": 5, "attention": "odd", "weights": "x.npy", "curves": {"a": null}}),
    );
    for size in [(60, 16), SMALL, LARGE] {
        let mut driver = Driver::open(folder.path(), &[], size);
        driver.shows("NaN");
        for (view, key) in itertools::iproduct!('1'..='7', ('!'..='~').filter(|key| !"qxXsS:".contains(*key))) {
            driver.press(&format!("{view}{key}{key}\n\x1b"));
            if driver.app.explorer.is_none() {
                driver = Driver::open(folder.path(), &[], size);
            }
        }
    }
}
