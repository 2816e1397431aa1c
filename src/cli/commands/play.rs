//! `play`: choose each step in the browser.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::files;
use crate::cli::input::algorithms::Algorithms;
use crate::cli::input::choice::Choice;
use crate::cli::input::flags::{Election, Network, Timeouts, Workload};
use crate::cli::play::{Game, serve};
use crate::cli::problem::Problem;
use crate::front::catalog::Entry;
use crate::{Scenario, Trace, Verdict};

/// Choose each step of a small system in your browser, and try to break it
#[derive(clap::Args)]
#[command(
    mut_arg("file", |file| file.help("A trace to go on from. With an algorithm it is a file of ids, unless it ends in .jsonl")),
    after_help = "\
Examples:
  ringleader play --algorithm lamport --nodes 2
  ringleader play --algorithm raft --nodes 3 --amnesia
  ringleader play run.jsonl"
)]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    /// Have a process that restarts lose its stable storage too
    #[arg(long)]
    amnesia: bool,
    /// Listen on this port of the loopback address [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    election: Election,
    #[command(flatten)]
    workload: Workload,
    #[command(flatten)]
    timeouts: Timeouts,
}

impl Args {
    fn apply(&self, scenario: Scenario, algorithms: &Algorithms) -> Result<Scenario, Problem> {
        let scenario = self.workload.apply(self.election.apply(scenario)?);
        let scenario = algorithms.apply(self.timeouts.apply(scenario));
        Ok(if self.amnesia { scenario.amnesia() } else { scenario })
    }
}

pub fn play(args: &Args, algorithms: &Algorithms) -> Result<Verdict, Problem> {
    let chosen = args.choice.entry(algorithms);
    let is_trace = |path: &&PathBuf| chosen.is_err() || files::ending(path) == "jsonl";
    let (entry, game) = match args.network.file().filter(is_trace) {
        Some(path) => {
            let file = files::open(path)?;
            resume(args, algorithms, chosen.ok(), file).map_err(|problem| problem.in_file(path))?
        }
        None => {
            let entry = chosen?;
            let scenario = args.apply(args.network.scenario(&entry.description)?, algorithms)?;
            (entry, entry.unless_broken(Game::new(Arc::clone(&entry.code), scenario))?)
        }
    };
    serve(game, entry.facts.assumptions.unwrap_or_default(), args.port.unwrap_or(0))
        .map(|()| Verdict::Ok)
}

fn resume<'a>(
    args: &Args,
    algorithms: &'a Algorithms,
    chosen: Option<&'a Entry>,
    file: impl Read,
) -> Result<(&'a Entry, Game), Problem> {
    let trace = Trace::open(file)?;
    let plain = Scenario::new(trace.header.scenario.ids.iter().copied());
    if args.apply(plain.clone(), algorithms)?.settings != plain.settings {
        return Err(Problem::input("a trace has its own options, so give none but --port"));
    }
    let entry = chosen.map_or_else(|| algorithms.named(trace.algorithm()), Ok)?;
    Ok((entry, entry.unless_broken(Game::from_trace(Arc::clone(&entry.code), trace))?))
}
