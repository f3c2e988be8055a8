//! A folder's safetensors files, mapped, and each of their tensors put in its place in the model.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use safetensors::tensor::TensorInfo;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

use super::blueprint::Blueprint;
use super::settings::read_json;
use crate::error::{Error, Result};
use crate::limits;
use crate::nn::{Tensor, Tensors};
use crate::tensor::{MappedFile, Param, Precision, Runs, StoredMatrix, StoredWeights};
use crate::text::bytes;

pub const ONE_FILE: &str = "model.safetensors";
pub const INDEX: &str = "model.safetensors.index.json";
/// What the classes of transformers and PyTorch's wrappers put before every name.
const PREFIXES: [&str; 9] = [
    "base_model.model.",
    "_orig_mod.",
    "module.",
    "distilbert.",
    "transformer.",
    "model.",
    "bert.",
    "roberta.",
    "gpt_neox.",
];

/// The names of the files that a folder's weights are in.
pub fn file_names(folder: &Path) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct ShardIndex {
        weight_map: BTreeMap<String, String>,
    }
    if folder.join(ONE_FILE).is_file() {
        return Ok(vec![ONE_FILE.into()]);
    }
    if !folder.join(INDEX).is_file() {
        return Err(no_safetensors(&folder.display().to_string()));
    }
    let names: BTreeSet<String> = read_json::<ShardIndex>(&folder.join(INDEX))?.weight_map.into_values().collect();
    match names.iter().find(|name| !is_plain_name(name)) {
        Some(name) => Err(Error::new(format!("{INDEX} names `{name}`, which is not a file beside it"))),
        None => Ok(names.into_iter().collect()),
    }
}

/// One that cannot lead out of its folder.
pub fn is_plain_name(name: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    !name.is_empty() && !name.starts_with('.') && name.chars().all(is_plain)
}

pub fn no_safetensors(model: &str) -> Error {
    Error::new(format!("{model} has no {ONE_FILE}, and no shards of one"))
        .help("a pickle such as pytorch_model.bin is never read: save the model again as safetensors")
}

pub fn check_size(model: &str, size: u64) -> Result<()> {
    if size <= limits::MEMORY_BYTES {
        return Ok(());
    }
    let [size, limit] = [size, limits::MEMORY_BYTES].map(|count| bytes(count as usize));
    Err(Error::new(format!("the weights of {model} take {size}, and the memory limit is {limit}")))
}

/// A tensor in a file.
#[derive(Clone)]
struct FileTensor {
    file: Arc<MappedFile>,
    /// Of the file's numbers.
    start: usize,
    info: TensorInfo,
}

#[derive(Clone)]
pub struct WeightFiles {
    folder: String,
    /// By their names without any prefix.
    entries: HashMap<String, FileTensor>,
    files: Vec<Arc<MappedFile>>,
}

impl WeightFiles {
    pub fn open(folder: &Path) -> Result<Self> {
        Self::of_files(folder, &file_names(folder)?)
    }

    pub fn of_files(folder: &Path, names: &[String]) -> Result<Self> {
        let mut entries = HashMap::new();
        let mut files = Vec::new();
        let mut size = 0;
        for path in names.iter().map(|name| folder.join(name)) {
            let unreadable = |cause| Error::new(format!("cannot read {}: {cause}", path.display()));
            let file = Arc::new(MappedFile::open(&path).map_err(unreadable)?);
            files.push(file.clone());
            size += file.len() as u64;
            check_size(&folder.display().to_string(), size)?;
            let (header, listed) = SafeTensors::read_metadata(&file).map_err(|cause| {
                let help = "it may be cut short, or be only Git LFS's pointer: delete it, and get it again";
                Error::new(format!("{} is damaged: {cause}", path.display())).help(help)
            })?;
            for (name, info) in listed.tensors() {
                let name = PREFIXES.iter().fold(name.as_str(), |name, prefix| name.trim_start_matches(prefix));
                // The first BERTs have TensorFlow's names for these.
                let name =
                    name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias");
                entries.insert(
                    name,
                    FileTensor { file: file.clone(), start: size_of::<u64>() + header, info: info.clone() },
                );
            }
        }
        Ok(Self { folder: folder.display().to_string(), entries, files })
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.entries.keys()
    }

    /// The other's tensors take the place of any with the same names.
    pub fn with(mut self, other: &Self) -> Self {
        self.entries.extend(other.entries.clone());
        self.files.extend(other.files.iter().cloned());
        self
    }

    /// A matrix by its name in the file, row after row.
    pub fn numbers(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let entry = self.entries.get(name).ok_or_else(|| self.missing(name))?;
        Ok(self.matrix(name, entry, shape, false)?.numbers())
    }

    fn missing(&self, name: &str) -> Error {
        Error::new(format!("the weights in {} have no tensor `{name}`", self.folder))
    }

    pub fn rows_of(&self, own_name: &str, blueprint: &Blueprint) -> Result<usize> {
        let (name, entry) = self.find(own_name, blueprint)?[0];
        let rows = entry.info.shape.first().copied().filter(|rows| (1..=limits::VOCABULARY).contains(rows));
        rows.ok_or_else(|| Error::new(format!("in {}, the tensor `{name}` is {:?}", self.folder, entry.info.shape)))
    }

    /// The file's name for the layer that this weight is, or is the start of.
    pub fn layer_name(&self, weight: Param, tensors: &Tensors, blueprint: &Blueprint) -> Result<String> {
        let tensor = tensors
            .frozen
            .iter()
            .find(|tensor| tensor.param.range().contains(&weight.offset))
            .expect("it is the model's");
        let parts = self.find(&tensor.name, blueprint)?;
        let starts = heights(tensor, parts.len(), blueprint)
            .into_iter()
            .scan(tensor.param.offset, |next, rows| Some(std::mem::replace(next, *next + rows * weight.cols)));
        let part = starts.take_while(|start| *start <= weight.offset).count() - 1;
        Ok(parts[part].0.trim_end_matches(".weight").into())
    }

    pub fn has(&self, own_name: &str, blueprint: &Blueprint) -> bool {
        self.find(own_name, blueprint).is_ok()
    }

    /// A tensor of the file whose name starts with one of these.
    pub fn any_of(&self, starts: &[&str]) -> Option<&String> {
        self.entries.keys().filter(|name| starts.iter().any(|start| name.starts_with(start))).max()
    }

    /// The tensors that stack up to one of the model's, each with its name.
    fn find(&self, own_name: &str, blueprint: &Blueprint) -> Result<Vec<(&String, &FileTensor)>> {
        let layer = own_name.split('.').find(|part| part.parse::<usize>().is_ok()).unwrap_or("N");
        let numbered = |pattern: &str| pattern.replace(".N.", &format!(".{layer}."));
        let split = |(own, theirs): &(&str, &str)| Some((numbered(theirs), own_name.strip_prefix(&numbered(own))?));
        let (theirs, ending) = blueprint.names().find_map(split).expect("a family names all its tensors");
        let one = |choices: &str| {
            let mut names = choices.split('|').map(|start| format!("{start}{ending}"));
            let first = names.clone().next().unwrap_or_default();
            names.find_map(|name| self.entries.get_key_value(&name)).ok_or_else(|| self.missing(&first))
        };
        theirs.split('+').map(one).collect()
    }

    pub fn arrange(&self, tensors: &Tensors, blueprint: &Blueprint) -> Result<StoredWeights> {
        let mut weights = StoredWeights { files: self.files.clone(), ..StoredWeights::default() };
        for tensor in &tensors.frozen {
            // Tied weights are saved once, under either name.
            let is_tied = blueprint.config.tie_embeddings && tensor.name.ends_with("_embedding.weight");
            let under_other_name = |error| self.find("output.weight", blueprint).ok().filter(|_| is_tied).ok_or(error);
            let parts = self.find(&tensor.name, blueprint).or_else(under_other_name)?;
            let mut offset = tensor.param.offset;
            for (&(name, entry), rows) in parts.iter().zip(heights(tensor, parts.len(), blueprint)) {
                let shape = [&[rows], &tensor.shape[1..]].concat();
                for matrix in self.pieces(&tensor.name, (name, entry), &shape, blueprint)? {
                    let count = matrix.outputs * matrix.inputs;
                    if tensor.shape.len() == 1 {
                        weights.vectors.push((offset, vector(&tensor.name, &matrix, blueprint)));
                    } else {
                        weights.matrices.push((offset, matrix));
                    }
                    offset += count;
                }
            }
        }
        Ok(weights)
    }

    /// One tensor of the file as the matrices that stack up to it, in this model's order of rows.
    fn pieces(
        &self,
        own_name: &str,
        (name, entry): (&str, &FileTensor),
        shape: &[usize],
        blueprint: &Blueprint,
    ) -> Result<Vec<StoredMatrix>> {
        if own_name.starts_with("output.") && blueprint.labels.as_ref().is_some_and(|labels| labels.is_one_score) {
            let own = self.matrix(name, entry, &[&[1], &shape[1..]].concat(), false)?;
            let zeros =
                StoredMatrix::of_numbers(&[vec![0.0; own.inputs], own.numbers()].concat(), shape[shape.len() - 1]);
            return Ok(vec![zeros.map_err(|cause| Error::failure(cause.to_string()))?]);
        }
        let is_transposed = blueprint.files.is_transposed && own_name.contains(".layers.") && shape.len() == 2;
        let whole = self.matrix(name, entry, shape, is_transposed)?;
        if !(blueprint.files.interleaves_qkv && own_name.ends_with("in_proj_weight")) {
            return Ok(vec![whole]);
        }
        let len = blueprint.config.d_k();
        let of_role = |role: usize| StoredMatrix {
            start: whole.start + role * len * whole.stride * whole.precision.bytes(),
            outputs: whole.outputs / 3,
            runs: Some(Runs { len, pitch: 3 * len, skipped: 0 }),
            ..whole.clone()
        };
        Ok((0..3).map(of_role).collect())
    }

    /// A vector is a matrix of one line.
    fn matrix(&self, name: &str, entry: &FileTensor, shape: &[usize], is_transposed: bool) -> Result<StoredMatrix> {
        let FileTensor { file, start, info } = entry;
        let refusal = |what: String| Error::new(format!("in {}, the tensor `{name}` is {what}", self.folder));
        let precision = match info.dtype {
            Dtype::F32 => Precision::F32,
            Dtype::F16 => Precision::F16,
            Dtype::BF16 => Precision::Bf16,
            other => return Err(refusal(format!("{other:?}")).help("only F32, F16 and BF16 are read")),
        };
        let wanted: Vec<usize> = if is_transposed { shape.iter().rev().copied().collect() } else { shape.into() };
        if info.shape != wanted {
            return Err(refusal(format!("{:?}, but config.json makes it {wanted:?}", info.shape)));
        }
        let [outputs, inputs] = if let [outputs, inputs] = *shape { [outputs, inputs] } else { [1, shape[0]] };
        let start = start + info.data_offsets.0;
        Ok(StoredMatrix {
            file: file.clone(),
            start,
            precision,
            outputs,
            inputs,
            is_transposed,
            stride: wanted[wanted.len() - 1],
            runs: None,
        })
    }
}

/// How many of a tensor's rows each of its parts has. Three parts are W_Q, W_K and W_V.
fn heights(tensor: &Tensor, parts: usize, Blueprint { config, .. }: &Blueprint) -> Vec<usize> {
    if parts == 1 {
        return vec![tensor.shape[0]];
    }
    vec![config.heads * config.d_k(), config.kv_heads() * config.d_k(), config.kv_heads() * config.d_v()]
}

fn vector(own_name: &str, stored: &StoredMatrix, blueprint: &Blueprint) -> Vec<f32> {
    let numbers = stored.numbers();
    if blueprint.files.interleaves_qkv && own_name.ends_with("in_proj_bias") {
        return interleaved_rows(numbers.len(), blueprint.config.d_k()).map(|row| numbers[row]).collect();
    }
    let is_gain = blueprint.files.gains_start_at_one && own_name.contains("norm");
    if is_gain { numbers.iter().map(|number| 1.0 + number).collect() } else { numbers }
}

/// Where each row of [W_Q; W_K; W_V] lies in a file that has [heads, 3, d_k] rows.
pub fn interleaved_rows(rows: usize, d_k: usize) -> impl Iterator<Item = usize> {
    (0..3).flat_map(move |role| (0..rows / 3).map(move |row| (row / d_k * 3 + role) * d_k + row % d_k))
}
