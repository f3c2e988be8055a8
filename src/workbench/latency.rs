//! How long the explorer keeps people waiting. It prints figures and judges nothing.

use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use crossterm::event::KeyCode;

use crate::run::{self, History, file};
use crate::scenario::built_in;
use crate::tensor::random::{Purpose, below, stream};
use crate::tensor::{kernel_name, multiply_add_limit};
use crate::terminal::driver::Driver;

const LARGE: (u16, u16) = (200, 50);
/// A quick hand going from one key to another, and a key held down.
const CHANGING_KEYS: Duration = Duration::from_millis(100);
const KEY_REPEAT: Duration = Duration::from_millis(33);

fn timed(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    1e3 * start.elapsed().as_secs_f64()
}

fn report(what: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    println!("{what:<52} median {:>7.2} ms, worst {:>7.2} ms", times[times.len() / 2], times[times.len() - 1]);
}

/// Runs the parts whose names are given, or all.
pub fn run(wanted: &[String]) {
    let parts: [(&str, fn()); 7] = [
        ("limit", limit),
        ("keys", keys),
        ("seek", seek),
        ("history", history),
        ("million", million),
        ("save", save),
        ("load", load),
    ];
    for (_, part) in parts.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|one| one == name)) {
        part();
    }
}

fn limit() {
    let rate = |_| {
        let mut operations = 0;
        let time = timed(|| operations = multiply_add_limit(20_000_000));
        operations as f64 / time / 1e6
    };
    println!("one core's multiply-add limit ({}): {:.0} GFLOP/s", kernel_name(), (0..5).map(rate).fold(0.0, f64::max));
}

/// Drawing a frame and finding what differs from the one before.
fn frames(driver: &mut Driver, what: &str) {
    // `d` goes on to a view's next picture.
    for view in ["1", "1d", "1d", "2", "2d", "3", "3d", "4", "4d", "4d", "5", "6", "7", "7d"] {
        let before = driver.draw();
        let picture =
            driver.press(view).explorer().ui.selection.picture.map_or("first".into(), |picture| picture.to_string());
        report(
            &format!("{what}: a 200×50 frame of view {}, {picture}", &view[..1]),
            (0..30).map(|_| timed(|| drop(before.diff(&driver.draw())))).collect(),
        );
    }
}

fn keys() {
    let first_frame = |_| {
        timed(|| {
            let mut driver = Driver::empty(LARGE);
            driver
                .app
                .open(run::open(Path::new("dates"), &[], History::Full).expect("dates opens"), Default::default())
                .expect("dates opens");
            driver.wait_until(|app| {
                app.explorer.as_ref().is_some_and(|explorer| !explorer.snapshot.inspection.trace.heads.is_empty())
            });
            driver.draw();
        })
    };
    report("dates: from opening to its first grid", (0..7).map(first_frame).collect());
    let mut driver = Driver::open("transformer", &["train.pace=0", "train.steps=100000", "lesson=[]"], LARGE);
    driver.key(KeyCode::Char(' '));
    let answer = |letter: char| {
        std::thread::sleep(Duration::from_millis(15));
        timed(|| {
            driver.catch_up();
            driver.key(KeyCode::Char(letter));
            driver.draw();
        })
    };
    report("transformer, flat out: from a key to its frame", "1jl2j3kl4jj51".repeat(15).chars().map(answer).collect());
    frames(driver.press(" "), "transformer");
}

/// From asking for a step to a snapshot that shows it.
fn go_to(driver: &mut Driver, step: usize) -> f64 {
    timed(|| {
        driver.explorer().link.tell(move |controller| controller.go_to(step));
        driver
            .wait_until(|app| app.explorer.as_ref().is_some_and(|explorer| explorer.snapshot.inspection.step == step));
    })
}

fn seek() {
    for name in built_in::names().filter(|name| *name != "paper-size" && built_in::megabytes(name).is_none()) {
        let mut driver = Driver::open(name, &["lesson=[]"], LARGE);
        let steps = driver.press("$").explorer().snapshot.inspection.step;
        if steps == 0 {
            continue;
        }
        let mut generator = stream(0, Purpose::Batch, &[]);
        let places: Vec<usize> = (0..30).map(|_| 1 + below(&mut generator, steps)).collect();
        let mut jumps = Vec::new();
        let mut backs = Vec::new();
        for place in places {
            jumps.push(go_to(&mut driver, place));
            std::thread::sleep(CHANGING_KEYS);
            // Far enough to pass a keyframe.
            for step in (0..place).rev().take(10) {
                std::thread::sleep(KEY_REPEAT);
                backs.push(go_to(&mut driver, step));
            }
        }
        report(&format!("{name}: a jump"), jumps);
        report(&format!("{name}: one step back"), backs);
    }
}

/// What the explorer's keyframes add to training. The runs take turns, so that a slow minute slows both.
fn history() {
    for name in ["single-example", "bahdanau", "luong", "transformer"] {
        let path = format!("{}/benches/speed/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
        let train = |history| {
            let mut run = run::open(Path::new(&path), &[], history).expect("the benchmark opens").run;
            timed(|| _ = run.seek(0, usize::MAX).expect("it trains"))
        };
        let mut added: Vec<f64> =
            (0..11).map(|_| 100.0 * (train(History::Full) / train(History::Least) - 1.0)).collect();
        added.sort_by(f64::total_cmp);
        println!("{name}: keyframes add {:.0}% (quartiles {:.0}% and {:.0}%)", added[5], added[2], added[8]);
    }
}

fn million() {
    let small = "model={kind: rnn, embedding: 8, encoder_hidden: 4, decoder_hidden: 8}";
    let mut driver =
        Driver::open("dates", &["lesson=[]", small, "train={steps: 1000000, batch: 1, learning_rate: 0.001}"], LARGE);
    frames(driver.press("$"), "after a million steps");
    driver.explorer().link.tell(|controller| {
        println!(
            "after a million steps: keyframes take {} MB",
            controller.run.branches[0].keyframe_bytes() / 1_000_000
        );
    });
    driver.settle();
}

fn save() {
    let folder = tempfile::tempdir().expect("a folder");
    let mut run = run::open(Path::new("dates"), &[], History::Full).expect("dates opens").run;
    let path = folder.path().join("dates.attn");
    run.seek(0, usize::MAX).expect("dates trains");
    let time = timed(|| file::save(&mut run, &path).expect("it saves"));
    println!("dates saves to {:.1} MB in {time:.0} ms", path.metadata().map_or(0, |file| file.len()) as f64 / 1e6);
}

fn load() {
    let folder = tempfile::tempdir().expect("a folder");
    let mut generator = stream(0, Purpose::Batch, &[]);
    for pairs in [30_000, 300_000] {
        let mut text = String::new();
        for word in 0..14 * pairs {
            _ = write!(
                text,
                "mot{}é{}",
                below(&mut generator, 20_000),
                [" ", " ", " ", " ", " ", " ", "\t", " ", " ", " ", " ", " ", " ", "\n"][word % 14]
            );
        }
        let scenario = folder.path().join("pairs.yaml");
        std::fs::write(folder.path().join("pairs.tsv"), &text).expect("room for the data");
        std::fs::write(&scenario, "task: {kind: pairs, file: pairs.tsv, tokens: words}\nmodel: {kind: rnn}")
            .expect("room for the scenario");
        let times = (0..3).map(|_| timed(|| drop(run::open(&scenario, &[], History::Least).expect("it reads"))));
        report(&format!("reading {pairs} pairs ({} MB)", text.len() / 1_000_000), times.collect());
    }
}
