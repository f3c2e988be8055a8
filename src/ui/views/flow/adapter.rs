//! W + (α / r) B A for one layer: the frozen matrix beside the two thin ones that are trained.

use itertools::Itertools;

use crate::inspect::Phase;
use crate::language::t;
use crate::nn::{Site, Tensor};
use crate::scenario::PanelName;
use crate::tensor::Param;
use crate::text::{brief, grouped};
use crate::ui::widgets::strip;
use crate::ui::{Landmark, Pen, Scale, Screen, clipped};

/// One adapted matrix.
struct Adapted<'a> {
    name: &'a str,
    a: Param,
    b: Param,
}

impl Adapted<'_> {
    fn frozen(&self) -> usize {
        self.b.rows * self.a.cols
    }

    fn trained(&self) -> usize {
        self.a.range().len() + self.b.range().len()
    }

    /// ‖B A‖ = √Σ (BᵀB ∘ A Aᵀ), which needs no matrix larger than r × r.
    fn size(&self, weights: &[f32]) -> f32 {
        let [a, b] = [self.a, self.b].map(|param| param.view(weights).clone_owned());
        b.tr_mul(&b).dot(&(&a * a.transpose())).max(0.0).sqrt()
    }
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let model = &screen.snapshot.inspection.setup.model;
    let (Some(lora), Some(head)) = (model.config.lora(), screen.head()) else { return };
    let weights = head.projections.query.learned_weights();
    let attention = head.id.attention;
    let layer =
        format!("{}.layers.{}.", if attention.site == Site::Encoder { "encoder" } else { "decoder" }, attention.layer);
    let own: Vec<Adapted> = model
        .tensors
        .list
        .iter()
        .tuples()
        .filter_map(|(a, b): (&Tensor, &Tensor)| {
            Some(Adapted { name: a.name.strip_prefix(&layer)?.strip_suffix(".lora_A.weight")?, a: a.param, b: b.param })
        })
        .collect();
    pen.mark(Landmark::Panel(PanelName::Phase));
    let title = t!("The adapter of layer {}: W + {} × B A", attention.layer, lora.scale);
    // The later phases are those of W_O and the feed-forward network.
    let shown = if screen.views.flow.phase >= Phase::Mix { own.last() } else { own.first() };
    let Some(shown) = shown else {
        return pen.empty_frame(&title, t("This layer has none. } and { go to other layers."));
    };
    let mut inside = pen.frame(&title);
    let mut inside = inside.padded();
    let height = inside.height().saturating_sub(own.len() + 2).min(32);
    picture(&mut inside.part(0, 0, usize::MAX, height), shown, weights, lora.scale);
    table(&mut inside.below(height + 1), &own, weights, lora.scale);
    let [trained, all] = [model.tensors.learned_parameters(), model.tensors.parameters()];
    let share = format!("{}%", brief(100.0 * trained as f64 / all as f64));
    pen.footer().text(
        0,
        0,
        &t!(" in all, {} of {} numbers are trained: {share} ", grouped(trained), grouped(all), share),
        theme.accent,
    );
}

/// B shows its first rows and A its first columns, each on a scale of its own.
fn picture(pen: &mut Pen, Adapted { name, a, b }: &Adapted, weights: &[f32], scale: f32) {
    let theme = pen.theme;
    let rows = pen.height().saturating_sub(3);
    let rank = a.rows.min(rows).min(16);
    let width = (pen.width().saturating_sub(2 * rank + 22) / 2).min(64);
    pen.text(0, 0, &t!("W of {name}", name), theme.strong);
    let mut frozen = pen.part(0, 1, width, rows);
    let mut frozen = frozen.frame("");
    frozen.centred(frozen.width() / 2, frozen.height().saturating_sub(1) / 2, t("frozen"), theme.dim);
    pen.text(0, rows + 1, &format!("{}×{}", b.rows, a.cols), theme.dim);
    let left = pen.text(width + 2, 1 + rows / 2, &format!("+ {scale} ×"), theme.text) + 2;
    let right = left + (2 * rank).max(10) + 2;
    let mut legend = 0;
    for (x, letter, param, [down, across], cell) in [(left, "B", b, [rows, rank], 2), (right, "A", a, [rank, width], 1)]
    {
        let numbers = param.view(weights);
        let own_scale = Scale::around_zero(numbers.iter().copied());
        let is_zero = numbers.iter().all(|number| *number == 0.0);
        pen.text(x, 0, &if is_zero { t!("{letter}: all 0", letter) } else { letter.into() }, theme.accent);
        for (row, values) in numbers.row_iter().take(down).enumerate() {
            strip::draw(pen, x, row + 1, cell * across, &values.iter().take(across).copied().collect_vec(), own_scale);
        }
        pen.text(x, down.min(param.rows) + 1, &format!("{}×{}", param.rows, param.cols), theme.dim);
        if !is_zero {
            legend = pen.text(legend, rows + 2, letter, theme.accent);
            legend = strip::legend(pen, legend, rows + 2, own_scale) + 1;
        }
    }
    if rows < b.rows || width < a.cols {
        let notes = [t("only B's first rows and A's first columns are drawn"), t("only a corner is drawn")];
        pen.first_that_fits(legend, rows + 2, &notes, theme.dim);
    }
}

fn table(pen: &mut Pen, own: &[Adapted], weights: &[f32], scale: f32) {
    let theme = pen.theme;
    let titles = ["", t("frozen"), t("trained"), t("size of the change")].map(String::from);
    let row = |one: &Adapted| {
        [one.name.into(), grouped(one.frozen()), grouped(one.trained()), brief((scale * one.size(weights)).into())]
    };
    for (y, cells) in std::iter::once(titles).chain(own.iter().map(row)).enumerate() {
        let style = if y == 0 { theme.dim } else { theme.text };
        pen.text(0, y, &clipped(&cells[0], 24), style);
        for (cell, end) in cells[1..].iter().zip([34, 44, 65]) {
            pen.right(end, y, cell, style);
        }
    }
}
