//! The commands that pick heads, and what their grids hold.

use std::sync::Arc;

use super::super::{Context, ViewCommand, Views};
use super::{HeadsView, overview};
use crate::error::{Error, Result};
use crate::inspect::Measure;
use crate::language::t;
use crate::named::Named;
use crate::nn::{HeadId, Site};
use crate::run::{Minus, no_variant};
use crate::scenario::{Cells, Selector, ShortOr, scalar};
use crate::text::typed_path;
use crate::train::foremost_head;
use crate::ui::{Sort, next_of};

pub const ALL: &[ViewCommand] = &[
    ViewCommand {
        keys: "g",
        usage: "grid-contents",
        does: "weights, scores, gradients or changes in the grid",
        run: |views, context, _| {
            let can_subtract = context.snapshot.inspection.setup.has_timeline() || context.selection.minus.is_some();
            let all: Vec<Cells> =
                Cells::ALL.iter().copied().filter(|cells| *cells != Cells::Change || can_subtract).collect();
            views.heads.cells = next_of(&all, views.heads.cells, 1);
            views.heads.zoomed_in = true;
            Ok(String::new())
        },
    },
    ViewCommand {
        keys: "o",
        usage: "order-heads",
        does: "order the heads by the next measure",
        run: |views, context, _| {
            let mut all: Vec<Sort> =
                [Sort::Model, Sort::Muted].into_iter().chain(Measure::OF_HEADS.map(Sort::By)).collect();
            if !context.snapshot.inspection.setup.trains_whole() {
                all.retain(|sort| ![Sort::Muted, Sort::By(Measure::Alignment)].contains(sort));
            } else if views.heads.shows_overview(context.snapshot) {
                all.retain(|sort| *sort != Sort::Muted);
            }
            if views.heads.shows_overview(context.snapshot) && context.selection.sort == Sort::Model {
                context.selection.sort = Sort::By(overview::FIRST_MEASURE);
            }
            context.selection.sort = next_of(&all, context.selection.sort, 1);
            views.heads.show_all_weights();
            Ok(String::new())
        },
    },
    ViewCommand {
        keys: "O",
        usage: "overview",
        does: "layers × heads in colour, or small grids",
        run: |views, context, _| {
            let overview = Some(!views.heads.shows_overview(context.snapshot));
            views.heads = HeadsView { zoomed_in: false, overview, examples: None, ..views.heads };
            Ok(String::new())
        },
    },
    ViewCommand {
        keys: "",
        usage: "sort MEASURE",
        does: "order the heads by a measure, or `muted`",
        run: |views, context, measure| {
            context.selection.sort = sort_named(measure)?;
            views.heads.show_all_weights();
            Ok(String::new())
        },
    },
    ViewCommand { keys: "", usage: "head LAYER.HEAD", does: "go to a head, such as 5.5 or cross 1.0", run: go_to_head },
    ViewCommand {
        keys: "",
        usage: "minus [STEP|VARIANT]",
        does: "subtract another step's or variant's grids, or stop",
        run: subtract,
    },
    ViewCommand {
        keys: "",
        usage: "examples FILE",
        does: "the selected head's strongest cell in each line of a file",
        run: list_examples,
    },
];

fn go_to_head(views: &mut Views, context: &mut Context, text: &str) -> Result<String> {
    let (site, numbers) =
        text.split_once(' ').map_or((None, text), |(site, numbers)| (Some(Site::parse(site)), numbers));
    let (layer, head) =
        HeadId::numbers_in(numbers).ok_or_else(|| Error::new(t("write its layer and its number, as in 5.5")))?;
    let selector = Selector { site: site.transpose()?, layer: Some(layer), head: Some(ShortOr::Short(head)) };
    context.selection.head =
        Some(foremost_head(&context.snapshot.inspection.setup.model.heads(), &selector).map_err(Error::without_place)?);
    views.heads.zoomed_in = views.heads.examples.is_none();
    Ok(String::new())
}

fn subtract(views: &mut Views, context: &mut Context, text: &str) -> Result<String> {
    let names = || context.snapshot.branches.iter().map(|branch| branch.name.as_str());
    let number = text.strip_prefix("step ").unwrap_or(text);
    context.selection.minus = match scalar(number) {
        _ if text.is_empty() => None,
        _ if names().any(|name| name == text) => Some(Minus { step: None, variant: Some(text.into()) }),
        Ok(step) => Some(Minus { step: Some(step), variant: None }),
        Err(_) => return Err(no_variant(text, names())),
    };
    let was_off = views.heads.cells != Cells::Change;
    views.heads.cells = if !text.is_empty() || was_off { Cells::Change } else { Cells::Weights };
    (views.heads.examples, context.selection.sort) = (None, Sort::Model);
    Ok(String::new())
}

fn list_examples(views: &mut Views, context: &mut Context, file: &str) -> Result<String> {
    let prompts = context.snapshot.inspection.setup.prompts_to_read(&typed_path(file).to_string_lossy())?;
    let said = prompts.notices.join("; ");
    views.heads = HeadsView { examples: Some(Arc::new(prompts)), ..HeadsView::default() };
    Ok(said)
}

fn sort_named(name: &str) -> Result<Sort> {
    if name == "muted" {
        return Ok(Sort::Muted);
    }
    let measure = Measure::parse(name)?;
    measure.require_of_heads()?;
    Ok(Sort::By(measure))
}
