//! Who chooses the next step: an engine, or else a person, a trace or a test.

pub(crate) mod engine;
pub(crate) mod execution;
pub(crate) mod stepper;
