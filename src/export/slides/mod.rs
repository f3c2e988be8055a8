//! A lesson as one page that loads nothing: slides on a screen, and a handout on paper.

mod pictures;

use std::sync::Arc;

use itertools::Itertools;

use super::html::POLICY;
use super::svg::escape;
use crate::controller::Controller;
use crate::error::{Error, Result};
use crate::language::{self, t};
use crate::lesson::{self, Lesson, Page, glossary};
use crate::run::Run;
use crate::scenario::Question;
use crate::text::grouped;
use crate::ui::lesson_pane::letter;
use pictures::{Projector, Shown};

pub fn slides(run: Run) -> Result<String> {
    let lesson = Lesson::of(&run.plan);
    lesson::check(&lesson, &run, crate::ui::check_phase)?;
    if lesson.pages.is_empty() {
        return Err(Error::new("this scenario has no lesson, so it has no slides")
            .help("without --slides, the page is a report"));
    }
    let plan = run.plan.clone();
    let pages = lesson.pages.into_iter().map(Arc::new).collect_vec();
    let mut projector = Projector { controller: Controller::new(run), pages: &pages, step: None };
    let is_homework = plan.scenario.homework.is_some();
    let sections: String = (0..pages.len()).map(|number| section(&mut projector, number, is_homework)).try_collect()?;
    let recap = pages.iter().filter(|page| !page.slide.recap.is_empty());
    let recap = recap.map(|page| format!("<li>{}</li>", marked(&page.fill(&page.slide.recap, &[])))).join("");
    let ending = if recap.is_empty() {
        String::new()
    } else {
        format!(r#"<section class="recap"><h2>{}</h2><ul>{recap}</ul></section>"#, t("What you have seen"))
    };
    let [title, about] = [plan.title(), plan.translation.get(&plan.scenario.about)].map(lines);
    let code = &language::current().code;
    let [back, next, credit] =
        [t("Back"), t("Next"), t("Made with attnlab. Every number comes from the model that ran.")];
    let (style, script) = (include_str!("slides.css"), include_str!("slides.js"));
    Ok(format!(
        r#"<!doctype html>
<html lang="{code}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{title}</h1><p>{about}</p></header>
<main>{sections}{ending}</main>
<nav><button id="back">← {back}</button><progress></progress><output></output><button id="next">{next} →</button></nav>
<footer>{credit}</footer>
<script>{script}</script>
</body>
</html>
"#
    ))
}

fn section(projector: &mut Projector, number: usize, is_homework: bool) -> Result<String> {
    let page = &projector.pages[number];
    let slide = &page.slide;
    let asked = slide.ask.as_ref().map(|_| projector.show(number, true)).transpose()?;
    let shown = if is_homework && asked.is_some() { None } else { Some(projector.show(number, false)?) };
    let figures = shown.as_ref().map_or(&[][..], |shown| &shown.figures);
    let early = if slide.ask.as_ref().is_none_or(Question::follows_evidence) { figures } else { &[] };
    let text = |text: &str| marked(&page.fill(text, figures));

    let mut html =
        format!("<section><h2><small>{}</small>{}</h2>", number + 1, marked(&page.fill(&slide.title, early)));
    let pictures = [asked.as_ref(), shown.as_ref()].map(|shown| shown.map(picture).unwrap_or_default());
    match &slide.ask {
        None => html += &pictures[1],
        Some(_) if shown.is_none() || pictures[0] == pictures[1] => html += &pictures[0],
        Some(_) => {
            html += &format!(r#"<div class="before">{}</div><div class="after">{}</div>"#, pictures[0], pictures[1]);
        }
    }
    if let Some(ask) = &slide.ask {
        html += &question(ask, |own| marked(&page.fill(own, early)));
        let right = Some(lesson::right_answer(ask)).filter(|right| !right.is_empty());
        let answer = right.map(|right| right_answer(page, &right, figures)).unwrap_or_default();
        html += &format!(
            r#"<div class="after"><p class="answer"><b>{}</b>{}</p><p>{}</p></div>"#,
            marked(&answer),
            text(&ask.because),
            text(&slide.say)
        );
    } else {
        html += &format!("<p>{}</p>", text(&slide.say));
    }
    Ok(html + &words(page) + "</section>\n")
}

fn right_answer(page: &Page, right: &str, figures: &[Option<f64>]) -> String {
    let right = format!("{}. ", page.fill(right, figures).trim_end_matches('.'));
    t!("The answer: {right}", right)
}

fn picture(Shown { frames, .. }: &Shown) -> String {
    let last = frames.len() - 1;
    let frame = |(index, frame): (usize, &pictures::Frame)| {
        let step = t!("step {}", grouped(frame.step));
        format!(r#"<div data-step="{step}"{}>{}</div>"#, if index < last { " hidden" } else { "" }, frame.svg)
    };
    let drawn = frames.iter().enumerate().map(frame).join("");
    if last == 0 {
        return format!("<figure>{drawn}</figure>");
    }
    let play = t("Play");
    let slider = format!(r#"<input type="range" max="{last}" value="{last}" aria-label="{}">"#, t("steps of training"));
    format!("<figure>{drawn}<figcaption><button>▶ {play}</button>{slider}<output></output></figcaption></figure>")
}

fn question(ask: &Question, text: impl Fn(&str) -> String) -> String {
    let choice = |(index, choice): (usize, &String)| {
        let is_right = if ask.answer == Some(index) { " data-right" } else { "" };
        let why_not = ask.objection(choice).map_or(String::new(), |why| format!("<small>{}</small>", text(why)));
        format!("<button{is_right}><kbd>{}</kbd><span>{}{why_not}</span></button>", letter(index), text(choice))
    };
    let [label, done] = [t("Your answer"), t("Answer")];
    let number = ask
        .number
        .map_or(String::new(), |number| format!(r#" data-number="{number}" data-tolerance="{}""#, ask.tolerance));
    let form = if ask.choices.is_empty() {
        format!(r#"<input aria-label="{label}" placeholder="{label}"{number}><button>{done}</button>"#)
    } else {
        ask.choices.iter().enumerate().map(choice).join("")
    };
    format!(r#"<p class="question">{}</p><form>{form}</form>"#, text(&ask.question))
}

fn words(page: &Page) -> String {
    let terms = page.terms().unique_by(|term| &term.term);
    let entry = |term: &glossary::Term| {
        format!("<div><dt>{}</dt><dd>{}</dd></div>", escape(&term.name()), escape(term.means()))
    };
    let entries = terms.map(entry).join("");
    if entries.is_empty() { entries } else { format!("<dl>{entries}</dl>") }
}

fn lines(text: &str) -> String {
    text.split('\n').map(escape).join("\n")
}

fn marked(text: &str) -> String {
    let piece = |(words, term): (&str, Option<&glossary::Term>)| match term {
        Some(term) => format!(r#"<dfn title="{}">{}</dfn>"#, escape(term.plain()), lines(words)),
        None => lines(words),
    };
    glossary::marked(text).into_iter().map(piece).collect()
}
