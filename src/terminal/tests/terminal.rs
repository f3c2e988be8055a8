//! A panic gives the terminal back. The program has no way to ask for one, so this test runs itself in a terminal.

use std::io::Read;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use crate::terminal::session::Session;

const INSIDE: &str = "ATTNLAB_TEST_IN_TERMINAL";

#[test]
fn a_panic_restores_the_terminal_before_its_message() {
    if std::env::var_os(INSIDE).is_some() {
        // Forgotten, so that only the panic hook can restore it.
        std::mem::forget(Session::start(std::sync::mpsc::channel().0, false).unwrap());
        panic!("on purpose");
    }
    let pty = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
    command.args(["--nocapture", "a_panic_restores_the_terminal"]);
    command.env(INSIDE, "1");
    let before = pty.master.get_termios();
    let mut child = pty.slave.spawn_command(command).unwrap();
    let mut reader = pty.master.try_clone_reader().unwrap();
    let mut output = Vec::new();
    drop(pty.slave);
    _ = reader.read_to_end(&mut output);
    assert!(!child.wait().unwrap().success());

    let mut terminal = vt100::Parser::new(200.try_into().unwrap(), 200.try_into().unwrap(), 0);
    terminal.process(&output);
    assert!(String::from_utf8_lossy(&output).contains("\x1b[?1049h"), "it never took the terminal");
    assert!(
        !terminal.screen().alternate_screen()
            && !terminal.screen().hide_cursor()
            && !terminal.screen().bracketed_paste()
    );
    assert!(terminal.screen().contents().contains("on purpose"));
    assert_eq!(pty.master.get_termios(), before);
}
