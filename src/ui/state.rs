//! All that decides what a snapshot looks like: the shared selection, and each view's own state.

use std::any::Any;
use std::sync::Arc;

use super::views::{Context, View, ViewAction, Views, ZoomDirection};
use super::{Hits, Selection, Sort, ViewName, next_of};
use crate::controller::{Needs, Request, Snapshot};
use crate::error::{Error, Result};
use crate::inspect::Switches;
use crate::language::t;
use crate::lesson::Page;
use crate::named::Named;
use crate::nn::Role;
use crate::run::Followed;
use crate::scenario::{Hidden, PanelName, Picture, Question};
use crate::train::foremost_head;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UiState {
    pub selection: Selection,
    pub views: Views,
}

impl UiState {
    /// As a slide sets it. Which branch and head that means depends on the run, and is left to the caller.
    pub fn of(page: &Page) -> Self {
        let selection = Selection {
            view: page.view,
            picture: page.picture,
            vector: page.focus.vector.unwrap_or(Role::Query),
            dimension: page.focus.dimension.unwrap_or(0),
            query: page.focus.query.unwrap_or(0),
            key: page.focus.fixed_key(),
            panels: page.panels.clone(),
            pointer: page.slide.point.clone(),
            chart: page.chart,
            sort: page.sort.map_or(Sort::Model, Sort::By),
            switches: page.switches,
            log_steps: page.log_steps,
            log_axis: page.log_axis,
            value_axes: page.value_axes.as_ref().map(|axes| axes.each_ref().map(|axis| page.fill(axis, &[]))),
            variants: page.variants.clone(),
            ..Selection::default()
        };
        Self { selection, views: Views::of(page) }
    }

    /// With the page whose state is shown: while a prediction is asked for, that is the one before.
    pub fn of_slide(pages: &[Arc<Page>], number: usize, is_asking: bool, snapshot: &Snapshot) -> (Arc<Page>, Self) {
        let own = &pages[number];
        let before = number.checked_sub(1).map_or_else(|| Arc::new(Page::opening()), |before| pages[before].clone());
        let page = if is_asking { Arc::new(own.while_asked(&before)) } else { own.clone() };
        // Whoever comes back to a question should not find its answer in the rest of the curve.
        let until_answered = own.slide.hide.iter().chain([&Hidden::LaterSteps]).filter(|_| is_asking);
        let branches = &snapshot.branches;
        let mut ui = Self::of(&page);
        let selection = &mut ui.selection;
        selection.hidden =
            until_answered.chain(&own.slide.keep_hidden).chain(&page.slide.keep_hidden).copied().collect();
        selection.branch = branches.iter().position(|branch| Some(&branch.name) == page.variant.as_ref()).unwrap_or(0);
        selection.head = foremost_head(&branches[selection.branch].setup.model.heads(), &page.head).ok();
        // Pointing would give the answer away, unless the question is about what can be seen.
        let shows_evidence =
            own.slide.hide.is_empty() && own.slide.ask.as_ref().is_some_and(Question::follows_evidence);
        selection.pointer.take_if(|_| is_asking && !shows_evidence);
        (page, ui)
    }

    /// What the controller must work out to draw this.
    pub fn request(&self, followed: &Followed, page: Option<Arc<Page>>, snapshot: &Snapshot) -> Request {
        let Selection { branch, view, .. } = self.selection;
        Request {
            branch,
            followed: Followed {
                free_running: followed.free_running || view == ViewName::Generate,
                ..followed.clone()
            },
            decoding_options: self.views.generate.decoding_options(&followed.input, branch),
            needs: self.needs(snapshot),
            page,
        }
    }

    pub fn view(&self, snapshot: &Snapshot) -> &dyn View {
        self.views.usable(self.selection.view, snapshot)
    }

    pub fn needs(&self, snapshot: &Snapshot) -> Needs {
        let view = self.view(snapshot);
        let switches = self.selection.switches;
        let joins_words = switches.whole_words && view.can_join_words();
        let switches =
            Switches { without_markers: false, by_value: joins_words && switches.by_value, whole_words: joins_words };
        Needs { switches, ..view.needs(&self.selection, snapshot) }
    }

    pub fn show(&mut self, view: ViewName) {
        self.views.get_mut(self.selection.view).leave();
        self.selection.view = view;
        self.selection.maximized = None;
        self.selection.panels = None;
    }

    /// The one that `d` would show. None if the view has no other.
    pub fn next_picture(&self, snapshot: &Snapshot) -> Option<Picture> {
        let own = self.view(snapshot).pictures(snapshot);
        (own.len() > 1).then(|| next_of(own, self.selection.picture_among(own), 1))
    }

    pub fn show_picture(&mut self, picture: Picture, snapshot: &Snapshot) -> Result<()> {
        let has_it = |view: &ViewName| self.views.usable(*view, snapshot).pictures(snapshot).contains(&picture);
        let view = [self.selection.view].into_iter().chain(ViewName::ALL.iter().copied()).find(has_it);
        let view = view.ok_or_else(|| Error::new(t!("no view can draw this run as `{picture}`", picture)))?;
        if view != self.selection.view {
            self.show(view);
        }
        // A grid and its words share a panel, but other pictures have panels of their own.
        self.selection.panels.take_if(|panels| !panels.contains(&PanelName::Attention) || view == ViewName::Scores);
        self.selection.picture = Some(picture);
        self.views.get_mut(view).show_picture();
        Ok(())
    }

    /// The next panel, and after the last, none.
    pub fn maximize(&mut self) {
        let next = self.selection.maximized.map_or(0, |panel| panel + 1);
        self.selection.maximized = (next < self.views.get(self.selection.view).panels()).then_some(next);
    }

    pub fn arrow(&mut self, across: isize, down: isize, snapshot: &Snapshot, hits: &Hits) {
        if !self.views.can_show(self.selection.view, snapshot) {
            return;
        }
        let view = self.views.get_mut(self.selection.view);
        view.arrow(across, down, &mut Context { selection: &mut self.selection, snapshot, hits });
    }

    pub fn zoom(&mut self, direction: ZoomDirection, snapshot: &Snapshot) {
        if direction == ZoomDirection::Out && self.selection.maximized.take().is_some() {
            return;
        }
        if !self.views.can_show(self.selection.view, snapshot) {
            return self.show(ViewName::Heads);
        }
        if self.views.get_mut(self.selection.view).zoom_in_list(direction, &mut self.selection, snapshot) {
            return;
        }
        if let Some(next) = self.views.get_mut(self.selection.view).zoom(direction, snapshot) {
            self.views.get(self.selection.view).hand_over(&mut self.selection, snapshot);
            self.show(next);
            self.views.get_mut(next).arrive_by_zoom(direction);
        }
    }

    pub fn click(&mut self, target: &dyn Any, snapshot: &Snapshot, hits: &Hits) {
        let view = self.views.get_mut(self.selection.view);
        view.click(target, &mut Context { selection: &mut self.selection, snapshot, hits });
    }

    /// Runs one of a view's own commands and, if that works, shows the view. Returns something to say.
    pub fn run(&mut self, action: &ViewAction, snapshot: &Snapshot, hits: &Hits) -> Result<String> {
        snapshot.inspection.setup.require(self.views.can_show(action.view, snapshot), t("there is no model to run"))?;
        let context = &mut Context { selection: &mut self.selection, snapshot, hits };
        let said = (action.run)(&mut self.views, context, &action.argument)?;
        if action.view != self.selection.view {
            self.show(action.view);
        }
        Ok(said)
    }
}
