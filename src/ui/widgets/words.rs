//! Attention on the words: running text, each token shaded by the selected query's weight on it.

use ratatui::style::Modifier;

use super::grid;
use super::token_row::draw_weights;
use crate::language::t;
use crate::nn::Site;
use crate::text::Width;
use crate::ui::labels::{label_within, quoted};
use crate::ui::{GridData, Hit, Landmark, Pen, Scale, Screen, window};

/// How large a token is drawn.
#[derive(Clone, Copy)]
struct TokenSize {
    /// Columns on each side of its label.
    padding: usize,
    rows: usize,
    /// Columns between two tokens.
    gap: usize,
}

struct Placed {
    label: String,
    line: usize,
    x: usize,
    width: usize,
}

/// Wraps the tokens, and centres them if they make one line.
fn place(tokens: &[String], size: TokenSize, room: usize) -> Vec<Placed> {
    let mut placed: Vec<Placed> = Vec::new();
    for token in tokens {
        let label = label_within(token, room.saturating_sub(2 * size.padding).min(24));
        let width = label.width() + 2 * size.padding;
        let (line, x) = placed.last().map_or((0, 0), |last| (last.line, last.x + last.width + size.gap));
        let (line, x) = if x + width > room && x > 0 { (line + 1, 0) } else { (line, x) };
        placed.push(Placed { label, line, x, width });
    }
    let spare = placed.last().filter(|last| last.line == 0).map_or(0, |last| room.saturating_sub(last.x + last.width));
    for token in &mut placed {
        token.x += spare / 2;
    }
    placed
}

fn line_count(placed: &[Placed]) -> usize {
    placed.last().map_or(0, |last| last.line + 1)
}

pub fn panel(pen: &mut Pen, screen: Screen, title: &str, data: &GridData, selected: (usize, usize)) {
    let mut inside = pen.frame(title);
    let size = draw(&mut inside.padded(), screen, data, selected, false);
    let has_dots = size.padding > 0 && data.answer_key.iter().any(|link| link.0 == selected.0);
    let signs = Vec::from_iter(has_dots.then(|| t(grid::RIGHT_PLACE).into()));
    if !data.hidden {
        grid::footer(&mut pen.footer(), data, screen.singles_out_a_key().then_some(selected), &signs);
    }
}

/// Without the other queries, or the keys that come after this one's last.
pub fn of_one_query(pen: &mut Pen, screen: Screen, title: &str, data: &GridData, selected: (usize, usize)) {
    let data = GridData { answer_key: &[], ..data.clone() };
    draw(&mut pen.frame(title).padded(), screen, &data, selected, true);
}

/// The largest tokens that fit, best of all on one line. Under each line there is a row for the weights.
fn token_size(screen: Screen, tokens: &[String], width: usize, height: usize) -> TokenSize {
    let gap = usize::from(screen.has_spaces());
    let with_gap = |gap| move |(padding, rows)| TokenSize { padding, rows, gap };
    let large = [(4, 5), (3, 5), (3, 3), (2, 3)].map(with_gap(gap));
    // A gap gives each letter room for its weight.
    let apart = TokenSize { padding: 1, rows: 3, gap: 1 };
    let small = [(1, 3), (1, 1), (0, 1)].map(with_gap(gap));
    let mut sizes = large.into_iter().chain([apart]).chain(small);
    let lines = |size: &TokenSize| line_count(&place(tokens, *size, width));
    let fits = |size: &TokenSize| lines(size) * (size.rows + 1) <= height;
    let on_one_line = sizes.clone().find(|size| size.padding > 0 && fits(size) && lines(size) == 1);
    on_one_line.or_else(|| sizes.find(fits)).unwrap_or(small[small.len() - 1])
}

fn draw(pen: &mut Pen, screen: Screen, data: &GridData, (query, key): (usize, usize), alone: bool) -> TokenSize {
    let head = data.head;
    let keys = if alone { &head.key_tokens[..head.visible[query].end.max(key + 1)] } else { &head.key_tokens[..] };
    let is_self = head.id.attention.site != Site::Cross;
    let asking = place(&head.query_tokens, TokenSize { padding: 0, rows: 1, gap: 1 }, pen.width());
    let asking_rows = if is_self || alone || asking.len() == 1 || pen.height() < 7 {
        0
    } else {
        line_count(&asking).min(pen.height() / 6)
    };
    let airy = usize::from(pen.height() >= 12);
    let heading_rows = if asking_rows > 0 { 2 + asking_rows + 2 * airy } else { 1 + airy };

    let size = token_size(screen, keys, pen.width(), pen.height().saturating_sub(heading_rows));
    let placed = place(keys, size, pen.width());

    // One line of tokens has a second row for weights that would touch.
    let rows = line_count(&placed) * (size.rows + 1) + usize::from(line_count(&placed) == 1);
    let mut pen = pen.middle(usize::MAX, heading_rows + rows);
    let middle = pen.width() / 2;
    let token = quoted(&head.query_tokens[query]);
    let heading =
        if head.is_writing() { t!("to write {token}, it looks at", token) } else { t!("{token} looks at", token) };
    if asking_rows > 0 {
        let is_given = head.is_writing() && screen.snapshot.inspection.trace.teacher_forced;
        pen.centred(middle, 0, if is_given { t("what it should write") } else { head.row_verb() }, pen.theme.dim);
        draw_asking(&mut pen.part(0, 1, usize::MAX, asking_rows), &asking, query);
    }
    let columns = pen.centred(middle, heading_rows - 1 - airy, &heading, pen.theme.strong);
    pen.hit(columns.start, heading_rows - 1 - airy, columns.len(), 1, Hit::Query(query));
    draw_shaded(&mut pen.below(heading_rows), screen, data, &placed, size, (query, key));
    size
}

fn draw_asking(pen: &mut Pen, placed: &[Placed], query: usize) {
    let lines = window(line_count(placed), pen.height(), placed[query].line);
    for (index, token) in placed.iter().enumerate().filter(|(_, token)| lines.contains(&token.line)) {
        pen.text(token.x, token.line - lines.start, &token.label, pen.theme.label(index == query));
        pen.hit(token.x, token.line - lines.start, token.width, 1, Hit::Query(index));
    }
}

fn draw_shaded(
    pen: &mut Pen,
    screen: Screen,
    data: &GridData,
    placed: &[Placed],
    size: TokenSize,
    (query, key): (usize, usize),
) {
    let theme = pen.theme;
    let is_self = data.head.id.attention.site != Site::Cross;
    // With no colour, a token that has no room round it is shaded on the row below.
    let shade_row = usize::from(!theme.has_colour() && size.padding == 0);
    let pitch = size.rows + 1;
    let lines = window(line_count(placed), (pen.height() / pitch).max(1), placed[key].line);
    let mut weights = Vec::new();
    for (index, token) in placed.iter().enumerate().filter(|(_, token)| lines.contains(&token.line)) {
        let top = (token.line - lines.start) * pitch;
        let value = data.get(query, index);
        // With the weight under it.
        pen.hit(token.x, top, token.width.max(3), pitch, Landmark::Key(index));
        let mut pen = pen.part(token.x, top, token.width, size.rows + shade_row);
        let (letter, style) = value.map_or((" ", theme.border), |value| theme.cell(data.scale, value));
        for y in 0..pen.height() {
            pen.repeat(0, y, usize::MAX, letter, style);
        }
        let row = size.rows / 2;
        if size.padding > 0 && data.answer_key.contains(&(query, index)) {
            let x = if size.rows > 1 { (token.width - 1) / 2 } else { token.width - 1 };
            pen.put(x, 0, "•", style);
        }
        let style = if index == key && !data.hidden && screen.singles_out_a_key() {
            style.add_modifier(Modifier::BOLD | Modifier::UNDERLINED)
        } else {
            style
        };
        if is_self && index == query && size.padding > 0 {
            pen.text(size.padding - 1, row, &format!("[{}]", token.label), style.add_modifier(Modifier::BOLD));
            pen.mark(Hit::Query(query));
        } else {
            pen.text(size.padding, row, &token.label, style);
        }
        pen.mark(Hit::Cell(query, index));
        weights.extend(value.map(|value| (token.x + (token.width - 1) / 2, top + size.rows, value)));
    }
    if data.scale == Scale::Share && shade_row == 0 {
        draw_weights(pen, data, weights, if line_count(placed) == 1 { 2 } else { 1 });
    }
    let last = (lines.len() * pitch).saturating_sub(1);
    pen.scroll_marks(pen.width().saturating_sub(1), [size.rows, last], &lines, line_count(placed));
}
