//! Results, for people and for scripts.

pub mod comparison;
pub mod exploration;
mod outages;
pub mod plot;
pub mod records;
mod statistics;
pub mod summary;
pub mod table;
