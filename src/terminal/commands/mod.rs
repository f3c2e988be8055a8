//! Commands by key and by name. Dispatch, the help, the palette and the manual all come from one table.

mod arguments;
mod table;

pub use arguments::ARROW;
pub use table::TABLE;

use itertools::Itertools;

use super::action::Action;
use crate::error::{Error, Result};
use crate::language::t;
use crate::ui::overlay::HelpLine;
use crate::ui::views::{ViewAction, ViewCommand};
use crate::ui::{Hint, ViewName};

/// Gets the argument as it was typed.
type MakeAction = Box<dyn Fn(&str) -> Result<Action> + Send + Sync>;

pub struct Command {
    /// Separated by spaces. Empty for one that only the palette has.
    pub keys: &'static str,
    /// Its name, and any argument: in brackets if it may be left out.
    pub usage: &'static str,
    pub does: &'static str,
    action: MakeAction,
}

impl Command {
    pub fn name(&self) -> &'static str {
        first_word(self.usage)
    }

    pub fn takes_argument(&self) -> bool {
        self.usage.contains(' ')
    }

    pub fn needs_argument(&self) -> bool {
        self.usage.split(' ').nth(1).is_some_and(|argument| !argument.starts_with('['))
    }
}

/// A command with no argument.
fn key(keys: &'static str, name: &'static str, does: &'static str, action: impl Into<Action>) -> Command {
    let action = action.into();
    Command { keys, usage: name, does, action: Box::new(move |_| Ok(action.clone())) }
}

/// A command that reads an argument.
fn typed<A: Into<Action> + 'static>(usage: &'static str, does: &'static str, read: fn(&str) -> Result<A>) -> Command {
    Command { keys: "", usage, does, action: Box::new(move |text| read(text).map(Into::into)) }
}

fn of_view(view: ViewName, &ViewCommand { keys, usage, does, run }: &ViewCommand) -> Command {
    let action = move |text: &str| Ok(ViewAction { view, run, argument: text.into() }.into());
    Command { keys, usage, does, action: Box::new(action) }
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or(text)
}

pub fn all() -> impl Iterator<Item = &'static Command> {
    TABLE.iter().flat_map(|(_, commands)| commands)
}

/// For a key's name.
pub fn bound_to(key: &str) -> Option<Action> {
    let command = all().find(|command| command.keys.split_whitespace().any(|known| known == key))?;
    (command.action)("").ok()
}

/// A line typed in the palette.
pub fn parse(line: &str) -> Result<Action> {
    let name = first_word(line.trim());
    let argument = line.trim()[name.len()..].trim();
    let unknown = || Error::new(t!("there is no command `{name}`", name)).suggest(name, all().map(Command::name));
    let command = all().find(|command| command.name() == name).ok_or_else(unknown)?;
    if !argument.is_empty() && !command.takes_argument() {
        return Err(Error::new(t!("`{name}` takes no argument", name)));
    }
    (command.action)(argument)
}

/// The commands that fit what has been typed, the best first.
pub fn completions(typed: &str) -> Vec<&'static Command> {
    let word = first_word(typed.trim_start());
    let has_argument = typed.trim_start().contains(' ');
    let fits = |command: &&Command| if has_argument { command.name() == word } else { command.name().contains(word) };
    let mut found: Vec<&Command> = all().filter(fits).collect();
    // Those that have a key are less often wanted here.
    found.sort_by_key(|command| (command.name() != word, !command.name().starts_with(word), !command.keys.is_empty()));
    found
}

pub fn help() -> Vec<HelpLine> {
    let mut lines = Vec::new();
    for (heading, commands) in TABLE.iter() {
        lines.push(HelpLine { keys: "", name: heading, does: "" });
        let with_keys = commands.iter().filter(|command| !command.keys.is_empty());
        lines.extend(with_keys.map(|command| HelpLine {
            keys: command.keys,
            name: command.name(),
            does: command.does,
        }));
    }
    lines
}

/// The keys of what is on screen, and the few that work everywhere. It fits 80×24.
pub fn first_help(heading: &'static str, own: &[Hint]) -> Vec<HelpLine> {
    const MOST_OWN: usize = 10;
    const EVERYWHERE: [Hint; 10] = [
        ("Space", "play or pause"),
        (", .", "one step back, or on"),
        ("n p", "the next slide, or the one before"),
        ("1–7", "the views"),
        ("d", "the same, drawn another way"),
        ("/", "an input of your own"),
        ("i", "what a word means"),
        (":", "any command, by its name"),
        ("0", "the library"),
        ("q", "quit"),
    ];
    let own =
        own.iter().filter(|(keys, _)| EVERYWHERE.iter().all(|(common, _)| common != keys)).unique_by(|(keys, _)| keys);
    let line = |&(keys, does): &Hint| HelpLine { keys, name: does, does };
    let title = |name| [HelpLine { keys: "", name, does: "" }].into_iter();
    title(heading)
        .chain(own.take(MOST_OWN).map(line))
        .chain(title(t("Everywhere")))
        .chain(EVERYWHERE.iter().map(line))
        .collect()
}
