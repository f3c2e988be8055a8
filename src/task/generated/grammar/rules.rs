//! A grammar's rules, parsed and checked.

use indexmap::IndexMap;

use crate::error::{Error, Result};
use crate::nn::Side;
use crate::scenario::{self, ShortOr};
use crate::text::tidy;

#[derive(Debug, PartialEq)]
pub enum Element {
    Space,
    Word(String),
    /// An index into the alternative's `slots`.
    Slot(usize),
}

pub struct Production {
    pub sides: [Vec<Element>; 2],
    /// The rule of each distinct draw.
    pub slots: Vec<usize>,
    /// (target part, source part) for its own words.
    pub links: Vec<(usize, usize)>,
}

pub struct Rules {
    pub alternatives: Vec<Vec<Production>>,
    pub start: usize,
}

type Written = IndexMap<String, Vec<scenario::Alternative>>;

impl Rules {
    pub fn new(written: &Written, notices: &mut Vec<String>) -> Result<Self> {
        let start = written
            .get_index_of("sentence")
            .ok_or_else(|| Error::new("has no rule `sentence`, where every draw starts"))?;
        let parse_rule = |(name, rule): (&String, &Vec<scenario::Alternative>)| {
            let each = rule
                .iter()
                .enumerate()
                .map(|(index, one)| parse(one, written).map_err(|error| error.under(&index.to_string())));
            each.collect::<Result<Vec<_>>>().map_err(|error| error.under_name(name))
        };
        let rules = Self { alternatives: written.iter().map(parse_rule).collect::<Result<_>>()?, start };
        let name = |rule: usize| written.get_index(rule).map_or("", |(name, _)| name);
        if let Some(rule) = rules.endless_rule() {
            let error = Error::new(format!("the rule `{}` can never finish", name(rule)));
            return Err(error.under_name(name(rule)).help("give it an alternative that does not lead back to itself"));
        }
        let used = rules.reached(|alternative| alternative.slots.clone());
        let unused = (0..written.len()).filter(|rule| !used.contains(rule));
        notices.extend(unused.map(|rule| format!("the rule `{}` has no effect: nothing leads to it", name(rule))));
        Ok(rules)
    }

    /// The rules that can be reached from the start.
    pub fn reached(&self, leads_to: impl Fn(&Production) -> Vec<usize>) -> indexmap::IndexSet<usize> {
        let mut reached = indexmap::IndexSet::from([self.start]);
        let mut next = 0;
        while let Some(&rule) = reached.get_index(next) {
            reached.extend(self.alternatives[rule].iter().flat_map(&leads_to));
            next += 1;
        }
        reached
    }

    fn endless_rule(&self) -> Option<usize> {
        let mut finishes = vec![false; self.alternatives.len()];
        loop {
            let before = finishes.clone();
            for (rule, alternatives) in self.alternatives.iter().enumerate().rev() {
                finishes[rule] = alternatives.iter().any(|one| one.slots.iter().all(|&slot| finishes[slot]));
            }
            if finishes == before {
                break;
            }
        }
        // Follow the blame down to a rule that is itself part of the loop.
        let blame =
            |rule: &usize| self.alternatives[*rule].first()?.slots.iter().copied().find(|&slot| !finishes[slot]);
        std::iter::successors(finishes.iter().position(|done| !done), blame).take(finishes.len() + 1).last()
    }
}

impl Production {
    /// The rules whose text appears on this side.
    pub fn rules_on(&self, side: Side) -> Vec<usize> {
        self.sides[side]
            .iter()
            .filter_map(|part| if let Element::Slot(slot) = part { Some(self.slots[*slot]) } else { None })
            .collect()
    }
}

fn parse(written: &scenario::Alternative, rules: &Written) -> Result<Production> {
    // By what stands between the brackets, so that `<noun>` on both sides is one draw.
    let mut slots = IndexMap::new();
    let mut sides = [Vec::new(), Vec::new()];
    for (parts, text) in sides.iter_mut().zip(&written.sides) {
        for (index, mut chunk) in tidy(text).split(' ').enumerate() {
            if index > 0 {
                parts.push(Element::Space);
            }
            while let Some((before, label, after)) = next_slot(chunk) {
                let name = label.split(':').next().unwrap_or(label);
                let unknown = || Error::new(format!("the slot <{label}> names no rule")).suggest(name, rules.keys());
                if !before.is_empty() {
                    parts.push(Element::Word(before.into()));
                }
                let rule = rules.get_index_of(name).ok_or_else(unknown)?;
                let (slot, _) = slots.insert_full(label.to_string(), rule);
                parts.push(Element::Slot(slot));
                chunk = after;
            }
            if !chunk.is_empty() {
                parts.push(Element::Word(chunk.into()));
            }
        }
        if parts.len() > 8 * super::MOST_TOKENS {
            return Err(Error::new(format!(
                "a side is far longer than the {} tokens that a sentence may have",
                super::MOST_TOKENS
            )));
        }
    }
    let links = links(&sides, written.links.as_ref())?;
    Ok(Production { sides, slots: slots.into_values().collect(), links })
}

/// (text before, what is between the brackets, text after)
fn next_slot(chunk: &str) -> Option<(&str, &str, &str)> {
    chunk.match_indices('<').find_map(|(open, _)| {
        let close = open + 1 + chunk[open + 1..].find(['<', '>'])?;
        (close > open + 1 && chunk[close..].starts_with('>'))
            .then(|| (&chunk[..open], &chunk[open + 1..close], &chunk[close + 1..]))
    })
}

fn links(sides: &[Vec<Element>; 2], given: Option<&scenario::Links>) -> Result<Vec<(usize, usize)>> {
    let words = |side: Side| {
        sides[side]
            .iter()
            .enumerate()
            .filter_map(|(index, part)| if let Element::Word(word) = part { Some((index, word)) } else { None })
    };
    let Some(given) = given else {
        return Ok(words(Side::Target)
            .flat_map(|(to, _)| words(Side::Source).map(move |(from, _)| (to, from)))
            .collect());
    };
    let places = |side: Side, wanted: &str| {
        let found: Vec<usize> = words(side).filter(|(_, word)| *word == wanted).map(|(index, _)| index).collect();
        let missing =
            Error::new(format!("`links` names `{wanted}`, which is no word of this {}", ["source", "target"][side]));
        if found.is_empty() { Err(missing.suggest(wanted, words(side).map(|(_, word)| word))) } else { Ok(found) }
    };
    let mut links = Vec::new();
    for (target_word, source_words) in &given.links {
        let targets = places(Side::Target, target_word)?;
        let source_words = match source_words {
            ShortOr::Short(word) => std::slice::from_ref(word),
            ShortOr::Full(words) => words,
        };
        for source_word in source_words {
            links.extend(
                places(Side::Source, source_word)?
                    .into_iter()
                    .flat_map(|from| targets.iter().map(move |&to| (to, from))),
            );
        }
    }
    Ok(links)
}
