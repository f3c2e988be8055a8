//! A saved run that is cut, altered, too large or too new is refused. One that has drifted says so.

use crate::common::{Done, Folder, typed};
use crate::support::{REVERSE, RNN, Unzipped, floats, scenario};

fn saved() -> (Folder, Unzipped) {
    let folder = Folder::with(&scenario(REVERSE, RNN, "steps: 100"));
    folder.train("s.yaml --save r.attn");
    let run = Unzipped::of(folder.read("r.attn"));
    (folder, run)
}

fn open(folder: &Folder, bytes: &[u8]) -> Done {
    folder.write("other.attn", bytes).run_capped("inspect other.attn")
}

#[test]
fn a_cut_file_is_refused() {
    let (folder, _) = saved();
    let bytes = folder.read("r.attn");
    for length in [0, 3, bytes.len() / 2, bytes.len() - 30] {
        open(&folder, &bytes[..length]).refused(&["other.attn is not a whole saved run"]);
    }
}

#[test]
fn an_altered_or_missing_entry_is_refused_by_name() {
    let (folder, run) = saved();
    open(&folder, &run.zipped()).ok();
    for name in run.0.keys().filter(|name| *name != "manifest.json") {
        let mut altered = run.clone();
        *altered.0.get_mut(name).unwrap().last_mut().unwrap() ^= 1;
        open(&folder, &altered.zipped()).refused(&[name, "has been altered"]);
        altered.0.remove(name);
        open(&folder, &altered.zipped()).refused(&[name, "not a whole saved run"]);
    }
}

#[test]
fn an_oversized_file_or_entry_is_refused() {
    let (folder, mut run) = saved();
    run.rewrite("branches/0/start.safetensors", vec![0; 8 << 20]);
    open(&folder, &run.zipped()).refused(&["too large", "start.safetensors"]);
    std::fs::File::create(folder.path("huge.attn")).unwrap().set_len(2 << 30).unwrap();
    folder.run_capped("inspect huge.attn").refused(&["2048 MiB", "2047 MiB"]);
}

#[test]
fn a_newer_format_asks_for_a_newer_program() {
    let (folder, mut run) = saved();
    run.edit_manifest(|manifest| *manifest = serde_json::json!({"format": 99}));
    open(&folder, &run.zipped()).refused(&["format 99", "needs a newer attnlab"]);
}

#[test]
fn a_drifted_record_moves_by_keyframes_and_says_so() {
    let (folder, mut run) = saved();
    // As if another processor had rounded differently: every recorded figure is 1% off.
    let name = "branches/0/figures.safetensors";
    let (header, numbers) = run.0[name].split_at(run.0[name].len() - 100 * 3 * 4);
    let shifted = floats(numbers).into_iter().flat_map(|figure| (figure * 1.01).to_le_bytes());
    let bytes = header.iter().copied().chain(shifted).collect();
    folder.write("drifted.attn", run.rewrite(name, bytes).zipped());

    let keyframes: Vec<usize> = typed(&run.manifest()["branches"][0]["keyframes"]);
    let kept = keyframes[keyframes.len() - 2];
    let between = folder.run(&format!("inspect drifted.attn --step {} --json", kept + 1));
    let pass = between.ok().says(&["drift", "keyframes", &format!("this is step {kept}")]).lines().remove(0);
    assert_eq!(pass, folder.json(&format!("inspect r.attn --step {kept}")));
    folder.run(&format!("train drifted.attn --from-step {}", kept + 1)).refused(&["cannot be recomputed"]);
    let further = |what: &str| folder.train(&format!("{what} --set train.steps=105")).losses();
    assert_eq!(further("drifted.attn"), further("r.attn"));
}
