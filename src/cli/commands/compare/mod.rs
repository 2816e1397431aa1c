//! `compare`: algorithms over sizes, orders, shapes, options and faults, on the simulator.

mod args;
mod lists;
mod setups;

use std::io::Write;

use indicatif::ProgressBar;

use crate::cli::files::Draft;
use crate::cli::input::algorithms::Algorithms;
use crate::cli::output::comparison::{Comparison, Row, Runs};
use crate::cli::output::plot::Plot;
use crate::cli::output::{records, table};
use crate::cli::problem::Problem;
use crate::cli::ranks::Ranks;
use crate::cli::terminal;
use crate::many::search::Orders;
use crate::running::engine;
use crate::{Error, Limit, Verdict};
pub use args::Args;
use setups::Setup;

/// The runs are summed up this many at a time, so that memory does not limit their number.
const RUNS_A_BATCH: u64 = 4096;

pub fn compare(args: &Args, algorithms: &Algorithms, ranks: &Ranks) -> Result<Verdict, Problem> {
    let entries = algorithms.several(&args.algorithms)?;
    args.validate(&entries)?;
    let plot_file =
        args.plot.as_deref().filter(|_| ranks.is_first()).map(Draft::new).transpose()?;
    let setups = setups::all(args, &entries, algorithms)?;
    // What the last row cannot do is refused before the first is run.
    let orders: Vec<Option<Orders<'_>>> =
        setups.iter().map(Setup::prepare).collect::<Result<_, _>>()?;
    let runs = |orders: &Option<Orders<'_>>| orders.as_ref().map_or(args.runs(), Orders::count);
    let mut rows =
        Vec::from_iter(setups.iter().zip(&orders).map(|(it, all)| it.empty_row(runs(all))));
    let plot = Plot::new(&rows, args.plot_x.as_deref(), args.plot_y)?;

    let progress = terminal::progress("runs", Some(orders.iter().map(runs).sum()));
    let mut limit = None;
    for ((row, setup), orders) in rows.iter_mut().zip(&setups).zip(&orders) {
        match orders {
            Some(orders) => run_all_orders(row, setup, orders, ranks, &progress)?,
            None => run_seeds(row, setup, ranks, &progress)?,
        }
        if !row.is_whole() {
            // If this rank has not been stopped, the clock of another is ahead.
            limit = setup.interruption().or(Some(Limit::Time));
            break;
        }
    }
    drop(progress);

    let comparison = Comparison::new(rows, limit);
    let rows = &comparison.rows;
    if args.json {
        terminal::print(&records::json(&comparison, &plot.x))?;
    } else if args.csv && !rows.is_empty() {
        terminal::print(&records::csv(rows, &plot.x).map_err(Problem::machine)?)?;
    } else if !rows.is_empty() {
        terminal::print(&table::write(rows))?;
    }
    if limit.is_some() {
        let no_plot = if plot_file.is_some() { "; no plot is drawn" } else { "" };
        terminal::tell(&format!("note: {}{no_plot}", comparison.explanation()));
    } else if let Some(draft) = plot_file {
        let svg = plot.draw(rows)?;
        (&draft.file).write_all(svg.as_bytes()).map_err(|error| draft.problem(error))?;
        draft.keep()?;
    }
    Ok(comparison.verdict())
}

/// A run that the time limit or Ctrl-C stops is left out, since its counts would be too low.
fn run_seeds(
    row: &mut Row,
    setup: &Setup<'_>,
    ranks: &Ranks,
    progress: &ProgressBar,
) -> Result<(), Error> {
    let (earlier, runs) = (progress.position(), row.planned);
    for first in (0..runs).step_by(RUNS_A_BATCH as usize) {
        let samples = ranks.map(RUNS_A_BATCH.min(runs - first), |offset| {
            if setup.interruption().is_some() {
                return Ok(None);
            }
            progress.set_position(earlier + first + offset);
            let report = engine::run(&setup.scenario(first + offset)?, &*setup.entry.code)?;
            setup.entry.unless_broken(Ok((!report.is_interrupted()).then(|| setup.sample(&report))))
        })?;
        let is_stopped = samples.iter().any(Option::is_none);
        row.runs.add(&Vec::from_iter(samples.into_iter().flatten()));
        if is_stopped {
            break;
        }
    }
    progress.set_position(earlier + runs);
    Ok(())
}

fn run_all_orders(
    row: &mut Row,
    setup: &Setup<'_>,
    orders: &Orders<'_>,
    ranks: &Ranks,
    progress: &ProgressBar,
) -> Result<(), Error> {
    let earlier = progress.position();
    let parts = ranks.map_on_all_cores(orders.parts(), |part| {
        let mut runs = Runs::default();
        let tally = orders.run_part(part, |report| runs.add(&[setup.sample(report)]))?;
        progress.set_position(earlier + orders.first_of(part));
        setup.entry.unless_broken(Ok((tally, runs)))
    })?;
    parts.iter().for_each(|(_, runs)| row.runs.merge(runs));
    let tallies = parts.into_iter().map(|(tally, _)| tally).collect();
    row.all_orders = (row.runs.count > 0).then(|| orders.conclude(tallies)).transpose()?;
    progress.set_position(earlier + orders.count());
    Ok(())
}
