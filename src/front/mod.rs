//! How protocols, networks and programs come in.

pub(crate) mod catalog;
#[cfg(feature = "files")]
pub mod files;
pub(crate) mod live;
pub(crate) mod wire;
