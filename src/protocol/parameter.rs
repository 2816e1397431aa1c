//! A protocol's own options.

use std::ops::RangeInclusive;

/// An option of one protocol: a switch or a number.
///
/// The protocol lists it in its [`Features`](super::Features), and reads it from the [`Context`](super::Context).
/// A [`Scenario`](crate::Scenario) sets it, a trace records it, and on the command line it is a flag.
///
/// ```
/// # use ringleader::{Features, Parameter};
/// const RETRIES: Parameter = Parameter::number("retries", "K", 0..=9, "How often to ask again");
/// const FEATURES: Features = Features::NONE.parameters(&[RETRIES]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    /// For a number: what the help calls it, and the least and the most that it may be.
    pub(crate) number: Option<(&'static str, u64, u64)>,
}

impl Parameter {
    /// One that is off unless [enabled](crate::Scenario::enable). The name is that of its flag,
    /// such as `"pre-vote"`.
    pub const fn switch(name: &'static str, help: &'static str) -> Self {
        Self { name, help, number: None }
    }

    /// One that may be [set](crate::Scenario::parameter) within `range`. The help calls it `placeholder`.
    pub const fn number(
        name: &'static str,
        placeholder: &'static str,
        range: RangeInclusive<u64>,
        help: &'static str,
    ) -> Self {
        Self { name, help, number: Some((placeholder, *range.start(), *range.end())) }
    }
}

/// What a scenario gives a parameter, as a trace stores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
pub(crate) enum Argument {
    Switch(bool),
    Number(u64),
}
