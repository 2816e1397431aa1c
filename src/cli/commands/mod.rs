//! The subcommands: each has its arguments and what it does in one file.

mod check;
mod compare;
mod explore;
mod help;
mod play;
mod run;
mod search;
mod traces;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use super::input::algorithms::Algorithms;
use super::input::choice;
use super::input::time::Round;
use super::problem::Problem;
use super::ranks::{self, Ranks};
use super::terminal;
use crate::front::catalog::Entry;
use crate::model::judge::Verdict;

/// Runs distributed election and mutual-exclusion algorithms on real threads, counts what they
/// cost, and shows why they work or fail.
#[derive(Parser)]
#[command(
    name = "ringleader",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  ringleader elect --nodes 1000
  ringleader elect --ids 3,7,1,5,2 --html run.html
  ringleader mutex --algorithm lamport --nodes 5 --entries 3
  ringleader compare --algorithms hs,lcr --nodes 10,100,1000
  ringleader check --algorithm lamport --nodes 2 --reorder

Exit status: 0 the verdict is ok, 1 any other verdict, 2 bad arguments or input,
3 too large, or this machine cannot do it."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Elect(run::Elect),
    Mutex(run::Mutex),
    Run(run::Any),
    Compare(compare::Args),
    View(traces::View),
    Replay(traces::Replay),
    Check(check::Args),
    Search(search::Args),
    Play(play::Args),
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example:\n  ringleader completions bash")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

/// Reads the program's arguments, carries them out, and returns the exit status.
pub fn dispatch(built_in: Vec<Entry>, own: Vec<Entry>) -> u8 {
    ranks::carry_out(wants_mpi(), |ranks| carry_out(Algorithms::new(built_in, own)?, ranks))
}

/// Known before the arguments are parsed, so that one rank alone complains of a bad one.
fn wants_mpi() -> bool {
    let words: Vec<_> = std::env::args_os().collect();
    let is_apart = words.windows(2).any(|pair| pair[0] == "--engine" && pair[1] == "mpi");
    is_apart || words.iter().any(|word| word == "--engine=mpi")
}

fn carry_out(mut algorithms: Algorithms, ranks: &Ranks) -> Result<Verdict, Problem> {
    let words = Vec::from_iter(std::env::args_os().skip(1));
    let bare = Cli::command();
    start_programs(&mut algorithms, &bare, &words)?;
    let mut grammar = furnished(bare, &algorithms, &words)?;
    read_round(&grammar, &words)?;
    let matches = match grammar.try_get_matches_from_mut(std::env::args_os()) {
        Ok(matches) => matches,
        Err(complaint) => {
            // If it cannot be printed, there is nowhere left to say so.
            let _ = ranks.is_first().then(|| complaint.print());
            return if complaint.use_stderr() { Err(Problem::input("")) } else { Ok(Verdict::Ok) };
        }
    };
    matches.subcommand().into_iter().for_each(|(_, given)| algorithms.read_options(given));
    match Cli::from_arg_matches(&matches).map_err(Problem::input)?.command {
        Command::Elect(args) => run::elect(&args, &algorithms, ranks),
        Command::Mutex(args) => run::mutex(&args, &algorithms, ranks),
        Command::Run(args) => run::any(&args, &algorithms, ranks),
        Command::Compare(args) => compare::compare(&args, &algorithms, ranks),
        Command::View(args) => traces::view(&args),
        Command::Replay(args) => traces::replay(&args, &algorithms),
        Command::Check(args) => check::check(&args, &algorithms),
        Command::Search(args) => search::search(&args, &algorithms, ranks),
        Command::Play(args) => play::play(&args, &algorithms),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar, terminal::program_name(), &mut script);
            terminal::print(&String::from_utf8_lossy(&script)).map(|()| Verdict::Ok)
        }
    }
}

/// Starts what `--exec` names, if the subcommand takes it.
fn start_programs(
    algorithms: &mut Algorithms,
    grammar: &clap::Command,
    words: &[OsString],
) -> Result<(), Problem> {
    let command = words.first().and_then(|name| grammar.find_subcommand(name));
    if !command.is_some_and(|it| it.get_arguments().any(|arg| arg.get_id() == "exec")) {
        return Ok(());
    }
    for entry in choice::start(words)? {
        let (name, proper) = (entry.name(), entry.spec().command);
        if (words[0] == "elect" || words[0] == "mutex") && words[0] != proper {
            let goal = serde_json::json!(entry.description.goal);
            return Err(Problem::input(format!("{name} has the goal {goal}, so use '{proper}'")));
        }
        algorithms.add_program(entry)?;
    }
    Ok(())
}

/// Reads `--round`, if the subcommand takes it and no algorithm's own option hides it.
fn read_round(grammar: &clap::Command, words: &[OsString]) -> Result<(), Problem> {
    let command = words.first().and_then(|name| grammar.find_subcommand(name));
    let is_ours = |arg: &clap::Arg| arg.get_id() == "round" && arg.get_long() == Some("round");
    match command.is_some_and(|it| it.get_arguments().any(is_ours)) {
        true => Round::read_ahead(words),
        false => Ok(()),
    }
}

/// Gives the subcommands their algorithms and their examples.
fn furnished(
    bare: clap::Command,
    algorithms: &Algorithms,
    words: &[OsString],
) -> Result<clap::Command, Problem> {
    let own_examples = |command: clap::Command| {
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let own = format!("  {} ", terminal::program_name());
        command.after_help(examples.replace("  ringleader ", &own))
    };
    // Furnishing takes most of the time of a short run, so it is done only where it can show.
    let named =
        words.first().filter(|&it| it != "completions" && bare.find_subcommand(it).is_some());
    let mut problem = None;
    let top = if named.is_none() { own_examples(bare) } else { bare };
    let grammar = top.mut_subcommands(|command| {
        if named.is_some_and(|name| name != command.get_name()) {
            return command;
        }
        let command = own_examples(command);
        let takes: fn(&Entry) -> bool = match command.get_name() {
            "elect" => |entry| entry.spec().command == "elect",
            "mutex" => |entry| entry.spec().command == "mutex",
            "run" | "compare" | "check" | "search" => |_| true,
            "play" => |entry| !entry.description.features.reads_clock,
            _ => return command,
        };
        algorithms
            .furnish(command.clone(), takes)
            .map(|command| help::fit(command, algorithms, words))
            .map_err(|it| problem = Some(it))
            .unwrap_or(command)
    });
    problem.map_or(Ok(grammar), Err)
}
