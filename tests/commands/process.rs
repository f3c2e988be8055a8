//! Signals, closed pipes and a full disk.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Stdio};

use crate::common::{Done, Folder, typed};
use crate::support::{REVERSE, RNN, Unzipped, scenario};

fn long_run() -> Folder {
    Folder::with(&scenario(REVERSE, &format!("{RNN}, dropout: 0.1"), "steps: 1000000, batch: 4, eval_every: 0"))
}

/// Tests started with `&` or `nohup` ignore these signals, and the program would inherit that.
fn heed_signals() -> std::io::Result<()> {
    for signal in [libc::SIGINT, libc::SIGHUP] {
        // SAFETY: the default action runs none of our code.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    Ok(())
}

/// Returns once it has printed a step.
fn start_training(folder: &Folder, arguments: &str) -> (Child, BufReader<ChildStdout>) {
    let mut command = folder.command(arguments);
    // SAFETY: `signal` may be called between fork and exec.
    unsafe { command.pre_exec(heed_signals) };
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut printed = BufReader::new(child.stdout.take().unwrap());
    assert!(printed.by_ref().lines().any(|line| line.unwrap().contains("\"event\":\"step\"")));
    (child, printed)
}

#[test]
fn a_signal_saves_and_the_run_goes_on_as_if_unbroken() {
    for signal in ["INT", "TERM", "HUP"] {
        let folder = long_run();
        let (child, mut printed) = start_training(&folder, "train s.yaml --json --save r.attn");
        Done::of(folder.program("sh").args(["-c", &format!("kill -{signal} {}", child.id())])).ok();
        let mut rest = String::new();
        printed.read_to_string(&mut rest).unwrap();
        let stopped = Done { stdout: rest, ..Done::new(signal.into(), child.wait_with_output().unwrap()) };
        let done = stopped.status(130).says(&["saved r.attn"]).last("done");
        assert_eq!(done["interrupted"], true);

        let end = typed::<usize>(&done["step"]) + 10;
        let [resumed, unbroken] = ["r.attn", "s.yaml"].map(|what| {
            folder.train(&format!("{what} --set train.steps={end} --save end.attn"));
            Unzipped::of(folder.read("end.attn"))
        });
        assert!(resumed.state(0, end) == unbroken.state(0, end), "{signal}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (folder, arguments) = (long_run(), "train s.yaml --json");
    let (child, printed) = start_training(&folder, arguments);
    drop(printed);
    assert_eq!(Done::new(arguments.into(), child.wait_with_output().unwrap()).ok().stderr, "");

    for arguments in
        ["list", "schema", "completions bash", "inspect s.yaml --step 0", "train s.yaml --set train.steps=3"]
    {
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(Done::of(folder.command(arguments).stdout(closed)).ok().stderr, "", "{arguments}");
    }
}

#[test]
fn a_save_that_fails_leaves_the_old_file_whole() {
    let folder = long_run();
    folder.train("s.yaml --set train.steps=10 --save r.attn");
    let old = folder.read("r.attn");
    folder
        .run_under("-f 8", "train r.attn --set train.steps=20 --save r.attn")
        .status(1)
        .says(&["cannot write r.attn"]);
    assert!(folder.read("r.attn") == old);
    assert_eq!(folder.names(), ["r.attn", "s.yaml"]);
}
