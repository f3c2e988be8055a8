//! The command line: one file a command.

mod answering;
mod arguments;
mod check;
mod compare;
mod download;
mod evaluate;
mod events;
mod examples;
mod exercise;
mod explain;
mod explore;
mod export;
mod generate;
mod homework;
mod inputs;
mod inspect;
mod list;
mod opening;
mod output;
mod prune;
mod train;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::error::{Error, Result};
use crate::language;
use crate::run::atomic;
use crate::signals::{self, Signal};
use crate::tensor::workers;
use arguments::{Arguments, CliCommand};
use output::Output;

/// Exit statuses, besides 2 for an error in the input.
const SUCCESS: u8 = 0;
const FAILURE: u8 = 1;
const INTERRUPTED: u8 = 130;

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if let Some(threads) = arguments.common.threads {
        workers::set_threads(threads.into());
    }
    signals::handle(act_on_signal_at_once);
    let mut output = Output::new(arguments.common.json);
    let status = dispatch(arguments, &mut output).and_then(|status| match output.finish() {
        Err(error) if status == SUCCESS => Err(error),
        _ => Ok(status),
    });
    ExitCode::from(status.unwrap_or_else(|error| {
        _ = output.finish();
        output::report(&error);
        error.exit_status()
    }))
}

/// For whatever has no work to keep.
fn act_on_signal_at_once(signal: Signal) {
    let _no_new_writes = matches!(signal, Signal::Stop(_)).then(atomic::abandon_writes);
    signals::act_as_usual(signal);
}

/// What scripts read does not follow the system's language.
fn choose_language(command: Option<&CliCommand>, asked: Option<&str>) -> Result<()> {
    asked.map(language::check_code).transpose()?;
    let is_for_learners = match command {
        None | Some(CliCommand::Replay { .. } | CliCommand::Assign { .. }) => true,
        Some(CliCommand::Exercise(own)) => own.check.is_none(),
        Some(CliCommand::Export(own)) => own.slides,
        Some(_) => false,
    };
    language::choose(asked.or((!is_for_learners).then_some(language::ENGLISH)));
    Ok(())
}

fn dispatch(Arguments { command, explorer, what, common }: Arguments, output: &mut Output) -> Result<u8> {
    choose_language(command.as_ref(), common.language.as_deref())?;
    let common = common.with_chat_as_a_setting();
    let Some(command) = command else { return explore::run(&what, &explorer, &common, false) };
    if let Some(what) = what.first() {
        return Err(Error::new(format!("the command comes first, and then `{}`", what.display())));
    }
    match command {
        CliCommand::List => list::list(output),
        CliCommand::Show { what } => list::show(&what, &common, output),
        CliCommand::Check { files } => check::run(&files, &common, output),
        CliCommand::Train(own) => train::run(&own, &common, output),
        CliCommand::Inspect(own) => inspect::run(&own, &common, output),
        CliCommand::Generate(own) => generate::run(&own, &common, output),
        CliCommand::Evaluate(own) => evaluate::run(&own, &common, output),
        CliCommand::Explain(own) => explain::run(&own, &common, output),
        CliCommand::Examples(own) => examples::run(&own, &common, output),
        CliCommand::Compare { what, step } => compare::run(&what, step, &common, output),
        CliCommand::Prune(own) => prune::run(&own, &common, output),
        CliCommand::Replay { run, explorer } => explore::run(&[run], &explorer, &common, true),
        CliCommand::Export(own) => export::run(&own, &common),
        CliCommand::Verify(own) => verify::run(&own, &common, output),
        CliCommand::Exercise(own) => exercise::run(&own, output),
        CliCommand::Assign { scenario, out } => homework::assign(&scenario, &out, &common),
        CliCommand::Marks { scenario, files } => homework::marks(&scenario, &files, &common, output),
        CliCommand::Schema => {
            output.raw(&format!("{:#}\n", crate::scenario::schema()));
            Ok(SUCCESS)
        }
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "attnlab", &mut script);
            output.raw(&String::from_utf8_lossy(&script));
            Ok(SUCCESS)
        }
    }
}

/// What `inspect WHAT --json` prints.
#[cfg(test)]
pub fn inspect_json(what: &std::path::Path) -> serde_json::Value {
    let arguments = Arguments::parse_from(["attnlab".as_ref(), "inspect".as_ref(), what.as_os_str()]);
    let Some(CliCommand::Inspect(own)) = &arguments.command else { unreachable!() };
    let (mut opened, index) = arguments.common.open_at(what, None, crate::run::History::Least, |_, _| Ok(())).unwrap();
    let branch = &mut opened.run.branches[index];
    serde_json::from_str(
        &serde_json::to_string(&inspect::json::of_trace(&inspect::trace(own, branch).unwrap(), branch, None, None))
            .unwrap(),
    )
    .unwrap()
}
