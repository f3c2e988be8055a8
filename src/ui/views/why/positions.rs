//! The lens and the patched residual stream, as layers × positions.

use super::{Extent, LayerAndPosition, bare_word};
use crate::inspect::{Explanation, Mean};
use crate::language::t;
use crate::nn::Side;
use crate::scenario::{Hidden, PanelName};
use crate::text::percent;
use crate::ui::labels::{fixed, quoted, signed};
use crate::ui::widgets::layer_map::{LayerCell, LayerMap};
use crate::ui::widgets::strip;
use crate::ui::{Hit, Landmark, LayerTable, Pen, Scale, Screen, split_bottom, token_label};

pub fn lens(pen: &mut Pen, screen: Screen, explanation: &Explanation) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let token = |id: usize| inspection.setup.tokenizer.token(Side::Target, id);
    let is_hidden = screen.hides(Hidden::Weights);
    let known = if is_hidden { &[] } else { &screen.snapshot.details.sweeps.lens[..] };
    let extent = Extent(inspection.setup.unweighted().lens_depth(), explanation.positions);
    let view = &screen.views.why;
    let (layer, column) = view.cell(extent);
    let column = if view.column.is_some() { column } else { explanation.row };
    let cell = |layer: usize, column: usize| {
        let Some(guesses) = known.get(layer) else {
            return Some(LayerCell::Unknown(if is_hidden { "?" } else { "…" }));
        };
        let (id, chance) = guesses[column].likeliest[0];
        Some(LayerCell::Word(bare_word(token(id)), chance))
    };
    let label = |layer: usize| {
        let figure = known.get(layer).map(|guesses| signed(guesses[explanation.row].logit_difference));
        format!("L{layer:<2} {:>6}", figure.unwrap_or_default())
    };
    let map = LayerMap {
        columns: inspection.trace.prefix.iter().take(extent.1).map(|token| bare_word(token)).collect(),
        rows: (0..extent.0).map(label).collect(),
        scale: Scale::Share,
        selected: (layer, column),
        widths: [
            if inspection.setup.tokenizer.gap(Side::Target).is_empty() && inspection.setup.trains_whole() {
                4
            } else {
                8
            },
            12,
        ],
        cell: &cell,
        mark: &mark,
    };
    let title = t("The lens: the likeliest token, if the model stopped after each layer");
    let mut line = framed(
        pen,
        &map,
        extent,
        (PanelName::Lens, title),
        t(" its probability · beside each layer: the logit difference "),
    );
    if let Some(guesses) = known.get(layer) {
        let mut x = line.text(1, 0, &t!("L{layer} at {}:", quoted(&inspection.trace.prefix[column]), layer), theme.dim);
        for &(id, chance) in &guesses[column].likeliest {
            x = line.spans(
                x + 2,
                0,
                &[(token_label(token(id)), theme.text), (format!(" {}", percent(chance.into())), theme.dim)],
            );
        }
    }
}

pub fn stream(pen: &mut Pen, screen: Screen, explanation: &Explanation) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let (layers, positions) = inspection.setup.unweighted().stream_shape(explanation);
    let extent = Extent(layers, positions);
    let before = explanation.own.logit_difference;
    let is_hidden = screen.hides(Hidden::Weights);
    let known = if is_hidden { &[] } else { &screen.snapshot.details.sweeps.stream[..] };
    let cell = |layer: usize, column: usize| match known.get(layer * positions + column) {
        Some(after) => Some(LayerCell::Figure(after - before)),
        None => Some(LayerCell::Unknown(if is_hidden { "?" } else { "…" })),
    };
    let trace = &inspection.trace;
    let tokens = if inspection.setup.model.config.is_decoder_only() { &trace.prefix } else { &trace.source };
    let (layer, column) = screen.views.why.cell(extent);
    let map = LayerMap {
        columns: tokens.iter().take(positions).map(|token| bare_word(token)).collect(),
        rows: (0..layers).map(|layer| format!("L{layer}")).collect(),
        scale: Scale::around_zero(known.iter().map(|after| after - before)),
        selected: (layer, column),
        widths: [if inspection.setup.trains_whole() { 4 } else { 6 }, 10],
        cell: &cell,
        mark: &mark,
    };
    let title = t("The change when the stream is patched at one token, as it enters a layer");
    let mut line = framed(pen, &map, extent, (PanelName::Parts, title), "");
    if let Some(after) = known.get(layer * positions + column) {
        let words = t!("with the other text's stream at {}, as it enters L{layer}: ", quoted(&tokens[column]), layer);
        line.spans(1, 0, &[(words, theme.dim), (format!("{} → {}", fixed(before, 2), fixed(*after, 2)), theme.strong)]);
    }
}

pub fn stream_table(screen: Screen) -> Option<LayerTable> {
    let inspection = &screen.snapshot.inspection;
    let explanation = inspection.explanation()?;
    let (layers, positions) = inspection.setup.unweighted().stream_shape(explanation);
    let changes: Vec<f32> =
        screen.snapshot.details.sweeps.stream.iter().map(|after| after - explanation.own.logit_difference).collect();
    let tokens = if inspection.setup.model.config.is_decoder_only() {
        &inspection.trace.prefix
    } else {
        &inspection.trace.source
    };
    (changes.len() == layers * positions).then(|| LayerTable {
        title: t("The change when the stream is patched at one token, as it enters a layer").into(),
        quantity: t("change in the logit difference").into(),
        across: "position",
        rows: (0..layers).map(|layer| layer.to_string()).collect(),
        columns: tokens
            .iter()
            .take(positions)
            .enumerate()
            .map(|(at, token)| format!("{at} {}", bare_word(token)))
            .collect(),
        cells: changes.chunks(positions).map(|row| row.iter().map(|change| Mean::of([*change])).collect()).collect(),
        scale: Scale::around_zero(changes.iter().copied()),
    })
}

/// A slide points at these as at a grid's rows and columns.
fn mark(pen: &mut Pen, layer: usize, column: usize) {
    pen.mark(Hit::Cell(layer, column));
    pen.mark(LayerAndPosition(layer, column));
}

/// Returns a pen for the line under it.
fn framed<'p>(
    pen: &'p mut Pen,
    map: &LayerMap,
    extent: Extent,
    (panel, title): (PanelName, &str),
    legend: &str,
) -> Pen<'p> {
    let [top, bottom] = split_bottom(pen.area(), 1);
    let mut own = pen.at(top);
    own.mark(Landmark::Panel(panel));
    own.hit(0, 0, 0, 0, extent);
    map.draw(&mut own.frame(title));
    let mut footer = own.footer();
    let x = strip::legend(&mut footer, 0, 0, map.scale);
    footer.text(x, 0, legend, footer.theme.dim);
    pen.at(bottom)
}
