//! Fills the scenario's types from a [`Node`]. The type says what a scalar is: text, a number or a switch.

use std::fmt::Display;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::node::{Entry, Node, Value};
use crate::error::{Error, Result};
use crate::text::{composed, excerpt};

const QUOTE_IT: &str = "if a comma has split a value, put quotes round it";

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Error::new(message.to_string())
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Error::new(format!("unknown key `{}`", excerpt(key))).suggest(key, known).about_its_key()
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Error::new(format!("unknown value `{}`", excerpt(word))).suggest(word, known)
    }

    fn missing_field(key: &'static str) -> Self {
        let example =
            if key == "model" { "add one, such as `model: {kind: rnn}`".into() } else { format!("add `{key}:`") };
        Error::at(key, "is missing").help(example)
    }
}

pub struct Typed<'a> {
    node: &'a Node,
    /// The block's `kind` has chosen the type, and is no key of it.
    without_kind: bool,
}

impl<'a> Typed<'a> {
    pub fn new(node: &'a Node) -> Self {
        Self { node, without_kind: false }
    }

    fn mismatch(&self, wanted: &str) -> Error {
        Error::new(format!("found {}, but this must be {wanted}", self.node.describe()))
    }

    fn word(&self) -> String {
        self.node.text().unwrap_or_default().trim().replace('_', "").to_lowercase()
    }

    fn number(&self, wanted: &str) -> Result<f64> {
        let word = self.word();
        word.parse().ok().filter(|number| (*number as f32).is_finite()).ok_or_else(|| {
            if word.contains(',') {
                self.mismatch(wanted).help("write numbers with a point and no commas, such as 0.01 or 10000")
            } else {
                self.mismatch(wanted)
            }
        })
    }
}

impl<'de> Deserializer<'de> for Typed<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.value {
            Value::Scalar { .. } => self.deserialize_str(visitor),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Map(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.word().as_str() {
            "true" | "yes" | "on" => visitor.visit_bool(true),
            "false" | "no" | "off" => visitor.visit_bool(false),
            _ => Err(self.mismatch("true or false")),
        }
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        const WANTED: &str = "a whole number, 0 or more";
        visitor.visit_u64(match self.word().parse() {
            Ok(count) => count,
            Err(_) => match self.number(WANTED)? {
                number if number >= 0.0 && number.fract() == 0.0 && number < u64::MAX as f64 => number as u64,
                _ => return Err(self.mismatch(WANTED)),
            },
        })
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(self.number("a finite number")?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let not_text = || self.mismatch("text").help("put quotes round text that holds a colon or brackets");
        visitor.visit_string(composed(self.node.text().ok_or_else(not_text)?.into()))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let items: &[Node] = match &self.node.value {
            Value::List(items) => items,
            _ if self.node.is_null() => &[],
            _ => return Err(self.mismatch("a list, such as [a, b]")),
        };
        visitor.visit_seq(Items(items.iter().enumerate()))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        match &self.node.value {
            Value::List(items) if items.len() == len => self.deserialize_seq(visitor),
            _ => Err(self.mismatch(&format!("a list of {len}"))),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if !matches!(self.node.value, Value::Map(_)) && !self.node.is_null() {
            return Err(self.mismatch("a block of keys, such as {key: value}"));
        }
        let entries = self.node.entries().iter().filter(|entry| !(self.without_kind && entry.key == "kind"));
        visitor.visit_map(Entries { entries, current: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, known: &[&str], visitor: V) -> Result<V::Value> {
        let choices = known.join(", ");
        match &self.node.value {
            Value::List(_) => Err(self.mismatch(&format!("one of: {choices}"))),
            Value::Map(_) if self.node.child("kind").and_then(Node::text).is_none() => {
                let nearly = self.node.entries().iter().find(|entry| strsim::jaro_winkler(&entry.key, "kind") > 0.8);
                Err(match nearly.filter(|entry| entry.key != "kind") {
                    Some(entry) => <Error as de::Error>::unknown_field(&entry.key, &["kind"]).under_name(&entry.key),
                    None => Error::at("kind", "is missing").help(format!("use one of: {choices}")),
                })
            }
            _ => visitor.visit_enum(self),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 char bytes byte_buf unit unit_struct newtype_struct tuple_struct identifier
    }
}

/// A word picks a plain value; a block picks its type by `kind`.
impl<'de> EnumAccess<'de> for Typed<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let kind = self.node.child("kind");
        let word = kind.unwrap_or(self.node).text().unwrap_or_default().trim().to_lowercase();
        let chosen = seed.deserialize(StrDeserializer::<Error>::new(&word));
        Ok((chosen.map_err(|error| if kind.is_some() { error.under("kind") } else { error })?, self))
    }
}

impl<'de> VariantAccess<'de> for Typed<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        self.node.text().map(|_| ()).ok_or_else(|| self.mismatch("one word"))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        match self.node.text() {
            Some(kind) => Err(self.mismatch("a block").help(format!("write {{kind: {kind}}}"))),
            None => seed.deserialize(Self { without_kind: true, ..self }),
        }
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        Self { without_kind: true, ..self }.deserialize_map(visitor)
    }
}

struct Items<I>(I);

impl<'de, 'a, I: Iterator<Item = (usize, &'a Node)>> SeqAccess<'de> for Items<I> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let read = |(index, node): (usize, _)| {
            seed.deserialize(Typed::new(node)).map_err(|error| error.under(&index.to_string()))
        };
        self.0.next().map(read).transpose()
    }
}

struct Entries<'a, I> {
    entries: I,
    current: Option<&'a Entry>,
}

impl<'de, 'a, I: Iterator<Item = &'a Entry>> MapAccess<'de> for Entries<'a, I> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.current = self.entries.next();
        let Some(Entry { key, node, .. }) = self.current else { return Ok(None) };
        seed.deserialize(StrDeserializer::<Error>::new(key)).map(Some).map_err(|error| {
            // `{title: Hello, world}` reads as a key `world` with no value, and `{kind:rnn}` as a key `kind:rnn`.
            match (node.text() == Some("") && node.is_null(), key.contains(':')) {
                (true, true) => error.help("put a space after the colon"),
                (true, false) => error.remark(QUOTE_IT),
                _ => error,
            }
            .under_name(key)
        })
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let entry = self.current.ok_or_else(|| Error::new("a value has no key"))?;
        seed.deserialize(Typed::new(&entry.node)).map_err(|error| error.under_name(&entry.key))
    }
}

/// For a list that has more items than it should.
pub fn split_by_comma(wanted: &str, found: usize) -> Error {
    let error = Error::new(format!("found a list of {found}, but this must be {wanted}"));
    if found > 2 { error.help(QUOTE_IT) } else { error }
}
