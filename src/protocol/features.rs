//! What a protocol declares about itself.

use std::collections::BTreeMap;

use super::Parameter;
use super::parameter::Argument;

/// Says why these options, each of which is valid, do not go together.
type CheckOptions = fn(&BTreeMap<String, Argument>) -> Result<(), String>;

/// What a protocol knows, takes and promises, beyond the least: its [`FEATURES`](super::Protocol::FEATURES).
///
/// ```
/// # use ringleader::Features;
/// const FEATURES: Features = Features::NONE.knows_size().always_ends();
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Features {
    pub(crate) knows_size: bool,
    pub(crate) knows_diameter: bool,
    pub(crate) knows_tree: bool,
    pub(crate) knows_weights: bool,
    pub(crate) reads_clock: bool,
    pub(crate) is_wakeable: bool,
    pub(crate) starts_everyone: bool,
    pub(crate) is_ranked: bool,
    pub(crate) has_timeouts: bool,
    pub(crate) always_ends: bool,
    pub(crate) has_cas: bool,
    pub(crate) servers: u32,
    pub(crate) servers_option: Option<Parameter>,
    pub(crate) timeout_round_trips: u64,
    pub(crate) runs_for_timeouts: Option<u64>,
    pub(crate) lengths: &'static [(Parameter, u64)],
    pub(crate) parameters: &'static [Parameter],
    pub(crate) check_options: CheckOptions,
}

impl Features {
    /// Nothing declared.
    pub const NONE: Self = Self {
        knows_size: false,
        knows_diameter: false,
        knows_tree: false,
        knows_weights: false,
        reads_clock: false,
        is_wakeable: false,
        starts_everyone: false,
        is_ranked: false,
        has_timeouts: true,
        always_ends: false,
        has_cas: true,
        servers: 0,
        servers_option: None,
        timeout_round_trips: 1,
        runs_for_timeouts: None,
        lengths: &[],
        parameters: &[],
        check_options: |_| Ok(()),
    };

    /// A process may ask for the [`size`](super::Context::size) of the network.
    pub const fn knows_size(self) -> Self {
        Self { knows_size: true, ..self }
    }

    /// A process may ask for the network's [`diameter`](super::Context::diameter).
    pub const fn knows_diameter(self) -> Self {
        Self { knows_diameter: true, ..self }
    }

    /// A process on a graph may ask for its [`parent`](super::Context::parent) in a spanning tree.
    pub const fn knows_tree(self) -> Self {
        Self { knows_tree: true, ..self }
    }

    /// A process on a graph may ask for the [`weight`](super::Context::weight) of its links.
    pub const fn knows_weights(self) -> Self {
        Self { knows_weights: true, ..self }
    }

    /// A process may ask for the time [`now`](super::Context::now). A check of such a protocol must
    /// be timed.
    pub const fn reads_clock(self) -> Self {
        Self { reads_clock: true, ..self }
    }

    /// A scenario may name [initiators](crate::Scenario::initiator). The others then sleep until
    /// a message comes, which goes to [`wake`](super::Protocol::wake). Nobody starts twice.
    pub const fn wakeable(self) -> Self {
        Self { is_wakeable: true, ..self }
    }

    /// Like [`wakeable`](Self::wakeable), but those who are no initiators start too, in round 0, so
    /// that they can set a timer. A process asks whether it [is one](super::Context::is_initiator).
    pub const fn starts_everyone(self) -> Self {
        Self { starts_everyone: true, ..self.wakeable() }
    }

    /// It compares ids only by their [`rank`](super::Context::rank), so a scenario may choose which
    /// end [`wins`](crate::Scenario::wins).
    pub const fn ranked(self) -> Self {
        Self { is_ranked: true, ..self }
    }

    /// None of its timers guards against silence, so a [`timeout`](crate::Scenario::timeout) is
    /// refused. A protocol whose `Timer` is `Infallible` need not say so.
    pub const fn no_timeouts(self) -> Self {
        Self { has_timeouts: false, ..self }
    }

    /// Without faults it is sure to terminate, so such a run has no default
    /// [limit on messages](crate::Scenario::max_messages).
    pub const fn always_ends(self) -> Self {
        Self { always_ends: true, ..self }
    }

    /// For a store: its clients only read and write, and never compare-and-swap.
    pub const fn no_cas(self) -> Self {
        Self { has_cas: false, ..self }
    }

    /// For a lock: how many processes may serve the others, and never ask to enter. By default
    /// none may: everyone is a client, and the verdict holds them all to it.
    pub const fn servers(self, servers: u32) -> Self {
        Self { servers, ..self }
    }

    /// For a lock: if this one of its [`parameters`](Self::parameters) is given, it is the number
    /// of [`servers`](Self::servers). A scenario that leaves no client is refused.
    pub const fn servers_from(self, number: Parameter) -> Self {
        Self { servers_option: Some(number), ..self }
    }

    /// The default [timeout](super::Context::timeout_rounds) is this many round trips, and not one.
    pub const fn timeout_round_trips(self, round_trips: u64) -> Self {
        assert!(round_trips > 0, "a timeout is at least one round trip");
        Self { timeout_round_trips: round_trips, ..self }
    }

    /// It never terminates. Unless told how long to [`run_for`](crate::Scenario::run_for), a
    /// run ends this many timeouts after its last scheduled fault, by the slowest clock.
    pub const fn runs_for_timeouts(self, timeouts: u64) -> Self {
        Self { runs_for_timeouts: Some(timeouts), ..self }
    }

    /// These of its [`parameters`](Self::parameters) are lengths of time, such as that of a lease.
    /// Each comes with its default. The default length of a run, and the time for which a search's
    /// chaos goes on, are then measured in the longest of them, if that is more than a timeout.
    pub const fn lengths(self, lengths: &'static [(Parameter, u64)]) -> Self {
        Self { lengths, ..self }
    }

    /// The options of its own that a scenario may give.
    pub const fn parameters(self, parameters: &'static [Parameter]) -> Self {
        Self { parameters, ..self }
    }
}
