//! A YAML tree whose scalars are still text, as typed, and that remembers where each part came from.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// The file's nth key or value, in reading order.
    File(usize),
    /// A `--set`.
    Setting(Arc<str>),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub origin: Origin,
}

/// Equal wherever they stand.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.node == other.node
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `null` is whether YAML reads it as no value; where text is wanted it is text all the same.
    Scalar {
        text: String,
        null: bool,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub origin: Origin,
    pub node: Node,
}

impl Node {
    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Scalar { null: true, .. })
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Scalar { text, .. } = &self.value { Some(text) } else { None }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    /// By key in a map, by position in a list.
    pub fn child(&self, name: &str) -> Option<&Node> {
        match &self.value {
            Value::List(items) => items.get(name.parse::<usize>().ok()?),
            _ => self.entry(name).map(|entry| &entry.node),
        }
    }

    pub fn child_mut(&mut self, key: &str) -> Option<&mut Node> {
        let Value::Map(entries) = &mut self.value else { return None };
        entries.iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.node)
    }

    pub fn find<'a>(&self, path: impl IntoIterator<Item = &'a str>) -> Option<&Node> {
        path.into_iter().try_fold(self, Self::child)
    }

    /// The place for `name`, made if it is not there. None inside a scalar or past a list's end.
    pub fn slot(&mut self, name: &str, origin: &Origin) -> Option<&mut Node> {
        let empty = || Node { value: Value::Scalar { text: String::new(), null: true }, origin: origin.clone() };
        if self.is_null() {
            self.value = if name == "0" { Value::List(Vec::new()) } else { Value::Map(Vec::new()) };
        }
        match &mut self.value {
            Value::Scalar { .. } => None,
            Value::List(items) => {
                let index: usize = name.parse().ok()?;
                if index == items.len() {
                    items.push(empty());
                }
                items.get_mut(index)
            }
            Value::Map(entries) => {
                let index = entries.iter().position(|entry| entry.key == name).unwrap_or_else(|| {
                    entries.push(Entry { key: name.into(), origin: origin.clone(), node: empty() });
                    entries.len() - 1
                });
                Some(&mut entries[index].node)
            }
        }
    }

    /// Lays `over` on a block, key by key. A block of another `kind` replaces it.
    pub fn overlay(&mut self, over: &Node) {
        let kind = |node: &Node| node.child("kind").and_then(Node::text).map(str::to_lowercase);
        let both_maps = matches!((&self.value, &over.value), (Value::Map(_), Value::Map(_)));
        if !both_maps || (kind(over).is_some() && kind(self).is_some() && kind(over) != kind(self)) {
            *self = over.clone();
            return;
        }
        if let Value::Map(entries) = &mut self.value {
            let replaced: std::collections::HashSet<_> = over.entries().iter().map(|entry| &entry.key).collect();
            entries.retain(|entry| !replaced.contains(&entry.key));
            entries.extend_from_slice(over.entries());
        }
    }

    /// What it is, for a message.
    pub fn describe(&self) -> String {
        match &self.value {
            Value::Scalar { text, .. } if text.is_empty() => "nothing".into(),
            Value::Scalar { text, .. } => format!("`{}`", crate::text::excerpt(text)),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Map(_) => "a block of keys".into(),
        }
    }
}
