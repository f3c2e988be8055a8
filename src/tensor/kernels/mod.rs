//! The tuned loops. Everything that knows about a processor is in this folder.

#[macro_use]
pub mod lanes;
pub mod product;
pub mod rows;
pub mod transpose;
pub mod update;
