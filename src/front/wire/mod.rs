//! Protocols in other languages: a program that speaks JSON on its standard input and output.
//! `docs/wire.md` says what it must say.
//!
//! The program keeps nothing. Each request carries one process's state and one input, so any
//! `child` in the `pool` can answer it. `program` holds the conversation, and `audit` makes sure that
//! the program really keeps nothing. `code` and `process` make that into the [`Code`] which the
//! driver runs, as it runs a protocol in Rust. With a `spec`, a second program judges the first.

mod audit;
#[cfg_attr(not(unix), path = "no_child.rs")]
mod child;
mod code;
mod cost;
mod effects;
#[cfg(unix)]
mod guard;
mod hello;
mod lines;
mod pool;
mod process;
mod program;
mod questions;
mod sample;
mod spec;
mod values;

use std::ffi::OsString;
use std::fmt;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use crate::base::error::{Error, require};
use crate::front::catalog::Entry;
#[cfg(feature = "check")]
use crate::many::check::Check;
use crate::many::findings::Findings;
use crate::many::search::Search;
use crate::model::report::Report;
use crate::model::scenario::Scenario;
use crate::record::trace::{self, Trace, TraceError};
use crate::running::engine;
use crate::running::execution::Execution;
use audit::Audited;
use hello::Extra;
use program::Program;
use spec::Programs;

/// A protocol in any language, as `--exec` runs it: a program that speaks the wire, which is
/// described in `docs/wire.md`. It needs a Unix system.
///
/// ```no_run
/// use ringleader::{Exec, Scenario, Search};
///
/// let hs = Exec::start(["python3", "my_hs.py"])?;
/// assert_eq!(hs.run(&Scenario::new([3, 7, 1]))?.leader(), Some(7));
/// println!("{}", hs.search(&Search::new(Scenario::new(1..=5).delay(1..=9), 100))?);
/// # Ok::<(), ringleader::Error>(())
/// ```
///
/// A handler that fails gives the verdict [`Panicked`](crate::Verdict::Panicked). A program that
/// exits, stays silent, writes something unreadable or lets its processes share a variable gives
/// [`Error::Invalid`], and so does every later use of the same `Exec`.
///
/// A few copies of the program may run at once. They are stopped when the `Exec`, its clones and
/// the failures that it has found are all dropped.
#[derive(Clone)]
pub struct Exec {
    pub(crate) entry: Entry,
    program: Arc<Audited>,
}

impl Exec {
    pub(crate) const STEP_LIMIT: Duration = Duration::from_secs(10);

    /// Starts a program, given as its name and then its arguments. It has 10 seconds for each answer.
    ///
    /// # Errors
    ///
    /// If it cannot be started, or does not say what it is.
    pub fn start(command: impl IntoIterator<Item: Into<OsString>>) -> Result<Self, Error> {
        Self::start_with_step_limit(command, Self::STEP_LIMIT)
    }

    /// Like [`start`](Self::start), with another limit on the time that it may take to answer.
    ///
    /// # Errors
    ///
    /// As for `start`.
    pub fn start_with_step_limit(
        command: impl IntoIterator<Item: Into<OsString>>,
        step_limit: Duration,
    ) -> Result<Self, Error> {
        require(!step_limit.is_zero(), "`step_limit` must be more than 0")?;
        let program = Program::start(command.into_iter().map(Into::into).collect(), step_limit)?;
        Self::new(Arc::new(Audited::new(program)), None)
    }

    /// This program as a submission, which is held to the goal, the topology, the features and the
    /// invariants of `spec`, in place of its own. The spec is never asked to take a step.
    ///
    /// # Errors
    ///
    /// If this program declares another goal or topology, or a feature that the spec lacks.
    pub fn with_spec(&self, spec: &Self) -> Result<Self, Error> {
        Self::new(Arc::clone(&self.program), Some(Arc::clone(&spec.program)))
    }

    fn new(program: Arc<Audited>, spec: Option<Arc<Audited>>) -> Result<Self, Error> {
        let programs = Arc::new(Programs::new(Arc::clone(&program), spec)?);
        let hello = &programs.judge().program.hello;
        let mut facts = hello.facts.clone();
        if hello.handles(Extra::Cost) {
            let programs = Arc::clone(&programs);
            facts.cost = Some(Arc::new(move |case| cost::ask(&programs.judge().program, case)));
        }
        Ok(Self { entry: Entry::new(Arc::new(programs), facts), program })
    }

    /// As [`Scenario::run`].
    ///
    /// # Errors
    ///
    /// If the run cannot start, or the program breaks down.
    pub fn run(&self, scenario: &Scenario) -> Result<Report, Error> {
        engine::run(scenario, &*self.entry.code)
    }

    /// As [`Scenario::record`].
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run), or if the writer fails.
    pub fn record(
        &self,
        scenario: &Scenario,
        mut writer: impl Write + Send,
    ) -> Result<Report, Error> {
        trace::record(scenario, &*self.entry.code, &mut writer)
    }

    /// As [`Search::run`].
    ///
    /// # Errors
    ///
    /// As for that, or if the program breaks down.
    pub fn search(&self, search: &Search) -> Result<Findings, Error> {
        self.entry.unless_broken(search.alone(self.entry.code.clone()))
    }

    /// As [`Check::run`].
    ///
    /// # Errors
    ///
    /// As for that, or if the program breaks down.
    #[cfg(feature = "check")]
    pub fn check(&self, check: &Check) -> Result<Findings, Error> {
        self.entry.unless_broken(check.run_code(self.entry.code.clone()))
    }

    /// As [`Trace::replay`].
    ///
    /// # Errors
    ///
    /// As for that. If the program breaks down, that is told as a divergence.
    pub fn replay(&self, trace: Trace<'_>) -> Result<Report, TraceError> {
        trace.replay_code(&*self.entry.code, &Default::default()).map(|(report, _story)| report)
    }

    /// As [`Scenario::execution`].
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn execution(&self, scenario: &Scenario) -> Result<Execution<'static>, Error> {
        Execution::begin(&*self.entry.code, scenario, &|_| None)
    }
}

impl fmt::Debug for Exec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Exec({})", self.entry.name())
    }
}
