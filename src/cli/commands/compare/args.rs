//! The arguments of `compare`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::Order;
use crate::cli::files;
use crate::cli::input::choice::Programs;
use crate::cli::input::faults::Faults;
use crate::cli::input::flags::{Limits, Workload};
use crate::cli::input::numbers;
use crate::cli::input::time::{Round, TimeLimit};
use crate::cli::input::values::{self, ShapeName};
use crate::cli::output::comparison::Figure;
use crate::cli::problem::Problem;
use crate::front::catalog::Entry;

/// Measure algorithms over sizes, orders and faults, beside their textbook formulas
#[derive(clap::Args)]
#[command(after_help = "\
A list gives a row for each of its values. An algorithm's own option takes one, and so does the
amount or the end of a fault: --loss 0,0.1  --delay 1,1..5  --drift 1=0.5,0.9  --pause 1@20..40,80

Examples:
  ringleader compare --algorithms hs,lcr,franklin --nodes 10,100,1000 --plot costs.svg
  ringleader compare --algorithms hs,lcr --nodes 4,5,6 --order all
  ringleader compare --algorithms bully,modified-bully --nodes 25 --crash-highest --csv
  ringleader compare --algorithms echo,floodmax --nodes 16,64 --shape line,grid
  ringleader compare --algorithms raft --nodes 5 --spread 2,5,10 --runs 50
  ringleader compare --algorithms raft --nodes 5 --round 1ms --timeout 150ms --crash leader@1s --runs 50
  ringleader compare --algorithms lease --nodes 3 --loss 0,0.2,0.4 --plot-y leaderless --plot l.svg")]
#[command(mut_arg("exec", |arg| arg.action(clap::ArgAction::Append)))]
pub struct Args {
    /// The algorithms to measure
    #[arg(long, required_unless_present = "exec", value_name = "A,B,..", value_delimiter = ',')]
    pub(super) algorithms: Vec<String>,
    #[command(flatten)]
    programs: Programs,
    /// The sizes
    #[arg(
        long,
        required = true,
        value_name = "N,N,..",
        value_delimiter = ',',
        help_heading = "Network"
    )]
    pub(super) nodes: Vec<usize>,
    /// The arrangements of the ids; 'all' runs every one
    #[arg(
        long,
        value_name = "O,O,..",
        value_delimiter = ',',
        default_value = "random",
        help_heading = "Network"
    )]
    pub(super) order: Vec<Arrangement>,
    /// Have each seed pick the ids from this range. Other flags still call the processes 1 to N, from the lowest id up
    #[arg(long, value_name = "MIN..MAX", value_parser = values::id_range, help_heading = "Network")]
    pub(super) id_range: Option<RangeInclusive<u64>>,
    /// The graphs, for the algorithms that take any [default: ring]
    #[arg(long, value_name = "SHAPE,..", value_delimiter = ',', help_heading = "Network")]
    pub(super) shape: Vec<ShapeName>,
    /// How many seeds to run for each row [default: 5]
    #[arg(long, value_name = "R", value_parser = clap::value_parser!(u64).range(1..=1_000_000), help_heading = "Run")]
    runs: Option<u64>,
    /// The first seed
    #[arg(long, value_name = "S", default_value_t = 0, help_heading = "Run")]
    pub(super) seed: u64,
    /// Where the runs are made: here, or shared among the ranks of an MPI job
    #[arg(long, value_name = "NAME", default_value = "sim", value_parser = ["sim", "mpi"], help_heading = "Run")]
    engine: String,
    /// Who starts, and when, for the algorithms that take initiators
    #[arg(long, value_name = "ID[@ROUND],..", value_delimiter = ',', help_heading = "Elections")]
    pub(super) initiators: Vec<String>,
    /// How long to wait, for the algorithms with timeouts [default: the longest round trip, or a multiple]
    #[arg(long, value_name = "ROUNDS,..", value_delimiter = ',', value_parser = numbers::length, help_heading = "Run")]
    pub(super) timeout: Vec<u64>,
    /// Crash the highest id at the start; the lowest notices
    #[arg(long, help_heading = "Elections")]
    pub(super) crash_highest: bool,
    /// Print CSV in place of the table
    #[arg(long, help_heading = "Output")]
    pub(super) csv: bool,
    /// Print one JSON object, with the columns of the CSV for each row
    #[arg(long, conflicts_with = "csv", help_heading = "Output")]
    pub(super) json: bool,
    /// Draw the mean of one figure against one list
    #[arg(long, value_name = "FILE.svg", help_heading = "Output")]
    pub(super) plot: Option<PathBuf>,
    /// The flag whose list goes along the plot, such as 'loss' [default: the first list among the
    /// sizes, the faults, the timeout and the options]
    #[arg(long, value_name = "FLAG", requires = "plot", help_heading = "Output")]
    pub(super) plot_x: Option<String>,
    /// The figure to plot
    #[arg(
        long,
        value_name = "FIGURE",
        default_value = "messages",
        requires = "plot",
        help_heading = "Output"
    )]
    pub(super) plot_y: Figure,
    #[command(flatten)]
    pub(super) workload: Workload,
    #[command(flatten)]
    pub(super) faults: Faults,
    #[command(flatten)]
    pub(super) limits: Limits,
    #[command(flatten)]
    pub(super) round: Round,
    #[command(flatten)]
    pub(super) time_limit: TimeLimit,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Arrangement {
    Random,
    Ascending,
    Descending,
    BitReversal,
    All,
}

impl Arrangement {
    /// `None` for all of them.
    pub fn order(self) -> Option<Order> {
        match self {
            Self::Random => Some(Order::Random),
            Self::Ascending => Some(Order::Ascending),
            Self::Descending => Some(Order::Descending),
            Self::BitReversal => Some(Order::BitReversal),
            Self::All => None,
        }
    }
}

impl Args {
    pub(super) fn runs(&self) -> u64 {
        self.runs.unwrap_or(5)
    }

    pub(super) fn validate(&self, entries: &[Entry]) -> Result<(), Problem> {
        if let Some(path) = self.plot.as_ref().filter(|path| files::ending(path) != "svg") {
            let advice = "the plot is SVG, so the name must end in .svg";
            return Err(Problem::input(advice).in_file(path));
        }
        if self.runs.is_some() && self.order.iter().all(|&it| it == Arrangement::All) {
            return Err(Problem::input(
                "--order all runs each arrangement once, so it takes no --runs",
            ));
        }
        match entries
            .iter()
            .find(|entry| !entry.description.features.has_timeouts || entry.spec().has_clients)
        {
            Some(entry) if self.crash_highest => Err(Problem::input(format!(
                "--crash-highest is for re-elections, and {} cannot notice a crash",
                entry.name()
            ))),
            None if self.crash_highest && self.nodes.contains(&1) => {
                Err(Problem::input("--crash-highest needs at least 2 processes"))
            }
            _ => Ok(()),
        }
    }
}
