//! Starting weights from a safetensors file.

use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::common::{Done, Folder};
use crate::support::floats;

/// Inspects a reference case with its weights written again. `rename` gives each tensor's new names.
fn inspect(dtype: Dtype, encode: fn(f32) -> Vec<u8>, rename: impl Fn(&str) -> Vec<String>) -> Done {
    let folder = Folder::copy_of("tests/reference/cases/bahdanau");
    let (original, mut tensors) = (folder.read("weights.safetensors"), Vec::new());
    for (name, view) in SafeTensors::deserialize(&original).unwrap().tensors() {
        // In 32nds, so that every type holds them exactly.
        let bytes: Vec<u8> = floats(view.data()).into_iter().flat_map(|x| encode((x * 32.0).round() / 32.0)).collect();
        tensors.extend(rename(&name).into_iter().map(|name| (name, view.shape().to_vec(), bytes.clone())));
    }
    let views =
        tensors.iter().map(|(name, shape, bytes)| (name, TensorView::new(dtype, shape.clone(), bytes).unwrap()));
    folder.write("weights.safetensors", safetensors::serialize(views, None).unwrap());
    folder.run("inspect scenario.yaml --step 0 --json")
}

fn as_f32(number: f32) -> Vec<u8> {
    number.to_le_bytes().into()
}

fn same(name: &str) -> Vec<String> {
    vec![name.into()]
}

#[test]
fn every_type_and_wrapper_reads_alike() {
    let wanted = inspect(Dtype::F32, as_f32, same).ok().stdout;
    for found in [
        inspect(Dtype::F16, |x| f16::from_f32(x).to_le_bytes().into(), same),
        inspect(Dtype::BF16, |x| bf16::from_f32(x).to_le_bytes().into(), same),
        inspect(Dtype::F64, |x| f64::from(x).to_le_bytes().into(), same),
        inspect(Dtype::F32, as_f32, |name| vec![format!("module.{name}")]),
        inspect(Dtype::F32, as_f32, |name| vec![format!("_orig_mod.module.{name}")]),
    ] {
        assert_eq!(found.ok().stdout, wanted);
    }
}

#[test]
fn a_wrong_tensor_is_refused_by_name() {
    let with_bias_as = |names: &[&str]| {
        let renamed = || names.iter().map(|name| name.to_string()).collect();
        inspect(Dtype::F32, as_f32, |name| if name == "output.bias" { renamed() } else { same(name) })
    };
    with_bias_as(&[]).refused(&["no tensor `output.bias`"]);
    with_bias_as(&["output.bias", "spare"]).refused(&["`spare`", "no place"]);
    with_bias_as(&["output.bias", "module.output.bias"]).refused(&["`output.bias` twice"]);
    inspect(Dtype::F32, |_| as_f32(f32::NAN), same).refused(&["embedding.weight`", "not finite"]);
    inspect(Dtype::F64, |_| 1e300_f64.to_le_bytes().into(), same).refused(&["not finite"]);
    inspect(Dtype::I32, as_f32, same).refused(&["I32", "F16, BF16, F32 or F64"]);
}
