//! `generate`: one answer a line, in the order of the inputs.

use std::io::IsTerminal;

use serde_json::{Value, json};

use super::Output;
use super::answering::{LineReader, ReadLine, answer_all, decoding, model_of, read_input};
use super::arguments::{Common, Generate};
use super::inputs::Inputs;
use super::opening::exit_status;
use super::output::notice;
use crate::error::{Error, Result};
use crate::generate::Generated;
use crate::nn::Side;
use crate::run::{History, Setup};
use crate::task::unknown_notice;
use crate::text::counted;
use crate::tokens::{Id, Template, Tokenizer};

pub fn run(own: &Generate, common: &Common, output: &mut Output) -> Result<u8> {
    let file = own.inputs.as_deref().map(Inputs::read).transpose()?;
    let prompt = own.input.as_deref().unwrap_or_default();
    let mut only = None;
    let mut settings = own.decoding;
    let (mut opened, index) = common.open_at(&own.what, own.step, History::Least, |_, setup| {
        setup.task_for_input()?;
        if setup.tokenizer.predicts_masked() && setup.tokenizer.mask_token().is_none() {
            return Err(setup.tokenizer.nothing_masked());
        }
        settings = decoding(own.decoding, setup)?;
        if file.is_none() {
            only = Some(ReadLine { number: 1, text: prompt.into(), source: Ok(the_one_input(setup, prompt)?) });
        }
        Ok(())
    })?;
    let branch = &mut opened.run.branches[index];
    let model = model_of(branch, settings)?;
    let tokenizer = &model.0.tokenizer;
    let mut reader = LineReader::new(branch.setup(), file.as_ref().map_or("", |file| &file.name));
    let lines = file.iter().flat_map(Inputs::lines).map(|line| reader.read(line)).chain(only);
    let counts = [file.as_ref().map_or(1, Inputs::count), settings.samples.unwrap_or(1)];
    let mut cut = 0;
    answer_all(&model, lines, counts, |line, sample, answer| {
        cut += usize::from(answer.as_ref().is_some_and(|answer| answer.cut));
        let text = answer.as_ref().map(|answer| tokenizer.text(Side::Target, &answer.ids())).unwrap_or_default();
        if output.json {
            output.emit(&fields(line, sample, &text, answer.as_ref(), tokenizer));
        }
        print(output, &text, file.is_none().then_some(prompt), tokenizer);
        !output.is_closed()
    })?;
    reader.finish();
    if cut > 0 && !goes_on_for_ever(tokenizer) && settings.max_tokens.is_none() {
        notice(&format!("{} ran out of room before the closing marker; see --max-tokens", counted(cut, "answer")));
    }
    Ok(exit_status(&opened))
}

/// Or at least for longer than anyone would wait.
fn goes_on_for_ever(tokenizer: &Tokenizer) -> bool {
    matches!(tokenizer.template, Template::Running { .. } | Template::Continuation)
}

/// A model of text needs no input: it can begin by itself.
fn the_one_input(setup: &Setup, input: &str) -> Result<Vec<Id>> {
    if input.trim().is_empty() && !setup.tokenizer.is_text() {
        return Err(Error::new("the input is empty").help("give one with --input TEXT, or many with --inputs FILE"));
    }
    let (source, unknown) = read_input(setup, input)?;
    unknown_notice(&unknown).inspect(|text| notice(text));
    if setup.tokenizer.predicts_masked() && !source.iter().any(|&id| setup.tokenizer.is_mask_token(id)) {
        return Err(setup.tokenizer.nothing_masked());
    }
    Ok(source)
}

fn fields(line: &ReadLine, sample: usize, text: &str, answer: Option<&Generated>, tokenizer: &Tokenizer) -> Value {
    let ids = answer.map(Generated::ids).unwrap_or_default();
    let tokens: Vec<&str> = ids.iter().map(|&id| tokenizer.token(Side::Target, id as usize)).collect();
    let mut fields = json!({
        "input": line.text, "line": line.number, "sample": sample, "text": text, "tokens": tokens, "ids": ids,
        "log_probability": answer.map(|answer| answer.log_probability), "cut": answer.is_some_and(|answer| answer.cut),
    });
    if let Err(why) = &line.source {
        fields["error"] = why.to_string().into();
    }
    fields
}

/// In a file or a pipe an answer is one line. On a terminal, text goes on from its one prompt, with its own lines.
fn print(output: &mut Output, answer: &str, prompt: Option<&str>, tokenizer: &Tokenizer) {
    match prompt.filter(|_| goes_on_for_ever(tokenizer) && std::io::stdout().is_terminal()) {
        Some(prompt) => {
            let gap = if prompt.is_empty() { "" } else { tokenizer.gap(Side::Target) };
            for line in format!("{prompt}{gap}{answer}\n").split('\n') {
                output.say(&line.replace('\t', " "));
            }
        }
        None => output.say_exactly(&answer.replace('\n', "\\n").replace('\t', "\\t")),
    }
}
