//! A chat model's template, which makes one text of a conversation.

use std::fmt::Write;
use std::sync::Arc;

use chrono::NaiveDateTime;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Serde};
use minijinja::{AutoEscape, Environment, ErrorKind, Value};
use serde_json::{Map, json};

use crate::error::{Error, Result};
use crate::limits::{INPUT_BYTES, MIB};
use crate::rationed;
use crate::text::excerpt_of;

/// What a template may spend on one conversation. Published ones take a thousandth of each.
const STEPS: u64 = 1_000_000;
const BYTES: usize = 256 * MIB;
const NAME: &str = "the chat template";
/// Stands for a message's text, to find what the template puts round it.
const PLACEHOLDER: &str = "\u{F8FF}message\u{F8FF}";

pub struct Chat {
    /// It has no loader, so a template can read no file.
    environment: Arc<Environment<'static>>,
    /// `bos_token` and its like.
    special_tokens: Map<String, serde_json::Value>,
    /// (role, text) of those before the input.
    messages: Vec<(&'static str, String)>,
    /// All that comes before the input, and after.
    round_the_input: Option<(String, String)>,
}

impl Chat {
    /// `turns` are the user's and the assistant's in turn. Some templates write the date, which is `now`.
    pub fn new(
        template: &str,
        special_tokens: Map<String, serde_json::Value>,
        system: Option<&str>,
        turns: &[String],
        now: NaiveDateTime,
    ) -> Result<Self> {
        // transformers' own tag marks what the assistant wrote, and changes no text.
        let tag = regex::Regex::new(r"(\{%[-+]?)\s*(end)?generation\s*([-+]?%\})").expect("a sound pattern");
        let template = tag.replace_all(template, |found: &regex::Captures| {
            format!("{} {} {}", &found[1], if found.get(2).is_some() { "endif" } else { "if true" }, &found[3])
        });
        let template = template.into_owned();
        let environment = Arc::new(within_limits(move || environment(template, now))?);
        let turns = ["user", "assistant"].into_iter().cycle().zip(turns.iter().cloned());
        let messages = system.map(|text| ("system", text.into())).into_iter().chain(turns).collect();
        let mut chat = Self { environment, special_tokens, messages, round_the_input: None };
        chat.round_the_input =
            chat.render(PLACEHOLDER)?.split_once(PLACEHOLDER).map(|(before, after)| (before.into(), after.into()));
        Ok(chat)
    }

    /// The conversation with this as its last turn, up to where the assistant begins.
    pub fn render(&self, input: &str) -> Result<String> {
        self.of_messages(self.messages.iter().map(|(role, text)| (*role, text.as_str())).chain([("user", input)]), true)
    }

    /// The input that a conversation was made of. Any other text is left as it is.
    pub fn input_of<'a>(&self, text: &'a str) -> &'a str {
        let inner = |(before, after): &(String, String)| text.strip_prefix(before)?.strip_suffix(after);
        self.round_the_input.as_ref().and_then(inner).unwrap_or(text)
    }

    /// What the template itself writes: before the first message, between them, and after the last.
    pub fn own_pieces(&self) -> Result<Vec<String>> {
        let roles = self.messages.iter().map(|(role, _)| *role).chain(["user"]);
        Ok(self
            .of_messages(roles.map(|role| (role, PLACEHOLDER)), true)?
            .split(PLACEHOLDER)
            .map(String::from)
            .collect())
    }

    /// What it writes after an answer.
    pub fn after_an_answer(&self) -> Result<String> {
        let whole = self.of_messages([("user", PLACEHOLDER), ("assistant", PLACEHOLDER)].into_iter(), false)?;
        Ok(whole.rsplit(PLACEHOLDER).next().unwrap_or_default().into())
    }

    fn of_messages<'a>(
        &self,
        messages: impl Iterator<Item = (&'a str, &'a str)>,
        asks_for_an_answer: bool,
    ) -> Result<String> {
        let mut context = serde_json::Value::Object(self.special_tokens.clone());
        context["messages"] = messages.map(|(role, content)| json!({"role": role, "content": content})).collect();
        context["add_generation_prompt"] = asks_for_an_answer.into();
        for unused in ["tools", "documents"] {
            context[unused] = serde_json::Value::Null;
        }
        let environment = self.environment.clone();
        let text = within_limits(move || environment.get_template(NAME)?.render(Serde(context)))?;
        if text.len() > 2 * INPUT_BYTES { Err(past_limits()) } else { Ok(text) }
    }
}

fn past_limits() -> Error {
    Error::new(format!("{NAME} was stopped: it takes far more steps or memory than a conversation needs"))
}

fn within_limits<T: Send + 'static>(work: impl FnOnce() -> Result<T, minijinja::Error> + Send + 'static) -> Result<T> {
    rationed::run(BYTES, work).ok_or_else(past_limits)?.map_err(|cause| match cause.kind() {
        ErrorKind::OutOfFuel => past_limits(),
        _ => Error::new(format!("{NAME} cannot be used: {}", excerpt_of(&cause.to_string(), 300))),
    })
}

/// With the settings and the functions that transformers gives a template.
fn environment(template: String, now: NaiveDateTime) -> Result<Environment<'static>, minijinja::Error> {
    let refusal = |why: String| minijinja::Error::new(ErrorKind::InvalidOperation, why);
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_fuel(Some(STEPS));
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment.add_function("raise_exception", move |why: String| Err::<(), _>(refusal(why)));
    environment.add_function("strftime_now", move |format: String| {
        let mut text = String::new();
        write!(text, "{}", now.format(&format)).map(|()| text).map_err(|_| refusal(format))
    });
    environment.add_filter("tojson", |value: Value, options: Kwargs| {
        let indent: Option<usize> = options.get("indent")?;
        Ok::<_, minijinja::Error>(as_python_writes(&value, indent))
    });
    environment.add_template_owned(NAME, template)?;
    Ok(environment)
}

/// `json.dumps`, which escapes no HTML and puts a space after each comma.
fn as_python_writes(value: &Value, indent: Option<usize>) -> String {
    let spaces = " ".repeat(indent.unwrap_or(0));
    let mut bytes = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(spaces.as_bytes());
    _ = serde::Serialize::serialize(value, &mut serde_json::Serializer::with_formatter(&mut bytes, formatter));
    let text = String::from_utf8_lossy(&bytes);
    if indent.is_some() { text.into() } else { text.replace(",\n", ", ").replace('\n', "") }
}
