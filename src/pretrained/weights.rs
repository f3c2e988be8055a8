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
use crate::tensor::{MappedFile, Precision, StoredMatrix, StoredWeights};
use crate::text::bytes;

pub const ONE_FILE: &str = "model.safetensors";
pub const INDEX: &str = "model.safetensors.index.json";
/// What the classes of transformers and PyTorch's wrappers put before every name.
const PREFIXES: [&str; 5] = ["_orig_mod.", "module.", "transformer.", "model.", "bert."];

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
struct FileTensor {
    file: Arc<MappedFile>,
    /// Of the file's numbers.
    start: usize,
    info: TensorInfo,
}

pub struct WeightFiles {
    folder: String,
    /// By their names without any prefix.
    entries: HashMap<String, FileTensor>,
    files: Vec<Arc<MappedFile>>,
}

impl WeightFiles {
    pub fn open(folder: &Path) -> Result<Self> {
        let mut entries = HashMap::new();
        let mut files = Vec::new();
        let mut size = 0;
        for path in file_names(folder)?.iter().map(|name| folder.join(name)) {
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
        let (theirs, ending) = blueprint.names.iter().find_map(split).expect("a family names all its tensors");
        let one = |choices: &str| {
            let mut names = choices.split('|').map(|start| format!("{start}{ending}"));
            let first = names.clone().next().unwrap_or_default();
            let missing = || Error::new(format!("the weights in {} have no tensor `{first}`", self.folder));
            names.find_map(|name| self.entries.get_key_value(&name)).ok_or_else(missing)
        };
        theirs.split('+').map(one).collect()
    }

    pub fn arrange(&self, tensors: &Tensors, blueprint: &Blueprint) -> Result<StoredWeights> {
        let mut weights = StoredWeights { files: self.files.clone(), ..StoredWeights::default() };
        for tensor in &tensors.list {
            // Tied weights are saved once, under either name.
            let is_tied = blueprint.config.tie_embeddings && tensor.name.ends_with("_embedding.weight");
            let under_other_name = |error| self.find("output.weight", blueprint).ok().filter(|_| is_tied).ok_or(error);
            let parts = self.find(&tensor.name, blueprint).or_else(under_other_name)?;
            let mut offset = tensor.param.offset;
            for (&(name, entry), rows) in parts.iter().zip(heights(tensor, parts.len(), blueprint)) {
                let is_transposed =
                    blueprint.is_transposed && tensor.name.contains(".layers.") && tensor.shape.len() == 2;
                let matrix = self.matrix(name, entry, &[&[rows], &tensor.shape[1..]].concat(), is_transposed)?;
                let count = matrix.outputs * matrix.inputs;
                if tensor.shape.len() == 1 {
                    weights.vectors.push((offset, matrix.numbers()));
                } else {
                    weights.matrices.push((offset, matrix));
                }
                offset += count;
            }
        }
        Ok(weights)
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
