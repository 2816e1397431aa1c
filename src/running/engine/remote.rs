//! Where a barrier that holds only some of the processes meets those that hold the others.
#![cfg_attr(not(feature = "mpi"), allow(dead_code, reason = "only a cluster has other ranks"))]

use crate::base::error::Error;
use crate::driver::Batch;
use crate::model::event::Stop;
use crate::protocol::Index;

/// The other ranks of an MPI job, as one rank's barrier sees them.
pub(crate) trait OtherRanks: Send {
    /// Called after each round, on every rank. Sends off the packets that are leaving, puts those
    /// that arrive on their channels, and turns this rank's `round` into that of all ranks.
    fn exchange(&mut self, round: &mut RoundTally) -> Result<(), Error>;
}

/// What a round came to.
#[derive(Default)]
pub(crate) struct RoundTally {
    pub(crate) batch: Batch,
    /// The next round in which anything is due.
    pub(crate) next_due: Option<u64>,
    /// Why the round was cut short.
    pub(crate) stop: Option<Stop>,
    /// When each packet from another rank is due, and for whom.
    pub(crate) arrivals: Vec<(u64, Index)>,
}
