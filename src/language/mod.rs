//! The screen's language. A text's English is its key, as in gettext, and a language is a folder in `catalogues/`.

mod catalogue;

use std::fmt::Display;
use std::sync::OnceLock;

use include_dir::{Dir, include_dir};

pub use catalogue::Catalogue;

use crate::error::{Error, Result};
use crate::text::grouped;

static FOLDERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/language/catalogues");
static CHOSEN: OnceLock<Language> = OnceLock::new();
pub const ENGLISH: &str = "en";

#[cfg(test)]
thread_local! {
    /// Tests share one process.
    pub static OF_THIS_TEST: std::cell::Cell<Option<&'static Language>> = const { std::cell::Cell::new(None) };
}

/// As `format!`, in the screen's language. Each value is listed, and `{name}` means the one that is written so.
macro_rules! t {
    ($english:literal $(, $value:expr)* $(,)?) => {
        $crate::language::filled($crate::language::t($english), &[$((stringify!($value), &$value)),*])
    };
}

pub struct Language {
    pub code: String,
    pub interface: Catalogue,
    pub glossary: Catalogue,
}

impl Language {
    /// From a code or a locale, such as `ko` or `ko_KR.UTF-8`. One with no folder has only scenarios' own translations.
    pub fn new(locale: &str) -> Self {
        let code = locale.split(['-', '_', '.']).next().unwrap_or(ENGLISH).to_lowercase();
        let code = if isolang::Language::from_639_1(&code).is_some() { code } else { ENGLISH.into() };
        let [interface, glossary] = ["interface", "glossary"].map(|name| built_in(&code, name).unwrap_or_default());
        Self { code, interface, glossary }
    }
}

pub fn check_code(code: &str) -> Result<()> {
    if code.to_lowercase().starts_with(ENGLISH) || Language::new(code).code != ENGLISH {
        return Ok(());
    }
    let known = FOLDERS.dirs().filter_map(|folder| folder.path().to_str());
    Err(Error::new(format!("`{code}` is no language's two-letter code")).list([ENGLISH].into_iter().chain(known)))
}

/// Once, at the start. None is the system's.
pub fn choose(code: Option<&str>) {
    CHOSEN.get_or_init(|| Language::new(&code.map(String::from).or_else(sys_locale::get_locale).unwrap_or_default()));
}

pub fn current() -> &'static Language {
    #[cfg(test)]
    if let Some(language) = OF_THIS_TEST.get() {
        return language;
    }
    CHOSEN.get_or_init(|| Language::new(ENGLISH))
}

fn built_in(code: &str, name: &str) -> Option<Catalogue> {
    let file = FOLDERS.get_file(format!("{code}/{name}.po"))?;
    Some(Catalogue::read(name, file.contents()).expect("a test reads every catalogue"))
}

/// Of a lesson of the course, in the screen's language.
pub fn of_lesson(name: &str) -> Option<Catalogue> {
    built_in(&current().code, &format!("lessons/{name}"))
}

/// Whether the screen is translated, and this lesson of the course is not.
pub fn lacks_lesson(name: &str) -> bool {
    let code = &current().code;
    FOLDERS.contains(code) && !FOLDERS.contains(format!("{code}/lessons/{name}.po"))
}

pub fn t(english: &str) -> &str {
    current().interface.get(english)
}

/// "1 row", "2 rows". The catalogue's entry is the English plural: `{count} rows`.
pub fn counted(count: usize, noun: &str) -> String {
    let own = current().interface.0.get(&format!("{{count}} {noun}s"));
    own.map_or_else(|| crate::text::counted(count, noun), |own| filled(own, &[("count", &grouped(count))]))
}

/// `{}` takes the next value, `{0}` the one in that place, and `{name}` the one of that name.
pub fn filled(template: &str, values: &[(&str, &dyn Display)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_string();
    let mut in_turn = values.iter();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').unwrap_or(("?", piece));
        let value = match name.parse::<usize>() {
            _ if name.is_empty() => in_turn.next(),
            Ok(place) => values.get(place),
            Err(_) => values.iter().find(|(own, _)| *own == name),
        };
        text += &value.map_or(format!("{{{piece}"), |(_, value)| format!("{value}{rest}"));
    }
    text
}
