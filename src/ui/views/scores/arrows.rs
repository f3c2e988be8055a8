//! A score is a dot product, so it can be drawn: the query as an arrow among the keys, and the context among the values.

use nalgebra::DMatrix;

use super::plane::Plane;
use super::working;
use crate::inspect::HeadTrace;
use crate::language::t;
use crate::scenario::{Hidden, PanelName};
use crate::text::Width;
use crate::ui::labels::{fixed, label_within, quoted, short_weight};
use crate::ui::widgets::braille::{Canvas, Dot};
use crate::ui::widgets::scatter::{PlanePoint, Scatter};
use crate::ui::{Hit, Landmark, Pen, Screen, split_left};

const ORIGIN: PlanePoint = (0.0, 0.0);
/// From this many columns, a label has room for a point's two numbers and one more.
const WIDE: usize = 70;

/// One query's row of a head.
struct Attending<'a> {
    screen: Screen<'a>,
    head: &'a HeadTrace,
    query: usize,
    selected: usize,
    /// Those that it can see: the selected one first, and then by falling weight.
    keys: Vec<usize>,
}

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let (query, selected) = screen.selection.cell(head);
    let mut keys: Vec<usize> = head.visible[query].clone().collect();
    if !screen.hides(Hidden::Weights) {
        keys.sort_by(|&a, &b| {
            (b == selected).cmp(&(a == selected)).then(head.weights[(query, b)].total_cmp(&head.weights[(query, a)]))
        });
    }
    let row = Attending { screen, head, query, selected, keys };
    // An additive score is no dot product.
    let has_keys = head.factors().is_some() && !screen.hides(Hidden::Formula) && screen.shows(PanelName::Keys);
    let keys_width = match (has_keys, screen.shows(PanelName::Values)) {
        (false, _) => 0,
        (true, false) => pen.width(),
        (true, true) => pen.width() * 11 / 20,
    };
    let [left, right] = split_left(pen.area(), keys_width);
    if !left.is_empty() {
        row.keys_panel(&mut pen.at(left));
    }
    if !right.is_empty() {
        row.values_panel(&mut pen.at(right));
    }
}

impl Attending<'_> {
    fn weight(&self, key: usize) -> Option<f32> {
        (!self.screen.hides(Hidden::Weights)).then(|| self.head.weights[(self.query, key)])
    }

    fn score(&self, key: usize) -> Option<f32> {
        (!self.screen.hides_scores()).then(|| self.head.scores[(self.query, key)])
    }

    /// A slide that leaves out the keys, or picks none of them, lights the context and no one value.
    fn is_about_context(&self) -> bool {
        !self.screen.shows(PanelName::Keys) || !self.screen.singles_out_a_key()
    }

    /// While the scores are hidden, only a key that a slide names is lit: the top one would give them away.
    fn is_singled_out(&self, key: usize) -> bool {
        let is_named = self.screen.is_minimal() && self.screen.selection.key == Some(key);
        (is_named || self.score(key).is_some()) && !self.is_about_context()
    }

    fn visible_rows(&self, vectors: &DMatrix<f32>) -> DMatrix<f32> {
        let visible = &self.head.visible[self.query];
        vectors.rows(visible.start, visible.len()).into_owned()
    }

    fn keys_panel(&self, pen: &mut Pen) {
        let theme = pen.theme;
        let head = self.head;
        let Some([queries, keys]) = head.factors() else { return };
        let is_flat = keys.ncols() == 2;
        let plane = if is_flat {
            Plane::as_it_is()
        } else {
            Plane::along(queries.row(self.query).transpose(), &self.visible_rows(keys))
        };
        let tip = plane.point(queries, self.query);
        let points: Vec<PlanePoint> = self.keys.iter().map(|&key| plane.point(keys, key)).collect();

        pen.mark(Landmark::Panel(PanelName::Keys));
        let mut inside = pen.frame(if head.is_linear() {
            t("φ(keys), and φ(query) as an arrow")
        } else {
            t("Keys, and the query as an arrow")
        });
        let last = inside.height().saturating_sub(1);
        self.dot_product(&mut inside.padded(), last, tip, is_flat);
        let mut field = inside.part(0, 0, usize::MAX, last);
        let mut scatter = Scatter::fitting(&field, &bounds_of_keys(&points, tip, is_flat), is_flat);
        axes(&mut field, &scatter, is_flat);
        let mut canvas = Canvas::new(field.width(), field.height());
        // Where each key's score is written beside it, a minimal slide needs no more.
        let has_projection = !(is_flat && self.screen.is_minimal())
            && self.weight(self.selected).is_some()
            && !head.is_masked(self.query, self.selected);
        if let Some(&point) = points.first().filter(|_| has_projection) {
            let along = (point.0 * tip.0 + point.1 * tip.1) / (tip.0 * tip.0 + tip.1 * tip.1).max(f32::MIN_POSITIVE);
            let foot = scatter.dot((along * tip.0, along * tip.1));
            canvas.dotted(scatter.dot(point), foot, 3, theme.accent);
            canvas.dotted(scatter.dot(ORIGIN), foot, 3, theme.accent);
        }
        arrow(&mut canvas, scatter.dot(ORIGIN), scatter.dot(tip), theme.series(1));
        canvas.draw(&mut field);
        scatter.reserve(ORIGIN, tip);
        scatter.mark(&mut field, ORIGIN, "+", theme.dim);
        self.points(&mut field, &mut scatter, &points);
        let name = t!("query of {}", quoted(&head.query_tokens[self.query]));
        let place = scatter.label(&mut field, tip, &name, theme.series(1).patch(theme.strong));
        let (x, y) = place.unwrap_or(scatter.cell(tip));
        field.hit(x, y, name.width(), 1, Hit::Query(self.query));
        // A key's name just beyond the tip would be taken for the arrow's own.
        scatter.reserve_beside(tip, 2);
        let is_wide = field.width() >= WIDE;
        self.labels(&mut field, &mut scatter, &points, |key, point| match (is_flat, self.score(key)) {
            (false, _) => self.weight_label(key),
            (true, None) => format!(" {}", pair(point)),
            (true, Some(score)) if is_wide => t!(" {} scores {}", pair(point), plain(score)),
            (true, Some(score)) => format!(": {}", plain(score)),
        });
        pen.footer().first_that_fits(0, 0, &notes_on_keys(is_flat, has_projection), theme.dim);
    }

    /// The selected key's score, as the picture gives it.
    fn dot_product(&self, pen: &mut Pen, y: usize, tip: PlanePoint, is_flat: bool) {
        let head = self.head;
        let Some(score) = self.score(self.selected).filter(|_| !head.is_masked(self.query, self.selected)) else {
            return;
        };
        let product: f32 = working::terms(head, self.query, self.selected).iter().sum();
        let length = tip.0.hypot(tip.1);
        let key = head.factors().map_or(&head.keys, |[_, keys]| keys).row(self.selected);
        let factors = if is_flat {
            format!("{}×{} + {}×{}", plain(tip.0), plain(key[0]), plain(tip.1), plain(key[1]))
        } else {
            t!("{} along × length {}", fixed(product / length.max(f32::MIN_POSITIVE), 2), fixed(length, 2))
        };
        let score = plain(score);
        let name = quoted(&head.key_tokens[self.selected]);
        let scaling = working::scaling(head, (self.query, self.selected));
        let choices = if scaling.is_empty() {
            [t!("{name}: {factors} = score {score}", name, factors, score), format!("{factors} = {score}")]
        } else {
            [
                t!("{name}: {factors} = {}, {scaling} = score {score}", plain(product), name, factors, scaling, score),
                format!("{factors} = {}", plain(product)),
            ]
        };
        pen.first_that_fits(0, y, &choices, pen.theme.accent);
    }

    fn values_panel(&self, pen: &mut Pen) {
        let theme = pen.theme;
        let head = self.head;
        let is_flat = head.values.ncols() == 2;
        let plane = if is_flat { Plane::as_it_is() } else { Plane::widest(&self.visible_rows(&head.values)) };
        let points: Vec<PlanePoint> = self.keys.iter().map(|&key| plane.point(&head.values, key)).collect();
        let is_shown = !self.screen.hides(Hidden::Weights) && !self.screen.hides(Hidden::Context);
        let context = is_shown.then(|| plane.point(&head.context, self.query));

        pen.mark(Landmark::Panel(PanelName::Values));
        let mut field = pen.frame(if is_shown { t("Values, and their blend") } else { t("Values") });
        let bounds: Vec<PlanePoint> = points.iter().copied().chain(context).chain(is_flat.then_some(ORIGIN)).collect();
        let mut scatter = Scatter::fitting(&field, &bounds, true);
        if is_flat {
            axes(&mut field, &scatter, true);
        }
        let mut canvas = Canvas::new(field.width(), field.height());
        for (&key, &point) in self.keys.iter().zip(&points).rev() {
            let weight = head.weights[(self.query, key)];
            if let Some(context) = context.filter(|_| weight >= 0.015) {
                canvas.weighted(scatter.dot(point), scatter.dot(context), weight, theme.wire(weight));
            }
        }
        canvas.draw(&mut field);
        self.points(&mut field, &mut scatter, &points);
        if let Some(context) = context {
            self.context(&mut field, &mut scatter, context, &points, is_flat);
        }
        let has_numbers = is_flat && field.width() >= WIDE;
        self.labels(&mut field, &mut scatter, &points, |key, point| match (has_numbers, self.weight(key)) {
            (false, _) => self.weight_label(key),
            (true, None) => format!(" {}", pair(point)),
            (true, Some(weight)) => format!(" {} × {}", short_weight(weight), pair(point)),
        });
        if let Some(names) = self.screen.selection.value_axes.as_ref().filter(|_| is_flat) {
            scatter.name_axes(&mut field, ORIGIN, names);
        }
        let notes: &[&str] = if context.is_none() && is_flat {
            &[]
        } else if is_flat {
            &[t(" each value pulls the context by its weight "), t(" each pulls by its weight ")]
        } else {
            &[t(" each pulls by its weight · seen where they differ most "), t(" each pulls by its weight ")]
        };
        pen.footer().first_that_fits(0, 0, notes, theme.dim);
    }

    /// It lies close to the heaviest value, so each name keeps away from the other's point.
    fn context(&self, pen: &mut Pen, scatter: &mut Scatter, context: PlanePoint, values: &[PlanePoint], is_flat: bool) {
        let theme = pen.theme;
        let own = theme.series(2).patch(theme.strong);
        let (mark, style) = if self.is_about_context() { (theme.accent, theme.selected) } else { (own, own) };
        scatter.mark(pen, context, "◆", mark);
        let weight = |key: usize| self.head.weights[(self.query, key)];
        if let Some((_, &heaviest)) = self.keys.iter().zip(values).max_by(|a, b| weight(*a.0).total_cmp(&weight(*b.0)))
        {
            scatter.reserve_toward(context, heaviest);
        }
        let numbers = if is_flat { format!(" {}", pair(context)) } else { String::new() };
        let whose = t!("context of {}{numbers}", quoted(&self.head.query_tokens[self.query]), numbers);
        let whose = Some(whose).filter(|_| self.screen.is_minimal() && pen.width() >= WIDE);
        let mut names = whose.into_iter().chain([t!("context{numbers}", numbers), t("context").to_owned()]);
        names.find_map(|name| scatter.label(pen, context, &name, style));
        scatter.reserve_round(context);
    }

    /// The heaviest go on last, so that they stay in sight.
    fn points(&self, pen: &mut Pen, scatter: &mut Scatter, points: &[PlanePoint]) {
        for (&key, &point) in self.keys.iter().zip(points).rev() {
            let (letter, style) = match self.weight(key) {
                None => ("●", pen.theme.text),
                Some(weight) => (if weight >= 0.1 { "●" } else { "•" }, pen.theme.wire(weight)),
            };
            scatter.mark(pen, point, letter, style);
            let (x, y) = scatter.cell(point);
            pen.hit(x, y, 1, 1, Hit::Cell(self.query, key));
        }
    }

    /// Among many, the tiny weights would only be clutter.
    fn weight_label(&self, key: usize) -> String {
        let weight = self.weight(key).filter(|weight| *weight >= 0.015 || self.keys.len() <= 6);
        weight.map_or(String::new(), |weight| format!(" {}", short_weight(weight)))
    }

    /// Each one's name, with its `figures` after it where they fit.
    fn labels(
        &self,
        pen: &mut Pen,
        scatter: &mut Scatter,
        points: &[PlanePoint],
        figures: impl Fn(usize, PlanePoint) -> String,
    ) {
        let theme = pen.theme;
        for (&key, &point) in self.keys.iter().zip(points).take(40) {
            let name = label_within(&self.head.key_tokens[key], 12);
            let full = format!("{name}{}", figures(key, point));
            let style = match self.weight(key) {
                _ if key == self.selected && self.is_singled_out(key) => theme.selected,
                Some(..0.05) if points.len() > 6 => theme.dim,
                _ => theme.text,
            };
            let placed = [full, name]
                .into_iter()
                .find_map(|text| Some((scatter.label(pen, point, &text, style)?, text.width())));
            if let Some(((x, y), width)) = placed {
                pen.hit(x, y, width, 1, Landmark::Key(key));
            }
        }
    }
}

fn bounds_of_keys(keys: &[PlanePoint], tip: PlanePoint, is_flat: bool) -> Vec<PlanePoint> {
    let mut bounds = [keys, &[ORIGIN, tip]].concat();
    if is_flat {
        // The keys alone fix the frame for as long as they can, so that it keeps still while the query moves.
        bounds.extend(keys.iter().map(|&(x, y)| (-x / 4.0, -y / 4.0)));
        bounds.extend(keys.iter().flat_map(|&key| corners_round_projections(key)));
    }
    bounds
}

/// The longest first.
fn notes_on_keys(is_flat: bool, has_projection: bool) -> Vec<&'static str> {
    match (is_flat, has_projection) {
        (true, false) => vec![],
        (true, true) => vec![
            t(" the dotted line drops the key onto the arrow's line: further along scores more "),
            t(" further along the arrow scores more "),
        ],
        (false, _) => vec![
            t(" → along the query · ↑ where the keys otherwise differ most "),
            t(" ↑ where keys otherwise differ most "),
        ],
    }
}

/// Whatever the query, a key's projection on it lies on the circle whose diameter runs from the origin to the key.
fn corners_round_projections((x, y): PlanePoint) -> [PlanePoint; 2] {
    let radius = x.hypot(y) / 2.0;
    [(x / 2.0 - radius, y / 2.0 - radius), (x / 2.0 + radius, y / 2.0 + radius)]
}

fn pair((x, y): PlanePoint) -> String {
    format!("({}, {})", plain(x), plain(y))
}

/// With no more decimals than it needs, up to two.
fn plain(value: f32) -> String {
    let text = fixed(value, 2);
    if text.contains('e') { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

fn axes(pen: &mut Pen, scatter: &Scatter, both: bool) {
    let (x, y) = scatter.cell(ORIGIN);
    pen.repeat(0, y, usize::MAX, "┄", pen.theme.border);
    for y in (0..pen.height()).filter(|_| both) {
        pen.put(x, y, "┊", pen.theme.border);
    }
}

fn arrow(canvas: &mut Canvas, from: Dot, to: Dot, style: ratatui::style::Style) {
    const BARB: f32 = 6.0;
    canvas.weighted(from, to, 0.5, style);
    let back = (from.1 as f32 - to.1 as f32).atan2(from.0 as f32 - to.0 as f32);
    for angle in [back - 0.5, back + 0.5].into_iter().filter(|_| from != to) {
        let end = |start: usize, offset: f32| (start as f32 + BARB * offset).round().max(0.0) as usize;
        canvas.segment(to, (end(to.0, angle.cos()), end(to.1, angle.sin())), style);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_projection_of_a_key_is_inside_its_corners() {
        for key in [(2.0, 1.0), (-1.0, -1.0), (0.0, 3.0)] {
            let [low, high] = corners_round_projections(key);
            for degrees in 0..360 {
                let (sin, cos) = (degrees as f32).to_radians().sin_cos();
                let along = key.0 * cos + key.1 * sin;
                assert!((low.0 - 1e-5..high.0 + 1e-5).contains(&(along * cos)), "{key:?} at {degrees}°");
                assert!((low.1 - 1e-5..high.1 + 1e-5).contains(&(along * sin)), "{key:?} at {degrees}°");
            }
        }
    }
}
