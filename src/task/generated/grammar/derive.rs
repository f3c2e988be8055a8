//! One draw from a grammar: the tree of choices, and the two sentences that it spells.

use super::MOST_TOKENS;
use super::rules::{Element, Production, Rules};
use crate::nn::Side;
use crate::text::composed;
use crate::tokens::{Example, Tokenizer};

/// Bounds a draw whose rules keep opening slots without writing anything.
const MOST_NODES: usize = 400;
const MOST_PIECES: usize = 4000;

struct Derived<'a> {
    alternative: &'a Production,
    /// The node drawn for each slot.
    children: Vec<Option<usize>>,
}

pub struct Derivation<'a> {
    rules: &'a Rules,
    nodes: Vec<Derived<'a>>,
    parse: Option<Parse<'a>>,
}

/// How far a source has been matched. Lengths are in bytes, without spaces.
#[derive(Clone, Copy)]
pub struct Parse<'a> {
    unmatched: &'a str,
    /// For each rule, a length that its source cannot be under.
    shortest: &'a [usize],
    /// How much longer the choices still to come may make the source. It ends a rule that starts with itself.
    slack: usize,
}

impl<'a> Parse<'a> {
    /// None if the rules spell nothing so short.
    pub fn new(rules: &Rules, shortest: &'a [usize], letters: &'a str) -> Option<Self> {
        Some(Self { unmatched: letters, shortest, slack: letters.len().checked_sub(shortest[rules.start])? })
    }
}

/// For [`Parse`]. Each round raises the bounds towards the true lengths, and any round's are safe.
pub fn shortest_sources(rules: &Rules) -> Vec<usize> {
    (0..16).fold(vec![0; rules.alternatives.len()], |known, _| {
        let least = |all: &Vec<Production>| all.iter().map(|one| shortest_source(one, &known)).min().unwrap_or(0);
        rules.alternatives.iter().map(least).collect()
    })
}

fn shortest_source(alternative: &Production, shortest: &[usize]) -> usize {
    let length = |part: &Element| match part {
        Element::Space => 0,
        Element::Word(word) => word.len(),
        Element::Slot(slot) => shortest[alternative.slots[*slot]],
    };
    alternative.sides[Side::Source].iter().map(length).fold(0, usize::saturating_add)
}

pub struct Token {
    pub text: String,
    /// The (node, part) of each word that it was joined from.
    origins: Vec<(usize, usize)>,
}

impl<'a> Derivation<'a> {
    /// `choose` picks one of so many alternatives. With `parse`, it fails as soon as the source departs from it.
    pub fn new(rules: &'a Rules, parse: Option<Parse<'a>>, choose: &mut dyn FnMut(usize) -> usize) -> Option<Self> {
        let mut derivation = Self { rules, nodes: Vec::new(), parse };
        derivation.grow(rules.start, true, choose)?;
        derivation.parse.is_none_or(|parse| parse.unmatched.is_empty()).then_some(derivation)
    }

    fn grow(&mut self, rule: usize, in_source: bool, choose: &mut dyn FnMut(usize) -> usize) -> Option<usize> {
        let alternatives = &self.rules.alternatives[rule];
        let node = self.nodes.len();
        let alternative = alternatives.get(choose(alternatives.len())).filter(|_| node < MOST_NODES)?;
        if let Some(Parse { shortest, slack, .. }) = self.parse.as_mut().filter(|_| in_source) {
            *slack = slack.checked_sub(shortest_source(alternative, shortest) - shortest[rule])?;
        }
        self.nodes.push(Derived { alternative, children: vec![None; alternative.slots.len()] });
        for part in &alternative.sides[Side::Source] {
            match *part {
                Element::Word(ref word) if in_source => self.expect(word)?,
                Element::Slot(slot) => match self.nodes[node].children[slot] {
                    None => {
                        self.nodes[node].children[slot] =
                            Some(self.grow(alternative.slots[slot], in_source, choose)?);
                    }
                    Some(again) if in_source && self.parse.is_some() => {
                        self.tokens(again, Side::Source)?.iter().try_for_each(|token| self.expect(&token.text))?;
                    }
                    Some(_) => {}
                },
                _ => {}
            }
        }
        for (slot, &rule) in alternative.slots.iter().enumerate() {
            if self.nodes[node].children[slot].is_none() {
                self.nodes[node].children[slot] = Some(self.grow(rule, false, choose)?);
            }
        }
        Some(node)
    }

    fn expect(&mut self, word: &str) -> Option<()> {
        if let Some(parse) = &mut self.parse {
            parse.unmatched = parse.unmatched.strip_prefix(word)?;
        }
        Some(())
    }

    /// None if there are too many.
    fn tokens(&self, root: usize, side: Side) -> Option<Vec<Token>> {
        let mut tokens = Vec::<Token>::new();
        let mut open = false;
        let mut pending = vec![(root, 0)];
        for _ in 0..MOST_PIECES {
            let Some((node, index)) = pending.pop() else {
                return (tokens.len() <= MOST_TOKENS).then_some(tokens);
            };
            let Some(part) = self.nodes[node].alternative.sides[side].get(index) else { continue };
            pending.push((node, index + 1));
            match part {
                Element::Space => open = false,
                Element::Slot(slot) => pending.push((self.nodes[node].children[*slot]?, 0)),
                Element::Word(word) => {
                    if !open {
                        tokens.push(Token { text: String::new(), origins: Vec::new() });
                    }
                    let token = tokens.last_mut()?;
                    token.text = composed(std::mem::take(&mut token.text) + word);
                    token.origins.push((node, index));
                    open = true;
                }
            }
        }
        None
    }

    /// None if a side is empty or too long.
    pub fn sentences(&self) -> Option<[Vec<Token>; 2]> {
        Some([self.tokens(0, Side::Source)?, self.tokens(0, Side::Target)?])
            .filter(|sides| sides.iter().all(|side| !side.is_empty()))
    }

    pub fn example(&self, tokenizer: &Tokenizer) -> Option<Example> {
        let [source, target] = self.sentences()?;
        let linked = |to: &Token, from: &Token| {
            let mut pairs = to.origins.iter().flat_map(|to| from.origins.iter().map(move |from| (to, from)));
            pairs.any(|(to, from)| to.0 == from.0 && self.nodes[to.0].alternative.links.contains(&(to.1, from.1)))
        };
        let pairs = target.iter().zip(0..).flat_map(|to| source.iter().zip(0..).map(move |from| (to, from)));
        let links = pairs.filter(|(to, from)| linked(to.0, from.0)).map(|(to, from)| (to.1, from.1)).collect();
        let ids = |side: Side, tokens: &[Token]| {
            tokens.iter().map(|token| tokenizer.learned().vocabularies[side].id(&token.text)).collect()
        };
        Some(Example { source: ids(Side::Source, &source), target: ids(Side::Target, &target), links })
    }
}
