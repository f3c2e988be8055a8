//! The built program, run as a user runs it. One module a behaviour.

#[path = "../common/mod.rs"]
mod common;
mod support;

mod adapters;
mod chats;
mod classifiers;
mod course;
mod damaged_runs;
mod data_files;
mod downloads;
mod exercises;
mod explaining;
mod exports;
mod figures;
mod format_1;
mod format_2;
mod format_3;
mod generating;
mod heavy;
mod homework;
mod inputs;
mod keeping;
mod layers;
mod limits;
#[cfg(unix)]
mod manual;
mod measures;
mod misread;
mod mutations;
mod papers;
mod pretrained;
#[cfg(unix)]
mod process;
mod published_data;
mod pytorch;
mod recordings;
mod running_text;
mod saved_models;
mod saved_runs;
mod scenario_files;
mod schema;
mod studies;
mod tasks;
#[cfg(unix)]
mod terminal;
mod test_sets;
mod training;
mod usage;
mod variants_and_toy_tasks;
mod verify;
mod vocabularies;
mod weights;
mod writing;
