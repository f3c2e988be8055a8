//! The keys of `kind: worked`.

use crate::error::{Error, Result, require};
use crate::limits;
use crate::nn::{Score, TypedMatrix, WorkedConfig};
use crate::scenario::{IdleKey, idle};

/// One of the numbers of [`WorkedConfig::matrices`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TypedNumber {
    pub matrix: usize,
    pub row: usize,
    pub column: usize,
}

impl WorkedConfig {
    /// Every matrix under its key, with the identity written out.
    pub fn matrices(&self) -> Vec<(&'static str, TypedMatrix)> {
        let mut all = vec![("inputs", self.inputs.clone())];
        if let Some(memory) = &self.memory {
            all.push(("memory", memory.clone()));
        }
        let widths = [self.inputs[0].len(), self.memory()[0].len(), self.memory()[0].len()];
        for ((key, typed), width) in self.projections().into_iter().zip(widths) {
            all.push((key, typed.cloned().unwrap_or_else(|| identity(width))));
        }
        if let (Some(v), Score::Additive) = (&self.v, self.score()) {
            all.push(("v", vec![v.clone()]));
        }
        all
    }

    pub fn get(&self, TypedNumber { matrix, row, column }: TypedNumber) -> Option<f32> {
        self.matrices().get(matrix)?.1.get(row)?.get(column).copied()
    }

    /// Returns the setting that does the same. It names only that number where it can, since a saved run keeps every one.
    pub fn set(&mut self, TypedNumber { matrix, row, column }: TypedNumber, value: f32) -> Option<String> {
        let (key, mut rows) = self.matrices().into_iter().nth(matrix)?;
        *rows.get_mut(row)?.get_mut(column)? = value;
        let left_out = self.projections().contains(&(key, None));
        match key {
            "inputs" => self.inputs.clone_from(&rows),
            "v" => self.v = rows.first().cloned(),
            "memory" => self.memory = Some(rows.clone()),
            "w_query" => self.w_query = Some(rows.clone()),
            "w_key" => self.w_key = Some(rows.clone()),
            _ => self.w_value = Some(rows.clone()),
        }
        Some(match key {
            "v" => format!("model.v.{column}={value}"),
            _ if left_out => format!("model.{key}={rows:?}"),
            _ => format!("model.{key}.{row}.{column}={value}"),
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        let input_width = columns("inputs", &self.inputs)?;
        let memory_width = columns("memory", self.memory())?;
        let projected = |key: &str, matrix: &Option<TypedMatrix>, from: usize| {
            let Some(matrix) = matrix else { return Ok(from) };
            require(matrix.len() == from, key, || {
                format!("has {} rows, but multiplies rows of {from} numbers", matrix.len())
            })?;
            columns(key, matrix)
        };
        let q = projected("w_query", &self.w_query, input_width)?;
        let k = projected("w_key", &self.w_key, memory_width)?;
        projected("w_value", &self.w_value, memory_width)?;
        require(q == k, "w_key", || {
            format!("keys are {k} wide and queries {q}; w_query and w_key must make them equal")
        })?;
        let labelled =
            [("tokens", &self.tokens, self.inputs.len()), ("memory_tokens", &self.memory_tokens, self.memory().len())];
        for (key, labels, rows) in labelled {
            let count = labels.as_ref().map_or(rows, Vec::len);
            require(count == rows, key, || format!("has {count} labels for {rows} rows"))?;
        }
        match self.score() {
            Score::Dot | Score::ScaledDot => Ok(()),
            Score::Additive => require(self.v.as_ref().is_some_and(|v| v.len() == q), "v", || {
                format!("the additive score needs `v`, a list of {q} numbers")
            }),
            other => Err(Error::at("score", format!("a worked example has no `{other}` score"))
                .help("use scaled_dot, dot or additive")),
        }
    }

    pub(super) fn idle_keys(&self) -> Vec<IdleKey> {
        idle([(self.score() != Score::Additive, "model.v", "only the additive score uses it")])
    }
}

/// The width of a typed matrix.
fn columns(key: &str, rows: &[Vec<f32>]) -> Result<usize> {
    let width = rows.first().map_or(0, Vec::len);
    require(width > 0, key, || "is empty; give a list of rows, such as [[1, 0], [0, 1]]".into())?;
    require(rows.len().max(width) <= limits::TOKENS, key, || {
        format!("is {} × {width}, and the limit is {} each way", rows.len(), limits::TOKENS)
    })?;
    for (index, row) in rows.iter().enumerate() {
        require(row.len() == width, &format!("{key}.{index}"), || {
            format!("has {} numbers, but the first row has {width}", row.len())
        })?;
    }
    Ok(width)
}

fn identity(size: usize) -> TypedMatrix {
    (0..size).map(|row| (0..size).map(|column| f32::from(row == column)).collect()).collect()
}
