//! The built-in algorithms, one to a file. They see only what a user's protocol sees.

pub mod agreement;
pub mod election;
pub mod mutex;
pub mod store;
mod tree;
