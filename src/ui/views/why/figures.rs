//! The figure of each part in the selected picture: for the one input, or as a mean over rows.

use super::WhyView;
use crate::controller::Snapshot;
use crate::inspect::{Figures, Mean, Receivers};
use crate::language::{counted, t};
use crate::nn::{ModelConfig, Part, Site};
use crate::scenario::Picture;
use crate::ui::{LayerTable, Scale, Screen, Selection};

/// A row for each attention. Contributions leave out an encoder that only feeds a decoder, and have each layer's
/// feed-forward network after its last heads.
pub fn table(view: &WhyView, selection: &Selection, snapshot: &Snapshot) -> Vec<Vec<Part>> {
    let model = &snapshot.inspection.setup.model;
    let mut attentions = model.attentions();
    let mut last_site = None;
    if let (ModelConfig::Transformer(config), Picture::Contributions) =
        (&model.config, view.picture(selection, snapshot))
    {
        attentions.retain(|attention| attention.id.site != Site::Encoder || config.decoder_layers == 0);
        last_site = attentions.last().map(|attention| attention.id.site).filter(|_| config.d_ff > 0);
    }
    let rows = attentions.into_iter().map(|attention| {
        let feed_forward = (Some(attention.id.site) == last_site).then_some(Part::FeedForward(attention.id.layer));
        attention.head_ids().map(Part::Head).chain(feed_forward).collect()
    });
    rows.collect()
}

/// Those that get a figure in the end. Only a head before the receivers has a path to them.
pub fn patched_parts(view: &WhyView, picture: Picture, snapshot: &Snapshot) -> Vec<Part> {
    let receivers = if picture == Picture::Paths { view.receivers() } else { &Receivers::Output };
    receivers.senders(&snapshot.inspection.setup.model).into_iter().map(Part::Head).collect()
}

/// What a part adds, or how far patching it moves the logit difference.
pub fn of_row(view: &WhyView, picture: Picture, snapshot: &Snapshot, row: &Figures) -> Vec<(Part, f32)> {
    let patched = match picture {
        Picture::Patches => &row.patches,
        Picture::Paths => &row.paths,
        _ => return row.contributions.clone(),
    };
    changes(patched_parts(view, picture, snapshot), patched, row.logit_difference)
}

fn changes(parts: Vec<Part>, patched: &[f32], before: f32) -> Vec<(Part, f32)> {
    parts.into_iter().zip(patched).map(|(part, after)| (part, after - before)).collect()
}

/// As far as they have been worked out.
pub fn of_parts(Screen { snapshot, selection, views, .. }: Screen) -> Vec<(Part, Mean)> {
    let (view, sweeps) = (&views.why, &snapshot.details.sweeps);
    let picture = view.picture(selection, snapshot);
    let rows: Vec<Vec<(Part, f32)>> = match (&snapshot.details.survey, snapshot.inspection.explanation()) {
        (Some(survey), _) => survey.rows.iter().map(|(_, row)| of_row(view, picture, snapshot, row)).collect(),
        (None, None) => Vec::new(),
        (None, Some(explanation)) if picture == Picture::Contributions => {
            vec![explanation.contributions.iter().map(|one| (one.part, one.value)).collect()]
        }
        (None, Some(explanation)) => {
            let paths = if sweeps.paths_to.as_ref() == Some(view.receivers()) { &sweeps.paths[..] } else { &[] };
            let patched = if picture == Picture::Paths { paths } else { &sweeps.heads };
            vec![changes(patched_parts(view, picture, snapshot), patched, explanation.own.logit_difference)]
        }
    };
    let parts = rows.iter().take(1).flatten().enumerate();
    parts
        .filter_map(|(index, (part, _))| {
            Some((*part, Mean::of(rows.iter().filter_map(|row| Some(row.get(index)?.1)))?))
        })
        .collect()
}

/// A feed-forward network often adds more than any head, and would leave them all grey.
pub fn scale(figures: &[(Part, Mean)]) -> Scale {
    Scale::around_zero(
        figures.iter().filter(|(part, _)| matches!(part, Part::Head(_))).map(|(_, mean)| mean.value as f32),
    )
}

pub fn title(Screen { snapshot, selection, views, .. }: Screen) -> String {
    match views.why.picture(selection, snapshot) {
        Picture::Patches => t("The change when one head is patched").into(),
        Picture::Paths => t!("The change when its path to {} is patched", views.why.receivers()),
        _ => t("What each part adds").into(),
    }
}

pub fn for_print(screen: Screen) -> Option<LayerTable> {
    let figures = Some(of_parts(screen)).filter(|figures| !figures.is_empty())?;
    let mean_of = |part: &Part| figures.iter().find(|(own, _)| own == part).map(|(_, mean)| *mean);
    let mut table = table(&screen.views.why, screen.selection, screen.snapshot);
    table.retain(|row| mean_of(&row[0]).is_some());
    let model = &screen.snapshot.inspection.setup.model;
    let row_label = |row: &Vec<Part>| {
        if let Part::Head(id) = row[0] { LayerTable::row_label(model, id.attention) } else { String::new() }
    };
    let column_label = |part: &Part| if let Part::Head(id) = part { id.head.to_string() } else { "ff".into() };
    let count = Some(figures[0].1.count).filter(|count| *count > 1);
    let is_patched = screen.views.why.picture(screen.selection, screen.snapshot) != Picture::Contributions;
    Some(LayerTable {
        title: title(screen) + &count.map(|count| t!(": the mean of {}", counted(count, "row"))).unwrap_or_default(),
        quantity: if is_patched { t("change in the logit difference") } else { t("part of the logit difference") }
            .into(),
        across: "head",
        rows: table.iter().map(row_label).collect(),
        columns: table.iter().max_by_key(|row| row.len())?.iter().map(column_label).collect(),
        cells: table.iter().map(|row| row.iter().map(mean_of).collect()).collect(),
        scale: scale(&figures),
    })
}
