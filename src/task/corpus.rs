//! The user's own pairs as token ids, and their split into training and validation.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::data::{self, LeftOut};
use super::order::Order;
use super::tokens::Splitter;
use super::vocabulary::too_many;
use super::{Example, Held, Id, Language, SOURCE, Supply, TARGET, Task, Vocabulary};
use crate::error::{Error, Result, require};
use crate::limits;
use crate::math::random::{Purpose, shuffle, stream};
use crate::scenario::{DataFile, Files, PairsSpec};
use crate::text::{counted, grouped};

/// Validation examples are kept whole, and each is written out at every measurement.
const MOST_MEASURED: usize = 1_000_000;

pub struct Corpus {
    language: Language,
    /// Each side's ids, pair after pair.
    ids: [Vec<Id>; 2],
    /// Where each pair ends in them.
    ends: Vec<[u32; 2]>,
    /// The pairs from here on are those of `valid_file`.
    own: usize,
    is_text: bool,
    notices: Vec<String>,
}

/// Gathers pairs while ids are still in order of first sight.
struct Gatherer<'a> {
    spec: &'a PairsSpec,
    is_text: bool,
    splitters: [Splitter; 2],
    /// Which of `seen` each side uses.
    tables: [usize; 2],
    seen: [IndexMap<String, u64>; 2],
    ids: [Vec<Id>; 2],
    ends: Vec<[u32; 2]>,
    notices: Vec<String>,
}

impl Gatherer<'_> {
    /// `weight` is what each token adds to its count: 0 for held-out data.
    fn gather(&mut self, file: Option<&DataFile>, weight: u64, files: &mut Files) -> Result<()> {
        let (spec, is_text, before) = (self.spec, self.is_text, self.ends.len());
        let (mut too_long, mut one_sided, mut notices) = (LeftOut::default(), LeftOut::default(), Vec::new());
        let name = data::read(spec, file, is_text, files, &mut notices, &mut |line, texts| {
            let prepared = [SOURCE, TARGET].map(|side| self.splitters[side].prepare(texts[side]));
            let tokens =
                [SOURCE, TARGET].map(|side| self.splitters[side].split_at_most(&prepared[side], spec.max_length + 1));
            match tokens.each_ref().map(Vec::len) {
                [0, 0] => {}
                [source, target] if target == 0 || (source == 0 && !is_text) => one_sided.add(line),
                [source, target] if source.max(target) > spec.max_length => too_long.add(line),
                _ => return self.keep(tokens, weight),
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
        for (side, tokens) in tokens.into_iter().enumerate() {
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
        let tables = [SOURCE, if joined { SOURCE } else { TARGET }];
        let (seen, ids, ends, notices) = Default::default();
        let mut gatherer = Gatherer { spec, is_text, splitters, tables, seen, ids, ends, notices };
        let under =
            |key: &'static str| move |error: Error| if error.key().is_empty() { error.under(key) } else { error };
        gatherer.gather(spec.file.as_ref(), 1, files).map_err(under(if spec.file.is_some() {
            "file"
        } else {
            "examples"
        }))?;
        let own = gatherer.ends.len();
        if spec.valid_file.is_some() {
            gatherer.gather(spec.valid_file.as_ref(), 0, files).map_err(under("valid_file"))?;
        }
        let Gatherer { seen, mut ids, ends, notices, .. } = gatherer;
        let build = |table: usize| {
            Vocabulary::new(seen[table].clone().into_iter().collect(), spec.vocabulary.value()).map(Arc::new)
        };
        let source = build(SOURCE)?;
        let vocabularies = [source.clone(), if joined { source } else { build(TARGET)? }];
        for (side, ids) in ids.iter_mut().enumerate() {
            let final_ids: Vec<Id> = seen[tables[side]].keys().map(|token| vocabularies[side].id(token)).collect();
            ids.iter_mut().for_each(|id| *id = final_ids[*id as usize]);
        }
        Ok(Self { language: Language { vocabularies, splitters }, ids, ends, own, is_text, notices })
    }

    fn side(&self, pair: usize, side: usize) -> &[Id] {
        let start = pair.checked_sub(1).map_or(0, |before| self.ends[before][side]);
        &self.ids[side][start as usize..self.ends[pair][side] as usize]
    }

    /// What must not be on both sides of the split.
    fn identity(&self, pair: usize) -> &[Id] {
        self.side(pair, if self.is_text { TARGET } else { SOURCE })
    }

    fn example(&self, pair: usize) -> Example {
        Example { source: self.side(pair, SOURCE).into(), target: self.side(pair, TARGET).into(), links: Vec::new() }
    }

    /// The pairs to train on, and those held out.
    fn split(&self, share: f64, seed: u64) -> (Vec<usize>, Vec<usize>) {
        if self.own < self.ends.len() || share == 0.0 {
            return ((0..self.own).collect(), (self.own..self.ends.len()).collect());
        }
        let mut seen = HashSet::new();
        let mut distinct: Vec<&[Id]> =
            (0..self.own).map(|pair| self.identity(pair)).filter(|ids| seen.insert(*ids)).collect();
        shuffle(&mut stream(seed, Purpose::Validation, &[]), &mut distinct);
        let count = ((share * distinct.len() as f64).round() as usize).max(1).min(distinct.len() - 1);
        let rank: HashMap<&[Id], usize> = distinct.into_iter().take(count).zip(0..).collect();
        let (mut held, training): (Vec<_>, _) = (0..self.own).partition(|&pair| rank.contains_key(self.identity(pair)));
        // In the drawn order, so that the first few make a fair sample.
        held.sort_by_cached_key(|&pair| rank[self.identity(pair)]);
        (training, held)
    }

    fn with_answers(&self, pairs: &[usize]) -> Vec<Held> {
        let (mut held, mut first, mut given) = (Vec::<Held>::new(), HashMap::new(), HashSet::new());
        for &pair in pairs {
            let (source, target) = (self.side(pair, SOURCE), self.side(pair, TARGET));
            let owner = *first.entry(source).or_insert(held.len());
            held.push(Held { example: self.example(pair), answers: Vec::new() });
            held[owner].answers.extend(given.insert((source, target)).then(|| target.to_vec()));
        }
        held
    }
}

pub struct Split {
    corpus: Arc<Corpus>,
    pub training: Vec<usize>,
}

impl Split {
    pub fn example(&self, place: usize) -> Example {
        self.corpus.example(self.training[place])
    }

    pub fn answers(&self, source: &[Id]) -> Vec<Example> {
        let corpus = &self.corpus;
        (0..corpus.ends.len())
            .filter(|&pair| corpus.side(pair, SOURCE) == source)
            .map(|pair| corpus.example(pair))
            .collect()
    }
}

pub fn task(corpus: Arc<Corpus>, valid_share: f64, seed: u64) -> Result<Task> {
    let (training, held) = corpus.split(valid_share, seed);
    let measured = if held.is_empty() { &training } else { &held };
    require(measured.len() <= MOST_MEASURED, "valid", || {
        format!("the measures would use {} pairs, and the limit is {}", grouped(measured.len()), grouped(MOST_MEASURED))
    })
    .map_err(|error| error.help("hold out a small share, or give a short `valid_file`"))?;
    let mut notices = corpus.notices.clone();
    if corpus.own < corpus.ends.len() {
        let trained: HashSet<&[Id]> = training.iter().map(|&pair| corpus.identity(pair)).collect();
        let shared = held.iter().filter(|&&pair| trained.contains(corpus.identity(pair))).count();
        notices.extend(
            (shared > 0)
                .then(|| format!("valid_file shares its source with the training data in {}", counted(shared, "row"))),
        );
    }
    let lengths = (0..corpus.ends.len()).map(|pair| [SOURCE, TARGET].map(|side| corpus.side(pair, side).len()));
    Ok(Task {
        language: corpus.language.clone(),
        validation: corpus.with_answers(measured),
        measures_on_training: held.is_empty(),
        is_text: corpus.is_text,
        longest: lengths
            .fold([0; 3], |[a, b, c], [source, target]| [a.max(source), b.max(target), c.max(source + target)]),
        notices,
        supply: Supply::Listed(Split { corpus, training }),
        order: Order::new(seed),
    })
}
