//! Figures as pixels, read back.

use resvg::tiny_skia::Pixmap;

use crate::common::Folder;

const KOREAN: &str = "task: {kind: pairs, examples: [[수달, 물개], [여우, 늑대]]}\nmodel: {kind: transformer, d_model: 16}\ntrain: {steps: 6}\n";

fn png(folder: &Folder, flags: &str) -> Pixmap {
    let done = folder.run(&format!("export s.yaml f.png {flags}")).ok();
    assert!(!done.stderr.contains("no font"), "{}", done.stderr);
    Pixmap::decode_png(&folder.read("f.png")).unwrap()
}

#[test]
fn a_png_of_any_view_or_panel_has_the_size_that_is_asked_for() {
    let folder = Folder::with(KOREAN);
    let views = ["train", "heads", "scores", "flow", "compare", "generate"].map(|view| format!("--view {view}"));
    let panels = ["curves", "attention", "heads", "table", "keys", "map", "grids", "next_token"]
        .map(|panel| format!("--panel {panel}"));
    for flags in views.iter().chain(&panels) {
        let picture = png(&folder, &format!("{flags} --size 701x433"));
        assert_eq!((picture.width(), picture.height()), (701, 433));
        assert!(picture.pixels().iter().filter(|pixel| pixel.red() < 200).count() > 200, "{flags}");
    }
    folder.run("export s.yaml f.png --panel beam").refused(&["beam"]);
    folder.run("export s.yaml f.png --size 10x10").refused(&["100x100"]);
    folder.run("export s.yaml f.png --measure parameters").refused(&["cannot be charted"]);
}

#[test]
fn korean_letters_are_drawn_as_themselves() {
    let folder = Folder::with(KOREAN);
    // Boxes for missing letters would be the same.
    let with_title = |title| png(&folder, &format!("--set title={title} --step 0"));
    assert_ne!(with_title("한글").data(), with_title("똠얌").data());
}

#[test]
fn one_panel_has_no_titles_and_charts_the_measure_that_is_asked_for() {
    let folder = Folder::with(&format!("title: Otters\n{KOREAN}"));
    folder.run("export s.yaml f.svg --panel curves --measure token_accuracy").ok();
    let svg = String::from_utf8(folder.read("f.svg")).unwrap();
    assert!(svg.contains(">tokens right<") && !svg.contains("Otters</text>") && !svg.contains(" by step"));
}

#[test]
fn a_gif_has_a_frame_for_each_step_and_each_differs() {
    let folder = Folder::with(KOREAN);
    for flags in ["", "--view scores"] {
        folder.run(&format!("export s.yaml f.gif --size 640x400 {flags}")).ok();
        let bytes = folder.read("f.gif");
        let mut film = gif::Decoder::new(&bytes[..]).unwrap();
        assert_eq!((film.width(), film.height()), (640, 400));
        let mut frames = 0;
        while let Some(frame) = film.read_next_frame().unwrap() {
            assert!(frame.buffer.iter().any(|index| Some(*index) != frame.transparent));
            frames += 1;
        }
        assert_eq!(frames, 7);
    }
}

#[test]
fn the_table_alone_runs_as_far_as_the_context() {
    let folder = Folder::with(KOREAN);
    for flags in ["--panel table", "--panel values --picture table"] {
        folder.run(&format!("export by-hand f.svg {flags}")).ok();
        let svg = String::from_utf8(folder.read("f.svg")).unwrap();
        let text: String = svg.split('<').filter_map(|tag| Some(tag.split_once('>')?.1)).collect();
        assert!(["0.468", "context", "6.68"].iter().all(|part| text.contains(part)), "{flags}: {text}");
    }
}

#[test]
fn a_layer_gives_the_grids_of_its_own_heads() {
    let folder = Folder::with(
        "task: {kind: copy}\nmodel: {kind: transformer, encoder_layers: 0, decoder_layers: 13}\ntrain: {steps: 0}",
    );
    folder.run("export s.yaml layer.svg --view heads --layer 5").ok();
    let figure = String::from_utf8(folder.read("layer.svg")).unwrap();
    assert_eq!([figure.matches("layer 5 · head").count(), figure.matches("· head").count()], [4, 4]);
    folder
        .run("check s.yaml --set 'interventions=[{do: mute, head: [0, 1]}]'")
        .refused(&["is a list", "its own entry"]);
}
