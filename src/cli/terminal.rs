//! Results go to standard output; notes, logs and progress to standard error.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use comfy_table::{CellAlignment, Table, presets};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tracing_subscriber::EnvFilter;

use crate::cli::problem::Problem;
use crate::{Scenario, Verdict};

static IS_MUTED: AtomicBool = AtomicBool::new(false);

/// From now on nothing is printed: another rank speaks for this one.
#[cfg(feature = "mpi")]
pub fn mute() {
    IS_MUTED.store(true, Relaxed);
}

/// Tells of a problem, and returns the exit status.
pub fn conclude(outcome: Result<Verdict, Problem>) -> u8 {
    match outcome {
        Ok(verdict) => u8::from(verdict != Verdict::Ok),
        Err(problem) => {
            // Bad arguments have been told of, in clap's colours.
            if !problem.message.is_empty() {
                tell(&format!("error: {}", problem.message));
            }
            problem.status
        }
    }
}

/// What the program was called as, for the commands that it suggests.
pub fn program_name() -> String {
    let path = std::env::args_os().next().unwrap_or_default();
    Path::new(&path).file_stem().map_or("ringleader".into(), |name| name.to_string_lossy().into())
}

/// A line for the shell that calls this program. An `--exec`, or a link such as `1>2`, gets
/// quotation marks.
pub fn command(subcommand: &str, words: &[String]) -> String {
    format!("{} {subcommand} {}", program_name(), shell_words::join(words))
}

/// Prints a result. A closed pipe only means that the reader has seen enough.
pub fn print(text: &str) -> Result<(), Problem> {
    if IS_MUTED.load(Relaxed) {
        return Ok(());
    }
    match writeln!(io::stdout(), "{}", harmless(text.trim_end())) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem::unwritable(Path::new("standard output"), &error))
        }
        _ => Ok(()),
    }
}

/// Prints a note. If that fails there is nowhere left to say so.
pub fn tell(text: &str) {
    if !IS_MUTED.load(Relaxed) {
        let _ = writeln!(io::stderr(), "{}", harmless(text));
    }
}

/// Text from a trace, a file or a protocol must not drive the terminal. Control characters are
/// written as JSON writes them, so JSON keeps its meaning.
fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The first `words` columns hold words, and the others numbers.
pub fn table(words: usize, header: &[&str], rows: Vec<Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if index >= words {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// Says whether anything may be logged.
pub fn start_logging(verbosity: u8) -> bool {
    let level = ["off", "info", "debug", "trace"][usize::from(verbosity).min(3)];
    let filter = match std::env::var("RUST_LOG") {
        _ if IS_MUTED.load(Relaxed) => return false,
        // The last word on a target counts, so one about another crate leaves the flag in force.
        Ok(filter) if !filter.is_empty() => format!("{level},{filter}"),
        _ if verbosity == 0 => return false,
        _ => level.into(),
    };
    // A program of one's own may have set a subscriber already.
    let _ = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(filter))
        .with_writer(io::stderr)
        .with_ansi(anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false)
        .log_internal_errors(false)
        .try_init();
    true
}

/// Shows only on a terminal, and goes away when the last clone is dropped.
pub fn progress(things: &'static str, total: Option<u64>) -> ProgressBar {
    let template = match total {
        Some(_) => "{bar:30} {human_pos} of {human_len} {msg}, {elapsed}",
        None => "{spinner} {human_pos} {msg}, {elapsed}",
    };
    if IS_MUTED.load(Relaxed) {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template(template).expect("both templates are valid");
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style).with_message(things).with_finish(ProgressFinish::AndClear)
}

pub fn with_progress(scenario: Scenario, things: &'static str) -> Scenario {
    let bar = progress(things, None);
    scenario.on_progress(move |done| bar.set_position(done))
}
