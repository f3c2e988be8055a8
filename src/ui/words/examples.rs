//! The text round a head's strongest cell.

use crate::inspect::StrongCell;
use crate::ui::token_label;

#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    Plain,
    Query,
    Key,
    Both,
}

/// So many tokens on each side of the key and of the query. `gap` goes between two tokens.
pub fn pieces(cell: &StrongCell, gap: &str, around: usize) -> Vec<(String, Piece)> {
    let StrongCell { query, key, query_tokens, key_tokens, .. } = cell;
    if query_tokens == key_tokens {
        return stretch(key_tokens, [Some(*query), Some(*key)], gap, around);
    }
    let arrow = vec![(" → ".into(), Piece::Plain)];
    [
        stretch(key_tokens, [None, Some(*key)], gap, around),
        arrow,
        stretch(query_tokens, [Some(*query), None], gap, around),
    ]
    .concat()
}

fn stretch(tokens: &[String], [query, key]: [Option<usize>; 2], gap: &str, around: usize) -> Vec<(String, Piece)> {
    let is_near = |at: usize| [query, key].into_iter().flatten().any(|own| own.abs_diff(at) <= around);
    let mut pieces = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let piece = match (query == Some(at), key == Some(at)) {
            (true, true) => Piece::Both,
            (true, false) => Piece::Query,
            (false, true) => Piece::Key,
            (false, false) => Piece::Plain,
        };
        if is_near(at) {
            let word = token.strip_prefix(' ').filter(|word| !word.is_empty());
            pieces.push((if word.is_some() { " " } else { gap }.into(), Piece::Plain));
            pieces.push((
                if token == " " && piece == Piece::Plain { " ".into() } else { token_label(word.unwrap_or(token)) },
                piece,
            ));
        } else if at == 0 || is_near(at - 1) {
            pieces.push((" …".into(), Piece::Plain));
        }
    }
    pieces
}
