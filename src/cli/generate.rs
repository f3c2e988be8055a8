//! `generate`: one answer a line, in the order of the inputs.

use std::io::{IsTerminal, Read};
use std::path::Path;

use serde_json::{Value, json};

use super::Output;
use super::answering::{answer_all, decoding, model_of, read_input, read_lines};
use super::arguments::{Common, Generate};
use super::opening::exit_status;
use super::output::notice;
use crate::error::{Error, Result};
use crate::generate::Generated;
use crate::limits;
use crate::nn::Side;
use crate::run::{History, Setup};
use crate::scenario::read_limited;
use crate::task::unknown_notice;
use crate::text::{self, counted};
use crate::tokens::{Id, Template, Tokenizer};

pub fn run(own: &Generate, common: &Common, output: &mut Output) -> Result<u8> {
    let file = own.inputs.as_deref().map(read_inputs).transpose()?;
    let inputs: Vec<&str> =
        file.as_ref().map_or(vec![own.input.as_deref().unwrap_or_default()], |(_, text)| text.lines().collect());
    let mut sources = Vec::new();
    let mut settings = own.decoding;
    let (mut opened, index) = common.open_at(&own.what, own.step, History::Least, |_, setup| {
        setup.task_for_input()?;
        settings = decoding(own.decoding, setup)?;
        sources = match &file {
            Some((name, _)) => read_lines(setup, name, (1..).zip(inputs.iter().copied())),
            None => vec![Ok(the_one_input(setup, inputs[0])?)],
        };
        Ok(())
    })?;
    let model = model_of(&mut opened.run.branches[index], settings)?;
    let tokenizer = &model.0.tokenizer;
    let mut cut = 0;
    answer_all(&model, &sources, settings.samples.unwrap_or(1), |[input, sample], answer| {
        cut += usize::from(answer.as_ref().is_some_and(|answer| answer.cut));
        let mut fields = json!({"input": inputs[input], "line": input + 1, "sample": sample});
        add_answer(&mut fields, answer.as_ref(), tokenizer);
        if let Err(why) = &sources[input] {
            fields["error"] = why.to_string().into();
        }
        output.emit(&fields);
        print(output, fields["text"].as_str().unwrap_or_default(), file.is_none().then_some(inputs[0]), tokenizer);
        !output.is_closed()
    })?;
    if cut > 0 && !goes_on_for_ever(tokenizer) && settings.max_tokens.is_none() {
        notice(&format!("{} ran out of room before the closing marker; see --max-tokens", counted(cut, "answer")));
    }
    Ok(exit_status(&opened))
}

/// Or at least for longer than anyone would wait.
fn goes_on_for_ever(tokenizer: &Tokenizer) -> bool {
    matches!(tokenizer.template, Template::Running { .. } | Template::Continuation)
}

/// (its name in messages, its text)
fn read_inputs(path: &Path) -> Result<(String, String)> {
    let (name, bytes) = if path == Path::new("-") {
        let mut bytes = Vec::new();
        let read = std::io::stdin().take(limits::DATA_BYTES as u64 + 1).read_to_end(&mut bytes);
        if read.map_err(|cause| Error::new(format!("cannot read standard input: {cause}")))? > limits::DATA_BYTES {
            return Err(Error::new(format!("the input is past the limit of {} MiB", limits::DATA_BYTES / limits::MIB)));
        }
        ("standard input".into(), bytes)
    } else {
        (path.display().to_string(), read_limited(path, limits::DATA_BYTES)?)
    };
    let text = text::decode(&name, &bytes)?;
    if text.is_empty() {
        notice(&format!("{name} is empty, so there is nothing to answer"));
    }
    Ok((name, text))
}

/// A model of text needs no input: it can begin by itself.
fn the_one_input(setup: &Setup, input: &str) -> Result<Vec<Id>> {
    if input.trim().is_empty() && !setup.tokenizer.is_text() {
        return Err(Error::new("the input is empty").help("give one with --input TEXT, or many with --inputs FILE"));
    }
    let (source, unknown) = read_input(setup, input)?;
    unknown_notice(&unknown).inspect(|text| notice(text));
    if setup.tokenizer.fills_gaps() && !source.iter().any(|&id| setup.tokenizer.is_gap(id)) {
        return Err(Error::new("this model continues no text: it fills gaps").help("put [MASK] in the input"));
    }
    Ok(source)
}

fn add_answer(fields: &mut Value, answer: Option<&Generated>, tokenizer: &Tokenizer) {
    let ids = answer.map(|answer| answer.ids()).unwrap_or_default();
    fields["text"] = tokenizer.text(Side::Target, &ids).into();
    fields["tokens"] = ids.iter().map(|&id| tokenizer.token(Side::Target, id as usize)).collect();
    fields["ids"] = ids.into();
    fields["log_probability"] = answer.map(|answer| answer.log_probability).into();
    fields["cut"] = answer.is_some_and(|answer| answer.cut).into();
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
