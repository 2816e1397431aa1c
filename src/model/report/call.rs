//! One operation of a store's client, and what came of it.

use crate::protocol::{Answer, Id, Operation, Request};

/// One operation in the [history](super::Report::history) of a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub(crate) request: Request,
    pub(crate) process: Id,
    pub(crate) called: u64,
    pub(crate) returned: Option<u64>,
    pub(crate) answer: Option<Answer>,
    pub(crate) is_blamed: bool,
}

impl Call {
    /// Who made it. Clients are counted from 1.
    pub fn client(&self) -> u32 {
        self.request.client
    }

    /// The process that it was handed to.
    pub fn process(&self) -> Id {
        self.process
    }

    /// What was to be done.
    pub fn operation(&self) -> Operation {
        self.request.operation
    }

    /// The round in which the process got it.
    pub fn called(&self) -> u64 {
        self.called
    }

    /// The round in which it succeeded or was refused. With `None`, the client never learned
    /// whether it took effect.
    pub fn returned(&self) -> Option<u64> {
        self.returned
    }

    /// Its result, if it succeeded.
    pub fn answer(&self) -> Option<Answer> {
        self.answer
    }

    /// Whether the process said that it would have no effect.
    pub fn is_refused(&self) -> bool {
        self.returned.is_some() && self.answer.is_none()
    }

    /// Whether it is one of the few operations that show the run's failure.
    pub fn is_blamed(&self) -> bool {
        self.is_blamed
    }

    /// As `--json` names it.
    pub(crate) fn outcome(&self) -> &'static str {
        match (self.returned, self.answer) {
            (None, _) => "unknown",
            (_, None) => "refused",
            _ => "ok",
        }
    }
}
