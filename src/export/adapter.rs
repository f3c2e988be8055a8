//! An adapter as the folder that PEFT loads.

use std::io::Write;
use std::path::Path;

use crate::error::{Error, Result};
use crate::pretrained::adapter::{CONFIG, WEIGHTS};
use crate::run::{Branch, Setup, atomic, weights_file};

/// Refuses a folder in which it would replace or hide a model.
pub fn check(setup: &Setup, folder: &Path) -> Result<()> {
    if setup.timeline.adapter().is_none() {
        return Err(Error::new("this run trains no adapter").help("`lora: {rank: 8}` on a pretrained model makes one"));
    }
    if folder.is_file() {
        return Err(Error::new(format!("{} is a file, and an adapter is a folder", folder.display())));
    }
    if folder.join("config.json").exists() {
        return Err(
            Error::new(format!("{} holds a model", folder.display())).help("give the adapter a folder of its own")
        );
    }
    Ok(())
}

/// At the branch's step.
pub fn write(branch: &mut Branch, folder: &Path) -> Result<()> {
    let setup = branch.setup().clone();
    check(&setup, folder)?;
    let adapter = setup.timeline.adapter().expect("just checked");
    let arrays = adapter.arrays(&setup.model.tensors, branch.checkpoint().weights.learned.data());
    let bytes = weights_file::write_arrays(
        arrays.iter().map(|(name, shape, numbers)| (name.as_str(), shape.clone(), &numbers[..])),
    )?;
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::new(format!("cannot make {}: {cause}", folder.display())))?;
    atomic::write(&folder.join(WEIGHTS), |file| file.write_all(&bytes))?;
    atomic::write(&folder.join(CONFIG), |file| file.write_all(adapter.config_text().as_bytes()))
}
