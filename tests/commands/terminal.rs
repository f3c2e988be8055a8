//! The explorer in a real pseudo-terminal.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::common::{Folder, PROGRAM};

/// Only a guard against a hang.
const PATIENCE: Duration = Duration::from_secs(120);
const SCENARIO: &str =
    "task: {kind: dates, valid_size: 8}\nmodel: {kind: rnn}\ntrain: {steps: 100000, batch: 2, pace: 50}";

struct Terminal {
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    child: Box<dyn Child + Send + Sync>,
    settings_before: String,
}

impl Terminal {
    fn start(folder: &Folder, arguments: &[&str]) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(PROGRAM);
        command.args(arguments);
        command.cwd(folder.path(""));
        command.env("ATTNLAB_HOME", folder.path("home"));
        command.env("TERM", "xterm-256color");
        let (settings_before, child) =
            (format!("{:?}", pty.master.get_termios()), pty.slave.spawn_command(command).unwrap());
        let ((sender, output), mut reader) = (sync_channel(1 << 16), pty.master.try_clone_reader().unwrap());
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while reader.read(&mut chunk).is_ok_and(|count| count > 0 && sender.send(chunk[..count].to_vec()).is_ok()) {
            }
        });
        Self {
            keys: pty.master.take_writer().unwrap(),
            master: pty.master,
            output,
            parser: new_parser(),
            child,
            settings_before,
        }
    }

    /// Training, and some steps in.
    fn training(folder: &Folder) -> Self {
        let mut terminal = Self::start(folder, &["s.yaml"]);
        terminal.expect("Space: train").press(" ").expect("|grad|");
        terminal
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn wait(&mut self, ready: impl Fn(&Self) -> bool) -> &mut Self {
        let start = Instant::now();
        while !ready(self) {
            assert!(start.elapsed() < PATIENCE, "gave up on:\n{}", self.parser.screen().contents());
            match self.output.recv_timeout(Duration::from_millis(20)) {
                Ok(chunk) => self.parser.process(&chunk),
                Err(_) => std::thread::sleep(Duration::from_millis(5)),
            }
        }
        self
    }

    #[track_caller]
    fn expect(&mut self, text: &str) -> &mut Self {
        self.wait(|terminal| terminal.parser.screen().contents().contains(text))
    }

    fn is_restored(&self) -> bool {
        let screen = self.parser.screen();
        let modes_off = !screen.bracketed_paste() && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None;
        !screen.alternate_screen()
            && !screen.hide_cursor()
            && modes_off
            && format!("{:?}", self.master.get_termios()) == self.settings_before
    }

    fn shell(&self, command: &str) -> String {
        let script = command.replace("PID", &self.child.process_id().unwrap().to_string());
        String::from_utf8(std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout).unwrap()
    }

    #[track_caller]
    fn ends_with(&mut self, status: u32) {
        self.wait(Self::is_restored);
        assert_eq!(self.child.wait().unwrap().exit_code(), status);
    }
}

fn new_parser() -> vt100::Parser {
    vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0)
}

#[track_caller]
fn assert_run_was_kept(folder: &Folder) {
    let kept: Vec<_> =
        std::fs::read_dir(folder.path("home/recent")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(kept.len(), 1);
    assert!(folder.json(&format!("inspect '{}'", kept[0].display()))["step"].as_u64().unwrap() > 0);
}

#[test]
fn it_trains_pauses_changes_view_and_quits() {
    let folder = Folder::with(SCENARIO);
    let mut terminal = Terminal::training(&folder);
    assert!(!terminal.is_restored());
    terminal.press(" ").expect("‖").press("3").expect("term by term").press("q").ends_with(0);
    assert_run_was_kept(&folder);
    Terminal::start(&folder, &[])
        .expect("Library")
        .press("\x1b[F")
        .expect("A saved run at step")
        .press("\r")
        .expect("|grad|")
        .press("\x03")
        .ends_with(0);
    // Only looking at it does not keep it a second time.
    assert_run_was_kept(&folder);
}

#[test]
fn clicks_and_the_wheel_act_on_what_is_under_the_pointer() {
    // As xterm reports a button going down and up, with places counted from 1.
    let report =
        |button: u8, (x, y): (usize, usize)| format!("\x1b[<{button};{0};{1}M\x1b[<{button};{0};{1}m", x + 1, y + 1);
    let place = |terminal: &Terminal, text: &str| {
        let mut rows = terminal.parser.screen().rows(0, 80).enumerate();
        rows.find_map(|(y, row)| Some((row[..row.find(text)?].chars().count(), y))).unwrap()
    };
    let folder = Folder::with(SCENARIO);
    let mut terminal = Terminal::training(&folder);
    terminal.press(" ").expect("‖");
    let (_, timeline) = place(&terminal, "‖");
    let bar = terminal.parser.screen().rows(0, 80).last().unwrap().chars().position(|letter| "━●".contains(letter));
    terminal.press(&report(0, (bar.unwrap(), timeline))).expect("Space: play");
    let tab = place(&terminal, "3 Scores");
    terminal.press(&report(0, tab)).expect("term by term").press(&report(0, (3, 4)));
    terminal.wait(|terminal| terminal.parser.screen().rows(0, 80).nth(4).is_some_and(|row| row.contains('▸')));
    terminal.press("\x1b[<65;4;5M");
    terminal.wait(|terminal| terminal.parser.screen().rows(0, 80).nth(5).is_some_and(|row| row.contains('▸')));
    terminal.press("q").ends_with(0);
}

#[test]
fn sigterm_restores_the_terminal_and_keeps_the_run() {
    let folder = Folder::with(SCENARIO);
    let mut terminal = Terminal::training(&folder);
    terminal.shell("kill -TERM PID");
    terminal.ends_with(143);
    assert_run_was_kept(&folder);
}

#[test]
fn a_closed_terminal_ends_the_program_and_keeps_the_run() {
    let folder = Folder::with(SCENARIO);
    let Terminal { master, keys, output, mut child, .. } = Terminal::training(&folder);
    drop((master, keys, output));
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        assert!(start.elapsed() < PATIENCE, "it is still running");
        std::thread::sleep(Duration::from_millis(20));
    }
    assert_eq!(child.wait().unwrap().exit_code(), 129);
    assert_run_was_kept(&folder);
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_the_program_is_continued() {
    let folder = Folder::with(SCENARIO);
    let mut terminal = Terminal::training(&folder);
    terminal
        .press("\x1a")
        .wait(Terminal::is_restored)
        .wait(|terminal| terminal.shell("ps -o state= -p PID").contains('T'));
    terminal.shell("kill -CONT PID");
    terminal.expect("Alignment").wait(|terminal| terminal.parser.screen().alternate_screen()).press("q").ends_with(0);
}

#[test]
fn replay_plays_a_saved_run_from_its_start_with_its_lesson() {
    let folder = Folder::with(&format!("{SCENARIO}\nlesson: [{{title: Carried along}}, {{step: end}}]"));
    folder.train("s.yaml --set train.steps=30 --set train.pace=10 --save run.attn");
    std::fs::remove_file(folder.path("s.yaml")).unwrap();
    Terminal::start(&folder, &["replay", "run.attn"])
        .expect("Carried along")
        .expect(" 0/30")
        .press("n")
        .expect("▶")
        .expect("‖ 30/30")
        .press("q")
        .ends_with(0);
}

#[test]
fn with_no_terminal_it_points_to_train() {
    for arguments in ["", "dates"] {
        Folder::empty().run(arguments).refused(&["attnlab train"]);
    }
}
