//! Clicks, drags and the wheel. The last frame's hits say what lies under the pointer.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::App;
use super::explorer::Explorer;
use super::keys::Action;
use crate::run::InputChoice;
use crate::scenario::Zoom;
use crate::view::{Depth, Hit};

impl App {
    pub(super) fn mouse(&mut self, mouse: MouseEvent) {
        if self.prompt.is_some() {
            return;
        }
        let position = Position::new(mouse.column, mouse.row);
        let under: Vec<Hit> =
            self.hits.iter().filter(|(area, _)| area.contains(position)).map(|(_, hit)| *hit).collect();
        match (mouse.kind, under.last()) {
            (MouseEventKind::ScrollDown, _) => self.wheel(1, &under),
            (MouseEventKind::ScrollUp, _) => self.wheel(-1, &under),
            (MouseEventKind::Down(MouseButton::Left), topmost) => {
                self.message = None;
                if let (None, Some(&hit)) = (self.help.take(), topmost) {
                    self.click(hit);
                }
            }
            (MouseEventKind::Drag(MouseButton::Left), Some(&hit @ (Hit::Step(_) | Hit::Cell(..))))
                if self.help.is_none() =>
            {
                self.click(hit);
            }
            _ => {}
        }
    }

    fn wheel(&mut self, down: isize, under: &[Hit]) {
        if let Some(scroll) = &mut self.help {
            *scroll = scroll.saturating_add_signed(down);
        } else if under.iter().any(|hit| matches!(hit, Hit::Lesson(_))) {
            self.act(Action::ScrollLesson(down));
        } else {
            self.act(Action::Move(0, down));
        }
    }

    fn click(&mut self, hit: Hit) {
        match (&mut self.explorer, hit) {
            (Some(explorer), _) => explorer.click(hit),
            (None, Hit::Entry(index)) if index == self.library.selected => self.act(Action::ZoomIn),
            (None, Hit::Entry(index)) => self.act(Action::Move(0, index as isize - self.library.selected as isize)),
            _ => {}
        }
    }
}

impl Explorer {
    fn click(&mut self, hit: Hit) {
        let (inspection, selection) = (self.snapshot.inspection.clone(), &mut self.selection);
        match hit {
            Hit::View(view) => self.show(view),
            Hit::Step(step) => self.link.tell(move |controller| controller.go_to(step)),
            Hit::Head(id) if selection.head_in(&inspection.trace).is_some_and(|head| head.id == id) => {
                selection.zoom = Zoom::Grid;
            }
            Hit::Head(id) => selection.head = Some(id),
            Hit::Cell(query, key) => (selection.query, selection.key) = (query, Some(key)),
            Hit::Probe(index) => self.set_input(InputChoice::Probe(index)),
            Hit::Stage(index) => selection.select_stage(&selection.diagram(&inspection), index),
            Hit::Dimension(dimension) => selection.dimension = dimension,
            Hit::Vector(vector) => selection.vector = vector,
            Hit::Number(at) => (selection.number, selection.depth) = (at, Depth::Numbers),
            Hit::Branch(branch) => self.branch = branch.min(self.snapshot.branches.len() - 1),
            Hit::Choice(choice) => _ = self.choose(choice),
            Hit::Lesson(_) | Hit::Entry(_) | Hit::Columns(_) => {}
        }
    }
}
