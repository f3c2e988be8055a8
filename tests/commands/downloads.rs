//! Downloads, from a hub of our own on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA256, digest};

use crate::common::{Done, Folder, project};

const COMMIT: &str = "c0ffee";
const SNAPSHOT: &str = "hf/hub/models--a--b/snapshots/c0ffee";

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Sound,
    Gated,
    /// Each answer of its file server stops after a third of the file.
    Drops,
    /// The first one does, and the server then has nothing more.
    GoesDown,
    Damages,
    /// It is busy or broken at first.
    Stumbles,
    /// The model has been renamed.
    Redirects,
    /// It serves `main` alone, which moves on after the config.
    MovesOn,
    HasAnAdapter,
    HugeWeights,
    Unsupported,
}

/// Each request's first line and headers, in lower case.
type Heard = Arc<Mutex<Vec<String>>>;
/// The status and the headers, and the body.
type Answer = (String, Vec<u8>);

/// Serves a tiny GPT-2 as `a/b`. Like the real hub, it sends those who want weights on to a file server.
struct Hub {
    address: String,
    heard: Heard,
    heard_by_files: Heard,
}

/// `answer` gets the request, and how many came before it.
fn serve(answer: impl Fn(&str, usize) -> Answer + Send + 'static) -> (String, Heard) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, heard) = (format!("http://{}", listener.local_addr().unwrap()), Heard::default());
    let log = heard.clone();
    let one = move |(number, mut stream): (usize, TcpStream)| {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let request = lines.collect::<Vec<_>>().join("\n").to_lowercase();
        log.lock().unwrap().push(request.clone());
        let (head, body) = answer(&request, number);
        if !head.is_empty() {
            let length = if head.contains("content-length") {
                String::new()
            } else {
                format!("content-length: {}\r\n", body.len())
            };
            _ = write!(stream, "HTTP/1.1 {head}\r\n{length}connection: close\r\n\r\n");
            _ = stream.write_all(if request.starts_with("get") { &body } else { &[] });
        }
    };
    std::thread::spawn(move || listener.incoming().flatten().enumerate().for_each(one));
    (address, heard)
}

fn file(name: &str) -> Vec<u8> {
    std::fs::read(project("tests/fixtures/models/gpt2").join(name)).unwrap_or(b"{}".into())
}

fn hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn bare(head: impl Into<String>) -> Answer {
    (head.into(), Vec::new())
}

fn weights(manner: Manner, request: &str, number: usize) -> Answer {
    let mut whole = file("model.safetensors");
    whole[9000] ^= u8::from(manner == Manner::Damages);
    let size = whole.len();
    let range = request.lines().find_map(|line| line.strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok());
    let start: usize = range.unwrap_or(0);
    let head =
        range.map_or("200 OK".into(), |_| format!("206 Part\r\ncontent-range: bytes {start}-{}/{size}", size - 1));
    let end = if matches!(manner, Manner::Drops | Manner::GoesDown) { size.min(start + size / 3) } else { size };
    if manner == Manner::GoesDown && number > 0 {
        return bare("503 Down\r\nretry-after: 0");
    }
    (format!("{head}\r\ncontent-length: {}", size - start), whole[start..end].to_vec())
}

fn resolve(manner: Manner, files: &str, request: &str, number: usize) -> Answer {
    let path = request.split(' ').nth(1).unwrap();
    let (revision, name) = path.rsplit_once("/resolve/").and_then(|(_, rest)| rest.split_once('/')).unwrap();
    let commit = if manner == Manner::MovesOn && name != "config.json" { "beef" } else { COMMIT };
    match (manner, name) {
        (Manner::Gated, _) => bare("401 No\r\nx-error-code: GatedRepo\r\nx-error-message: Ask its owner first."),
        (Manner::Stumbles, _) if number < 3 => bare(["429 Busy\r\nretry-after: 1", "502 Broken", ""][number]),
        (Manner::Redirects, _) if path.starts_with("/a/b/") => {
            bare(format!("307 Moved\r\nlocation: ../../../new/resolve/{revision}/{name}"))
        }
        (Manner::MovesOn, _) if revision != "main" => bare("404 Not Found"),
        _ if !path.starts_with("/a/b/") && !path.starts_with("/a/new/") => bare("404 Not Found"),
        (_, "model.safetensors") => {
            let size = if manner == Manner::HugeWeights { 16 << 30 } else { file(name).len() as u64 };
            let hash = hex(digest(&SHA256, &file(name)));
            bare(format!(
                "302 Found\r\nlocation: {files}/blob\r\nx-repo-commit: {commit}\r\nx-linked-size: {size}\r\nx-linked-etag: \"{hash}\""
            ))
        }
        (_, "config.json" | "tokenizer.json" | "tokenizer_config.json")
        | (Manner::HasAnAdapter, "adapter_config.json") => {
            let family = if manner == Manner::Unsupported { "\"mamba\"" } else { "\"gpt2\"" };
            let body = String::from_utf8(file(name)).unwrap().replace("\"gpt2\"", family);
            let hash = hex(digest(&SHA1_FOR_LEGACY_USE_ONLY, format!("blob {}\0{body}", body.len()).as_bytes()));
            (format!("200 OK\r\nx-repo-commit: {commit}\r\netag: W/\"{hash}\""), body.into())
        }
        _ => bare("404 Not Found"),
    }
}

impl Hub {
    fn start(manner: Manner) -> Self {
        let (files, heard_by_files) = serve(move |request, number| weights(manner, request, number));
        let (address, heard) = serve(move |request, number| resolve(manner, &files, request, number));
        Self { address, heard, heard_by_files }
    }

    fn run(&self, folder: &Folder, arguments: &str) -> Done {
        self.run_with(folder, arguments, &[])
    }

    fn run_with(&self, folder: &Folder, arguments: &str, variables: &[(&str, &str)]) -> Done {
        let mut command = folder.command(arguments);
        for proxy in ["http_proxy", "all_proxy", "no_proxy"] {
            command.env_remove(proxy).env_remove(proxy.to_uppercase());
        }
        command.env("HF_ENDPOINT", &self.address).env("HF_TOKEN", "secret").env("HF_HUB_OFFLINE", "0");
        Done::of(command.envs(variables.iter().copied()))
    }

    fn asked_for_weights(&self) -> Vec<String> {
        self.heard_by_files.lock().unwrap().clone()
    }
}

#[test]
fn a_named_model_is_downloaded_once_into_the_shared_cache_and_the_token_stays_with_the_hub() {
    let (hub, folder) = (Hub::start(Manner::Sound), Folder::empty());
    folder.run("check hf:a/b").refused(&["HF_HUB_OFFLINE"]);
    hub.run(&folder, "check hf:a/b").ok().says(&["downloading hf:a/b", "KiB"]);
    assert_eq!(folder.read("hf/hub/models--a--b/refs/main"), COMMIT.as_bytes());
    for name in ["model.safetensors", "tokenizer_config.json"] {
        assert_eq!(folder.read(&format!("{SNAPSHOT}/{name}")), file(name));
    }
    let heard = std::mem::take(&mut *hub.heard.lock().unwrap());
    assert!(heard.iter().all(|request| request.contains("bearer secret")));
    assert!(heard[1..].iter().all(|request| request.contains("/resolve/c0ffee/")));
    assert!(matches!(&hub.asked_for_weights()[..], [only] if only.starts_with("get") && !only.contains("secret")));
    hub.run(&folder, "generate hf:a/b --input the").ok();
    folder.run("check hf:a/b").ok();
    assert!(hub.heard.lock().unwrap().is_empty());
}

/// Serves `a/b`, whose revisions `step5` and `step40` are two of the fixtures, and `a/tuned`, an adapter of the first.
fn hub_of_revisions() -> Hub {
    let (address, heard) = serve(|request, _| {
        let path: Vec<&str> = request.split(' ').nth(1).unwrap().split('/').collect();
        let (commit, folder) = match path[2..5] {
            ["b", _, "step5" | "aa"] => ("aa", "models/gpt2"),
            ["b", _, "step40" | "bb"] => ("bb", "models/gpt2-later"),
            ["tuned", ..] => ("cc", "research/adapters/gpt2"),
            _ => return bare("404 Not Found\r\nx-error-code: RevisionNotFound"),
        };
        let Ok(mut body) = std::fs::read(project("tests/fixtures").join(folder).join(path[5])) else {
            return bare("404 Not Found");
        };
        if path[5] == "adapter_config.json" {
            let mut config: serde_json::Value = serde_json::from_slice(&body).unwrap();
            (config["base_model_name_or_path"], config["revision"]) = ("a/b".into(), "step5".into());
            body = config.to_string().into();
        }
        (format!("200 OK\r\nx-repo-commit: {commit}\r\netag: \"{}\"", hex(digest(&SHA256, &body))), body)
    });
    Hub { address, heard, heard_by_files: Heard::default() }
}

#[test]
fn several_revisions_are_one_timeline() {
    let (hub, folder) = (hub_of_revisions(), Folder::empty());
    hub.run(&folder, "check hf:a/b@step40,step5").ok().prints(&["2 checkpoints"]);
    let loss = |folder: &Folder, what: &str| {
        folder.json(&format!("inspect {what} --input the --target ' cat'"))["loss"].clone()
    };
    for (what, name) in
        [("hf:a/b@step40,step5 --step 5", "gpt2"), ("hf:a/b@step5,step40", "gpt2-later"), ("hf:a/b@bb", "gpt2-later")]
    {
        assert_eq!(loss(&folder, what), loss(&crate::pretrained::model(name), "."), "{what}");
    }
    hub.run(&folder, "check hf:a/b@step7").refused(&["no revision `step7`"]);
    hub.run(&folder, "check hf:a/b@../x").refused(&["no name of a revision"]);
}

#[test]
fn an_adapters_base_is_not_downloaded_unasked() {
    let (hub, folder) = (hub_of_revisions(), Folder::empty());
    hub.run(&folder, "check hf:a/tuned").refused(&["hf:a/b@step5 has not been downloaded"]);
    assert!(hub.heard.lock().unwrap().iter().all(|request| request.contains("/a/tuned/")));
    hub.run(&folder, "check hf:a/b@step5").ok();
    folder.run("check hf:a/tuned").ok().prints(&["LoRA of rank 2"]);
}

#[test]
fn a_scenario_file_downloads_nothing_unasked() {
    let (hub, folder) = (Hub::start(Manner::Sound), Folder::with("model: {kind: pretrained, from: 'hf:a/b'}"));
    hub.run(&folder, "check s.yaml").refused(&["has not been downloaded", "attnlab check hf:a/b"]);
    hub.run(&folder, "list").ok().prints(&["downloads 550 MB"]);
    hub.run(&folder, "show gpt2").ok();
    hub.run_with(&folder, "check hf:a/b", &[("TRANSFORMERS_OFFLINE", "1")]).refused(&["TRANSFORMERS_OFFLINE"]);
    assert!(hub.heard.lock().unwrap().is_empty());
}

#[test]
fn a_hub_that_stumbles_redirects_or_drops_its_connections_still_gives_the_model() {
    for manner in [Manner::Stumbles, Manner::Redirects, Manner::Drops] {
        let folder = Folder::empty();
        Hub::start(manner).run(&folder, "check hf:a/b").ok();
        assert_eq!(folder.read(&format!("{SNAPSHOT}/model.safetensors")), file("model.safetensors"));
    }
}

#[test]
fn a_cut_download_goes_on_where_it_stopped() {
    let folder = Folder::empty();
    Hub::start(Manner::GoesDown).run(&folder, "check hf:a/b").refused(&["503", "model.safetensors"]);
    folder.run("check hf:a/b").refused(&["has not been downloaded"]);
    let hub = Hub::start(Manner::Sound);
    hub.run(&folder, "check hf:a/b").ok();
    assert!(hub.asked_for_weights()[0].contains(&format!("range: bytes={}-", file("model.safetensors").len() / 3)));
}

#[test]
fn what_is_damaged_or_from_another_commit_never_gets_a_name() {
    for (manner, cause) in [(Manner::Damages, "hash"), (Manner::MovesOn, "another commit")] {
        let folder = Folder::empty();
        Hub::start(manner).run(&folder, "check hf:a/b").status(1).says(&[cause]);
        let blob = format!("hf/hub/models--a--b/blobs/{}", hex(digest(&SHA256, &file("model.safetensors"))));
        assert!(!folder.path(&blob).exists() && !folder.path("hf/hub/models--a--b/refs").exists());
    }
}

#[test]
fn variables_mean_what_they_do_to_huggingface_hub() {
    let (hub, folder) = (Hub::start(Manner::Sound), Folder::empty());
    let (proxy, heard_by_proxy) = serve(|_, _| bare("403 No"));
    let socks = proxy.replace("http", "socks5");
    hub.run_with(&folder, "check hf:a/b", &[("ALL_PROXY", &socks)]).refused(&["ALL_PROXY", "SOCKS"]);
    hub.run_with(&folder, "check hf:a/b", &[("HTTP_PROXY", &proxy)]).status(2);
    assert!(hub.heard.lock().unwrap().is_empty() && !heard_by_proxy.lock().unwrap().is_empty());
    let home = folder.path("me").display().to_string();
    for (cache, place) in [("~/one", "me/one"), ("$HOME/two", "me/two")] {
        let variables = [
            ("HOME", home.as_str()),
            ("USERPROFILE", &home),
            ("HF_HUB_CACHE", cache),
            ("ALL_PROXY", &socks),
            ("NO_PROXY", "localhost, 127.0.0.1"),
            ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1"),
        ];
        hub.run_with(&folder, "check hf:a/b", &variables).ok();
        assert!(folder.path(place).join("models--a--b").is_dir());
    }
    assert!(hub.heard.lock().unwrap().iter().all(|request| !request.contains("secret")));
}

#[test]
fn each_refusal_names_its_cause_before_any_weight_is_sent() {
    for (manner, name, cause) in [
        (Manner::Gated, "a/b", "is gated (401 Unauthorized) (the hub says: Ask its owner first.)"),
        (Manner::HugeWeights, "a/b", "memory limit"),
        (Manner::Unsupported, "a/b", "mamba"),
        (Manner::HasAnAdapter, "a/b", "adapter"),
        (Manner::Sound, "a/c", "was not found"),
        (Manner::Sound, "../b", "no name of a model"),
    ] {
        let hub = Hub::start(manner);
        hub.run(&Folder::empty(), &format!("check hf:{name}")).refused(&[cause]);
        assert!(hub.asked_for_weights().is_empty());
    }
    let closed = format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    Hub { address: closed, ..Hub::start(Manner::Sound) }
        .run(&Folder::empty(), "check hf:a/b")
        .refused(&["cannot reach"]);
}
