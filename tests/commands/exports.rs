//! Figures, reports, curves and weights.

use crate::common::{Folder, number};

const HOSTILE: &str = r#"title: "</svg><b>=1+1 & \e"
about: </script><script>alert(1)</script>
task: {kind: pairs, valid: 0, tokens: spaces, examples: [["</svg> <b>", "=1+1 ]]>"], ["<b> &amp;", "</svg> \""]]}
model: {kind: transformer, d_model: 8, heads: 2, encoder_layers: 1, decoder_layers: 1}
train: {steps: 4, batch: 2}
variants: {"=1+1": {}, "<b>": {model: {kind: rnn, score: none}}}"#;

const PLAIN: &str = "task: {kind: reverse, valid_size: 8}\nmodel: {kind: rnn}\ntrain: {steps: 40, learning_rate: 0.02}\nprobes: [{input: abc, target: cba}]";

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

fn labels(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let drawing = ["svg", "title", "rect", "text", "g", "circle", "polyline", "polygon", "tspan", "path"];
    assert!(
        document.descendants().filter(|node| node.is_element()).all(|node| drawing.contains(&node.tag_name().name()))
    );
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .map(|node| node.descendants().filter(|part| part.is_text()).filter_map(|part| part.text()).collect())
        .collect()
}

#[test]
fn tokens_and_titles_stay_text_in_every_export() {
    let folder = Folder::with(HOSTILE);
    for options in ["--view train", "--view heads", "--view scores", "--view flow", "--view compare", "--screen 120x30"]
    {
        folder.run(&format!("export s.yaml out.svg {options}")).ok();
        let labels = labels(&text(&folder, "out.svg"));
        assert!(
            labels.iter().any(|label| label.contains("</svg><b>=1+1 & ␛"))
                && labels.iter().any(|label| label.split_whitespace().any(|word| word == "<b>")),
            "{options}: {labels:?}"
        );
    }
    folder.run("export s.yaml out.html").ok();
    let page = text(&folder, "out.html");
    assert!(page.contains("&lt;/svg&gt;&lt;b&gt;=1+1") && !page.contains("<b>") && !page.contains('\x1b'));
    assert_eq!((page.matches("<script>").count(), page.matches("<svg").count()), (1, page.matches("</svg>").count()));
    folder.run("export s.yaml out.csv").ok();
    assert!(text(&folder, "out.csv").lines().nth(1).unwrap().starts_with("'=1+1,0,0,"));
}

#[test]
fn a_figure_holds_the_weights_that_inspect_prints() {
    let folder = Folder::with(PLAIN);
    folder.run("export s.yaml out.svg --view heads --step 30").ok();
    let (labels, inspected) = (labels(&text(&folder, "out.svg")), folder.json("inspect s.yaml --step 30"));
    let weights = inspected["attention"][0]["weights"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|row| row.as_array().unwrap())
        .map(number);
    let wanted: Vec<String> = weights
        .filter(|weight| (0.005..0.995).contains(weight))
        .map(|weight| format!("{weight:.2}")[1..].into())
        .collect();
    assert!(wanted.len() > 4 && ["looking at", "writing"].iter().all(|axis| labels.iter().any(|label| label == axis)));
    assert_eq!(labels.into_iter().filter(|label| label.starts_with('.')).collect::<Vec<_>>(), wanted);
}

#[test]
fn the_curves_are_the_recorded_figures() {
    let folder = Folder::with(PLAIN);
    let trained = folder.train("s.yaml --save run.attn");
    folder.run("export run.attn out.csv").ok();
    let rows: Vec<csv::StringRecord> =
        csv::Reader::from_path(folder.path("out.csv")).unwrap().records().map(Result::unwrap).collect();
    assert_eq!(rows[1..].iter().map(|row| row[3].parse().unwrap()).collect::<Vec<f64>>(), trained.losses());
    assert_eq!(rows[40][6].parse::<f64>().unwrap(), number(&trained.last("eval")["loss"]));
}

#[test]
fn exported_weights_start_a_model_that_gives_the_same_probabilities() {
    let folder = Folder::with(PLAIN);
    folder.run("export s.yaml out.safetensors --step 25").ok();
    let again = folder.json("inspect s.yaml --step 0 --set weights=out.safetensors");
    assert_eq!(again["probabilities"], folder.json("inspect s.yaml --step 25")["probabilities"]);
}

#[test]
fn the_report_stands_alone_with_a_slider_and_the_wrong_examples() {
    let folder = Folder::with(PLAIN);
    folder.run("export s.yaml out.html").ok();
    let (page, worst) = (text(&folder, "out.html"), folder.json("inspect s.yaml --mistakes 1"));
    assert!(
        page.matches("class=\"frame\"").count() > 3
            && page.contains("type=\"range\"")
            && page.contains("kind: reverse")
    );
    assert!(page.contains(&format!("<td>{}</td>", worst["mistakes"][0]["input"].as_str().unwrap())));
    assert!(!page.contains("src=") && !page.contains("href="));
}

#[test]
fn a_bad_name_is_refused_and_the_data_is_never_overwritten() {
    let folder = Folder::with("task: {kind: pairs, file: words.csv}\nmodel: {kind: rnn}\ntrain: {steps: 1}");
    folder.write("words.csv", "a,b\nc,d\n");
    folder.run("export s.yaml out.svg --query 2").refused(&["rows 0 to 1"]);
    folder.run("export s.yaml out.jpg").refused(&[".svg"]);
    folder.run("export s.yaml nowhere/out.svg").status(1).says(&["nowhere"]);
    folder.run("export s.yaml words.csv").refused(&["own files"]);
    assert_eq!(folder.read("words.csv"), b"a,b\nc,d\n");
}
