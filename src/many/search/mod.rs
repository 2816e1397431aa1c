//! Many runs of one scenario: under many seeds, or on every arrangement of its ids.

mod builder;
mod chaos;
mod cores;
mod hunt;
mod orders;
mod repeat;
mod shrink;
mod smaller;
mod tally;
mod trial;

pub use builder::Search;
pub use chaos::Chaos;
pub(crate) use cores::on_all_cores;
pub use orders::AllOrders;
pub(crate) use orders::Orders;
#[cfg(feature = "mpi")]
pub(crate) use {
    hunt::{Team, hunt},
    tally::{Attempts, Tally},
};
