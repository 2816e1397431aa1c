//! A candidate as client-go's `tools/leaderelection` has it. The store is that of any lease.
//!
//! It is one loop, with one request under way at a time. Each attempt reads the record, and then
//! swaps if the record is empty, has expired, or names the candidate itself.

use std::collections::BTreeMap;

use super::LeaseMessage::{self, Conflict, Read, Swap, Swapped, Value};
use super::{DEADLINE, LEASE, Lease, Leasing, RETRY, Tenure, Timer, length};
use crate::protocol::{Argument, Context, Mark, Output, Parameter};

const SECOND: (Parameter, u64) = (Lease::SECOND, 2);

/// Where the loop stands.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(super) struct Elector {
    request: Option<Request>,
    /// Whether a renewal has been attempted and has not yet succeeded, so that its deadline runs.
    is_renewing: bool,
    /// Whether the time for the next attempt has come during this one.
    is_overdue: bool,
}

#[derive(Clone, Copy, Debug, Hash)]
enum Request {
    /// An attempt reads its clock before it reads the record.
    Read {
        had_expired: bool,
    },
    Swap,
    /// A holder first tries the version that it saw last, without a read.
    HopefulSwap,
}

impl Lease {
    /// The candidates follow the loop of Kubernetes' client-go. A leader's deadline starts only with
    /// its next attempt to renew, which is R rounds after the last answer came. So it leads for up to
    /// R rounds and an answer's delay longer than by the plain rules.
    pub const KUBERNETES: Parameter =
        Parameter::switch("kubernetes", "Follow the loop of Kubernetes' client-go");

    /// With [`KUBERNETES`](Self::KUBERNETES), how many rounds make a second. The record holds the
    /// lease's length in whole seconds, rounded down. The default is 2.
    pub const SECOND: Parameter = Parameter::number(
        "second",
        "ROUNDS",
        1..=u64::MAX,
        "With --kubernetes, a second; the lease is rounded down to whole ones [default: 2]",
    );

    /// A leader tries every R rounds until it has renewed its lease, and for D rounds at most.
    pub(super) fn attempt(&mut self, cx: &mut Context<'_, impl Leasing>) {
        self.elector.is_overdue = self.elector.request.is_some();
        if self.tenure.is_some() {
            cx.set_timer(Timer::Retry, length(cx, RETRY));
            if !std::mem::replace(&mut self.elector.is_renewing, true) {
                cx.set_timer(Timer::RenewDeadline, length(cx, DEADLINE));
            }
        }
        if !self.elector.is_overdue {
            self.begin_attempt(cx);
        }
    }

    fn begin_attempt(&mut self, cx: &mut Context<'_, impl Leasing>) {
        match self.holder() == Some(self.id) && !self.is_unchanged {
            true => self.ask(cx, Request::HopefulSwap),
            false => self.ask(cx, Request::Read { had_expired: self.is_unchanged }),
        }
    }

    fn ask(&mut self, cx: &mut Context<'_, impl Leasing>, request: Request) {
        let message = match request {
            Request::Read { .. } => Read,
            Request::Swap | Request::HopefulSwap => {
                if self.tenure.is_none() {
                    cx.mark(Mark::Candidate);
                }
                self.swaps_sent += 1;
                Swap { swap: self.swaps_sent, version: self.version(), time: None }
            }
        };
        cx.send(cx.highest(), message.into());
        self.elector.request = Some(request);
        cx.set_timer(Timer::Request, (length(cx, DEADLINE) / 2).max(length(cx, SECOND)));
    }

    pub(super) fn elector_receives(
        &mut self,
        cx: &mut Context<'_, impl Leasing>,
        message: LeaseMessage,
    ) {
        use Request::HopefulSwap;
        match (message, self.elector.request) {
            (Value(record), Some(Request::Read { had_expired })) => {
                self.see(cx, record);
                let is_anothers = self.holder().is_some_and(|holder| holder != self.id);
                match is_anothers && !(had_expired && self.is_unchanged) {
                    true => self.request_failed(cx),
                    false => self.ask(cx, Request::Swap),
                }
            }
            (Swapped { swap, record }, Some(Request::Swap | HopefulSwap))
                if swap == self.swaps_sent =>
            {
                self.see(cx, Some(record));
                self.end_loop(cx);
                if self.tenure.replace(Tenure { swap, number: record.number }).is_some() {
                    cx.set_timer(Timer::Retry, length(cx, RETRY));
                } else {
                    cx.output(Output::Leader(self.id));
                    self.attempt(cx);
                }
            }
            (Conflict { swap, .. }, Some(Request::Swap | HopefulSwap))
                if swap == self.swaps_sent =>
            {
                self.request_failed(cx)
            }
            _ => cx.note("too late"),
        }
    }

    pub(super) fn request_failed(&mut self, cx: &mut Context<'_, impl Leasing>) {
        cx.cancel_timer(Timer::Request);
        match self.elector.request.take() {
            Some(Request::HopefulSwap) => self.ask(cx, Request::Read { had_expired: false }),
            _ if std::mem::take(&mut self.elector.is_overdue) => self.begin_attempt(cx),
            _ if self.tenure.is_some() => {}
            request => {
                if matches!(request, Some(Request::Swap)) {
                    cx.mark(Mark::Defeated);
                }
                wait_with_jitter(cx);
            }
        }
    }

    /// A controller exits here and is started again, so it forgets what it has seen.
    pub(super) fn stop_leading(&mut self, cx: &mut Context<'_, impl Leasing>) {
        cx.output(Output::Resign);
        cx.cancel_timer(Timer::Expiry);
        (self.tenure, self.record, self.is_unchanged) = (None, None, false);
        self.end_loop(cx);
        wait_with_jitter(cx);
    }

    fn end_loop(&mut self, cx: &mut Context<'_, impl Leasing>) {
        self.elector = Elector::default();
        cx.cancel_timer(Timer::Request);
        cx.cancel_timer(Timer::RenewDeadline);
    }
}

/// A candidate waits from R to 2.2 R between two attempts.
fn wait_with_jitter(cx: &mut Context<'_, impl Leasing>) {
    let retry = length(cx, RETRY);
    let rounds = cx.draw(retry..=retry.saturating_add(most_jitter(retry)));
    cx.set_timer(Timer::Retry, rounds);
}

fn most_jitter(retry: u64) -> u64 {
    retry.saturating_add(retry / 5)
}

/// L, as a candidate finds it in the record.
pub(super) fn stored_lease(cx: &Context<'_, impl Leasing>) -> u64 {
    let lease = length(cx, LEASE);
    if cx.is_enabled(Lease::KUBERNETES) { lease - lease % length(cx, SECOND) } else { lease }
}

/// Refuses what client-go has no way to do, and the lengths that it refuses itself.
pub(super) fn check_options(options: &BTreeMap<String, Argument>) -> Result<(), String> {
    let is_on = |switch: Parameter| options.get(switch.name) == Some(&Argument::Switch(true));
    let [lease, deadline, retry] =
        [LEASE, DEADLINE, RETRY].map(|(number, default)| match options.get(number.name) {
            Some(&Argument::Number(given)) => given,
            _ => default,
        });
    let why = match is_on(Lease::KUBERNETES) {
        false if options.contains_key(Lease::SECOND.name) => "`second` needs `kubernetes`",
        true if is_on(Lease::FROM_REPLY) || is_on(Lease::TIMESTAMPS) => {
            "`kubernetes` has its own rules, so it takes no `from-reply` and no `timestamps`"
        }
        true if lease <= deadline => "client-go needs a `lease` longer than the `renew-deadline`",
        true if deadline <= most_jitter(retry) => {
            "client-go needs a `renew-deadline` longer than 1.2 times the `retry`"
        }
        _ => return Ok(()),
    };
    Err(why.into())
}
