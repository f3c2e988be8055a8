//! Reading what is typed after a command's name.

use crate::error::{Result, require};
use crate::inspect::Measure;
use crate::named::Named;
use crate::scenario::{Axis, Chart, Probe, scalar};

/// Between an input and its target.
pub const ARROW: &str = "=>";

/// Cuts before each word that starts `key=`, so that a value may hold spaces.
pub fn settings(text: &str) -> Vec<String> {
    let mut settings: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let starts_one = word.split_once('=').is_some_and(|(key, _)| {
            !key.is_empty() && key.chars().all(|letter| letter.is_alphanumeric() || "._".contains(letter))
        });
        match settings.last_mut().filter(|_| !starts_one) {
            Some(last) => *last += &format!(" {word}"),
            None => settings.push(word.into()),
        }
    }
    settings
}

pub fn pace(argument: &str) -> Result<f64> {
    let pace = scalar(argument)?;
    require(pace >= 0.0, "pace", || format!("is {pace}, and must be 0 or more"))?;
    Ok(pace)
}

pub fn probe(argument: &str) -> Probe {
    let (input, target) = argument.split_once(ARROW).unwrap_or((argument, ""));
    let target = Some(target.trim().to_string()).filter(|target| !target.is_empty());
    Probe { input: input.trim().into(), target, pad_to: None }
}

pub fn chart(argument: &str) -> Result<Chart> {
    let (measure, by) = argument.split_once(' ').unwrap_or((argument, "step"));
    let chart = Chart { measure: Measure::parse(measure)?, by: Axis::parse(by.trim())? };
    chart.check()?;
    Ok(chart)
}
