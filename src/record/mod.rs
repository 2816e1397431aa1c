//! A run after the fact: in words, as data, as a trace, and in pictures.

pub(crate) mod json;
pub(crate) mod story;
pub(crate) mod trace;
pub(crate) mod view;
