//! Taking results out: a figure, a report, the curves or the weights. Users' text stays text in all of them.

pub mod adapter;
mod chart;
mod csv;
mod figures;
mod film;
mod framing;
mod grid;
mod html;
mod layer_map;
pub mod pruning;
mod raster;
mod screen;
mod slides;
mod svg;
mod table;
pub mod variants;

use std::io::Write;
use std::path::Path;

pub use csv::as_csv;
pub use framing::Framing;
pub use slides::slides;
pub use table::{Cell, Table};

use crate::controller::Controller;
use crate::error::{Error, Result};
use crate::run::{Run, Setup, atomic, weights_file};
use crate::scenario::{PanelName, ending};
use crate::text::excerpt;
use crate::ui::{Screen, UiState, ViewName};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExportFormat {
    Svg,
    Png,
    Gif,
    Html,
    Csv,
    /// LaTeX or Markdown.
    Table,
    Weights,
}

impl ExportFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match ending(path).as_str() {
            "svg" => Ok(Self::Svg),
            "png" => Ok(Self::Png),
            "gif" => Ok(Self::Gif),
            "html" | "htm" => Ok(Self::Html),
            "csv" => Ok(Self::Csv),
            "tex" | "md" => Ok(Self::Table),
            "safetensors" => Ok(Self::Weights),
            _ => Err(Error::new(format!("cannot tell what to export from the name {}", path.display()))
                .help("end it in .svg, .png, .gif, .html, .csv, .tex, .md, .safetensors or .attn")),
        }
    }

    pub fn is_figure(self) -> bool {
        matches!(self, Self::Svg | Self::Png | Self::Gif)
    }

    /// Whether it runs the model on an input.
    pub fn shows_an_input(self) -> bool {
        self.is_figure() || self == Self::Html
    }
}

pub fn check_is_free(run: &Run, path: &Path) -> Result<()> {
    if run.came_from(path) {
        return Err(Error::new(format!("{} is one of this scenario's own files", path.display()))
            .help("export to another name"));
    }
    Ok(())
}

/// Refuses a name that must not be written, or that asks for what this model does not have.
pub fn check(run: &Run, setup: &Setup, path: &Path) -> Result<()> {
    check_is_free(run, path)?;
    match ExportFormat::of(path)? {
        ExportFormat::Weights if !setup.can.run => setup.require(false, "it has no parameters to export"),
        ExportFormat::Weights if setup.can.are_read_only() => setup.check_trains("its weights stay in its own files"),
        ExportFormat::Table if !setup.can.take_input => setup.require(false, "it has no measures to put in a table"),
        ExportFormat::Weights | ExportFormat::Gif if !setup.has_timeline() => {
            setup.check_trains("it has no curves, film or weights")
        }
        _ => Ok(()),
    }
}

/// Exports what the controller shows once its work is done. Returns something to say.
pub fn write(controller: &mut Controller, ui: &UiState, path: &Path, framing: Framing) -> Result<String> {
    let format = ExportFormat::of(path)?;
    check(&controller.run, &controller.snapshot().branch().setup, path)?;
    controller.finish();
    if matches!(format, ExportFormat::Csv | ExportFormat::Html | ExportFormat::Gif) {
        for branch in &mut controller.run.branches {
            while branch.measure_next_checkpoint() {}
        }
    }
    controller.run.check_weights()?;
    let snapshot = controller.snapshot();
    if let Some(problem) = snapshot.inspection.problem.as_ref().filter(|_| format.shows_an_input()) {
        return Err(Error::new(problem));
    }
    if let Some(problem) =
        snapshot.problem_of_the_view().filter(|_| format != ExportFormat::Html && format != ExportFormat::Weights)
    {
        return Err(Error::new(problem));
    }
    let can_show = !format.is_figure() || ui.views.can_show(ui.selection.view, &snapshot);
    snapshot.inspection.setup.require(can_show, "this view has no model to run")?;
    let mut said = format!("wrote {}", path.display());
    let mut painter = raster::Painter::new();
    let bytes = match format {
        ExportFormat::Svg => figures::figure(&snapshot, ui, framing)?.svg().into_bytes(),
        ExportFormat::Png => painter.png(&figures::figure(&snapshot, ui, framing)?)?,
        ExportFormat::Gif => painter.gif(film::frames(controller, ui, framing)?)?,
        ExportFormat::Html => html::report(&mut controller.run, &snapshot, ui)?.into_bytes(),
        ExportFormat::Csv | ExportFormat::Table => {
            return figures_as_text(Screen::plain(&snapshot, ui), path, framing).map(|()| said);
        }
        ExportFormat::Weights => weights_file::write(
            &snapshot.inspection.setup.model.tensors,
            controller.run.branches[snapshot.inspection.branch].checkpoint().weights.learned.data(),
        )?,
    };
    if !painter.missing.is_empty() {
        said += &format!(", but no font here has {}: install one, or export an .svg", excerpt(&painter.missing));
    }
    atomic::write(path, |file| file.write_all(&bytes)).map(|()| said)
}

/// The map of a view that has one. Otherwise CSV has the curves, and the other formats the table of variants.
fn figures_as_text(screen: Screen, path: &Path, framing: Framing) -> Result<()> {
    let Screen { snapshot, selection, views, .. } = screen;
    if let Some(map) = views.get(selection.view).table(screen) {
        return layer_map::table(&map).write(path);
    }
    if selection.view == ViewName::Why {
        let error = Error::new("this picture has no table of layers × heads");
        return Err(error.help("contributions, patches and paths have one, and `explain --json` gives the rest"));
    }
    if ExportFormat::of(path)? == ExportFormat::Table
        || (selection.view, framing.panel) == (ViewName::Compare, Some(PanelName::Table))
    {
        return variants::table(snapshot).write(path);
    }
    let setup = &snapshot.inspection.setup;
    if !setup.has_timeline() {
        setup.check_trains("it has no curves, film or weights")?;
    }
    atomic::write(path, |file| csv::curves(snapshot, file))
}
