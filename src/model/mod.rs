//! A run as data: what goes in, what happens, how that is judged, and what comes out.

pub(crate) mod event;
pub(crate) mod judge;
pub(crate) mod plan;
pub(crate) mod report;
pub(crate) mod scenario;
