//! Anki writes its cards as HTML.

use std::sync::LazyLock;

use regex::Regex;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a fixed pattern")
}

static BREAKS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)</?(br|div|p|li|tr|td|hr|h[1-6])\b[^<>]*>"));
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)</?[a-z][^<>]*>|<!--[^<>]*-->|\[sound:[^\[\]]*\]"));

/// What a reader of the card sees.
pub fn text_of(html: &str) -> String {
    if !html.contains(['<', '&', '[']) {
        return html.into();
    }
    let spaced = BREAKS.replace_all(html, " ");
    html_escape::decode_html_entities(&UNSEEN.replace_all(&spaced, "")).into()
}

/// Only tags that no one means as a marker or as text count.
pub fn has_markup(cell: &str) -> bool {
    ["<br>", "<br/>", "<br />", "</div>", "</b>", "</i>", "</span>", "&nbsp;"].iter().any(|sign| cell.contains(sign))
}
