//! The `task` block.

use std::fmt;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use super::typed::split_by_comma;
use super::{
    ColumnNames, IdleKey, MOST_JOINED, ReadingKeys, Separator, SeparatorName, ShortOr, WordOr, below_one, idle, within,
};
use crate::error::{Result, require};
use crate::limits;
use crate::tokens::Tokens;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(tag = "kind")]
pub enum TaskSpec {
    /// A date in one of several formats, to ISO.
    Dates(DatesSpec),
    Copy(SymbolsSpec),
    Reverse(SymbolsSpec),
    Sort(SymbolsSpec),
    /// Pairs, and then questions about them.
    Recall(RecallSpec),
    /// a + b, modulo some number.
    Modular(ModularSpec),
    /// Sentence pairs drawn from rules.
    Grammar(GrammarSpec),
    /// Your own pairs.
    Pairs(PairsSpec),
    /// Your own lines, or with `block` running text, for a decoder-only model.
    Text(PairsSpec),
}

const VALID_SIZE: usize = 256;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DatesSpec {
    /// With %Y %y %m %d %e %B %b %A %a %% and the `-` flag.
    pub formats: Vec<String>,
    /// The first and the last.
    pub years: [usize; 2],
    pub valid_size: usize,
    /// Fixes the training set. Default: endless.
    pub train_size: Option<usize>,
}

impl Default for DatesSpec {
    fn default() -> Self {
        let formats = ["%B %-d, %Y", "%-d %b %Y", "%Y/%m/%d", "%m-%d-%Y"].map(String::from).to_vec();
        Self { formats, years: [1950, 2049], valid_size: VALID_SIZE, train_size: None }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SymbolsSpec {
    /// How many of a–z, A–Z, 0–9.
    pub symbols: usize,
    /// The least and the most.
    pub length: [usize; 2],
    /// Default: `length`.
    pub valid_length: Option<[usize; 2]>,
    /// No symbol twice in one input.
    pub distinct: bool,
    pub valid_size: usize,
    /// Fixes the training set. Default: endless.
    pub train_size: Option<usize>,
}

impl Default for SymbolsSpec {
    fn default() -> Self {
        Self {
            symbols: 16,
            length: [4, 10],
            valid_length: None,
            distinct: false,
            valid_size: VALID_SIZE,
            train_size: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RecallSpec {
    /// How many of a–z, A–Z, 0–9 can be a pair's name.
    pub symbols: usize,
    /// How many numbers, from 0 up, can be its value.
    pub values: usize,
    /// The least and the most.
    pub pairs: [usize; 2],
    /// Default: `pairs`.
    pub valid_pairs: Option<[usize; 2]>,
    pub questions: usize,
    pub valid_size: usize,
    /// Fixes the training set. Default: endless.
    pub train_size: Option<usize>,
}

impl Default for RecallSpec {
    fn default() -> Self {
        Self {
            symbols: 16,
            values: 10,
            pairs: [2, 8],
            valid_pairs: None,
            questions: 2,
            valid_size: VALID_SIZE,
            train_size: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModularSpec {
    pub modulus: usize,
    /// The share of the table of sums that is held out.
    pub valid: f64,
    /// How many of those are measured.
    pub valid_size: usize,
}

impl Default for ModularSpec {
    fn default() -> Self {
        Self { modulus: 53, valid: 0.5, valid_size: VALID_SIZE }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GrammarSpec {
    /// Each name's equally likely alternatives, starting at `sentence`.
    pub rules: IndexMap<String, Vec<Alternative>>,
    /// Keeps this many most frequent tokens a side.
    pub vocabulary: Option<usize>,
    pub valid_size: usize,
    /// Fixes the training set. Default: endless.
    pub train_size: Option<usize>,
}

impl Default for GrammarSpec {
    fn default() -> Self {
        Self { rules: IndexMap::new(), vocabulary: None, valid_size: VALID_SIZE, train_size: None }
    }
}

/// A source, a target, and perhaps `{links: {target word: [source words]}}`.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[schemars(with = "Vec<ShortOr<String, Links>>")]
pub struct Alternative {
    pub sides: [String; 2],
    pub links: Option<Links>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Links {
    pub links: IndexMap<String, ShortOr<String, Vec<String>>>,
}

impl<'de> Deserialize<'de> for Alternative {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        struct AlternativeVisitor;
        impl<'de> Visitor<'de> for AlternativeVisitor {
            type Value = Alternative;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("[source, target]")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Alternative, A::Error> {
                use ShortOr::{Full, Short};
                let items = std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<Vec<_>, _>>()?;
                let (source, target, links): (&String, &String, Option<&Links>) = match &items[..] {
                    [Short(source), Short(target)] => (source, target, None),
                    [Short(source), Short(target), Full(links)] => (source, target, Some(links)),
                    _ => return Err(de::Error::custom(split_by_comma("[source, target]", items.len()))),
                };
                Ok(Alternative { sides: [source.clone(), target.clone()], links: links.cloned() })
            }
        }
        reader.deserialize_seq(AlternativeVisitor)
    }
}

named! { Auto { Auto = "auto" } }
named! { All { All = "all" } }

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sides<T> {
    pub source: T,
    pub target: T,
}

/// One table, or two files that match line by line.
pub type DataFile = ShortOr<String, Sides<String>>;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PairsSpec {
    /// Separated text, JSON or a workbook, perhaps in gzip.
    pub file: Option<DataFile>,
    /// A list of `[source, target]`; for `text`, a list of lines.
    pub examples: Option<Vec<ShortOr<String, Vec<String>>>>,
    /// The source's and the target's: a position, a header's name, or a list of them to join.
    pub columns: Option<Vec<ShortOr<String, Vec<String>>>>,
    /// Any text, or `space` for the first run of white space.
    #[schemars(with = "WordOr<SeparatorName, String>")]
    pub separator: Separator,
    pub header: WordOr<Auto, bool>,
    pub quotes: WordOr<Auto, bool>,
    pub tokens: ShortOr<Tokens, Sides<Tokens>>,
    pub lowercase: bool,
    /// Longer pairs are left out.
    pub max_length: usize,
    /// For `text`: trains on stretches of this many tokens, across line ends, and not on each line alone.
    pub block: Option<usize>,
    /// Keeps this many most frequent tokens a side, or learns this many subwords.
    pub vocabulary: WordOr<All, usize>,
    /// The share of distinct sources held out; with `block`, the share at the end.
    pub valid: f64,
    /// Held-out pairs, in place of `valid`.
    pub valid_file: Option<DataFile>,
    /// What a model of pairs of texts has between two columns of its source.
    #[serde(skip)]
    pub joiner: Option<String>,
}

impl Default for PairsSpec {
    fn default() -> Self {
        Self {
            file: None,
            examples: None,
            columns: None,
            separator: Separator::Auto,
            header: WordOr::Word(Auto::Auto),
            quotes: WordOr::Word(Auto::Auto),
            tokens: ShortOr::Short(Tokens::Characters),
            lowercase: false,
            max_length: 64,
            block: None,
            vocabulary: WordOr::Word(All::All),
            valid: 0.1,
            valid_file: None,
            joiner: None,
        }
    }
}

impl PairsSpec {
    /// For the source and the target.
    pub fn tokens(&self) -> [Tokens; 2] {
        match self.tokens {
            ShortOr::Short(both) => [both; 2],
            ShortOr::Full(Sides { source, target }) => [source, target],
        }
    }

    pub fn reading_keys(&self, file: &DataFile, is_text: bool, trained_on: &ColumnNames) -> ReadingKeys {
        let (file, targets) = match file.clone() {
            ShortOr::Short(table) => (table, None),
            ShortOr::Full(Sides { source, target }) => (source, Some(target)),
        };
        ReadingKeys {
            file,
            targets,
            trained_on: trained_on.clone(),
            joiner: self.joiner.clone(),
            is_text,
            columns: self.columns.as_ref().map(|sides| sides.iter().map(|side| side.listed().to_vec()).collect()),
            separator: self.separator.clone(),
            header: self.header.value(),
            quotes: self.quotes.value(),
        }
    }

    pub fn check(&self, sides: usize) -> Result<()> {
        require(self.file.is_some() || self.examples.is_some(), "file", || "give `file` or `examples`".into())?;
        require(self.file.is_none() || self.examples.is_none(), "examples", || {
            "give `file` or `examples`, not both".into()
        })?;
        within("max_length", self.max_length, 1, limits::TOKENS)?;
        // The limit depends on the model.
        within("block", self.block.unwrap_or(1), 1, usize::MAX)?;
        require(self.block.is_none() || sides == 1, "block", || "is for `kind: text`".into())?;
        within("vocabulary", self.vocabulary.value().unwrap_or(1), 1, limits::VOCABULARY)?;
        below_one("valid", self.valid)?;
        if let Some(columns) = &self.columns {
            require(columns.len() == sides, "columns", || {
                format!("names {} columns, but this task reads {sides}", columns.len())
            })
            .map_err(|error| error.help("to join some, list them: [[0, 1], 2] has 0 and 1 as its source"))?;
            for (index, side) in columns.iter().enumerate() {
                within(&format!("columns.{index}"), side.listed().len(), 1, MOST_JOINED)
                    .map_err(|error| error.remark("the number of columns on this side"))?;
            }
        }
        let fits_a_line = !matches!(&self.separator, Separator::Text(text) if text.is_empty() || text.contains('\n'));
        require(fits_a_line, "separator", || "must be some text within a line, in quotes, or `space`".into())?;
        for (index, example) in self.examples.iter().flatten().enumerate() {
            let found = if let ShortOr::Full(items) = example { items.len() } else { 1 };
            if found != sides {
                let wanted = if sides == 2 { "[source, target]" } else { "one line of text" };
                return Err(split_by_comma(wanted, found).under(&format!("examples.{index}")));
            }
        }
        Ok(())
    }
}

impl TaskSpec {
    /// Some where the examples are the user's own.
    pub fn pairs(&self) -> Option<&PairsSpec> {
        if let Self::Pairs(spec) | Self::Text(spec) = self { Some(spec) } else { None }
    }

    pub(super) fn check(&self) -> Result<()> {
        let sizes = |valid: usize, train: Option<usize>| {
            within("valid_size", valid, 1, 20_000)?;
            within("train_size", train.unwrap_or(1), 1, limits::STEPS)
        };
        match self {
            Self::Dates(spec) => {
                within("formats", spec.formats.len(), 1, 256).map_err(|error| error.remark("the number of formats"))?;
                ends("years", spec.years, 9999)?;
                sizes(spec.valid_size, spec.train_size)
            }
            Self::Copy(spec) | Self::Reverse(spec) | Self::Sort(spec) => {
                within("symbols", spec.symbols, 1, 62)?;
                for (key, range) in
                    [("length", spec.length), ("valid_length", spec.valid_length.unwrap_or(spec.length))]
                {
                    ends(key, range, limits::TOKENS)?;
                    require(!spec.distinct || range[1] <= spec.symbols, key, || {
                        format!("{} distinct symbols cannot be drawn from {}; raise `symbols`", range[1], spec.symbols)
                    })?;
                }
                sizes(spec.valid_size, spec.train_size)
            }
            Self::Recall(spec) => {
                within("symbols", spec.symbols, 1, 62)?;
                within("values", spec.values, 1, 100)?;
                within("questions", spec.questions, 1, 62)?;
                for (key, range) in [("pairs", spec.pairs), ("valid_pairs", spec.valid_pairs.unwrap_or(spec.pairs))] {
                    ends(key, range, usize::MAX)?;
                    require(range[1] <= spec.symbols, key, || {
                        format!(
                            "{} pairs need as many names, and there are {}; raise `symbols`",
                            range[1], spec.symbols
                        )
                    })?;
                }
                sizes(spec.valid_size, spec.train_size)
            }
            Self::Modular(spec) => {
                within("modulus", spec.modulus, 2, 1000)?;
                below_one("valid", spec.valid)?;
                sizes(spec.valid_size, None)
            }
            Self::Grammar(spec) => {
                within("vocabulary", spec.vocabulary.unwrap_or(1), 1, limits::VOCABULARY)?;
                sizes(spec.valid_size, spec.train_size)
            }
            Self::Pairs(spec) => spec.check(2),
            Self::Text(spec) => spec.check(1),
        }
    }

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        let Some(spec) = self.pairs() else { return Vec::new() };
        let is_table = |file: &Option<DataFile>| matches!(file, Some(ShortOr::Short(_)));
        let whole_lines = matches!(self, Self::Text(_)) && spec.columns.is_none();
        let no_table = whole_lines || !(is_table(&spec.file) || is_table(&spec.valid_file));
        idle([
            (spec.valid_file.is_some(), "task.valid", "`valid_file` gives the held-out pairs"),
            (spec.block.is_some(), "task.max_length", "`block` gives the length"),
            (no_table, "task.columns", "no table is read"),
            (no_table, "task.separator", "no table is read"),
            (no_table, "task.header", "no table is read"),
            (no_table, "task.quotes", "no table is read"),
        ])
    }
}

fn ends(key: &str, [least, most]: [usize; 2], limit: usize) -> Result<()> {
    within(&format!("{key}.0"), least, 1, limit)?;
    within(&format!("{key}.1"), most, 1, limit)?;
    require(least <= most, key, || format!("is [{least}, {most}], but must be [least, most]"))
}
