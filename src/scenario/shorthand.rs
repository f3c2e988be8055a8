//! Values that may be written in more than one way.

use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};

use super::node::{Node, Origin, Value};
use super::typed::Typed;

/// One word or number, or else a list or block.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[schemars(untagged, inline)]
pub enum ShortOr<Short, Full> {
    Short(Short),
    Full(Full),
}

impl<T> ShortOr<T, Vec<T>> {
    pub fn listed(&self) -> &[T] {
        match self {
            Self::Short(one) => std::slice::from_ref(one),
            Self::Full(all) => all,
        }
    }
}

impl<'de, Short: DeserializeOwned, Full: Deserialize<'de>> Deserialize<'de> for ShortOr<Short, Full> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(EitherWay(PhantomData))
    }
}

struct EitherWay<Short, Full>(PhantomData<(Short, Full)>);

impl<'de, Short: DeserializeOwned, Full: Deserialize<'de>> Visitor<'de> for EitherWay<Short, Full> {
    type Value = ShortOr<Short, Full>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a word, a list or a block")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        scalar(text).map(ShortOr::Short).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Full::deserialize(SeqAccessDeserializer::new(items)).map(ShortOr::Full)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        Full::deserialize(MapAccessDeserializer::new(entries)).map(ShortOr::Full)
    }
}

/// Reads one word or number as the loader would.
pub fn scalar<T: DeserializeOwned>(text: &str) -> crate::error::Result<T> {
    T::deserialize(Typed::new(&Node {
        value: Value::Scalar { text: text.into(), null: false },
        origin: Origin::File(0),
    }))
}

/// For optional text, where `null` is a word like any other.
pub fn some_text<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<String>, D::Error> {
    String::deserialize(reader).map(Some)
}

/// A value, or one special word in its place.
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[schemars(untagged, inline)]
pub enum WordOr<Word, T> {
    Word(Word),
    Value(T),
}

impl<'de, Word: crate::named::Named, T: DeserializeOwned> Deserialize<'de> for WordOr<Word, T> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let text = String::deserialize(reader)?;
        Word::parse(&text.to_lowercase()).map(Self::Word).or_else(|_| {
            scalar(&text)
                .map(Self::Value)
                .map_err(|error| de::Error::custom(format!("{error}, or `{}`", Word::ALL[0].name())))
        })
    }
}

impl<Word, T> WordOr<Word, T> {
    /// None for the word.
    pub fn value(self) -> Option<T> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

/// Positions or lengths: a number, a list, or `{from, to}` with both ends included.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[schemars(untagged)]
pub enum Numbers {
    One(usize),
    List(Vec<usize>),
    Range(Ends),
}

#[derive(Clone, Debug, PartialEq, serde::Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ends {
    from: usize,
    to: usize,
}

impl Numbers {
    pub fn contains(&self, number: usize) -> bool {
        match self {
            Self::One(only) => *only == number,
            Self::List(list) => list.contains(&number),
            Self::Range(Ends { from, to }) => (*from..=*to).contains(&number),
        }
    }

    /// None if there are no numbers at all.
    pub fn largest(&self) -> Option<usize> {
        match self {
            Self::One(only) => Some(*only),
            Self::List(list) => list.iter().copied().max(),
            Self::Range(Ends { from, to }) => (from <= to).then_some(*to),
        }
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::One(only) => write!(out, "{only}"),
            Self::List(list) => write!(out, "{}", list.iter().map(usize::to_string).collect::<Vec<_>>().join(",")),
            Self::Range(Ends { from, to }) => write!(out, "{from}–{to}"),
        }
    }
}

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        struct AnyForm;
        impl<'de> Visitor<'de> for AnyForm {
            type Value = Numbers;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a number, a list or {from, to}")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Numbers, E> {
                scalar(text).map(Numbers::One).map_err(E::custom)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Numbers, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items)).map(Numbers::List)
            }

            fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Numbers, A::Error> {
                Ends::deserialize(MapAccessDeserializer::new(entries)).map(Numbers::Range)
            }
        }
        reader.deserialize_any(AnyForm)
    }
}
