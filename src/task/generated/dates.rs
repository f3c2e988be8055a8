//! Dates as people write them, to be rewritten as 2025-09-20.

use std::collections::HashMap;
use std::fmt::Write;

use chrono::{Datelike, Days, Month, NaiveDate};
use unicode_segmentation::UnicodeSegmentation;

use super::Maker;
use crate::error::{Error, Result, require};
use crate::limits;
use crate::nn::Side;
use crate::scenario::DatesSpec;
use crate::tensor::random::{Generator, below};
use crate::text::tidy;
use crate::tokens::{Example, Id, Tokenizer};

const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

enum Piece {
    /// One token.
    Text(String),
    /// A conversion such as `%B`; the `-` flag turns `padded` off.
    Field { code: char, padded: bool },
}

pub struct Dates {
    formats: Vec<Vec<Piece>>,
    iso: Vec<Piece>,
    years: [i32; 2],
}

fn parse(format: &str) -> Result<Vec<Piece>> {
    let tidied = tidy(format);
    let mut pieces = Vec::new();
    let mut letters = tidied.graphemes(true).peekable();
    while let Some(letter) = letters.next() {
        if letter != "%" {
            pieces.push(Piece::Text(letter.into()));
            continue;
        }
        let padded = letters.next_if_eq(&"-").is_none();
        pieces.push(match letters.next().unwrap_or_default() {
            "%" => Piece::Text("%".into()),
            code @ ("Y" | "y" | "m" | "d" | "e" | "B" | "b" | "A" | "a") => {
                Piece::Field { code: char::from(code.as_bytes()[0]), padded }
            }
            other => {
                return Err(
                    Error::new(format!("`%{other}` is not part of a date")).help("use %Y %y %m %d %e %B %b %A %a %%")
                );
            }
        });
    }
    if pieces.iter().any(|piece| matches!(piece, Piece::Field { .. })) {
        Ok(pieces)
    } else {
        Err(Error::new("the format holds no part of a date").help("write one such as \"%d/%m/%Y\""))
    }
}

/// Calls `token` with each token, and the field that it is part of: 'Y', 'm', 'd', or none.
/// A formatter from a library would not tell which letters came from which field.
fn spell(format: &[Piece], date: NaiveDate, mut token: impl FnMut(&str, Option<char>)) {
    let mut text = String::new();
    for piece in format {
        let (code, padded) = match piece {
            Piece::Text(letter) => {
                token(letter, None);
                continue;
            }
            Piece::Field { code, padded } => (*code, *padded),
        };
        let month = Month::try_from(date.month() as u8).map_or("", |month| month.name());
        let weekday = WEEKDAYS[date.weekday().num_days_from_monday() as usize];
        let digits = |count| if padded { count } else { 0 };
        text.clear();
        // Runs of spaces are one space everywhere, so %e loses its padding.
        let (_, field) = match code {
            'Y' => (write!(text, "{:01$}", date.year(), digits(4)), Some('Y')),
            'y' => (write!(text, "{:01$}", date.year() % 100, digits(2)), Some('Y')),
            'm' => (write!(text, "{:01$}", date.month(), digits(2)), Some('m')),
            'd' => (write!(text, "{:01$}", date.day(), digits(2)), Some('d')),
            'e' => (write!(text, "{}", date.day()), Some('d')),
            'B' => (text.write_str(month), Some('m')),
            'b' => (text.write_str(&month[..3]), Some('m')),
            'A' => (text.write_str(weekday), None),
            _ => (text.write_str(&weekday[..3]), None),
        };
        for index in 0..text.len() {
            token(&text[index..=index], field);
        }
    }
}

fn days_of(year: i32) -> impl Iterator<Item = NaiveDate> {
    (1..=366).filter_map(move |day| NaiveDate::from_yo_opt(year, day))
}

impl Dates {
    pub fn new(spec: &DatesSpec) -> Result<Self> {
        let numbered = spec.formats.iter().enumerate();
        let formats =
            numbered.map(|(index, format)| parse(format).map_err(|error| error.under(&format!("formats.{index}"))));
        let dates = Self {
            formats: formats.collect::<Result<_>>()?,
            iso: parse("%Y-%m-%d")?,
            years: spec.years.map(|year| year as i32),
        };
        let [longest, _] = dates.longest();
        require(longest <= limits::TOKENS, "formats", || {
            format!("a date takes {longest} tokens, and the limit is {}", limits::TOKENS)
        })?;
        Ok(dates)
    }

    fn example(&self, format: &[Piece], date: NaiveDate, tokenizer: &Tokenizer) -> Example {
        let mut example =
            Example { source: Vec::with_capacity(32), target: Vec::with_capacity(10), links: Vec::with_capacity(64) };
        let mut fields = Vec::with_capacity(32);
        let [source, target] = &tokenizer.learned().vocabularies;
        spell(format, date, |token, field| {
            example.source.push(source.id(token));
            fields.push(field);
        });
        spell(&self.iso, date, |token, field| {
            let from = fields.iter().zip(0..).filter(|(own, _)| field.is_some() && **own == field);
            example.links.extend(from.map(|(_, position)| (example.target.len() as u16, position)));
            example.target.push(target.id(token));
        });
        example
    }

    /// Days that between them show every digit, month and weekday of the range.
    fn telling_days(&self) -> impl Iterator<Item = NaiveDate> {
        let [first, last] = self.years;
        (first..=last.min(first + 10)).filter_map(|year| NaiveDate::from_yo_opt(year, 1)).chain(days_of(last))
    }
}

impl Maker for Dates {
    fn inventory(&self) -> Result<[HashMap<String, u64>; 2]> {
        let mut inventory = [HashMap::new(), HashMap::new()];
        for (side, format) in
            self.formats.iter().map(|format| (Side::Source, format)).chain([(Side::Target, &self.iso)])
        {
            for date in self.telling_days() {
                spell(format, date, |token, _| _ = inventory[side].insert(token.to_string(), 1));
            }
        }
        Ok(inventory)
    }

    fn longest(&self) -> [usize; 2] {
        let length = |format: &Vec<Piece>, date| {
            let mut count = 0;
            spell(format, date, |_, _| count += 1);
            count
        };
        // The last year and the one before: `%-y` may be shorter in one of them.
        let days = || days_of(self.years[1]).chain(days_of((self.years[1] / 100 * 100 - 1).max(self.years[0])));
        let lengths = self.formats.iter().map(|format| {
            if format.len() > limits::TOKENS {
                format.len()
            } else {
                days().map(|date| length(format, date)).max().unwrap_or(0)
            }
        });
        [lengths.max().unwrap_or(0), 10]
    }

    fn draw(&self, generator: &mut Generator, _: bool, tokenizer: &Tokenizer) -> Option<Example> {
        let first = NaiveDate::from_ymd_opt(self.years[0], 1, 1)?;
        let last = NaiveDate::from_ymd_opt(self.years[1], 12, 31)?;
        let days = last.num_days_from_ce() - first.num_days_from_ce() + 1;
        let date = first.checked_add_days(Days::new(below(generator, days as usize) as u64))?;
        Some(self.example(&self.formats[below(generator, self.formats.len())], date, tokenizer))
    }

    /// Tries every day of each year whose digits are in the text.
    fn solve(&self, source: &[Id], tokenizer: &Tokenizer) -> Vec<Example> {
        let text = tokenizer.text(Side::Source, source);
        let numbers =
            |len: usize| text.as_bytes().windows(len).filter_map(|run| str::from_utf8(run).ok()?.parse::<u16>().ok());
        let mut answers = Vec::new();
        for format in &self.formats {
            let mut years: Vec<i32> = if format.iter().any(|piece| matches!(piece, Piece::Field { code: 'Y', .. })) {
                numbers(4).map(i32::from).collect()
            } else {
                (self.years[0]..=self.years[1])
                    .filter(|year| numbers(2).any(|end| i32::from(end) == year % 100))
                    .collect()
            };
            years.sort_unstable();
            years.dedup();
            let dates = years.into_iter().take(8).flat_map(days_of);
            answers.extend(
                dates.map(|date| self.example(format, date, tokenizer)).filter(|example| example.source == source),
            );
        }
        answers
    }
}
