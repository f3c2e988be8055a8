//! Downloads, from a hub of our own on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::common::{Done, Folder, project};

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Sound,
    Gated,
    CutsTheWeights,
    HugeWeights,
    Unsupported,
}

/// Each request's first line and headers, in lower case.
type Heard = Arc<Mutex<Vec<String>>>;

/// Serves a tiny GPT-2 as `a/b`. Like the real hub, it sends those who want weights on to a file server.
struct Hub {
    address: String,
    heard: Heard,
    heard_by_files: Heard,
}

fn serve(answer: impl Fn(&str) -> (String, Vec<u8>) + Send + 'static) -> (String, Heard) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, heard) = (format!("http://{}", listener.local_addr().unwrap()), Heard::default());
    let log = heard.clone();
    let one = move |mut stream: TcpStream| {
        let lines: Vec<String> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        log.lock().unwrap().push(lines.join("\n").to_lowercase());
        let (head, body) = answer(lines[0].split(' ').nth(1).unwrap());
        _ = write!(stream, "HTTP/1.1 {head}\r\nconnection: close\r\n\r\n");
        _ = stream.write_all(if lines[0].starts_with("GET") { &body } else { &[] });
    };
    std::thread::spawn(move || listener.incoming().flatten().for_each(one));
    (address, heard)
}

fn file(name: &str) -> Vec<u8> {
    std::fs::read(project("tests/fixtures/models/gpt2").join(name)).unwrap()
}

impl Hub {
    fn start(manner: Manner) -> Self {
        let size = file("model.safetensors").len();
        let (files, heard_by_files) = serve(move |_| {
            let sent = if manner == Manner::CutsTheWeights { size / 2 } else { size };
            (format!("200 OK\r\ncontent-length: {size}"), file("model.safetensors")[..sent].to_vec())
        });
        let (address, heard) = serve(move |path| match path.strip_prefix("/a/b/resolve/main/") {
            _ if manner == Manner::Gated => {
                ("401 No\r\nx-error-code: GatedRepo\r\ncontent-length: 0".into(), Vec::new())
            }
            Some("model.safetensors") => {
                let size = if manner == Manner::HugeWeights { 16 << 30 } else { size as u64 };
                let headers = format!("location: {files}/blob\r\nx-linked-size: {size}\r\nx-linked-etag: \"e1\"");
                (format!("302 Found\r\n{headers}\r\ncontent-length: 0"), Vec::new())
            }
            Some(name @ ("config.json" | "tokenizer.json")) => {
                let family = if manner == Manner::Unsupported { "\"mamba\"" } else { "\"gpt2\"" };
                let body = String::from_utf8(file(name)).unwrap().replace("\"gpt2\"", family).into_bytes();
                (format!("200 OK\r\nx-repo-commit: c0ffee\r\netag: \"{name}\"\r\ncontent-length: {}", body.len()), body)
            }
            _ => ("404 Not Found\r\ncontent-length: 0".into(), Vec::new()),
        });
        Self { address, heard, heard_by_files }
    }

    fn run(&self, folder: &Folder, arguments: &str) -> Done {
        let mut command = folder.command(arguments);
        command.env("HF_ENDPOINT", &self.address).env("HF_TOKEN", "secret").env("HF_HUB_OFFLINE", "0");
        Done::of(command.env("NO_PROXY", "127.0.0.1").env("no_proxy", "127.0.0.1"))
    }

    fn sent_weights(&self) -> bool {
        self.heard_by_files.lock().unwrap().iter().any(|request| request.starts_with("get"))
    }
}

#[test]
fn a_named_model_is_downloaded_once_into_the_shared_cache_and_the_token_stays_with_the_hub() {
    let (hub, folder) = (Hub::start(Manner::Sound), Folder::empty());
    folder.run("check hf:a/b").refused(&["HF_HUB_OFFLINE"]);
    hub.run(&folder, "check hf:a/b").ok().says(&["downloading hf:a/b", "KiB"]);
    assert_eq!(folder.read("hf/hub/models--a--b/refs/main"), b"c0ffee");
    assert_eq!(folder.read("hf/hub/models--a--b/snapshots/c0ffee/model.safetensors"), file("model.safetensors"));
    assert!(hub.heard.lock().unwrap().drain(..).all(|request| request.contains("bearer secret")));
    assert!(hub.sent_weights() && hub.heard_by_files.lock().unwrap().iter().all(|request| !request.contains("secret")));
    hub.run(&folder, "generate hf:a/b --input the").ok();
    folder.run("check hf:a/b").ok();
    assert!(hub.heard.lock().unwrap().is_empty());
}

#[test]
fn a_scenario_file_downloads_nothing_unasked() {
    let (hub, folder) = (Hub::start(Manner::Sound), Folder::with("model: {kind: pretrained, from: 'hf:a/b'}"));
    hub.run(&folder, "check s.yaml").refused(&["has not been downloaded", "attnlab check hf:a/b"]);
    hub.run(&folder, "list").ok().prints(&["downloads 550 MB"]);
    hub.run(&folder, "show gpt2").ok();
    assert!(hub.heard.lock().unwrap().is_empty());
}

#[test]
fn a_cut_download_never_passes_for_a_whole_one() {
    let folder = Folder::empty();
    Hub::start(Manner::CutsTheWeights).run(&folder, "check hf:a/b").status(1).says(&["model.safetensors", "failed"]);
    folder.run("check hf:a/b").refused(&["has not been downloaded"]);
    Hub::start(Manner::Sound).run(&folder, "check hf:a/b").ok();
}

#[test]
fn each_refusal_names_its_cause_before_any_weight_is_sent() {
    for (manner, name, cause) in [
        (Manner::Gated, "a/b", "is gated"),
        (Manner::HugeWeights, "a/b", "memory limit"),
        (Manner::Unsupported, "a/b", "mamba"),
        (Manner::Sound, "a/c", "was not found"),
        (Manner::Sound, "../b", "no name of a model"),
    ] {
        let hub = Hub::start(manner);
        hub.run(&Folder::empty(), &format!("check hf:{name}")).refused(&[cause]);
        assert!(!hub.sent_weights());
    }
    let closed = format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    Hub { address: closed, ..Hub::start(Manner::Sound) }
        .run(&Folder::empty(), "check hf:a/b")
        .refused(&["cannot reach"]);
}
