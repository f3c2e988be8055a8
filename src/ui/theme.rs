//! Colours. The scales are readable with any colour blindness: viridis, blues, and blue against orange.

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier, Style};

named! { ThemeName { Dark = "dark", Light = "light", Shade = "shade" } }

/// How numbers turn into colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// From 0 to 1.
    Share,
    /// From 0 to this.
    UpTo(f32),
    /// From minus this to plus this.
    Signed(f32),
}

impl Scale {
    /// Wide enough for every finite one of these numbers.
    pub fn around_zero(values: impl Iterator<Item = f32>) -> Self {
        Self::Signed(values.filter(|value| value.is_finite()).fold(0.0, |most, value| most.max(value.abs())))
    }

    fn position(self, value: f32) -> f32 {
        match self {
            Self::Share => value.clamp(0.0, 1.0),
            Self::UpTo(most) => (value / most).clamp(0.0, 1.0),
            Self::Signed(most) => (value / most.max(f32::MIN_POSITIVE)).clamp(-1.0, 1.0),
        }
    }
}

pub type Rgb = [u8; 3];

/// Okabe and Ito's palette, for lines.
const SERIES: [Rgb; 7] =
    [[86, 180, 233], [230, 159, 0], [0, 178, 130], [204, 121, 167], [225, 205, 60], [213, 94, 0], [150, 150, 160]];
const SERIES_ON_LIGHT: [Rgb; 7] =
    [[0, 114, 178], [213, 94, 0], [0, 138, 100], [180, 80, 140], [170, 130, 0], [60, 150, 210], [90, 90, 100]];

/// Black and white, for text on a filled cell.
const INKS: [Rgb; 2] = [[10; 3], [235; 3]];

#[derive(Clone, Debug)]
pub struct Theme {
    pub name: ThemeName,
    true_colour: bool,
    pub text: Style,
    pub strong: Style,
    pub dim: Style,
    pub border: Style,
    pub accent: Style,
    pub selected: Style,
    pub good: Style,
    pub bad: Style,
}

fn colour([red, green, blue]: Rgb) -> Color {
    Color::Rgb(red, green, blue)
}

impl Theme {
    pub fn new(name: ThemeName, true_colour: bool) -> Self {
        let pick = |dark: Rgb, light: Rgb| match name {
            ThemeName::Dark => Style::new().fg(colour(dark)),
            ThemeName::Light => Style::new().fg(colour(light)),
            ThemeName::Shade => Style::new(),
        };
        let accent = pick([110, 190, 250], [0, 95, 175]).add_modifier(Modifier::BOLD);
        Self {
            name,
            true_colour,
            text: Style::new(),
            strong: Style::new().add_modifier(Modifier::BOLD),
            dim: pick([145, 152, 165], [100, 105, 115]),
            border: pick([85, 92, 108], [160, 166, 178]),
            accent,
            selected: accent.add_modifier(Modifier::REVERSED),
            good: pick([70, 200, 160], [0, 125, 90]),
            bad: pick([250, 140, 80], [195, 65, 0]).add_modifier(Modifier::BOLD),
        }
    }

    pub fn renamed(&self, name: ThemeName) -> Self {
        Self::new(name, self.true_colour)
    }

    pub fn has_colour(&self) -> bool {
        self.name != ThemeName::Shade
    }

    /// For a token or a name that can be selected.
    pub fn label(&self, selected: bool) -> Style {
        if selected { self.selected } else { self.text }
    }

    /// For the numbers on a line that can be selected.
    pub fn line(&self, selected: bool) -> Style {
        if selected { self.accent } else { self.text }
    }

    /// For a row or a column of numbers that is in use.
    pub fn band(&self) -> Style {
        if !self.has_colour() {
            return self.strong;
        }
        self.strong.bg(colour(blend(self.neutral(), self.series_rgb(0), 0.3)))
    }

    pub fn series_rgb(&self, index: usize) -> Rgb {
        (if self.name == ThemeName::Light { SERIES_ON_LIGHT } else { SERIES })[index % SERIES.len()]
    }

    pub fn series(&self, index: usize) -> Style {
        if self.has_colour() { Style::new().fg(colour(self.series_rgb(index))) } else { Style::new() }
    }

    /// A series' colour, halfway to the background.
    pub fn faint_series(&self, index: usize) -> Style {
        if self.has_colour() {
            Style::new().fg(colour(blend(self.neutral(), self.series_rgb(index), 0.45)))
        } else {
            Style::new()
        }
    }

    fn neutral(&self) -> Rgb {
        if self.name == ThemeName::Light { [240, 240, 242] } else { [38, 41, 50] }
    }

    pub fn rgb(&self, scale: Scale, value: f32) -> Rgb {
        let position = scale.position(value);
        let light = self.name == ThemeName::Light;
        match scale {
            _ if value.is_nan() => [128; 3],
            Scale::Share | Scale::UpTo(_) if light => {
                colorous::BLUES.eval_continuous(0.04 + 0.96 * f64::from(position).powf(0.7)).into_array()
            }
            // Nearly nothing fades into the background, so that what has weight stands out.
            Scale::Share | Scale::UpTo(_) => blend(
                self.neutral(),
                colorous::VIRIDIS.eval_continuous(0.2 + 0.8 * f64::from(position)).into_array(),
                (position * 9.0).min(1.0),
            ),
            Scale::Signed(_) => {
                let ends = if light { [[20, 95, 175], [205, 85, 0]] } else { [[70, 160, 255], [255, 160, 50]] };
                blend(self.neutral(), ends[usize::from(position > 0.0)], position.abs().powf(0.8))
            }
        }
    }

    pub fn fill(&self, scale: Scale, value: f32) -> Color {
        colour(self.rgb(scale, value))
    }

    /// For a line that carries this weight: from the borders' grey, through the scale of weights.
    pub fn wire(&self, weight: f32) -> Style {
        match self.border.fg {
            Some(Color::Rgb(red, green, blue)) => {
                // The scale's own low end is too near the background for a thin line.
                let ink = self.rgb(Scale::Share, 0.3 + 0.7 * weight.sqrt());
                Style::new().fg(colour(blend([red, green, blue], ink, (weight * 8.0).min(1.0))))
            }
            _ => Style::new(),
        }
    }

    /// Most of the way to the background.
    pub fn fade(&self, cell: &mut Cell) {
        let (paper, ink) = if self.name == ThemeName::Light { ([255; 3], [30; 3]) } else { ([16, 18, 22], [210; 3]) };
        cell.modifier.remove(Modifier::BOLD);
        if !self.has_colour() {
            cell.modifier.insert(Modifier::DIM);
            return;
        }
        let faded = |rgb: Rgb, left: f32| colour(blend(paper, rgb, left));
        let own = if let Color::Rgb(red, green, blue) = cell.fg { [red, green, blue] } else { ink };
        cell.fg = faded(own, 0.4);
        if let Color::Rgb(red, green, blue) = cell.bg {
            // A filled cell draws the eye more than a letter does, so it goes further.
            cell.bg = faded([red, green, blue], 0.22);
            cell.fg = if INKS.contains(&own) { faded(ink, 0.6) } else { faded(own, 0.22) };
        }
    }

    /// Whether black is easier to read on this colour than white.
    pub fn wants_black([red, green, blue]: Rgb) -> bool {
        0.3 * f32::from(red) + 0.59 * f32::from(green) + 0.11 * f32::from(blue) > 135.0
    }

    /// One number as a letter to fill a cell with, and a style that text can be read in.
    pub fn cell(&self, scale: Scale, value: f32) -> (&'static str, Style) {
        if self.has_colour() && !value.is_nan() {
            let paper = self.rgb(scale, value);
            let [black, white] = INKS;
            let ink = if Self::wants_black(paper) { black } else { white };
            return (" ", Style::new().bg(colour(paper)).fg(colour(ink)));
        }
        let kind = if let Scale::UpTo(_) = scale { Scale::Share } else { scale };
        let letter = match (kind, scale.position(value)) {
            (Scale::Share, ..0.04) | (Scale::Signed(_), -0.1..0.1) => "·",
            (Scale::Share, ..0.2) => "░",
            (Scale::Share, ..0.45) | (Scale::Signed(_), 0.1..0.5) => "▒",
            (Scale::Share, ..0.75) => "▓",
            (_, 0.5..) => "█",
            (_, ..-0.5) => "=",
            (_, ..0.0) => "-",
            _ => "?",
        };
        (letter, Style::new())
    }

    /// For a terminal with 256 colours, turns each colour into its nearest.
    pub fn fit(&self, buffer: &mut Buffer) {
        for cell in buffer.content.iter_mut().filter(|_| !self.true_colour) {
            cell.fg = indexed(cell.fg);
            cell.bg = indexed(cell.bg);
        }
    }
}

fn blend(from: Rgb, to: Rgb, share: f32) -> Rgb {
    std::array::from_fn(|part| (f32::from(from[part]) * (1.0 - share) + f32::from(to[part]) * share).round() as u8)
}

/// The nearer of xterm's 6 × 6 × 6 cube and its 24 greys.
fn indexed(wanted: Color) -> Color {
    let Color::Rgb(red, green, blue) = wanted else { return wanted };
    let parts = [red, green, blue].map(i32::from);
    let steps = parts.map(|part| if part < 48 { 0 } else { ((part - 35) / 40).max(1) });
    let grey = ((parts.iter().sum::<i32>() / 3 - 3) / 10).clamp(0, 23);
    let distance = |other: [i32; 3]| (0..3).map(|part| (parts[part] - other[part]).pow(2)).sum::<i32>();
    let in_cube =
        distance(steps.map(|step| if step == 0 { 0 } else { 55 + 40 * step })) <= distance([8 + 10 * grey; 3]);
    Color::Indexed(if in_cube { 16 + 36 * steps[0] + 6 * steps[1] + steps[2] } else { 232 + grey } as u8)
}
