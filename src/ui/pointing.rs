//! A slide points at things by name. Whatever was drawn for them stays lit, and the rest dims.

use ratatui::layout::{Position, Rect};

use super::{Hit, Hits, Landmark, Pen, Screen};
use crate::nn::{AttentionId, HeadId};
use crate::scenario::{Numbers, PanelName, Pointer, Selector};

/// For each thing that is pointed at, where it was drawn. One with no place is not on screen.
pub fn places(pointer: &Pointer, focus: Option<HeadId>, hits: &Hits) -> Vec<Vec<Rect>> {
    let hit = |wanted: &dyn Fn(Hit) -> bool| hits.areas(wanted);
    let landmark = |wanted: &dyn Fn(Landmark) -> bool| hits.areas(wanted);
    let mut places = Vec::new();
    for heads in &pointer.heads {
        let whole = |attention| heads.head.is_none() && is_at(heads, attention);
        let is_meant = |id: HeadId| match heads.role() {
            Some(_) => Some(id) == focus,
            None => is_at(heads, id.attention) && heads.number().is_none_or(|head| head == id.head),
        };
        let own = hit(&|hit| matches!(hit, Hit::Head(id) if is_meant(id)));
        places.push([own, landmark(&|mark| matches!(mark, Landmark::Attention(id) if whole(id)))].concat());
    }
    places.extend(pointer.boxes.iter().map(|&name| landmark(&|mark| mark == Landmark::Box(name))));

    // Rows and columns together mean where they cross.
    let among = |wanted: &Option<Numbers>, at: usize| wanted.as_ref().is_none_or(|wanted| wanted.contains(at));
    let crossing = |row, column| among(&pointer.rows, row) && among(&pointer.columns, column);
    let mut in_grid = |is_meant: &dyn Fn(usize, usize) -> bool| {
        let cells = hits.all().filter_map(|(area, hit)| match hit {
            Hit::Cell(row, column) if !area.is_empty() && is_meant(row, column) => Some((area, row, column)),
            _ => None,
        });
        let cells: Vec<_> = cells.collect();
        let rows = hit(&|hit| matches!(hit, Hit::Query(at) if cells.iter().any(|cell| cell.1 == at)));
        let columns = landmark(&|mark| matches!(mark, Landmark::Key(at) if cells.iter().any(|cell| cell.2 == at)));
        places.push(cells.iter().map(|cell| cell.0).chain(rows).chain(columns).collect());
    };
    if pointer.rows.is_some() || pointer.columns.is_some() {
        in_grid(&crossing);
    }
    for &cell in &pointer.cells {
        in_grid(&|row, column| [row, column] == cell);
    }

    match pointer.panel.map(|name| panel(hits, name)) {
        Some(panels) if places.is_empty() => vec![panels],
        Some(panels) => {
            let is_within = |area: &Rect| panels.iter().any(|panel| panel.intersects(*area));
            places.into_iter().map(|areas| areas.into_iter().filter(is_within).collect()).collect()
        }
        None => places,
    }
}

fn is_at(heads: &Selector, attention: AttentionId) -> bool {
    heads.site.is_none_or(|site| site == attention.site) && heads.layer.is_none_or(|layer| layer == attention.layer)
}

fn panel(hits: &Hits, name: PanelName) -> Vec<Rect> {
    hits.areas(&|mark: Landmark| mark == Landmark::Panel(name))
}

/// Over a view that has been drawn. A panel that holds something lit keeps its title and its legend, and Why keeps its question.
pub fn dim_the_rest(pen: &mut Pen, screen: Screen) {
    let Some(pointer) = &screen.selection.pointer else { return };
    let lit = places(pointer, screen.head().map(|head| head.id), pen.hits()).concat();
    let mut panels = pen.hits().areas(&|mark| matches!(mark, Landmark::Panel(_)));
    panels.retain(|panel| lit.iter().any(|area| area.intersects(*panel)));
    let is_edge = |panel: &Rect, at: Position| panel.contains(at) && [panel.top(), panel.bottom() - 1].contains(&at.y);
    if !lit.is_empty() {
        let legends = pen.hits().areas(&|mark: Landmark| mark == Landmark::Legend);
        let lit = [lit, legends, panel(pen.hits(), PanelName::Question)].concat();
        pen.fade(|at| lit.iter().any(|area| area.contains(at)) || panels.iter().any(|panel| is_edge(panel, at)));
    }
}
