//! Enums whose values have fixed names in files, in flags and on screen.

use crate::error::{Error, Result};

/// An enum whose values have fixed names in files.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$each])* #[serde(rename = $word)] $variant),+
        }

        impl $crate::named::Named for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.pad($crate::named::Named::name(*self))
            }
        }
    };
}

pub trait Named: Copy + PartialEq + 'static {
    const ALL: &'static [Self];

    fn name(self) -> &'static str;

    fn parse(word: &str) -> Result<Self> {
        let names = Self::ALL.iter().map(|value| value.name());
        let unknown = || Error::new(format!("`{word}` is not known here")).suggest(word, names);
        Self::ALL.iter().copied().find(|value| value.name() == word).ok_or_else(unknown)
    }
}
