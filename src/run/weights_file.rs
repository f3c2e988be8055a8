//! Weights as a safetensors file, under PyTorch's names.

use std::collections::BTreeMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::error::{Error, Result};
use crate::nn::Tensors;
use crate::tensor::{Matrix, floats_of};

/// What PyTorch's wrappers for several devices and for compiling put in front of every name.
const WRAPPERS: [&str; 2] = ["module.", "_orig_mod."];

pub fn write(tensors: &Tensors, weights: &[f32]) -> Result<Vec<u8>> {
    let named =
        tensors.list.iter().map(|tensor| (tensor.name.as_str(), tensor.shape.clone(), &weights[tensor.param.range()]));
    write_arrays(named)
}

/// Any (name, shape, numbers), as F32.
pub fn write_arrays<'a>(arrays: impl Iterator<Item = (&'a str, Vec<usize>, &'a [f32])>) -> Result<Vec<u8>> {
    let as_bytes = |numbers: &[f32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>();
    let arrays: Vec<_> = arrays.map(|(name, shape, numbers)| (name, shape, as_bytes(numbers))).collect();
    let views =
        arrays.iter().map(|(name, shape, bytes)| Ok((*name, TensorView::new(Dtype::F32, shape.clone(), bytes)?)));
    let file = views.collect::<Result<Vec<_>, _>>().and_then(|views| safetensors::serialize(views, None));
    file.map_err(|cause| Error::failure(format!("cannot write the tensors: {cause}")))
}

pub fn open<'a>(file: &str, bytes: &'a [u8]) -> Result<SafeTensors<'a>> {
    SafeTensors::deserialize(bytes).map_err(|cause| {
        Error::new(format!("{file} is not a whole safetensors file: {cause}"))
            .help("in Python: safetensors.torch.save_file(model.state_dict(), path)")
    })
}

/// Refuses a missing, extra, misshapen or non-finite tensor by name.
pub fn read(file: &str, bytes: &[u8], tensors: &Tensors) -> Result<Matrix> {
    read_where(file, bytes, tensors, f32::is_finite)
}

/// As [`read`], with the caller's test of each number.
pub fn read_where(file: &str, bytes: &[u8], tensors: &Tensors, allowed: fn(f32) -> bool) -> Result<Matrix> {
    let mut found = BTreeMap::new();
    for (full_name, view) in open(file, bytes)?.tensors() {
        let mut name = full_name.as_str();
        while let Some(rest) = WRAPPERS.iter().find_map(|wrapper| name.strip_prefix(wrapper)) {
            name = rest;
        }
        if found.insert(name.to_string(), view).is_some() {
            return Err(Error::new(format!("{file} holds the tensor `{name}` twice")));
        }
    }
    let mut weights = tensors.zeros();
    for tensor in &tensors.list {
        let name = &tensor.name;
        let Some(view) = found.remove(name) else {
            let strangers = found.keys().filter(|other| tensors.list.iter().all(|known| known.name != **other));
            return Err(
                Error::new(format!("{file} has no tensor `{name}`, which this model needs")).suggest(name, strangers)
            );
        };
        if view.shape() != tensor.shape {
            return Err(Error::new(format!(
                "in {file}, `{name}` is {:?}, but this model needs {:?}",
                view.shape(),
                tensor.shape
            )));
        }
        let values = floats_of(&view).ok_or_else(|| {
            Error::new(format!("in {file}, `{name}` is {:?}", view.dtype())).help("save it as F16, BF16, F32 or F64")
        })?;
        if !values.iter().all(|value| allowed(*value)) {
            return Err(Error::new(format!("in {file}, `{name}` holds a number that is not finite")));
        }
        weights.data_mut()[tensor.param.range()].copy_from_slice(&values);
    }
    match found.keys().next() {
        Some(extra) => Err(Error::new(format!("{file} has a tensor `{extra}`, which this model has no place for"))),
        None => Ok(weights),
    }
}
