//! The only file that calls serde_yaml.
//!
//! Read freely, YAML turns `1.10` into 1.1. So a first pass learns only the document's shape, and a second, led by
//! that shape, asks for every scalar as text. serde_yaml tells a position only in an error, so a third pass finds a
//! node's line by failing on it.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, Visitor};

use super::node::{Entry, Node, Origin, Value};
use crate::error::{Error, Location, Result};
use crate::limits;

/// Reads one document. Every node gets `origin`, if there is one.
pub fn parse(file: &str, text: &str, origin: Option<Origin>) -> Result<Node> {
    refuse_deep_brackets(file, text)?;
    let pass = YamlReading { origin, ..YamlReading::default() };
    let reader = || serde_yaml::Deserializer::from_str(text);
    let read = Survey { pass: &pass, depth: 0 }.deserialize(reader()).and_then(|shape| {
        pass.nodes.set(0);
        pass.bytes.set(0);
        match shape {
            Shape::Scalar { null: true } => Ok(pass.node(Value::Scalar { text: text.trim().into(), null: true })),
            _ => Read { pass: &pass, shape: &shape }.deserialize(reader()),
        }
    });
    read.map_err(|error| {
        let place = error.location().map(|location| Location::at_offset(file, text, location.index(), 1));
        pass.problem.take().unwrap_or_else(|| syntax_error(file, text, &error)).located(place)
    })
}

/// The byte at which the file's nth node starts.
pub fn locate(text: &str, node: usize) -> Option<usize> {
    let pass = YamlReading { fail_at: Some(node), ..YamlReading::default() };
    let error = Survey { pass: &pass, depth: 0 }.deserialize(serde_yaml::Deserializer::from_str(text)).err()?;
    Some(error.location()?.index())
}

fn syntax_error(file: &str, text: &str, error: &serde_yaml::Error) -> Error {
    let message = error.to_string();
    let rest = error.location().and_then(|location| text.get(location.index()..)).unwrap_or_default();
    let help = if message.contains("repetition limit") {
        return too_large(file);
    } else if message.contains("quoted scalar") && message.contains("escape") {
        "a backslash is special inside double quotes: use single quotes"
    } else if message.contains("quoted scalar") {
        "close the quote"
    } else if rest.starts_with('\t') || message.contains("tab character") {
        "indent with spaces, not tabs"
    } else if rest.starts_with("```") {
        "remove the ``` lines: they belong to the page that this was copied from"
    } else if message.contains("more than one document") {
        "keep one scenario in a file: remove the second `---`"
    } else {
        "check the indentation and brackets, and put quotes round text that holds any of : , # % * & [ ] { }"
    };
    Error::new(format!("{file} is not valid YAML: {message}")).help(help)
}

fn too_large(file: &str) -> Error {
    let limit = limits::SCENARIO_BYTES / limits::MIB;
    Error::new(format!("with its aliases expanded, {file} grows past the limit of {limit} MiB"))
}

fn too_deep() -> Error {
    Error::new(format!("the nesting is deeper than the limit of {} levels", limits::NESTING))
}

/// The parser takes time by the square of the depth, before any pass here could stop it.
fn refuse_deep_brackets(file: &str, text: &str) -> Result<()> {
    let mut depth = 0_usize;
    let mut previous = b'\n';
    let mut quote = None;
    for (offset, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            (Some(open), _) if byte == b'\n' || (byte == open && previous != b'\\') => quote = None,
            (Some(_), _) => {}
            (None, b'"' | b'\'') if b" \n[{,".contains(&previous) => quote = Some(byte),
            (None, b'#') if b" \n".contains(&previous) => quote = Some(b'\n'),
            (None, b'[' | b'{') if b" \n[{,:".contains(&previous) => depth += 1,
            (None, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > 8 * limits::NESTING {
            return Err(too_deep().located(Some(Location::at_offset(file, text, offset, 1))));
        }
        previous = byte;
    }
    Ok(())
}

#[derive(Default)]
struct YamlReading {
    origin: Option<Origin>,
    fail_at: Option<usize>,
    nodes: Cell<usize>,
    bytes: Cell<usize>,
    /// Our own error, which serde_yaml would flatten to text.
    problem: RefCell<Option<Error>>,
}

impl YamlReading {
    fn fail<T, E: de::Error>(&self, problem: Error) -> Result<T, E> {
        self.problem.replace(Some(problem));
        Err(E::custom("stop"))
    }

    fn count(&self) -> usize {
        self.nodes.replace(self.nodes.get() + 1)
    }

    fn next_origin(&self) -> Origin {
        self.origin.clone().unwrap_or(Origin::File(self.count()))
    }

    fn node(&self, value: Value) -> Node {
        Node { value, origin: self.next_origin() }
    }
}

enum Shape {
    Scalar {
        null: bool,
    },
    List(Vec<Shape>),
    /// The shapes of the values.
    Map(Vec<Shape>),
}

/// The first pass.
#[derive(Clone, Copy)]
struct Survey<'a> {
    pass: &'a YamlReading,
    depth: usize,
}

impl Survey<'_> {
    fn enter<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let pass = self.pass;
        pass.bytes.set(pass.bytes.get() + bytes + 1);
        if pass.fail_at == Some(pass.count()) {
            Err(E::custom("found"))
        } else if pass.bytes.get() > limits::SCENARIO_BYTES {
            pass.fail(too_large("the scenario"))
        } else {
            Ok(())
        }
    }

    fn scalar<E: de::Error>(self, bytes: usize, null: bool) -> Result<Shape, E> {
        self.enter(bytes).map(|()| Shape::Scalar { null })
    }

    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        self.enter(0)?;
        if self.depth == limits::NESTING {
            self.pass.fail(too_deep())
        } else {
            Ok(Self { depth: self.depth + 1, ..self })
        }
    }
}

impl<'de> DeserializeSeed<'de> for Survey<'_> {
    type Value = Shape;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Shape, D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! any_scalar {
    ($($visit:ident($kind:ty)),+) => {
        $(fn $visit<E: de::Error>(self, _: $kind) -> Result<Shape, E> {
            self.scalar(1, false)
        })+
    };
}

impl<'de> Visitor<'de> for Survey<'_> {
    type Value = Shape;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("plain YAML")
    }

    any_scalar!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128), visit_f64(f64));

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Shape, E> {
        self.scalar(text.len(), false)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Shape, E> {
        self.scalar(0, true)
    }

    fn visit_none<E: de::Error>(self) -> Result<Shape, E> {
        self.scalar(0, true)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, _: A) -> Result<Shape, A::Error> {
        self.pass.fail(Error::new("YAML reads a leading `!` as a tag").help("put quotes round the text"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Shape, A::Error> {
        let inner = self.deeper()?;
        std::iter::from_fn(|| items.next_element_seed(inner).transpose()).collect::<Result<_, _>>().map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Shape, A::Error> {
        let inner = self.deeper()?;
        let mut values = Vec::new();
        while let Some(key) = entries.next_key_seed(inner)? {
            if !matches!(key, Shape::Scalar { .. }) {
                return self.pass.fail(Error::new("a key must be a word").help("put quotes round text with brackets"));
            }
            values.push(entries.next_value_seed(inner)?);
        }
        Ok(Shape::Map(values))
    }
}

/// The second pass.
#[derive(Clone, Copy)]
struct Read<'a> {
    pass: &'a YamlReading,
    shape: &'a Shape,
}

impl<'de> DeserializeSeed<'de> for Read<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Node, D::Error> {
        let origin = self.pass.next_origin();
        let value = match *self.shape {
            Shape::Scalar { null } => {
                let text = String::deserialize(reader)?;
                // The first pass could not tell how long a number was as typed.
                self.pass.bytes.set(self.pass.bytes.get() + text.len());
                if self.pass.bytes.get() > limits::SCENARIO_BYTES {
                    return self.pass.fail(too_large("the scenario"));
                }
                Value::Scalar { text, null }
            }
            _ => reader.deserialize_any(self)?,
        };
        Ok(Node { value, origin })
    }
}

impl<'a> Read<'a> {
    fn children(self) -> impl Iterator<Item = Read<'a>> {
        let shapes: &[Shape] = if let Shape::List(shapes) | Shape::Map(shapes) = self.shape { shapes } else { &[] };
        shapes.iter().map(move |shape| Read { shape, ..self })
    }
}

impl<'de> Visitor<'de> for Read<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("what the first pass found")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let nodes = self.children().filter_map(|child| items.next_element_seed(child).transpose());
        nodes.collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut seen = HashSet::new();
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        for child in self.children() {
            let origin = self.pass.next_origin();
            let key = source.next_key_seed(NewKey { pass: self.pass, seen: &mut seen })?.unwrap_or_default();
            let node = source.next_value_seed(child)?;
            match (key.as_str(), node.value) {
                ("<<", Value::Map(inherited)) => merged.extend(inherited),
                ("<<", Value::List(maps)) if maps.iter().all(|map| matches!(map.value, Value::Map(_))) => {
                    merged.extend(maps.iter().flat_map(Node::entries).cloned());
                }
                (_, value) => entries.push(Entry { key, origin, node: Node { value, origin: node.origin } }),
            }
        }
        entries.extend(merged.into_iter().filter(|entry| seen.insert(entry.key.clone())));
        Ok(Value::Map(entries))
    }
}

/// A key that its block has not had yet.
struct NewKey<'a> {
    pass: &'a YamlReading,
    seen: &'a mut HashSet<String>,
}

impl<'de> DeserializeSeed<'de> for NewKey<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<String, D::Error> {
        reader.deserialize_str(self)
    }
}

impl Visitor<'_> for NewKey<'_> {
    type Value = String;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        let key = crate::text::composed(key.into());
        if self.seen.insert(key.clone()) {
            Ok(key)
        } else {
            self.pass.fail(Error::new(format!("the key `{key}` is repeated")).help("keep one of them"))
        }
    }
}
