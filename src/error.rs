//! The one error type: what went wrong, where, and what would do.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::text::{self, printable};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Error(Box<ErrorDetails>);

#[derive(Clone, Debug, Default)]
struct ErrorDetails {
    message: String,
    /// A path into the scenario, such as `train.steps`.
    key: Vec<String>,
    location: Option<Location>,
    help: Option<String>,
    /// The input was fine, but the work failed.
    failed: bool,
    /// The key itself is wrong, not its value.
    about_key: bool,
    /// The model whose download would mend it.
    download: Option<String>,
}

/// A line of a file, and the marked part of it.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: String,
    pub line: usize,
    text: String,
    marked: std::ops::Range<usize>,
}

impl Location {
    /// `len` bytes from byte `offset` of `content`.
    pub fn at_offset(file: &str, content: &str, offset: usize, len: usize) -> Self {
        const CONTEXT: usize = 200;
        let offset = content.floor_char_boundary(offset);
        let start = content[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let end = content[offset..].find('\n').map_or(content.len(), |newline| offset + newline);
        let start = start.max(content.floor_char_boundary(offset.saturating_sub(CONTEXT)));
        let end = end.min(content.floor_char_boundary(offset + CONTEXT));
        let stop = content.floor_char_boundary(offset.saturating_add(len)).min(end);
        let [before, marked, after] = [start..offset, offset..stop, stop..end].map(|part| printable(&content[part]));
        Self {
            file: file.into(),
            line: content[..offset].matches('\n').count() + 1,
            marked: before.len()..before.len() + marked.len(),
            text: before + &marked + &after,
        }
    }

    /// A whole line, counted from 1.
    pub fn at_line(file: &str, content: &str, line: usize) -> Self {
        let offset = content.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        Self::at_offset(file, content, offset, usize::MAX)
    }
}

impl Error {
    /// Bad usage or a bad file: exit status 2.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(ErrorDetails { message: message.into(), ..ErrorDetails::default() }))
    }

    /// A failed write or the like: exit status 1.
    pub fn failure(message: impl Into<String>) -> Self {
        Self(Box::new(ErrorDetails { message: message.into(), failed: true, ..ErrorDetails::default() }))
    }

    /// An error at a dotted key. The scenario's document turns that into a line.
    pub fn at(key: &str, message: impl Into<String>) -> Self {
        Self::new(message).under(key)
    }

    /// Puts a dotted path in front of the key.
    pub fn under(self, path: &str) -> Self {
        path.rsplit('.').fold(self, Self::under_name)
    }

    /// Puts one name, which may hold dots, in front of the key.
    pub fn under_name(mut self, name: &str) -> Self {
        self.0.key.insert(0, name.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn rewording_help(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.help = self.0.help.as_deref().map(reword);
        self
    }

    /// Names the nearest known word to `found`, or else lists them.
    pub fn suggest<S: AsRef<str>>(self, found: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<String> = known.into_iter().map(|word| word.as_ref().to_string()).collect();
        let found = text::excerpt(found).to_lowercase();
        let likeness = |word: &String| strsim::jaro_winkler(&found, &word.to_lowercase());
        match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) if likeness(nearest) > 0.8 => self.help(format!("did you mean `{nearest}`?")),
            Some(_) => self.list(known),
            None => self,
        }
    }

    /// Lists the words that would do.
    pub fn list<S: AsRef<str>>(self, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<String> = known.into_iter().take(30).map(|word| word.as_ref().to_string()).collect();
        self.help(format!("use one of: {}", known.join(", ")))
    }

    /// Sets the place, unless a more exact one is known.
    pub fn located(mut self, location: Option<Location>) -> Self {
        self.0.location = self.0.location.or(location);
        self
    }

    /// Adds a remark, in brackets, to the message.
    pub fn remark(mut self, remark: &str) -> Self {
        self.0.message = format!("{} ({remark})", self.0.message);
        self
    }

    pub fn about_its_key(mut self) -> Self {
        self.0.about_key = true;
        self
    }

    pub fn is_about_its_key(&self) -> bool {
        self.0.about_key
    }

    pub fn without_place(mut self) -> Self {
        self.0.key.clear();
        self.located(None)
    }

    pub fn mended_by_downloading(mut self, model: &str) -> Self {
        self.0.download = Some(model.into());
        self
    }

    pub fn download(&self) -> Option<&str> {
        self.0.download.as_deref()
    }

    /// Without its key or its help.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn key(&self) -> &[String] {
        &self.0.key
    }

    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    pub fn exit_status(&self) -> u8 {
        if self.0.failed { 1 } else { 2 }
    }

    fn headline(&self) -> String {
        let ErrorDetails { key, message, .. } = &*self.0;
        printable(&if key.is_empty() { message.clone() } else { format!("{}: {message}", key.join(".")) })
    }

    /// As a compiler prints it: the line shown and the place marked.
    pub fn report(&self, colour: bool) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(self.headline()));
        if let Some(location) = &self.0.location {
            let snippet = Snippet::source(&location.text).path(printable(&location.file)).line_start(location.line);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(location.marked.clone())));
        }
        if let Some(help) = &self.0.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// On one line, for the explorer and for notices.
impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(location) = &self.0.location {
            write!(out, "{}:{}: ", printable(&location.file), location.line)?;
        }
        write!(out, "{}", self.headline())?;
        match &self.0.help {
            Some(help) => write!(out, "; {}", printable(help)),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// Refuses the value at `key` unless the condition holds.
pub fn require(holds: bool, key: &str, message: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::at(key, message())) }
}
