//! What every engine can do.

use std::sync::Arc;

use crate::node::Totals;
use crate::protocol::States;

/// Decides when and where the processes of one run take their turns.
pub(super) trait Scheduler<'a>: Send {
    /// Runs rounds for as long as the monitor names a [next one](crate::node::Monitor::next_round).
    fn advance(&mut self);

    /// Ends any threads, and gives up the counts and the states.
    fn end(self: Box<Self>) -> (Totals, Arc<dyn States + 'a>);
}
