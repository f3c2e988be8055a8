//! A scenario to suit a bare file of pairs.

use std::collections::HashSet;

use super::data;
use crate::error::Result;
use crate::limits;
use crate::nn::Side;
use crate::scenario::{Files, PairsSpec, ShortOr};
use crate::text::{counted, grouped, tidy};
use crate::tokens::{Splitter, Tokens};

const SAMPLE: usize = 20_000;
const MOST_TOKENS: usize = 3000;

/// The scenario's YAML, and one sentence on what was picked. `name` is the file as the scenario will name it.
pub fn scenario_for_data(name: &str, files: &mut Files) -> Result<(String, String)> {
    let spec = PairsSpec { columns: data::columns_after_row_numbers(name, files)?, ..PairsSpec::default() };
    let (sample, rows) = sample(name, &spec, files)?;
    let [source, target] = Side::BOTH
        .map(|side| SideStudy::study(&sample.iter().map(|pair| pair[side].as_str()).collect::<Vec<_>>(), rows));

    let quoted = serde_json::Value::from(name);
    let mut task = format!(
        "  kind: pairs\n  file: {quoted}\n  tokens: {{source: {}, target: {}}}\n",
        source.tokens, target.tokens
    );
    let mut picked = format!("{}: {} → {}", counted(rows, "pair"), source.describe(), target.describe());
    let mut add = |condition: bool, key: String, words: &str| {
        if condition {
            task += &format!("  {key}\n");
            picked += &format!(", {words}");
        }
    };
    let max_length = source.long.max(target.long).next_multiple_of(32).min(limits::TOKENS);
    let columns = spec.columns.as_ref().map(|columns| columns.join(", "));
    add(columns.is_some(), format!("columns: [{}]", columns.unwrap_or_default()), "the row numbers skipped");
    add(source.tokens == Tokens::Words || target.tokens == Tokens::Words, "lowercase: true".into(), "lower case");
    let trims = source.distinct.max(target.distinct) > MOST_TOKENS;
    add(
        trims,
        format!("vocabulary: {MOST_TOKENS}"),
        &format!("the {} most frequent tokens a side", grouped(MOST_TOKENS)),
    );
    add(max_length > 64, format!("max_length: {max_length}"), &format!("up to {max_length} tokens"));
    add(rows < 50, "valid: 0".into(), "too few to hold any out");
    add(rows > 10_000, format!("valid: {}", (1e6 / rows as f64).ceil() / 1e3), "about 1,000 held out");

    let (embedding, hidden, steps) = match rows {
        ..200 => (32, 32, 400),
        200..2000 => (32, 32, 1000),
        _ => (if trims { 64 } else { 32 }, 64, 3000),
    };
    picked += &format!("; a GRU of {} units with Bahdanau attention, for {} steps", 2 * hidden, grouped(steps));
    let file_name = std::path::Path::new(name).file_name().unwrap_or_default().to_string_lossy();
    let title = serde_json::Value::from(&*file_name);
    let about = serde_json::Value::from(picked.as_str());
    let model =
        format!("{{kind: rnn, embedding: {embedding}, encoder_hidden: {hidden}, decoder_hidden: {}}}", 2 * hidden);
    let train = format!("{{steps: {steps}, learning_rate: 0.005, schedule: cosine}}");
    Ok((format!("title: {title}\nabout: {about}\ntask:\n{task}model: {model}\ntrain: {train}\n"), picked))
}

/// Pairs taken evenly from the whole file, and how many it has.
fn sample(name: &str, spec: &PairsSpec, files: &mut Files) -> Result<(Vec<[String; 2]>, usize)> {
    let mut sample = Vec::new();
    let mut rows = 0_usize;
    let mut stride = 1;
    data::read(spec, Some(&ShortOr::Short(name.into())), false, files, &mut Vec::new(), &mut |_, texts| {
        if texts.iter().any(|text| text.trim().is_empty()) {
            return Ok(());
        }
        if rows.is_multiple_of(stride) {
            sample.push(texts.map(|text| tidy(&text[..text.floor_char_boundary(8192)])));
        }
        rows += 1;
        // Thinning as it goes keeps the sample even over a sorted file.
        if sample.len() == SAMPLE {
            sample = std::mem::take(&mut sample).into_iter().step_by(2).collect();
            stride *= 2;
        }
        Ok(())
    })?;
    Ok((sample, rows))
}

struct SideStudy {
    tokens: Tokens,
    distinct: usize,
    /// 99 in 100 are no longer than this.
    long: usize,
}

impl SideStudy {
    fn study(texts: &[&str], rows: usize) -> Self {
        let cut = |tokens| {
            let splitter = Splitter { tokens, lowercase: false };
            let prepared: Vec<String> = texts.iter().map(|text| splitter.prepare(text)).collect();
            let pieces: Vec<Vec<&str>> = prepared.iter().map(|text| splitter.split(text)).collect();
            let mut lengths: Vec<usize> = pieces.iter().map(Vec::len).collect();
            lengths.sort_unstable();
            let distinct = pieces.iter().flatten().collect::<HashSet<_>>().len();
            let long = lengths.get(lengths.len() * 99 / 100).copied().unwrap_or(0);
            (Self { tokens, distinct, long }, lengths.iter().sum::<usize>())
        };
        let (spaced, words) = cut(Tokens::Spaces);
        let (letters, letter_count) = cut(Tokens::Characters);
        let hangul = texts.iter().flat_map(|text| text.chars()).filter(|letter| ('가'..='힣').contains(letter)).count();
        let several_words = words >= 2 * texts.len();
        let korean = 2 * hangul > letter_count;
        // A few symbols that come again and again, with spaces between: phonemes, say.
        let few_symbols = spaced.distinct <= 200 && words >= 10 * spaced.distinct && letter_count <= 3 * words;
        let words_pay = rows >= 200 || letters.long > 64 || words >= 3 * spaced.distinct;
        if several_words && few_symbols {
            spaced
        } else if korean {
            // Korean words take too many endings to be learned whole, so sentences go by syllable and words by jamo.
            if several_words { letters } else { cut(Tokens::Decomposed).0 }
        } else if several_words && words_pay {
            cut(Tokens::Words).0
        } else {
            letters
        }
    }

    fn describe(&self) -> &'static str {
        match self.tokens {
            Tokens::Characters => "characters",
            Tokens::Decomposed => "decomposed letters",
            Tokens::Words => "words",
            Tokens::Spaces => "symbols between spaces",
        }
    }
}
