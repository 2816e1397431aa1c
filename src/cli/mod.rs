//! The whole command line, for the built-in algorithms and any of your own. It needs the `cli`
//! feature, which is on by default.
//!
//! This `main` has `elect`, `mutex`, `compare`, `check`, `search`, `play`, `replay` and `view`, with
//! `my-lcr` among their algorithms:
//!
//! ```no_run
//! use ringleader::cli::{Algorithm, Cost, Program};
//! # use ringleader::election::Lcr as MyLcr;
//!
//! fn main() -> std::process::ExitCode {
//!     let my_lcr = Algorithm::new(MyLcr::new)
//!         .about("Probes go one way, and larger ids swallow them")
//!         .assumes("my-lcr assumes no failures")
//!         .cost(|case| Cost::new("<= n(n + 3)/2", case.n() * (case.n() + 3.0) / 2.0))
//!         .checkable();
//!     Program::new().with(my_lcr).main()
//! }
//! ```

mod commands;
mod files;
mod input;
mod output;
mod play;
mod problem;
mod ranks;
mod terminal;

use std::fmt;
use std::process::ExitCode;

use crate::base::os;
pub use crate::front::catalog::Algorithm;
use crate::front::catalog::{Entry, built_in};
use crate::protocol::Protocol;
pub use crate::protocol::{Case, Cost};

/// The `ringleader` program, to which protocols can be added.
#[must_use]
pub struct Program {
    own: Vec<Entry>,
}

impl Program {
    /// With the built-in algorithms.
    pub fn new() -> Self {
        Self { own: Vec::new() }
    }

    /// Adds an algorithm, under its protocol's [`NAME`](Protocol::NAME). Like the names of its
    /// options, that is made of letters, digits, `-` and `_`. It replaces a built-in algorithm of
    /// the same name, so one that a later release adds does no harm. Likewise, each of its options
    /// hides our flag of the same name.
    pub fn with<P: Protocol + 'static>(mut self, algorithm: Algorithm<P>) -> Self {
        self.own.push(algorithm.erase());
        self
    }

    /// Does what the program's arguments say, and returns the status for `main` to return.
    pub fn main(self) -> ExitCode {
        os::survive_file_size_limit();
        ExitCode::from(commands::dispatch(self.built_in(), self.own))
    }

    /// Those that none of its own replaces.
    fn built_in(&self) -> Vec<Entry> {
        let mut entries = built_in::all();
        entries.retain(|built_in| self.own.iter().all(|own| own.name() != built_in.name()));
        entries
    }
}

impl Default for Program {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.built_in().iter().chain(&self.own).map(Entry::name)).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::{Algorithm, Program};
    use crate::algorithms::election::Hs;

    #[test]
    fn an_algorithm_of_one_s_own_replaces_its_namesake() {
        let program = Program::new().with(Algorithm::new(Hs::new).about("mine"));
        let entries = [program.built_in(), program.own].concat();
        let namesakes = entries.iter().filter(|entry| entry.name() == "hs");
        assert_eq!(Vec::from_iter(namesakes.map(|entry| entry.facts.about)), ["mine"]);
    }
}
