//! Results, for people and for scripts.

pub mod comparison;
pub mod csv;
pub mod exploration;
pub mod plot;
mod statistics;
pub mod summary;
pub mod table;
