//! Where a command's work is done: in this program alone, or with `--engine mpi` on all ranks.
//!
//! Every rank carries out the same command. Only the first reads, prints and writes.

use std::io::Write;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::problem::Problem;
use super::terminal;
use crate::front::catalog::Entry;
#[cfg(feature = "mpi")]
use crate::many::cluster::Cluster;
use crate::many::search::on_all_cores;
use crate::record::trace;
use crate::running::engine;
use crate::{Error, Findings, Report, Scenario, Search, Verdict};

#[derive(Default)]
pub struct Ranks {
    #[cfg(feature = "mpi")]
    cluster: Option<Cluster>,
}

/// Carries out a command, and returns the exit status.
pub fn carry_out(on_mpi: bool, command: impl FnOnce(&Ranks) -> Result<Verdict, Problem>) -> u8 {
    if on_mpi { together(command) } else { terminal::conclude(command(&Ranks::default())) }
}

#[cfg(not(feature = "mpi"))]
fn together(_: impl FnOnce(&Ranks) -> Result<Verdict, Problem>) -> u8 {
    terminal::conclude(Err(Problem::input(
        "this program was built without MPI. Install an MPI library and libclang, and then build \
         it with 'cargo install --path . --features mpi'",
    )))
}

#[cfg(feature = "mpi")]
fn together(command: impl FnOnce(&Ranks) -> Result<Verdict, Problem>) -> u8 {
    use std::panic::{self, AssertUnwindSafe};

    let ranks = match Cluster::start() {
        Ok(cluster) => Ranks { cluster: Some(cluster) },
        Err(error) => return terminal::conclude(Err(error.into())),
    };
    if !ranks.is_first() {
        terminal::mute();
        panic::set_hook(Box::new(|_| {}));
    }
    let cluster = ranks.cluster.as_ref().expect("it has just been started");
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let arguments = arguments.join(" ".as_ref());
    let greeting = cluster.greet();
    let alike = greeting.and_then(|()| {
        cluster.agreed(&format!("the arguments '{}'", arguments.display()), || Ok(()))
    });
    let outcome = alike.map_err(Problem::from).and_then(|()| {
        panic::catch_unwind(AssertUnwindSafe(|| command(&ranks))).unwrap_or_else(|payload| {
            Err(Problem::machine(format!(
                "it panicked: {}",
                crate::protocol::panic_text(&*payload)
            )))
        })
    });
    let own = outcome.as_ref().err().map(|it| (it.is_of_machine(), it.message.clone()));
    // It is told before MPI ends, since a launcher kills the other ranks once one exits in failure.
    terminal::conclude(match cluster.leave(own) {
        Err(failure) if failure.rank != 0 => Err(Error::from(failure).into()),
        Err(failure) if failure.is_of_machine => Err(Problem::machine(failure.text)),
        Err(failure) => Err(Problem::input(failure.text)),
        Ok(()) => outcome,
    })
}

impl Ranks {
    pub fn is_first(&self) -> bool {
        #[cfg(feature = "mpi")]
        if let Some(cluster) = &self.cluster {
            return cluster.rank() == 0;
        }
        true
    }

    /// The other ranks get a stand-in, since only the first one's scenario counts.
    pub fn scenario(
        &self,
        read: impl FnOnce() -> Result<Scenario, Problem>,
    ) -> Result<Scenario, Problem> {
        if self.is_first() { read() } else { Ok(Scenario::new([])) }
    }

    pub fn run(
        &self,
        entry: &Entry,
        scenario: &Scenario,
        trace: Option<&mut (dyn Write + Send)>,
    ) -> Result<Report, Error> {
        #[cfg(feature = "mpi")]
        if let Some(cluster) = &self.cluster {
            return cluster.perform(scenario, &*entry.code, trace);
        }
        match trace {
            Some(writer) => trace::record(scenario, &*entry.code, writer),
            None => engine::run(scenario, &*entry.code),
        }
    }

    pub fn search(&self, entry: &Entry, search: &Search) -> Result<Findings, Error> {
        #[cfg(feature = "mpi")]
        if let Some(cluster) = &self.cluster {
            return cluster.search_for(search, entry.code.clone());
        }
        search.alone(entry.code.clone())
    }

    /// Like [`map`](Self::map), but a program that is alone uses all its cores.
    pub fn map_on_all_cores<T: Serialize + DeserializeOwned + Send>(
        &self,
        count: u64,
        work: impl Fn(u64) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        #[cfg(feature = "mpi")]
        if let Some(cluster) = &self.cluster {
            return cluster.map(count, work);
        }
        on_all_cores(count, work)
    }

    /// `work` on each of `0..count`.
    pub fn map<T: Serialize + DeserializeOwned>(
        &self,
        count: u64,
        work: impl FnMut(u64) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        #[cfg(feature = "mpi")]
        if let Some(cluster) = &self.cluster {
            return cluster.map(count, work);
        }
        (0..count).map(work).collect()
    }
}
