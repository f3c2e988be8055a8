//! The views. To add one, write its folder and name it in the list below.

mod interface;
mod unavailable;

pub mod compare;
pub mod flow;
pub mod generate;
pub mod heads;
pub mod scores;
pub mod train;
pub mod why;

pub use super::Hint;
pub use interface::{Context, View, ViewAction, ViewCommand, ZoomDirection, hint};

use crate::controller::Snapshot;
use crate::lesson::Page;

/// Makes `ViewName`, which slides and flags use, and `Views`, which holds each view's state.
macro_rules! views {
    ($($name:ident = $word:literal in $folder:ident::$state:ident,)+) => {
        named! { ViewName { $($name = $word),+ } }

        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Views {
            $(pub $folder: $folder::$state),+
        }

        impl Views {
            pub fn of(page: &Page) -> Self {
                let mut views = Self::default();
                $(views.$folder.follow(page);)+
                views
            }

            pub fn get(&self, name: ViewName) -> &dyn View {
                match name {
                    $(ViewName::$name => &self.$folder),+
                }
            }

            pub fn get_mut(&mut self, name: ViewName) -> &mut dyn View {
                match name {
                    $(ViewName::$name => &mut self.$folder),+
                }
            }
        }
    };
}

// In the order of their tabs, which gives each its number key.
views! {
    Train = "train" in train::TrainView,
    Heads = "heads" in heads::HeadsView,
    Scores = "scores" in scores::ScoresView,
    Flow = "flow" in flow::FlowView,
    Compare = "compare" in compare::CompareView,
    Generate = "generate" in generate::GenerateView,
    Why = "why" in why::WhyView,
}

impl Views {
    pub fn can_show(&self, name: ViewName, snapshot: &Snapshot) -> bool {
        snapshot.inspection.setup.can.run || !self.get(name).needs_the_model()
    }

    /// The view, or one that says why it cannot be shown.
    pub fn usable(&self, name: ViewName, snapshot: &Snapshot) -> &dyn View {
        if self.can_show(name, snapshot) { self.get(name) } else { &unavailable::Unavailable }
    }
}
