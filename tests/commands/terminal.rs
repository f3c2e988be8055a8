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
    /// What it answers for each of red, green and blue when it is asked.
    background: &'static str,
}

impl Terminal {
    fn start(folder: &Folder, arguments: &[&str]) -> Self {
        Self::of_program(folder, PROGRAM, arguments)
    }

    /// A line for `sh`, where `$0` is the program.
    fn of_script(folder: &Folder, script: &str) -> Self {
        Self::of_program(folder, "sh", &["-c", script, PROGRAM])
    }

    fn of_program(folder: &Folder, program: &str, arguments: &[&str]) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(program);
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
            background: "0000",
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
                Ok(chunk) => {
                    if String::from_utf8_lossy(&chunk).contains("\x1b]11;?") {
                        let paper = self.background;
                        self.press(&format!(
                            "\x1b]10;rgb:8080/8080/8080\x07\x1b]11;rgb:{paper}/{paper}/{paper}\x07\x1b[?62c"
                        ));
                    }
                    self.parser.process(&chunk);
                }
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
        !screen.alternate_screen() && !screen.hide_cursor() && modes_off && !self.is_raw()
    }

    fn is_raw(&self) -> bool {
        format!("{:?}", self.master.get_termios()) != self.settings_before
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
    let mut terminal = Terminal::of_script(&folder, "set -m; $0 s.yaml; echo the shell is back; read line; fg");
    terminal.expect("Space: train").press(" ").expect("|grad|");
    terminal.press("\x1a").expect("the shell is back").wait(Terminal::is_restored);
    terminal.press("\r").expect("Attention").press("q").ends_with(0);
}

#[test]
fn ctrl_z_with_no_shell_to_go_to_leaves_the_program_running() {
    let folder = Folder::with(SCENARIO);
    Terminal::training(&folder).press("\x1a").press("q").ends_with(0);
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

#[test]
fn a_light_background_gets_the_light_theme() {
    let folder = Folder::with(SCENARIO);
    let accent_on = |background| {
        let mut terminal =
            Terminal { background, ..Terminal::of_script(&folder, "COLORTERM=truecolor exec $0 s.yaml") };
        let colour = terminal.expect("Space: train").parser.screen().cell(0, 1).unwrap().fgcolor();
        terminal.press("q").ends_with(0);
        colour
    };
    assert_eq!(["ffff", "0000"].map(accent_on), [vt100::Color::Rgb(0, 95, 175), vt100::Color::Rgb(110, 190, 250)]);
}

#[test]
fn an_unbracketed_paste_is_text_to_its_last_line() {
    let folder = Folder::with(SCENARIO);
    let mut terminal = Terminal::start(&folder, &["s.yaml"]);
    terminal.expect("Space: train").press("/").expect("Your own input").press("1 May\rq 2001").expect("> 1 May q 2001");
    terminal.press("\x03").ends_with(0);
}

#[test]
fn it_ends_in_the_middle_of_measuring_and_keeps_the_run() {
    let folder = Folder::copy_of("tests/inputs/heavy");
    // Measuring this once takes far longer than the guard against a hang allows.
    let slow = [
        "slow-measures.yaml",
        "--set",
        "model.encoder_layers=12",
        "--set",
        "model.decoder_layers=12",
        "--set",
        "model.heads=1",
    ];
    let mut terminal = Terminal::start(&folder, &slow);
    terminal.expect("0/10").press(":note so far").expect("so far").press("\r").expect("noted").press("q").ends_with(0);
    assert_eq!(std::fs::read_dir(folder.path("home/recent")).unwrap().count(), 1);
    let mut terminal = Terminal::start(&folder, &slow);
    terminal.expect("0/10").shell("kill -TERM PID");
    terminal.ends_with(143);
}

#[test]
fn on_a_full_disk_the_run_stays_open_and_can_be_saved_elsewhere() {
    let folder = Folder::with(SCENARIO);
    folder.write("home", "a file, where the folder should be");
    let mut terminal = Terminal::training(&folder);
    terminal.press("q").expect("could not be kept").press("n").press(":save other.attn\r").expect("saved other.attn");
    terminal.press("q").ends_with(0);
    let mut terminal = Terminal::training(&folder);
    terminal.press("q").expect("could not be kept").press("y").ends_with(1);
}

#[test]
fn saving_asks_before_it_replaces_another_run_and_a_failed_path_is_forgotten() {
    let folder = Folder::with(SCENARIO);
    folder.write("other.attn", "someone's work");
    let mut terminal = Terminal::of_script(&folder, "HOME=$PWD exec $0 s.yaml");
    terminal.expect("Space: train").press(":save ~/mine.attn\r").expect("mine.attn").expect("saved");
    terminal.press(":save other.attn\r").expect("holds another run").press("n");
    terminal.press(":save nowhere/a.attn\r").expect("cannot write").press("\x13").expect("saved").expect("mine.attn");
    folder.write("mine.attn", "changed meanwhile");
    terminal.press("\x13").expect("has changed").press("y").expect("saved").press("q").ends_with(0);
    assert!(folder.read("other.attn") == b"someone's work" && folder.read("mine.attn").starts_with(b"PK"));
}

#[test]
fn editing_an_open_scenario_makes_one_recent_run() {
    let folder = Folder::with(SCENARIO);
    let mut terminal = Terminal::training(&folder);
    for steps in ["777", "8888"] {
        folder.write("s.yaml", SCENARIO.replace("100000", steps));
        terminal.expect("this is a new run").press(" ").expect("|grad|");
    }
    terminal.press("q").ends_with(0);
    assert_run_was_kept(&folder);
}

#[test]
fn ctrl_z_stops_a_wrapper_script_too() {
    let folder = Folder::with(SCENARIO);
    folder.write("wrapper", format!("{PROGRAM} s.yaml\necho done"));
    // With job control on, the shell goes on only once the wrapper itself has stopped.
    let mut terminal = Terminal::of_script(&folder, "set -m; sh wrapper; echo the shell is back; read line; fg");
    terminal.expect("Space: train").press("\x1a").expect("the shell is back");
    terminal.press("\r").expect("Space: train").press("q").expect("done");
}

#[test]
fn a_shell_that_continues_the_job_at_once_is_not_missed() {
    let folder = Folder::with(SCENARIO);
    folder.write("wrapper", format!("{PROGRAM} s.yaml\nexit 7"));
    let script = "set -m; sh wrapper; while [ $? != 7 ]; do echo >> stops; fg; done; true";
    let mut terminal = Terminal::of_script(&folder, script);
    terminal.expect("Space: train");
    for stop in 1..=20 {
        let stops = |_: &Terminal| std::fs::read(folder.path("stops")).unwrap_or_default().len() == stop;
        terminal.press("\x1a").wait(stops).wait(Terminal::is_raw);
    }
    terminal.press("q").ends_with(0);
}

#[test]
fn a_hangup_that_was_ignored_stays_ignored() {
    let folder = Folder::with(SCENARIO);
    let mut terminal = Terminal::of_script(&folder, "trap '' HUP; exec $0 s.yaml");
    terminal.expect("Space: train").shell("kill -HUP PID");
    terminal.press(" ").expect("|grad|").press("q").ends_with(0);
}

#[test]
fn q_quits_though_it_is_typed_before_the_screen_opens() {
    let folder = Folder::with(SCENARIO);
    let mut terminal = Terminal::start(&folder, &["s.yaml"]);
    terminal.press("q").wait(|terminal| terminal.shell("ps -o stat= -p PID").starts_with('Z')).ends_with(0);
    // A pipe that nobody writes to is read for ever.
    folder.program("mkfifo").arg("slow.yaml").status().unwrap();
    let mut terminal = Terminal::start(&folder, &["slow.yaml"]);
    terminal
        .expect("reading slow.yaml")
        .press("q")
        .wait(|terminal| terminal.shell("ps -o stat= -p PID").starts_with('Z'))
        .ends_with(0);
}

#[test]
fn a_late_answer_about_the_background_is_no_keys() {
    let folder = Folder::with(SCENARIO);
    let mut terminal = Terminal::start(&folder, &["s.yaml"]);
    terminal.expect("Space: train").press("2").expect("[2 Heads]");
    terminal.press("\x1b]11;rgb:1e1e/3f3f/4b4b\x1b\\").press(".").expect(" 1/100,000").expect("[2 Heads]");
    terminal.press("q").ends_with(0);
}

#[test]
fn a_dumb_terminal_gets_no_colour() {
    let folder = Folder::empty();
    let mut terminal = Terminal::of_script(&folder, "TERM=dumb \"$0\" check nothing");
    terminal.expect("error: ");
    assert_eq!(terminal.parser.screen().cell(0, 0).unwrap().fgcolor(), vt100::Color::Default);
}
