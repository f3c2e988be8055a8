//! Reading one flag's value from its text.

use std::ops::RangeInclusive;

use crate::inspect::Receivers;
use crate::named::Named;

pub fn named<T: Named + Send + Sync>() -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(T::ALL.iter().map(|value| value.name())).try_map(|word| T::parse(&word))
}

pub fn receivers(text: &str) -> Result<Receivers, String> {
    text.parse().map_err(|error: crate::error::Error| error.to_string())
}

pub fn screen_size(text: &str) -> Result<(u16, u16), &'static str> {
    size_within(text, 60..=400, 16..=200).ok_or("give a size from 60x16 to 400x200")
}

pub fn pixel_size(text: &str) -> Result<(u16, u16), &'static str> {
    size_within(text, 100..=8000, 100..=8000).ok_or("give a size from 100x100 to 8000x8000")
}

fn size_within(text: &str, widths: RangeInclusive<u16>, heights: RangeInclusive<u16>) -> Option<(u16, u16)> {
    let (width, height) = text.split_once(['x', 'X', '×'])?;
    let size = width.trim().parse().ok().zip(height.trim().parse().ok());
    size.filter(|(width, height)| widths.contains(width) && heights.contains(height))
}
