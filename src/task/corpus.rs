//! The user's own pairs as token ids.

use std::sync::Arc;

use compact_str::CompactString;
use indexmap::IndexMap;

use super::data::{self, LeftOut};
use crate::error::{Error, Result};
use crate::limits;
use crate::nn::Side;
use crate::scenario::{DataFile, Files, PairsSpec};
use crate::text::{grouped, tidy};
use crate::tokens::{Example, Id, Splitter, Template, Tokenizer, Vocabulary, too_many};

pub struct Corpus {
    pub tokenizer: Arc<Tokenizer>,
    /// Each side's ids, pair after pair.
    ids: [Vec<Id>; 2],
    /// Where each pair ends in them.
    ends: Vec<[u32; 2]>,
    as_read: Texts,
    /// The pairs from here on are those of `valid_file`.
    pub own: usize,
    pub is_text: bool,
    pub notices: Vec<String>,
}

/// Each pair's two sides, before tokens and lower case.
#[derive(Default)]
struct Texts {
    all: String,
    ends: Vec<usize>,
}

impl Texts {
    fn push(&mut self, sides: [&str; 2]) {
        for side in sides {
            self.all += side;
            self.ends.push(self.all.len());
        }
    }

    fn pair(&self, pair: usize) -> [String; 2] {
        let start = |index: usize| index.checked_sub(1).map_or(0, |before| self.ends[before]);
        [2 * pair, 2 * pair + 1].map(|index| tidy(&self.all[start(index)..self.ends[index]]))
    }
}

/// Gathers pairs while ids are still in order of first sight.
struct Gatherer<'a> {
    spec: &'a PairsSpec,
    is_text: bool,
    splitters: [Splitter; 2],
    /// Which of `seen` each side uses.
    tables: [Side; 2],
    /// Each token's count. Looking tokens up is much of the time of reading, so the keys lie in the table itself.
    seen: [IndexMap<CompactString, u64, foldhash::fast::RandomState>; 2],
    ids: [Vec<Id>; 2],
    ends: Vec<[u32; 2]>,
    as_read: Texts,
    notices: Vec<String>,
}

impl Gatherer<'_> {
    /// `weight` is what each token adds to its count: 0 for held-out data.
    fn gather(&mut self, file: Option<&DataFile>, weight: u64, files: &mut Files) -> Result<()> {
        let spec = self.spec;
        let is_text = self.is_text;
        let before = self.ends.len();
        let mut too_long = LeftOut::default();
        let mut one_sided = LeftOut::default();
        let mut notices = Vec::new();
        let name = data::read(spec, file, is_text, files, &mut notices, &mut |line, texts| {
            let prepared = Side::BOTH.map(|side| self.splitters[side].prepare(texts[side]));
            let tokens =
                Side::BOTH.map(|side| self.splitters[side].split_at_most(&prepared[side], spec.max_length + 1));
            match tokens.each_ref().map(Vec::len) {
                [0, 0] => {}
                [source, target] if target == 0 || (source == 0 && !is_text) => one_sided.add(line),
                [source, target] if source.max(target) > spec.max_length => too_long.add(line),
                _ => {
                    self.as_read.push(texts);
                    self.keep(tokens, weight)?;
                }
            }
            Ok(())
        })?;
        let unit = if file.is_some() { "line" } else { "example" };
        let reasons = [
            one_sided.describe("with one side missing", unit),
            too_long.describe(&format!("longer than max_length, {} tokens", spec.max_length), unit),
        ];
        let reasons: Vec<String> = reasons.into_iter().flatten().collect();
        if self.ends.len() == before {
            let help = match (too_long.count, one_sided.count) {
                (1.., _) => "raise `max_length`, or use longer tokens such as `tokens: words`",
                (_, 1..) => "name the two columns with `columns`",
                _ => "give a source and a target on each line",
            };
            let causes: String = reasons.iter().map(|reason| format!("; {reason}")).collect();
            return Err(Error::new(format!("{name} has nothing to learn from{causes}")).help(help));
        }
        self.notices.extend(notices.into_iter().chain(reasons).map(|notice| format!("{name}: {notice}")));
        Ok(())
    }

    fn keep(&mut self, tokens: [Vec<&str>; 2], weight: u64) -> Result<()> {
        // Far enough to name the count for any likely file, without holding every token of an unlikely one.
        const COUNTED: usize = 20 * limits::VOCABULARY;
        for (side, tokens) in Side::BOTH.into_iter().zip(tokens) {
            let seen = &mut self.seen[self.tables[side]];
            for token in tokens {
                let index = seen.get_index_of(token).unwrap_or_else(|| seen.insert_full(token.into(), 0).0);
                seen[index] += weight;
                self.ids[side].push(index as Id);
            }
            if seen.len() > COUNTED && self.spec.vocabulary.value().is_none() {
                return Err(Error::new(too_many(&format!("over {}", grouped(COUNTED))).to_string()));
            }
        }
        self.ends.push(self.ids.each_ref().map(|ids| ids.len() as u32));
        Ok(())
    }
}

impl Corpus {
    pub fn read(spec: &PairsSpec, is_text: bool, joined: bool, files: &mut Files) -> Result<Self> {
        let splitters = spec.tokens().map(|tokens| Splitter { tokens, lowercase: spec.lowercase });
        let tables = [Side::Source, if joined { Side::Source } else { Side::Target }];
        let (seen, ids, ends, as_read, notices) = Default::default();
        let mut gatherer = Gatherer { spec, is_text, splitters, tables, seen, ids, ends, as_read, notices };
        let under =
            |key: &'static str| move |error: Error| if error.key().is_empty() { error.under(key) } else { error };
        let key = if spec.file.is_some() { "file" } else { "examples" };
        gatherer.gather(spec.file.as_ref(), 1, files).map_err(under(key))?;
        let own = gatherer.ends.len();
        if spec.valid_file.is_some() {
            gatherer.gather(spec.valid_file.as_ref(), 0, files).map_err(under("valid_file"))?;
        }
        let Gatherer { seen, mut ids, ends, as_read, notices, .. } = gatherer;
        let build = |table: Side| {
            let counted = seen[table].iter().map(|(token, count)| (token.to_string(), *count));
            Vocabulary::new(counted.collect(), spec.vocabulary.value()).map(Arc::new)
        };
        let source = build(Side::Source)?;
        let vocabularies = [source.clone(), if joined { source } else { build(Side::Target)? }];
        for (side, ids) in Side::BOTH.into_iter().zip(&mut ids) {
            let final_ids: Vec<Id> = seen[tables[side]].keys().map(|token| vocabularies[side].id(token)).collect();
            for id in ids.iter_mut() {
                *id = final_ids[*id as usize];
            }
        }
        let template = match (is_text, joined) {
            (true, _) => Template::Text,
            (false, true) => Template::DecoderOnly,
            (false, false) => Template::EncoderDecoder,
        };
        let tokenizer = Arc::new(Tokenizer::new(vocabularies, splitters, template));
        Ok(Self { tokenizer, ids, ends, as_read, own, is_text, notices })
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn as_read(&self, pair: usize) -> [String; 2] {
        self.as_read.pair(pair)
    }

    pub fn side(&self, pair: usize, side: Side) -> &[Id] {
        let start = pair.checked_sub(1).map_or(0, |before| self.ends[before][side]);
        &self.ids[side][start as usize..self.ends[pair][side] as usize]
    }

    pub fn example(&self, pair: usize) -> Example {
        Example {
            source: self.side(pair, Side::Source).into(),
            target: self.side(pair, Side::Target).into(),
            links: Vec::new(),
        }
    }
}
