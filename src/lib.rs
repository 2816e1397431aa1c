//! Runs distributed election and mutual-exclusion algorithms on real threads, counts exactly what
//! they cost, and shows why they work or fail.
//!
//! # Electing a leader
//!
//! This starts five OS threads, joins them in a ring of channels, and runs Hirschberg-Sinclair in
//! synchronous rounds:
//!
//! ```
//! use ringleader::{Scenario, election::Hs};
//!
//! let report = Scenario::new([3, 7, 1, 5, 2]).run(Hs::new)?;
//! assert_eq!(report.leader(), Some(7));
//!
//! assert_eq!((report.sent("probe"), report.sent("reply")), (36, 19));
//! assert_eq!(report.elected_round(), Some(19));
//! # Ok::<(), ringleader::Error>(())
//! ```
//!
//! A [`Scenario`] is everything about a run but the algorithm, and a [`Report`] is what came of it.
//! The algorithms are in [`election`], [`mutex`], [`agreement`] and [`store`].
//!
//! # Engines
//!
//! A protocol runs unchanged on each [`Engine`]. `Lockstep`, the default, has a thread for each
//! process and a barrier between rounds. `Free` has the threads and no barrier. `Sim` does just what
//! `Lockstep` does, on one thread, and takes millions of processes.
//!
//! ```
//! use ringleader::{Engine, Order, Scenario, election::Hs};
//!
//! let ring = Scenario::new(Order::BitReversal.ids(256, 0)?);
//! let on_threads = ring.clone().engine(Engine::Free).run(Hs::new)?;
//! let simulated = ring.engine(Engine::Sim).run(Hs::new)?;
//! assert_eq!(on_threads.messages(), simulated.messages());
//! # Ok::<(), ringleader::Error>(())
//! ```
//!
//! # Faults and verdicts
//!
//! An [`Error`] means that a run could not start. An algorithm that goes wrong still gives a report,
//! with a [`Verdict`] and a sentence that explains it.
//!
//! ```
//! use ringleader::{Scenario, Verdict, election::Bully};
//!
//! let split = Scenario::new(1..=4).partition([[1, 2], [3, 4]], ..);
//! let report = split.initiator(1, 0).initiator(3, 0).run(Bully::new)?;
//! assert_eq!(report.verdict(), Verdict::MultipleLeaders);
//! assert!(report.explanation().starts_with("2 and 4 both lead: 1,2 follow 2; 3,4 follow 4"));
//! # Ok::<(), ringleader::Error>(())
//! ```
//!
//! # A protocol of your own
//!
//! A [`Protocol`] is the state of one process and its handlers, which act through a [`Context`]. Its
//! [`Goal`] says how its [`Output`]s are judged. In this one everybody tells everybody its id, and
//! follows the highest that it has heard of when its timer runs out.
//!
//! ```
//! use ringleader::{Complete, Context, Goal, Id, Message, Output, Protocol};
//! use ringleader::{Scenario, Search, Trace, Verdict};
//!
//! #[derive(Clone, Hash)]
//! struct RollCall {
//!     highest: Id,
//! }
//!
//! #[derive(Clone, Debug, Hash)]
//! struct Here;
//!
//! impl Message for Here {
//!     fn kind(&self) -> &'static str {
//!         "here"
//!     }
//! }
//!
//! #[derive(Clone, Debug, PartialEq, Eq, Hash)]
//! struct Deadline;
//!
//! impl Protocol for RollCall {
//!     const NAME: &'static str = "roll-call";
//!     const GOAL: Goal = Goal::HighestLeader;
//!     type Topology = Complete;
//!     type Message = Here;
//!     type Timer = Deadline;
//!
//!     fn start(&mut self, cx: &mut Context<'_, Self>) {
//!         cx.broadcast(Here);
//!         cx.set_timer(Deadline, cx.timeout_rounds());
//!     }
//!
//!     fn receive(&mut self, _: &mut Context<'_, Self>, from: Id, _: Here) {
//!         self.highest = self.highest.max(from);
//!     }
//!
//!     fn timeout(&mut self, cx: &mut Context<'_, Self>, _: Deadline) {
//!         cx.output(Output::Leader(self.highest));
//!     }
//! }
//!
//! // Run it, with 9 down from the start.
//! let new = |id| RollCall { highest: id };
//! let report = Scenario::new(1..=9).crash(9, 0).run(new)?;
//! assert_eq!((report.verdict(), report.leader()), (Verdict::Ok, Some(8)));
//!
//! // Try it under loss, with 100 seeds. The first failure is shrunk, and told as a story.
//! let findings = Search::new(Scenario::new(1..=9).loss(0.05), 100).run(new)?;
//! let failure = findings.failure().ok_or("no failure")?;
//! assert!(failure.report().processes().len() <= 3);
//! println!("{}", failure.story());
//!
//! // Record the failure, and draw it as a page that plays in a browser.
//! let (mut trace, mut page) = (Vec::new(), Vec::new());
//! failure.record(&mut trace)?;
//! Trace::open(&trace[..])?.write_html(&mut page)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! On a [`Ring`] a process sends to a [`Port`] instead, and knows no other id. On a [`Graph`] it
//! knows its neighbours. A lock keeps a [`mutex::Client`]. Where a [`Search`] samples schedules, a
//! `Check` explores all those of a small system; that is what `Clone` and `Hash` are derived for.
//!
//! A protocol may also [`draw`](Context::draw) numbers, keep [`stable`](Protocol::stable) storage,
//! state [`Invariant`]s and declare [`Features`]. A [`Stepper`] tests one process by hand, and the
//! `cli` module gives it the whole command line. An [`Exec`] is a protocol in another language.
//!
//! # Logs
//!
//! The library emits [`tracing`](https://docs.rs/tracing) events with the target `ringleader`, and
//! installs no subscriber. The one in force where a run is started, scoped or global, gets the events
//! of all its threads: phases and the result at `INFO`, each step at `DEBUG`, rounds and threads at
//! `TRACE`. The fields `process`, `round`, `phase`, `port`, `from`, `kind`, `origin` and `action` let
//! one probe or one process be followed.
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `check` | `Check` |
//! | `files` | The `files` module, which reads rings and graphs from files |
//! | `cli` (default) | `check`, `files`, the `cli` module, and the `ringleader` program |
//! | `mpi` | `Cluster`, and `--engine mpi`. It needs an MPI library and libclang |

mod algorithms;
mod api;
mod base;
#[cfg(feature = "cli")]
pub mod cli;
mod driver;
mod front;
mod many;
mod model;
mod protocol;
mod record;
mod running;

pub use algorithms::{agreement, election, mutex, store};
pub use base::error::Error;
#[cfg(feature = "files")]
pub use front::files;
pub use front::live::{Live, Outputs, ProcessOutput};
pub use front::wire::Exec;
#[cfg(feature = "check")]
pub use many::check::Check;
#[cfg(feature = "mpi")]
pub use many::cluster::Cluster;
pub use many::findings::{Ends, ExactCost, Failure, Findings};
pub use many::search::{AllOrders, Chaos, Search};
pub use model::report::{Call, Durations, Limit, Phase, Process, Report, Verdict};
pub use model::scenario::{Canceller, Engine, LEADER, Link, Scenario, Shape, Wins};
pub use protocol::{Answer, Operation, Request};
pub use protocol::{Complete, Graph, Order, Port, Ring, Topology};
pub use protocol::{
    Context, Features, Goal, Id, Invariant, Mark, Message, Output, Parameter, Protocol, Snapshot,
};
pub use record::trace::{Trace, TraceError};
pub use running::execution::{Execution, Move};
pub use running::stepper::{Step, Stepper};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;

#[cfg(doctest)]
#[doc = include_str!("../docs/live.md")]
struct LivePage;

#[cfg(all(doctest, feature = "check"))]
#[doc = include_str!("../docs/rust.md")]
struct RustPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/checking.md")]
struct CheckingPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/stores.md")]
struct StoresPage;
