//! A `.npy` or `.npz` file by itself, as a log of one step.

use serde_json::value::to_raw_value;

use super::arrays::{Arrays, names_in};
use super::log::{Entry, Log};
use crate::error::{Error, Result};
use crate::scenario::Shelved;

const VECTORS: [&str; 3] = ["queries", "keys", "values"];

/// Each grid of floats is an attention. Arrays that are named as a log's fields go with it.
pub fn log_of(shelved: &Shelved) -> Result<Log> {
    let file = &shelved.main;
    let mut arrays = Arrays::on(shelved);
    let names = names_in(file, arrays.file(file)?)?;
    let named = |name: &str| names.iter().any(|own| own == name).then(|| format!("{file}#{name}"));
    let mut entries = Vec::from_iter(names.is_empty().then(|| Entry::of_weights("attention", file.clone())));
    for name in names.iter().filter(|name| !VECTORS.contains(&name.as_str())) {
        let reference = format!("{file}#{name}");
        if arrays.with_npy(&reference, |npy| Ok(npy.is_grid()))? {
            entries.push(Entry::of_weights(name, reference));
        }
    }
    match &mut entries[..] {
        [] => return Err(Error::new(format!("{file} holds no array of floats with two axes or more")).list(&names)),
        [only] => [only.queries, only.keys, only.values] = VECTORS.map(named),
        _ => {}
    }
    let mut log = Log::default();
    for mut entry in entries {
        let fields = [
            ("tokens", &mut entry.tokens),
            ("query_tokens", &mut entry.query_tokens),
            ("key_tokens", &mut entry.key_tokens),
        ];
        for (name, field) in fields {
            let strings = named(name).map(|reference| arrays.with_npy(&reference, |npy| npy.strings())).transpose()?;
            *field = strings.and_then(|strings| to_raw_value(&strings).ok());
        }
        log.add(entry).map_err(Error::new)?;
    }
    Ok(log)
}
