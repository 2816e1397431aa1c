//! From arguments to a scenario.

pub mod algorithms;
pub mod choice;
pub mod faults;
pub mod flags;
pub mod numbers;
pub mod processes;
pub mod time;
pub mod values;
