//! `replay` and `view`: a recorded run.

use std::path::{Path, PathBuf};

use clap::Args;

use super::run::show;
use crate::cli::files::{self, Draft};
use crate::cli::input::algorithms::Algorithms;
use crate::cli::input::choice::Programs;
use crate::cli::input::time::TimeLimit;
use crate::cli::problem::Problem;
use crate::cli::terminal;
use crate::{Trace, TraceError, Verdict};

/// Draw a recorded run
#[derive(Args)]
#[command(after_help = "Example:\n  ringleader view run.jsonl --output run.html")]
pub struct View {
    /// What --trace wrote, or - for standard input
    trace: PathBuf,
    /// FILE.html is a page that plays, FILE.svg a space-time diagram, FILE.json is for Perfetto
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
}

/// Run a recorded schedule again, and print its report, and the story of a failure
#[derive(Args)]
#[command(after_help = "Example:\n  ringleader replay run.jsonl")]
pub struct Replay {
    /// What --trace wrote, or - for standard input
    trace: PathBuf,
    #[command(flatten)]
    program: Programs,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    time_limit: TimeLimit,
}

fn open(path: &Path) -> Result<Trace<'static>, Problem> {
    Trace::open(files::open(path)?).map_err(|error| Problem::from(error).in_file(path))
}

pub fn replay(args: &Replay, algorithms: &Algorithms) -> Result<Verdict, Problem> {
    terminal::start_logging(0);
    let trace = open(&args.trace)?;
    // A trace is data, so it names no command: a program runs only if `--exec` gives it again.
    let entry =
        algorithms.programs().first().map_or_else(|| algorithms.named(trace.algorithm()), Ok);
    let entry = entry
        .map_err(|it| Problem::input(format!("line 1: {}", it.message)).in_file(&args.trace))?;
    let replayed = trace.replay_code(&*entry.code, &args.time_limit.stopper());
    let replayed = replayed.map_err(|error| Problem::from(error).in_file(&args.trace));
    let (report, story) = entry.unless_broken(replayed)?;
    show(entry, &report, story.as_deref(), args.json)
}

pub fn view(args: &View) -> Result<Verdict, Problem> {
    files::require_distinct(&[Some(&args.trace), Some(&args.output)])?;
    let draw = match &*files::ending(&args.output) {
        "html" | "htm" => Trace::write_html,
        "svg" => Trace::write_svg,
        "json" => Trace::write_chrome_json,
        _ => {
            let advice = "the name must end in .html, .svg or .json";
            return Err(Problem::input(advice).in_file(&args.output));
        }
    };
    let trace = open(&args.trace)?;
    let draft = Draft::new(&args.output)?;
    match draw(trace, &draft.file) {
        Ok(()) => draft.keep().map(|()| Verdict::Ok),
        Err(TraceError::Write { source, .. }) => Err(draft.problem(source)),
        Err(error) => Err(Problem::from(error).in_file(&args.trace)),
    }
}
