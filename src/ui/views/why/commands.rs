//! The commands that change the question.

use super::super::{Context, ViewCommand, Views};
use crate::error::{Error, Result};
use crate::inspect::Why;
use crate::scenario::Picture;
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
            if context.selection.picture != Some(Picture::Stream) {
                context.selection.picture = Some(Picture::Patches);
            }
            views.why.zoomed_in = false;
            Ok(said)
        },
    },
];

/// Refuses here what cannot be asked, so that the screen keeps its last good question.
fn ask(views: &mut Views, context: &Context, why: Why) -> Result<String> {
    let inspection = &context.snapshot.inspection;
    inspection.setup.subject_of(&inspection.trace, &inspection.answer.input, &why).map_err(Error::without_place)?;
    views.why.why = why;
    Ok(String::new())
}

fn step(views: &mut Views, context: &Context, by: isize) -> Result<String> {
    let count = context.snapshot.inspection.trace.output.len();
    let position = wrapped(views.why.why.position.min(count.saturating_sub(1)), by, count);
    // The rival was a rival of the other token.
    ask(views, context, Why { position, against: None, ..views.why.why.clone() })
}
