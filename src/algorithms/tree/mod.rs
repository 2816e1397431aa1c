//! Spanning trees.

mod ghs;

pub use ghs::Ghs;
