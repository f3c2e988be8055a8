//! The user's own data as token ids, with the vocabulary that it gives.

use std::sync::Arc;

use foldhash::HashMap;

use super::data;
use super::gather::Gatherer;
use crate::error::{Error, Result};
use crate::nn::Side;
use crate::scenario::{Files, PairsSpec, Rows};
use crate::text::tidy;
use crate::tokens::{Example, Id, Splitter, Subwords, Template, Tokenizer, Tokens, Vocabulary};

/// How many subwords are learned where `vocabulary` gives no number.
const SUBWORDS: usize = 4000;

pub struct Corpus {
    pub tokenizer: Arc<Tokenizer>,
    /// Each side's ids, pair after pair.
    ids: [Vec<Id>; 2],
    /// Where each pair ends in them.
    ends: Vec<[u32; 2]>,
    /// The training file, and which of its rows each pair is.
    rows: Arc<Rows>,
    places: Vec<u32>,
    /// The pairs from here on are held out: those of `valid_file`, or of a test set.
    pub own: usize,
    pub is_text: bool,
    pub notices: Vec<String>,
}

impl Corpus {
    pub fn read(spec: &PairsSpec, is_text: bool, joined: bool, files: &mut Files) -> Result<Self> {
        let under =
            |key: &'static str| move |error: Error| if error.key().is_empty() { error.under(key) } else { error };
        let key = if spec.file.is_some() { "file" } else { "examples" };
        let rows = data::own_rows(spec, is_text, files).map_err(under(key))?;
        let mut gatherer = Gatherer::new(spec, is_text, joined, splitters(spec, is_text, joined, &rows));
        gatherer.gather(&rows, 1).map_err(under(key))?;
        let own = gatherer.ends.len();
        if let Some(file) = &spec.valid_file {
            let held_out = data::held_out_rows(spec, file, is_text, &rows.columns, files);
            held_out.and_then(|held_out| gatherer.gather(&held_out, 0)).map_err(under("valid_file"))?;
        }
        let source = vocabulary(&mut gatherer, Side::Source, spec)?;
        let target = if joined { source.clone() } else { vocabulary(&mut gatherer, Side::Target, spec)? };
        let template = match (spec.block, is_text, joined) {
            (Some(block), ..) => Template::Running { block },
            (_, true, _) => Template::Text,
            (_, false, true) => Template::DecoderOnly,
            (_, false, false) => Template::EncoderDecoder,
        };
        Ok(Self::of(gatherer, rows, [source, target], template, own))
    }

    /// Rows that a model has not seen, all held out. Tokens that are new to the model become rare ones.
    pub fn unseen(spec: &PairsSpec, sets: &[Arc<Rows>], tokenizer: &Tokenizer) -> Result<Self> {
        let mut gatherer = Gatherer::new(spec, tokenizer.is_text(), false, tokenizer.learned().splitters.clone());
        sets.iter().try_for_each(|rows| gatherer.gather(rows, 0))?;
        let seen = |side: Side| gatherer.seen[side].keys().map(|token| token.as_str());
        let vocabularies =
            Side::BOTH.map(|side| Arc::new(tokenizer.learned().vocabularies[side].with_rare(seen(side))));
        Ok(Self::of(gatherer, Arc::default(), vocabularies, tokenizer.template, 0))
    }

    fn of(
        gatherer: Gatherer,
        rows: Arc<Rows>,
        vocabularies: [Arc<Vocabulary>; 2],
        template: Template,
        own: usize,
    ) -> Self {
        let Gatherer { splitters, tables, seen, mut ids, ends, places, notices, .. } = gatherer;
        for (side, ids) in Side::BOTH.into_iter().zip(&mut ids) {
            let final_ids: Vec<Id> = seen[tables[side]].keys().map(|token| vocabularies[side].id(token)).collect();
            for id in ids.iter_mut() {
                *id = final_ids[*id as usize];
            }
        }
        let tokenizer = Arc::new(Tokenizer::new(vocabularies, splitters, template));
        Self { is_text: tokenizer.is_text(), tokenizer, ids, ends, rows, places, own, notices }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A training pair, before tokens and lower case.
    pub fn as_read(&self, pair: usize) -> [String; 2] {
        self.rows.iter().nth(self.places[pair] as usize).map(|(_, sides)| sides.map(tidy)).unwrap_or_default()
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

/// Where a side is cut into subwords, they are learned from these rows.
fn splitters(spec: &PairsSpec, is_text: bool, joined: bool, rows: &Rows) -> [Splitter; 2] {
    let keeps_lines = spec.block.is_some();
    let mut splitters =
        spec.tokens().map(|tokens| Splitter { lowercase: spec.lowercase, keeps_lines, ..Splitter::new(tokens) });
    if is_text && (keeps_lines || spec.tokens().contains(&Tokens::Subwords)) {
        splitters[Side::Source] = splitters[Side::Target].clone();
    }
    let learners = Vec::from_iter(Side::BOTH.into_iter().filter(|&side| splitters[side].tokens == Tokens::Subwords));
    if learners.is_empty() {
        return splitters;
    }
    let table = |side| if joined { Side::Source } else { side };
    let mut words: [HashMap<String, u64>; 2] = Default::default();
    for (_, texts) in rows.iter() {
        for &side in &learners {
            for word in splitters[side].split(&splitters[side].prepare(texts[side])) {
                *words[table(side)].entry(word.into()).or_default() += 1;
            }
        }
    }
    if keeps_lines {
        words[Side::Source].extend([("\n".into(), 1), (" ".into(), 1)]);
    }
    let size = spec.vocabulary.value().unwrap_or(SUBWORDS);
    let learned = words.map(|words| Arc::new(Subwords::learn(&words, size)));
    for side in learners {
        splitters[side].subwords = Some(learned[table(side)].clone());
    }
    splitters
}

fn vocabulary(gatherer: &mut Gatherer, table: Side, spec: &PairsSpec) -> Result<Arc<Vocabulary>> {
    let sides = Side::BOTH.into_iter().filter(|&side| gatherer.tables[side] == table);
    let learned = sides.filter_map(|side| gatherer.splitters[side].subwords.as_ref());
    // A subword that no word of the training file ends up with may still be needed for a new one.
    for token in learned.flat_map(|subwords| subwords.tokens()) {
        *gatherer.seen[table].entry(token.into()).or_default() += 1;
    }
    let counted = gatherer.seen[table].iter().map(|(token, count)| (token.to_string(), *count));
    Vocabulary::new(counted.collect(), spec.vocabulary.value()).map(Arc::new)
}
