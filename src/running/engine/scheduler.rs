//! What every engine can do.

use std::sync::Arc;

use crate::base::error::Error;
use crate::driver::Totals;
use crate::model::plan::Plan;
use crate::protocol::States;

pub(super) type Replan<'a> = &'a mut dyn FnMut(u64) -> Result<Arc<Plan>, Error>;

/// Decides when and where the processes of one run take their turns.
pub(super) trait Scheduler<'a>: Send {
    /// Runs rounds for as long as the monitor [permits](crate::driver::Monitor::permit_round) them.
    fn advance(&mut self);

    fn states(&self) -> &(dyn States + 'a);

    /// Goes on with the plan that `replan` makes, which may add faults from a certain round on. It is
    /// told that round: the `earliest`, unless that has begun. Returns the round.
    fn replan(&mut self, earliest: u64, replan: Replan<'_>) -> Result<u64, Error>;

    /// Ends any threads, and gives up the counts and the states.
    fn end(self: Box<Self>) -> (Totals, Arc<dyn States + 'a>);
}
