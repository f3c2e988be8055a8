//! A small SVG writer. All text goes through one escape.

use crate::text::printable;
use crate::ui::{Rgb, Theme, ThemeName};

pub const INK: Rgb = [30, 34, 42];
pub const GREY: Rgb = [100, 105, 115];
pub const FAINT: Rgb = [222, 225, 230];
pub const WHITE: Rgb = [255; 3];

/// The colours of figures on paper.
pub fn paper_theme() -> Theme {
    Theme::new(ThemeName::Light, true)
}

/// For SVG and HTML alike.
pub fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into()
}

pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[derive(Clone, Copy)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy)]
pub struct Font {
    size: f64,
    colour: Rgb,
    /// `start`, `middle` or `end`.
    anchor: &'static str,
    /// In degrees, anticlockwise.
    turn: f64,
}

impl Font {
    pub fn left(size: f64, colour: Rgb) -> Self {
        Self { size, colour, anchor: "start", turn: 0.0 }
    }

    pub fn centred(size: f64, colour: Rgb) -> Self {
        Self { anchor: "middle", ..Self::left(size, colour) }
    }

    pub fn right(size: f64, colour: Rgb) -> Self {
        Self { anchor: "end", ..Self::left(size, colour) }
    }

    /// Read from the bottom up.
    pub fn upwards(self) -> Self {
        Self { turn: 90.0, ..self }
    }
}

#[derive(Default)]
pub struct Svg(String);

impl Svg {
    /// An element that holds no user's text.
    pub fn raw(&mut self, element: String) {
        self.0 += &element;
        self.0.push('\n');
    }

    pub fn rect(&mut self, Area { x, y, width, height }: Area, fill: Rgb) {
        self.raw(format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{}"/>"#,
            hex(fill)
        ));
    }

    pub fn dot(&mut self, x: f64, y: f64, radius: f64, fill: Rgb) {
        self.raw(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="{}"/>"#, hex(fill)));
    }

    /// `more` is further attributes.
    pub fn line(&mut self, points: impl IntoIterator<Item = (f64, f64)>, colour: Rgb, width: f64, more: &str) {
        let points = point_list(points);
        let colour = hex(colour);
        self.raw(format!(
            r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}" {more}/>"#
        ));
    }

    /// A shape that what lies under it shows through.
    pub fn shade(&mut self, outline: impl IntoIterator<Item = (f64, f64)>, colour: Rgb) {
        let points = point_list(outline);
        let colour = hex(colour);
        self.raw(format!(r#"<polygon points="{points}" fill="{colour}" stroke="{colour}" opacity="0.25"/>"#));
    }

    /// `y` is the middle of the letters.
    pub fn text(&mut self, x: f64, y: f64, text: &str, Font { size, colour, anchor, turn }: Font) {
        let turned =
            if turn == 0.0 { String::new() } else { format!(r#" transform="rotate({} {x:.1} {y:.1})""#, -turn) };
        let baseline = y + 0.35 * size;
        let colour = hex(colour);
        let text = escape(text);
        let style = format!(r#"font-size="{size:.1}" fill="{colour}" text-anchor="{anchor}"{turned}"#);
        self.raw(format!(r#"<text x="{x:.1}" y="{baseline:.1}" {style}>{text}</text>"#));
    }

    pub fn finish(self, title: &str, size: (f64, f64), paper: Rgb, fonts: &str) -> Drawing {
        Drawing { title: title.into(), size, paper, body: format!("<g font-family=\"{fonts}\">\n{}</g>\n", self.0) }
    }
}

/// A finished picture.
pub struct Drawing {
    title: String,
    pub size: (f64, f64),
    pub paper: Rgb,
    body: String,
}

impl Drawing {
    /// Scaled to fit in this size, in its middle.
    pub fn fitted(self, size: (f64, f64)) -> Self {
        let scale = (size.0 / self.size.0).min(size.1 / self.size.1);
        let x = ((size.0 - scale * self.size.0) / 2.0).round();
        let y = ((size.1 - scale * self.size.1) / 2.0).round();
        Self { body: format!("<g transform=\"translate({x} {y}) scale({scale})\">\n{}</g>\n", self.body), size, ..self }
    }

    pub fn above(self, other: Self) -> Self {
        let body = format!("{}<g transform=\"translate(0 {})\">\n{}</g>\n", self.body, self.size.1, other.body);
        Self { body, size: (self.size.0, self.size.1 + other.size.1), ..self }
    }

    pub fn svg(&self) -> String {
        let (width, height) = self.size;
        let size = format!(r#"width="{width:.0}" height="{height:.0}""#);
        let open = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width:.0} {height:.0}" role="img">"#
        );
        format!(
            "{open}\n<title>{}</title>\n<rect {size} fill=\"{}\"/>\n{}</svg>\n",
            escape(&self.title),
            hex(self.paper),
            self.body
        )
    }
}

fn point_list(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}
