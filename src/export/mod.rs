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

use crate::error::{Error, Result};
use crate::model::weights_file;
use crate::run::atomic;
use crate::scenario::ending;
use crate::studio::Studio;
use crate::view::Selection;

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

/// Exports what the studio shows once its work is done. With `screen`, an SVG is the terminal itself at that size.
pub fn write(studio: &mut Studio, selection: &Selection, path: &Path, screen: Option<(u16, u16)>) -> Result<()> {
    let format = Format::of(path)?;
    if studio.run.plan.files.has_read(path) {
        return Err(Error::new(format!("{} is one of this scenario's own files", path.display()))
            .help("export to another name"));
    }
    studio.finish();
    let scene = studio.scene();
    if let Some(problem) = scene.look.problem.as_ref().filter(|_| matches!(format, Format::Svg | Format::Html)) {
        return Err(Error::new(problem));
    }
    let bytes = match format {
        Format::Svg => match screen {
            Some(size) => screen::whole(&scene, selection, size).into_bytes(),
            None => figures::view(&scene, selection).into_bytes(),
        },
        Format::Html => html::report(&mut studio.run, &scene, selection)?.into_bytes(),
        _ if !scene.look.setup.trains() => {
            return Err(Error::new("a worked example does not train, so it has no curves or weights"));
        }
        Format::Csv => return atomic::write(path, |file| csv::curves(&scene, file)),
        Format::Weights => {
            weights_file::write(&scene.look.setup.model.tensors, studio.run.branches[scene.look.branch].weights())?
        }
    };
    atomic::write(path, |file| file.write_all(&bytes))
}
