//! A figure for each layer and each head or position, as plain data for print.

use super::Scale;
use super::widgets::layer_map::attention_label;
use crate::inspect::Mean;
use crate::nn::{AttentionId, Model};

pub struct LayerTable {
    pub title: String,
    /// What the colours stand for.
    pub quantity: String,
    /// What a column is.
    pub across: &'static str,
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    pub cells: Vec<Vec<Option<Mean>>>,
    pub scale: Scale,
}

impl LayerTable {
    /// `3`, or `cross 3` where the model has several sites.
    pub fn row_label(model: &Model, id: AttentionId) -> String {
        attention_label(model, id).replace(&format!("L{}", id.layer), &id.layer.to_string())
    }

    /// Only such a figure is written in its cell.
    pub fn stands_out(&self, value: f64) -> bool {
        let most = if let Scale::Signed(most) | Scale::UpTo(most) = self.scale { most } else { 1.0 };
        self.columns.len() <= 8 || value.abs() >= 0.1 * f64::from(most)
    }
}
