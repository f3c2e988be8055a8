//! The commands that change the question.

use std::sync::Arc;

use super::super::{Context, ViewCommand, Views};
use super::WhyView;
use crate::error::{Error, Result};
use crate::inspect::{Receivers, Why};
use crate::scenario::Picture;
use crate::task::Prompts;
use crate::text::typed_path;
use crate::ui::wrapped;

pub const ALL: &[ViewCommand] = &[
    ViewCommand {
        keys: "r",
        usage: "why-next",
        does: "explain the answer's next token",
        run: |views, context, _| step(views, context, 1),
    },
    ViewCommand {
        keys: "E",
        usage: "why-before",
        does: "explain the token before",
        run: |views, context, _| step(views, context, -1),
    },
    ViewCommand {
        keys: "",
        usage: "against [TEXT]",
        does: "explain the token against this one, or the mean",
        run: |views, context, text| {
            let against = (!text.is_empty()).then(|| context.snapshot.inspection.setup.tokenizer.as_next_word(text));
            ask(views, context, Why { against, ..views.why.why.clone() })
        },
    },
    ViewCommand {
        keys: "",
        usage: "patch-from TEXT",
        does: "patch each head from this input",
        run: |views, context, text| {
            let said = ask(views, context, Why { patch_from: Some(text.into()), ..views.why.why.clone() })?;
            if !matches!(context.selection.picture, Some(Picture::Stream | Picture::Paths)) {
                context.selection.picture = Some(Picture::Patches);
            }
            views.why.zoomed_in = false;
            Ok(said)
        },
    },
    ViewCommand {
        keys: "",
        usage: "paths-to RECEIVERS",
        does: "patch direct paths only: to output, or as in query:9.9,9.6",
        run: |views, context, text| {
            let receivers: Receivers = text.parse()?;
            receivers.check(&context.snapshot.inspection.setup.model)?;
            (views.why.paths_to, views.why.zoomed_in) = (Some(receivers), false);
            context.selection.picture = Some(Picture::Paths);
            Ok(String::new())
        },
    },
    ViewCommand {
        keys: "",
        usage: "means FILE",
        does: "explain every row of a file, and show the means",
        run: |views, _, file| {
            let prompts = Prompts::to_explain(&typed_path(file).to_string_lossy())?;
            let said = prompts.notices.join("; ");
            views.why =
                WhyView { data: Some(Arc::new(prompts)), paths_to: views.why.paths_to.take(), ..WhyView::default() };
            Ok(said)
        },
    },
];

/// Refuses here what cannot be asked, so that the screen keeps its last good question.
fn ask(views: &mut Views, context: &Context, why: Why) -> Result<String> {
    let inspection = &context.snapshot.inspection;
    if !views.why.shows_means() {
        inspection.setup.subject_of(&inspection.trace, &inspection.answer.input, &why).map_err(Error::without_place)?;
    }
    views.why.why = why;
    Ok(String::new())
}

fn step(views: &mut Views, context: &Context, by: isize) -> Result<String> {
    let count = context.snapshot.inspection.trace.output.len();
    let position = wrapped(views.why.why.position.min(count.saturating_sub(1)), by, count);
    // The rival was a rival of the other token.
    ask(views, context, Why { position, against: None, ..views.why.why.clone() })
}
