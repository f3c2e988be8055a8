//! How a run is first shown.

use crate::lesson::progress::LessonProgress;

#[derive(Clone, Default)]
pub struct Start {
    /// By its number or its title.
    pub slide: Option<String>,
    /// What the learner did in this lesson before.
    pub progress: LessonProgress,
    pub presenting: bool,
    pub variant: Option<String>,
    /// A saved run plays from its start, and does not open at its end.
    pub replay: bool,
}
