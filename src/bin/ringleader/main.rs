//! The `ringleader` program: arguments, files and printing, on the library's public API alone.

mod args;
mod catalog;
mod compare;
mod explore;
mod files;
mod json;
mod plot;
mod problem;
mod ring_file;
mod run;
mod summary;
mod terminal;
mod values;

use std::process::ExitCode;

use clap::Parser;
use ringleader::Verdict;

use args::{Cli, Command};

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Elect(args) => run::elect(args),
        Command::Mutex(args) => run::mutex(args),
        Command::Compare(args) => compare::compare(&args),
        Command::View(args) => run::view(&args),
        Command::Replay(args) => run::replay(&args),
        Command::Check(args) => explore::check(args),
        Command::Search(args) => explore::search(args),
    };
    match outcome {
        Ok(Verdict::Ok) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::from(1),
        Err(problem) => {
            terminal::tell(&format!("error: {}", problem.message));
            ExitCode::from(problem.status)
        }
    }
}
