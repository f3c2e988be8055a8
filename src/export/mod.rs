//! Taking results out: a figure, a report, the curves or the weights. Users' text stays text in all of them.

mod chart;
mod csv;
mod figures;
mod grid;
mod html;
mod screen;
mod svg;

use std::io::Write;
use std::path::Path;

use crate::controller::Controller;
use crate::error::{Error, Result};
use crate::run::{Run, Setup, atomic, weights_file};
use crate::scenario::ending;
use crate::ui::UiState;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Svg,
    Html,
    Csv,
    Weights,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match ending(path).as_str() {
            "svg" => Ok(Self::Svg),
            "html" | "htm" => Ok(Self::Html),
            "csv" => Ok(Self::Csv),
            "safetensors" => Ok(Self::Weights),
            _ => Err(Error::new(format!("cannot tell what to export from the name {}", path.display()))
                .help("end it in .svg, .html, .csv or .safetensors")),
        }
    }
}

/// Refuses a name that must not be written, or that asks for what this model does not have.
pub fn check(run: &Run, setup: &Setup, path: &Path) -> Result<()> {
    if run.came_from(path) {
        return Err(Error::new(format!("{} is one of this scenario's own files", path.display()))
            .help("export to another name"));
    }
    if matches!(Format::of(path)?, Format::Csv | Format::Weights) && !setup.trains() {
        return Err(Error::new("a worked example does not train, so it has no curves or weights"));
    }
    Ok(())
}

/// Exports what the controller shows once its work is done. With `screen`, an SVG is the terminal itself at that size.
pub fn write(controller: &mut Controller, ui: &UiState, path: &Path, screen: Option<(u16, u16)>) -> Result<()> {
    let format = Format::of(path)?;
    check(&controller.run, &controller.snapshot().branch().setup, path)?;
    controller.finish();
    let snapshot = controller.snapshot();
    if let Some(problem) = snapshot.inspection.problem.as_ref().filter(|_| matches!(format, Format::Svg | Format::Html))
    {
        return Err(Error::new(problem));
    }
    let bytes = match format {
        Format::Svg => match screen {
            Some(size) => screen::whole(&snapshot, ui, size).into_bytes(),
            None => figures::view(&snapshot, ui).into_bytes(),
        },
        Format::Html => html::report(&mut controller.run, &snapshot, ui)?.into_bytes(),

        Format::Csv => return atomic::write(path, |file| csv::curves(&snapshot, file)),
        Format::Weights => weights_file::write(
            &snapshot.inspection.setup.model.tensors,
            &controller.run.branches[snapshot.inspection.branch].checkpoint().weights,
        )?,
    };
    atomic::write(path, |file| file.write_all(&bytes))
}
