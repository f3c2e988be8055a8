//! What a figure holds.

use crate::nn::Site;
use crate::scenario::PanelName;

/// How much of a view a figure holds, and how large it is.
#[derive(Clone, Copy, Default)]
pub struct Framing {
    /// The terminal screen itself, at so many columns and rows.
    pub screen: Option<(u16, u16)>,
    /// This alone, with no titles.
    pub panel: Option<PanelName>,
    /// In pixels.
    pub size: Option<(f64, f64)>,
    /// Of all the heads, only those here.
    pub site: Option<Site>,
    pub layer: Option<usize>,
}

impl Framing {
    /// The height that gives a page of this width the shape that is asked for.
    pub fn height_for(self, width: f64) -> Option<f64> {
        self.size.map(|size| (width * size.1 / size.0).clamp(width / 3.5, 2.0 * width))
    }
}
