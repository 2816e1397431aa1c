//! The one caller of handlers. Engines, replay and the checker only choose a node's next input.

mod agenda;
mod batch;
mod calls;
mod input;
mod log;
mod monitor;
mod node;
mod quiet;
mod report;
mod round;
mod spans;
mod stepping;
mod turn;
mod until;

pub(crate) use batch::Batch;
pub(crate) use input::Input;
#[cfg(feature = "mpi")]
pub(crate) use log::{steps as log_steps, wants_steps};
pub(crate) use monitor::{Monitor, OwnedRecorder, Recorder};
pub(crate) use node::Node;
use node::Status;
pub(crate) use quiet::quietly;
pub(crate) use report::Totals;
pub(crate) use round::Group;
pub(crate) use spans::SpanMaker;
pub(crate) use stepping::Driver;
use turn::Turn;
pub(crate) use until::{Awaited, Until};
