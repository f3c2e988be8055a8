//! Cuts a file's rows into tokens and counts them, before there is a vocabulary.

use compact_str::CompactString;
use indexmap::IndexMap;

use super::data::LeftOut;
use crate::error::{Error, Result};
use crate::limits;
use crate::nn::Side;
use crate::scenario::{PairsSpec, Rows};
use crate::text::grouped;
use crate::tokens::{Id, Splitter, too_many};

/// Ids are in order of first sight. A running text is one pair, with no source.
pub struct Gatherer<'a> {
    spec: &'a PairsSpec,
    is_text: bool,
    pub splitters: [Splitter; 2],
    /// Which of `seen` each side uses.
    pub tables: [Side; 2],
    /// Each token's count. Looking tokens up is much of the time of reading, so the keys lie in the table itself.
    pub seen: [IndexMap<CompactString, u64, foldhash::fast::RandomState>; 2],
    /// Each side's ids, pair after pair.
    pub ids: [Vec<Id>; 2],
    /// Where each pair ends in them.
    pub ends: Vec<[u32; 2]>,
    /// Which of its file's rows each pair is.
    pub places: Vec<u32>,
    pub notices: Vec<String>,
}

impl<'a> Gatherer<'a> {
    /// With `joined`, both sides are counted together.
    pub fn new(spec: &'a PairsSpec, is_text: bool, joined: bool, splitters: [Splitter; 2]) -> Self {
        let tables = [Side::Source, if joined { Side::Source } else { Side::Target }];
        let (seen, ids, ends, places, notices) = Default::default();
        Self { spec, is_text, splitters, tables, seen, ids, ends, places, notices }
    }

    /// `weight` is what each token adds to its count: 0 for held-out data.
    pub fn gather(&mut self, rows: &Rows, weight: u64) -> Result<()> {
        self.notices.extend(rows.all_notices().map(|notice| format!("{}: {notice}", rows.name)));
        if self.spec.block.is_some() { self.running_text(rows, weight) } else { self.pairs(rows, weight) }
    }

    fn running_text(&mut self, rows: &Rows, weight: u64) -> Result<()> {
        let (name, text) = (&rows.name, rows.running_text());
        self.places.extend(0..3);
        let splitter = self.splitters[Side::Target].clone();
        let before = self.ids[Side::Target].len();
        for line in text.split_inclusive('\n') {
            self.count([Vec::new(), splitter.split(&splitter.prepare(line))], weight)?;
        }
        if self.ids[Side::Target].len() < before + 2 {
            return Err(Error::new(format!("{name} has no text to learn from")));
        }
        self.end_pair();
        Ok(())
    }

    fn pairs(&mut self, rows: &Rows, weight: u64) -> Result<()> {
        let spec = self.spec;
        let name = &rows.name;
        let before = self.ends.len();
        let mut too_long = LeftOut::default();
        let mut one_sided = LeftOut::default();
        for (place, (line, texts)) in (0..).zip(rows.iter()) {
            let prepared = Side::BOTH.map(|side| self.splitters[side].prepare(texts[side]));
            let tokens =
                Side::BOTH.map(|side| self.splitters[side].split_at_most(&prepared[side], spec.max_length + 1));
            match tokens.each_ref().map(Vec::len) {
                [0, 0] => {}
                [source, target] if target == 0 || (source == 0 && !self.is_text) => one_sided.add(line),
                [source, target] if source.max(target) > spec.max_length => too_long.add(line),
                _ => {
                    self.places.push(place);
                    self.count(tokens, weight)?;
                    self.end_pair();
                }
            }
        }
        let unit = if spec.file.is_none() && weight > 0 { "example" } else { "line" };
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
        self.notices.extend(reasons.iter().map(|notice| format!("{name}: {notice}")));
        Ok(())
    }

    fn count(&mut self, tokens: [Vec<&str>; 2], weight: u64) -> Result<()> {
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
        Ok(())
    }

    fn end_pair(&mut self) {
        self.ends.push(self.ids.each_ref().map(|ids| ids.len() as u32));
    }
}
