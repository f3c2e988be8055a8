//! Builds tasks, and reads each data set only once however many variants and seeds use it.

use std::sync::Arc;

use super::corpus::Corpus;
use super::{Task, generated, running, split};
use crate::error::Result;
use crate::scenario::{Files, Probe, TaskSpec};

/// All that a task's data depends on.
#[derive(Clone, PartialEq)]
struct Data {
    spec: TaskSpec,
    /// Both sides share one vocabulary.
    joined: bool,
}

#[derive(Default)]
pub struct TaskBuilder {
    corpora: Vec<(Data, Arc<Corpus>)>,
    /// By data and seed.
    tasks: Vec<(Data, u64, Arc<Task>)>,
}

impl TaskBuilder {
    /// With `joined`, both sides share one vocabulary. Errors carry their key under `task`.
    pub fn build(
        &mut self,
        spec: &TaskSpec,
        joined: bool,
        seed: u64,
        probes: &[Probe],
        files: &mut Files,
    ) -> Result<Arc<Task>> {
        let data = Data { spec: spec.clone(), joined };
        if let Some((.., task)) = self.tasks.iter().find(|(known, own_seed, _)| *known == data && *own_seed == seed) {
            return Ok(task.clone());
        }
        let task = Arc::new(self.make(&data, seed, probes, files).map_err(|error| error.under("task"))?);
        self.tasks.push((data, seed, task.clone()));
        Ok(task)
    }

    fn make(&mut self, data: &Data, seed: u64, probes: &[Probe], files: &mut Files) -> Result<Task> {
        let (TaskSpec::Pairs(pairs) | TaskSpec::Text(pairs)) = &data.spec else {
            return generated::task(&data.spec, data.joined, seed, probes);
        };
        let task = |corpus| match pairs.block {
            Some(block) => running::task(corpus, block, pairs.valid, seed),
            None => split::task(corpus, pairs.valid, seed),
        };
        if let Some((_, corpus)) = self.corpora.iter().find(|(known, _)| known == data) {
            return task(corpus.clone());
        }
        let is_text = matches!(data.spec, TaskSpec::Text(_));
        let corpus = Arc::new(Corpus::read(pairs, is_text, data.joined, files)?);
        self.corpora.push((data.clone(), corpus.clone()));
        task(corpus)
    }
}
