//! `elect`, `mutex` and `run`: a single run.

use std::time::Duration;

use clap::{ArgAction, Args};

use crate::cli::input::algorithms::Algorithms;
use crate::cli::input::choice::Choice;
use crate::cli::input::faults::Faults;
use crate::cli::input::flags::{Election, Limits, Network, Output, Timeouts, Workload, given};
use crate::cli::input::processes::{Processes, each};
use crate::cli::input::time::{Round, TimeLimit};
use crate::cli::input::values::{self, EngineName};
use crate::cli::output::summary;
use crate::cli::problem::Problem;
use crate::cli::ranks::Ranks;
use crate::cli::terminal;
use crate::front::catalog::Entry;
use crate::model::event::Stop;
use crate::record::view::MAX_PROCESSES;
use crate::{Report, Scenario, Verdict};

/// Elect a leader
#[derive(Args)]
#[command(after_help = "\
Examples:
  ringleader elect --nodes 1000
  ringleader elect --ids 3,7,1,5,2 -vv
  ringleader elect --nodes 100000 --engine sim --json
  ringleader elect --algorithm bully --nodes 4 --crash 4 --recover 4@30
  ringleader elect --algorithm echo --nodes 16 --shape grid
  ringleader elect --algorithm raft --nodes 3 --cut 1-2@50..150 --pre-vote
  ringleader elect --algorithm raft --nodes 5 --round 1ms --timeout 150ms --crash leader@1s")]
#[command(mut_arg("algorithm", |arg| arg.default_value("hs")))]
pub struct Elect {
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    election: Election,
    #[command(flatten)]
    run: Run,
}

/// Take turns in a critical section
#[derive(Args)]
#[command(after_help = "\
Examples:
  ringleader mutex --algorithm ricart-agrawala --nodes 5 --entries 3 --hold 1..4
  ringleader mutex --algorithm raymond --nodes 15 --shape tree
  ringleader mutex --algorithm central --nodes 4 --crash 4@3")]
pub struct Mutex {
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    workload: Workload,
    #[command(flatten)]
    run: Run,
}

/// Run any algorithm, whatever its goal
#[derive(Args)]
#[command(after_help = "\
Examples:
  ringleader run --algorithm hs --nodes 100")]
pub struct Any {
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    election: Election,
    #[command(flatten)]
    workload: Workload,
    #[command(flatten)]
    run: Run,
}

#[derive(Args)]
struct Run {
    #[command(flatten)]
    timeouts: Timeouts,
    #[command(flatten)]
    round: Round,
    /// What runs the processes: a thread each, with a barrier between rounds (lockstep) or without
    /// (free), one thread for all (sim), or the ranks of an MPI job
    #[arg(long, value_name = "NAME", default_value = "lockstep", help_heading = "Run")]
    engine: EngineName,
    /// The milliseconds that stand for a round on the free engine [default: 1]
    #[arg(long, value_name = "MS", value_parser = values::milliseconds, help_heading = "Run")]
    tick: Option<Duration>,
    /// Log to standard error: -v phases and result, -vv each step, -vvv rounds and threads
    #[arg(short, long, action = ArgAction::Count, help_heading = "Run")]
    verbose: u8,
    /// Log only the steps of this process, and of the messages whose origin it is; implies -vv
    #[arg(long, value_name = "ID", help_heading = "Run")]
    follow: Option<String>,
    #[command(flatten)]
    faults: Faults,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    time_limit: TimeLimit,
    #[command(flatten)]
    output: Output,
}

pub fn elect(args: &Elect, algorithms: &Algorithms, ranks: &Ranks) -> Result<Verdict, Problem> {
    let finish = |scenario| args.election.apply(algorithms.apply(scenario));
    run(args.choice.entry(algorithms)?, &args.run, &args.network, &finish, ranks)
}

pub fn mutex(args: &Mutex, algorithms: &Algorithms, ranks: &Ranks) -> Result<Verdict, Problem> {
    let finish = |scenario| Ok(args.workload.apply(algorithms.apply(scenario)));
    run(args.choice.entry(algorithms)?, &args.run, &args.network, &finish, ranks)
}

pub fn any(args: &Any, algorithms: &Algorithms, ranks: &Ranks) -> Result<Verdict, Problem> {
    let finish = |scenario| args.election.apply(args.workload.apply(algorithms.apply(scenario)));
    run(args.choice.entry(algorithms)?, &args.run, &args.network, &finish, ranks)
}

/// `finish` adds to the scenario what only this command's flags say.
fn run(
    entry: &Entry,
    args: &Run,
    network: &Network,
    finish: &dyn Fn(Scenario) -> Result<Scenario, Problem>,
    ranks: &Ranks,
) -> Result<Verdict, Problem> {
    let scenario = ranks.scenario(|| {
        let scenario = args.faults.apply(finish(network.scenario(&entry.description)?)?)?;
        let all = Processes::of(&scenario);
        let followed = each("follow", args.follow.as_slice(), |it| all.one(it))?;
        Ok(given(scenario, followed, Scenario::follow))
    })?;
    let scenario = args.limits.apply(args.timeouts.apply(args.round.apply(scenario)));
    let scenario = args.time_limit.apply(scenario);
    let mut scenario = given(scenario.engine(args.engine.into()), args.tick, Scenario::tick);
    if !terminal::start_logging(args.verbose.max(if args.follow.is_some() { 2 } else { 0 })) {
        scenario = terminal::with_progress(scenario, "messages");
    }
    // The pictures refuse more processes too, but only once the run has begun.
    if args.output.html.is_some() && scenario.settings.ids.len() > MAX_PROCESSES {
        return Err(Problem::machine(format!(
            "too large to draw: the run has more than {MAX_PROCESSES} processes; use fewer, or \
             leave out --html"
        )));
    }
    let report = match args.output.open(network, ranks)? {
        Some(files) => {
            let report = files.write(&|out| ranks.run(entry, &scenario, Some(out)))?;
            files.keep(report.stop == Stop::Cancelled)?;
            report
        }
        None => ranks.run(entry, &scenario, None)?,
    };
    // It holds the progress bar.
    drop(scenario);
    show(entry, &report, None, args.output.json)
}

pub fn show(
    entry: &Entry,
    report: &Report,
    story: Option<&str>,
    as_json: bool,
) -> Result<Verdict, Problem> {
    terminal::print(&match story {
        _ if as_json => summary::run_as_json(entry, report, story),
        None => summary::run(entry, report),
        Some(story) => format!("{}\n\n{story}", summary::run(entry, report).trim_end()),
    })?;
    // The summary has asked a program for its cost.
    entry.unless_broken(Ok(report.verdict()))
}
