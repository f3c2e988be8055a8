//! Why this token? One figure, and ways to account for it: contributions, the lens, patching, and attributions.

mod attributions;
mod explanation;
mod figures;
mod lens;
mod patching;
mod paths;
mod trials;

pub use attributions::Attributions;
pub use explanation::{Activations, Explanation, Subject, Why};
pub use figures::{Figures, Mean, Wanted};
pub use lens::{Guess, Pushes};
pub use paths::Receivers;
