//! English for the facts that the folders below give. Only their errors come with words of their own.

pub mod examples;
mod findings;
mod head;
mod measures;
mod model;
pub mod phases;
