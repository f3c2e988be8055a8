//! Takes a run through its lesson, as a learner would, and draws each state.

use std::sync::Arc;

use crate::controller::{Controller, Reply};
use crate::error::{Error, Result};
use crate::export::screen;
use crate::lesson::Page;
use crate::ui::lesson_pane::LessonPane;
use crate::ui::{Screen, UiState};

/// In cells.
const SIZE: (u16, u16) = (92, 22);
const FRAMES: usize = 12;

pub struct Frame {
    pub step: usize,
    pub svg: String,
}

/// One state of a slide.
pub struct Shown {
    /// Several where the model trains on the way to it. Never empty.
    pub frames: Vec<Frame>,
    pub figures: Vec<Option<f64>>,
}

pub struct Projector<'a> {
    pub controller: Controller,
    pub pages: &'a [Arc<Page>],
    /// That of the last picture. None before the first.
    pub step: Option<usize>,
}

impl Projector<'_> {
    pub fn show(&mut self, number: usize, is_asking: bool) -> Result<Shown> {
        let snapshot = self.controller.snapshot();
        let (page, mut ui) = UiState::of_slide(self.pages, number, is_asking, &snapshot);
        let end = page.step.min(snapshot.planned_steps());
        let start = self.step.replace(end).unwrap_or(end).min(end);
        let last = self.frame(&page, &mut ui, end, true)?;
        let figures = self.controller.snapshot().details.figures.iter().map(|figure| figure.clone().ok()).collect();
        // Most is learned early, so the frames lie closer there.
        let mut steps: Vec<usize> =
            (0..FRAMES).map(|frame| start + (end - start) * frame * frame / (FRAMES * FRAMES)).collect();
        steps.dedup();
        let on_the_way =
            steps.into_iter().filter(|step| *step < end).map(|step| self.frame(&page, &mut ui, step, false));
        Ok(Shown { frames: on_the_way.chain([Ok(last)]).collect::<Result<_>>()?, figures })
    }

    fn frame(&mut self, page: &Arc<Page>, ui: &mut UiState, step: usize, is_the_slides_own: bool) -> Result<Frame> {
        let controller = &mut self.controller;
        // Twice, since what a view needs may depend on the head that a role turns out to mean.
        for _ in 0..2 {
            controller.want(ui.request(
                &page.followed,
                is_the_slides_own.then(|| page.clone()),
                &controller.snapshot(),
            ));
            controller.go_to(step);
            controller.finish();
            for reply in controller.take_replies() {
                match reply {
                    Reply::Focus(head) => ui.selection.head = Some(head),
                    Reply::Failed(problem) => return Err(Error::failure(problem)),
                    _ => {}
                }
            }
        }
        let snapshot = controller.snapshot();
        let pane = LessonPane { page: Some(page), ..LessonPane::default() };
        let screen =
            Screen { lesson: Some(&pane), interventions: &page.followed.interventions, ..Screen::plain(&snapshot, ui) };
        Ok(Frame { step: snapshot.inspection.step, svg: screen::of_slide(screen, "", SIZE).svg() })
    }
}
