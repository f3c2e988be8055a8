//! Lessons: the state that each slide asks for, and the figures that prove it.

mod check;
mod figures;
pub mod glossary;
pub mod homework;
pub mod progress;
pub mod submission;
pub mod translation;
mod why;

use crate::generate::Decoding;
use std::sync::Arc;

pub use check::check;
pub use figures::{branches_needed, figure, focused_head};

use crate::error::{Error, Result};
use crate::inspect::{Measure, Phase, Receivers, Switches, Why};
use crate::language::Catalogue;
use crate::named::Named;
use crate::run::{Followed, InputChoice};
use crate::scenario::{
    Cells, Chart, Claim, Document, Focus, Hidden, PanelName, Picture, Probe, Question, Selector, Slide, ViewName, When,
    Zoom, scalar,
};

/// Past every step, so that asking for it leads to the last.
pub const END: usize = usize::MAX;

/// The `minus` that means the same variant with no intervention.
const INTACT: &str = "intact";

/// A slide with everything that it keeps from those before it filled in. It follows from the file alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    pub slide: Slide,
    /// A number, or [`END`].
    pub step: usize,
    pub view: ViewName,
    pub picture: Option<Picture>,
    pub panels: Option<Vec<PanelName>>,
    pub variant: Option<String>,
    pub variants: Option<Vec<String>>,
    pub followed: Followed,
    pub generate: Decoding,
    /// A number, or [`END`].
    pub position: usize,
    pub against: Option<String>,
    pub patch_from: Option<String>,
    pub paths_to: Option<Receivers>,
    pub sort: Option<Measure>,
    pub switches: Switches,
    /// Which head the focus is on.
    pub head: Selector,
    pub focus: Focus,
    pub zoom: Zoom,
    pub cells: Cells,
    pub phase: Phase,
    pub chart: Chart,
    pub log_steps: bool,
    pub log_axis: bool,
    pub value_axes: Option<[String; 2]>,
    /// The slide's claims, then the figures that only its text asks for.
    pub figures: Vec<Claim>,
    /// The slide stays in its own language, so that answers hold in any other.
    pub translation: Arc<Catalogue>,
}

#[derive(Clone)]
pub struct Lesson {
    pub pages: Vec<Page>,
    /// Where it was read from, for errors.
    pub document: Arc<Document>,
}

impl Page {
    /// The explorer as it opens.
    pub fn opening() -> Self {
        Self {
            slide: Slide::default(),
            step: 0,
            view: ViewName::Train,
            picture: None,
            panels: None,
            variant: None,
            variants: None,
            followed: Followed::default(),
            generate: Decoding::default(),
            position: 0,
            against: None,
            patch_from: None,
            paths_to: None,
            sort: None,
            switches: Switches::default(),
            log_steps: false,
            log_axis: true,
            value_axes: None,
            head: Selector::default(),
            focus: Focus::default(),
            zoom: Zoom::Heads,
            cells: Cells::Weights,
            phase: Phase::Tokens,
            chart: Chart::default(),
            figures: Vec::new(),
            translation: Arc::default(),
        }
    }

    fn followed_by(&self, slide: &Slide, earlier_claims: &[Claim], first_probe: &Probe) -> Self {
        let typed = match &self.followed.input {
            InputChoice::Typed(probe) => probe,
            _ => first_probe,
        };
        let input = if let Some(row) = slide.example {
            InputChoice::Example(row)
        } else if slide.types_an_input() {
            InputChoice::Typed(typed.changed(slide.input.as_deref(), slide.target.as_deref(), slide.pad_to))
        } else {
            self.followed.input.clone()
        };
        Self {
            slide: slide.clone(),
            step: slide.step.map_or(self.step, |step| step.value().unwrap_or(END)),
            view: slide.view.unwrap_or(if slide.zoom == Some(Zoom::Cell) { ViewName::Scores } else { self.view }),
            picture: self.next_picture(slide),
            panels: slide.panels.clone().or(self.panels.clone().filter(|_| slide.view.is_none())),
            variant: slide.variant.clone().or(self.variant.clone()),
            variants: slide.variants.clone().or(self.variants.clone()),
            followed: Followed {
                input,
                free_running: slide.on_its_own.unwrap_or(self.followed.free_running),
                interventions: slide.interventions.clone(),
            },
            generate: slide.generate.unwrap_or(self.generate),
            position: slide.position.map_or(self.position, |position| position.value().unwrap_or(END)),
            against: slide
                .against
                .clone()
                .or(self.against.clone().filter(|_| slide.input.is_none()))
                .filter(|text| !text.is_empty()),
            patch_from: slide.patch_from.clone().or(self.patch_from.clone().filter(|_| slide.input.is_none())),
            paths_to: slide.paths_to.as_ref().and_then(|text| text.parse().ok()).or(self.paths_to.clone()),
            sort: slide.sort.or(self.sort),
            switches: Switches {
                without_markers: slide.without_markers,
                by_value: slide.by_value,
                whole_words: slide.whole_words,
            },
            log_steps: slide.log_steps.unwrap_or(self.log_steps),
            log_axis: slide.log_axis.unwrap_or(self.log_axis),
            value_axes: slide.value_axes.clone().or(self.value_axes.clone()),
            head: slide.focus.as_ref().map_or(self.head.clone(), Focus::selector),
            focus: slide.focus.clone().unwrap_or(self.focus.clone()),
            zoom: slide.zoom.unwrap_or(self.zoom),
            cells: slide.cells.unwrap_or(self.cells),
            phase: slide.phase.unwrap_or(self.phase),
            chart: slide.chart.unwrap_or(self.chart),
            figures: figures_of(slide, earlier_claims),
            translation: self.translation.clone(),
        }
    }

    fn next_picture(&self, slide: &Slide) -> Option<Picture> {
        let kept = self.picture.filter(|_| slide.view.is_none());
        let hides_shapes = slide.hide.iter().chain(&slide.keep_hidden).any(|hidden| *hidden == Hidden::Shapes);
        // A slide that only names a phase is about its numbers.
        let implied = if hides_shapes { Some(Picture::Shapes) } else { kept.or(slide.phase.map(|_| Picture::Numbers)) };
        slide.picture.or(implied)
    }

    /// What is on screen while its question is open. A prediction is asked for over the page before.
    pub fn while_asked(&self, before: &Self) -> Self {
        match self.slide.ask.as_ref().map(|ask| (ask.step, ask.when)) {
            Some((Some(step), _)) => Self {
                step: step.value().unwrap_or(END),
                followed: Followed { interventions: Vec::new(), ..self.followed.clone() },
                figures: Vec::new(),
                ..self.clone()
            },
            Some((None, None | Some(When::Before))) => before.clone(),
            _ => self.clone(),
        }
    }

    pub fn why(&self) -> Why {
        Why { position: self.position, against: self.against.clone(), patch_from: self.patch_from.clone() }
    }

    /// The glossary's terms that its text marks.
    pub fn terms(&self) -> impl Iterator<Item = &'static glossary::Term> {
        texts(&self.slide).flat_map(|text| glossary::marked(text)).filter_map(|(_, term)| term)
    }

    /// A text of the slide, translated, with each `${name}` replaced by its figure, or by "…" while that is not known.
    pub fn fill(&self, text: &str, values: &[Option<f64>]) -> String {
        let shown = |name: &str| {
            let index = self.figures.iter().position(|figure| figure.name.as_deref() == Some(name))?;
            Some(self.figures[index].measure.format((*values.get(index)?)?))
        };
        let mut filled = String::new();
        for (plain, name) in pieces(self.translation.get(text)) {
            filled += plain;
            filled.extend(name.map(|name| shown(name).unwrap_or("…".into())));
        }
        filled
    }
}

impl Lesson {
    pub fn new(slides: &[Slide], document: Arc<Document>, first_probe: Option<&Probe>) -> Self {
        let mut pages = Vec::<Page>::new();
        let mut claims = Vec::new();
        let probe = first_probe.cloned().unwrap_or_default();
        for slide in slides {
            pages.push(pages.last().unwrap_or(&Page::opening()).followed_by(slide, &claims, &probe));
            claims.extend(slide.claims.iter().filter(|claim| claim.name.is_some()).cloned());
        }
        Self { pages, document }
    }

    pub fn notices(&self) -> impl Iterator<Item = String> {
        self.pages.iter().enumerate().flat_map(|(index, page)| {
            let unknown = texts(&page.slide).chain([&page.slide.recap]).flat_map(|text| glossary::unknown(text));
            unknown.map(move |word| {
                format!("lesson.{index}: [[{word}]] is not in the glossary, so its brackets will show")
            })
        })
    }

    pub fn of(plan: &crate::run::Plan) -> Self {
        let mut lesson = Self::new(&plan.scenario.lesson, plan.document.clone(), plan.setups[0].probes.first());
        for page in &mut lesson.pages {
            page.translation = plan.translation.clone();
        }
        lesson
    }
}

/// (plain text, the name in the `${…}` after it)
fn pieces(mut text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    std::iter::from_fn(move || {
        let found = text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
        let (plain, name, rest) =
            found.map_or((text, None, ""), |(before, (name, rest))| (before, Some(name.trim()), rest));
        (!std::mem::replace(&mut text, rest).is_empty()).then_some((plain, name))
    })
}

fn texts(slide: &Slide) -> impl Iterator<Item = &String> {
    let asked = slide
        .ask
        .iter()
        .flat_map(|ask| [&ask.question, &ask.because].into_iter().chain(&ask.choices).chain(&ask.why_not));
    [&slide.title, &slide.say].into_iter().chain(asked)
}

fn placeholders(slide: &Slide) -> impl Iterator<Item = &str> {
    texts(slide).flat_map(|text| pieces(text)).filter_map(|(_, name)| name)
}

/// By its number, its title, or a part of its title that no other slide has.
pub fn find_slide(titles: &[&str], wanted: &str) -> Result<usize> {
    let wanted = wanted.trim().to_lowercase();
    let with = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..titles.len()).filter(|&slide| fits(&titles[slide].to_lowercase())).collect()
    };
    let last = titles.len().checked_sub(1).ok_or_else(|| Error::new("this scenario has no lesson"))?;
    match (wanted.parse(), &with(&|title| title == wanted)[..], &with(&|title| title.contains(&wanted))[..]) {
        (Ok(slide), ..) if slide <= last => Ok(slide),
        (_, [slide, ..], _) | (Err(_), _, [slide]) => Ok(*slide),
        (Ok(slide), ..) => Err(Error::new(format!("there is no slide {slide}: they count from 0 to {last}"))),
        (_, _, []) => Err(Error::new(format!("no slide has the title `{wanted}`")).list(titles.iter().copied())),
        (_, _, several) => {
            let error = Error::new(format!("several titles hold `{wanted}`"));
            Err(error.list(several.iter().map(|&slide| titles[slide])))
        }
    }
}

/// `measure` or `variant.measure`.
fn plain_figure(name: &str) -> Option<Claim> {
    let (variant, measure) =
        name.rsplit_once('.').map_or((None, name), |(variant, measure)| (Some(variant.into()), measure));
    Some(Claim::of(Measure::parse(measure).ok()?, variant))
}

/// Whether an answer, as the journal keeps it, is right. None where it was only revealed, or has no right answer.
pub fn is_right(question: &Question, given: &str) -> Option<bool> {
    match question.number {
        _ if given.is_empty() || question.answer.is_none() && question.number.is_none() => None,
        Some(number) => {
            Some(scalar::<f64>(given).is_ok_and(|given| (given - number).abs() <= question.tolerance + 1e-9))
        }
        None => Some(given == right_answer(question)),
    }
}

pub fn right_answer(question: &Question) -> String {
    let choice = || question.choices.get(question.answer?).cloned();
    question.number.map(|number| number.to_string()).or_else(choice).unwrap_or_default()
}

/// Its claims, then the figures that only its text asks for.
fn figures_of(slide: &Slide, earlier_claims: &[Claim]) -> Vec<Claim> {
    let mut figures = slide.claims.clone();
    for name in placeholders(slide) {
        if figures.iter().all(|known| known.name.as_deref() != Some(name)) {
            let earlier = earlier_claims.iter().rfind(|claim| claim.name.as_deref() == Some(name)).cloned();
            figures.extend(plain_figure(name).or(earlier).map(|figure| Claim {
                name: Some(name.into()),
                above: None,
                below: None,
                ..figure
            }));
        }
    }
    figures
}
