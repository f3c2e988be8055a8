//! Drawings as pixels: a PNG, or the frames of a GIF. The fonts are built in, so it looks the same on any machine.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, fontdb};
use skrifa::MetadataProvider;

use super::svg::Drawing;
use crate::error::{Error, Result};
use crate::ui::Rgb;

const KOREAN: &[u8] = include_bytes!("fonts/NanumGothicCoding.ttf");
const MOST_PIXELS: f64 = 64e6;
/// In a GIF, the colour that leaves a pixel as it was in the frame before.
const UNCHANGED: u8 = 255;

pub struct Painter {
    fonts: Arc<fontdb::Database>,
    has_system_fonts: bool,
    seen: BTreeSet<char>,
    /// Letters that no font has.
    pub missing: String,
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::failure(format!("cannot draw the picture: {cause}"))
}

impl Painter {
    pub fn new() -> Self {
        let mut fonts = fontdb::Database::new();
        for font in [dejavu::sans::regular(), dejavu::sans_mono::regular(), dejavu::sans_mono::bold(), KOREAN] {
            fonts.load_font_source(fontdb::Source::Binary(Arc::new(font)));
        }
        fonts.set_sans_serif_family("DejaVu Sans");
        Self { fonts: Arc::new(fonts), has_system_fonts: false, seen: BTreeSet::new(), missing: String::new() }
    }

    /// The machine's own fonts are searched only for a letter that the built-in ones lack.
    fn find_fonts(&mut self, text: &str) {
        for letter in text.chars().filter(|letter| !letter.is_ascii()) {
            if !self.seen.insert(letter) || self.has(letter) {
                continue;
            }
            if !std::mem::replace(&mut self.has_system_fonts, true) {
                Arc::make_mut(&mut self.fonts).load_system_fonts();
                Arc::make_mut(&mut self.fonts).set_sans_serif_family("DejaVu Sans");
            }
            if !self.has(letter) {
                self.missing.push(letter);
            }
        }
    }

    fn has(&self, letter: char) -> bool {
        let in_face =
            |data: &[u8], index| Some(skrifa::FontRef::from_index(data, index).ok()?.charmap().map(letter).is_some());
        self.fonts.faces().any(|face| self.fonts.with_face_data(face.id, in_face) == Some(Some(true)))
    }

    fn paint(&mut self, drawing: &Drawing) -> Result<Pixmap> {
        let (width, height) = drawing.size;
        if width * height > MOST_PIXELS || width.max(height) > f64::from(u16::MAX) {
            let error = Error::new(format!("the picture would be {width:.0}×{height:.0} pixels, which is too many"));
            return Err(error.help("give a --size, or export an .svg"));
        }
        let svg = drawing.svg();
        self.find_fonts(&svg);
        let fonts = self.fonts.clone();
        let resolvers =
            usvg::Resolvers { font: &usvg::FontdbResolver::new(move || fonts), ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_str(&svg, &usvg::Options::default(), &resolvers).map_err(failure)?;
        let mut pixels =
            Pixmap::new(width.round() as u32, height.round() as u32).ok_or_else(|| failure("it has no size"))?;
        resvg::render(&tree, Transform::identity(), &mut pixels.as_mut());
        Ok(pixels)
    }

    pub fn png(&mut self, drawing: &Drawing) -> Result<Vec<u8>> {
        self.paint(drawing)?.encode_png().map_err(failure)
    }

    /// Each frame comes with its time on screen, in hundredths of a second. All are of one size.
    pub fn gif(&mut self, frames: impl Iterator<Item = Result<(Drawing, u16)>>) -> Result<Vec<u8>> {
        let mut film = None;
        let mut before: Vec<Rgb> = Vec::new();
        for frame in frames {
            let (drawing, delay) = frame?;
            let painted = self.paint(&drawing)?;
            let [width, height] = [painted.width(), painted.height()].map(|size| size as u16);
            let now: Vec<Rgb> =
                painted.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
            let (indices, palette) = indexed(&now, &before);
            let frame = gif::Frame::from_palette_pixels(width, height, indices, palette.concat(), Some(UNCHANGED));
            if film.is_none() {
                let encoder = film.insert(gif::Encoder::new(Vec::new(), width, height, &[]).map_err(failure)?);
                encoder.set_repeat(gif::Repeat::Infinite).map_err(failure)?;
            }
            film.iter_mut()
                .try_for_each(|film| film.write_frame(&gif::Frame { delay, ..frame.clone() }))
                .map_err(failure)?;
            before = now;
        }
        film.ok_or_else(|| failure("it has no frames"))?.into_inner().map_err(failure)
    }
}

/// A frame has 255 colours. They go to the commonest among the pixels that have changed, so flat shades stay exact.
fn indexed(now: &[Rgb], before: &[Rgb]) -> (Vec<u8>, Vec<Rgb>) {
    let changed = || now.iter().enumerate().map(|(at, colour)| (before.get(at) != Some(colour)).then_some(*colour));
    let counts = changed().flatten().counts();
    let commonest = counts.iter().sorted_by_key(|(colour, count)| (usize::MAX - **count, **colour));
    let mut palette: Vec<Rgb> = commonest.map(|(colour, _)| *colour).take(UNCHANGED.into()).collect();
    let distance = |a: Rgb, b: Rgb| a.into_iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>();
    let nearest = |colour: Rgb| palette.iter().position_min_by_key(|&&own| distance(own, colour)).unwrap_or(0) as u8;
    let index: HashMap<Rgb, u8> = counts.keys().map(|&colour| (colour, nearest(colour))).collect();
    palette.resize(256, Rgb::default());
    (changed().map(|colour| colour.map_or(UNCHANGED, |colour| index[&colour])).collect(), palette)
}
