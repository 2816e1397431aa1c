//! `check`: every schedule.

use serde_json::json;

use super::explore::SystemFlags;
use crate::base::error::with_flags;
use crate::cli::input::algorithms::{Algorithms, why_no_command};
use crate::cli::input::choice::Choice;
use crate::cli::input::flags::given;
use crate::cli::input::numbers;
use crate::cli::input::processes::{Processes, each};
use crate::cli::input::time::TimeLimit;
use crate::cli::output::exploration::Account;
use crate::cli::output::summary::count;
use crate::cli::problem::Problem;
use crate::cli::ranks::Ranks;
use crate::cli::terminal;
use crate::front::catalog::Entry;
use crate::{Check, Findings, Scenario, Verdict};

const TIMED: &str = "Checks with a clock";
const UNTIMED: &str = "Checks without a clock";

/// Explore every order of delivery in a small system
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ringleader check --algorithm hs --nodes 5 --all-orders
  ringleader check --algorithm hs --nodes 6 --reduce
  ringleader check --algorithm lamport --nodes 2 --reorder --trace bug.jsonl
  ringleader check --algorithm raft --nodes 3 --max-timeouts 2 --max-restarts 1 --amnesia
  ringleader check --algorithm lease --nodes 3 --timed --delay 1..2 --cut 1-3@20.. --drift 1=0.4
  ringleader check --algorithm itai-rodeh --nodes 3 --cost")]
#[command(mut_args(regroup))]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    /// Try every arrangement of the ids
    #[arg(long)]
    all_orders: bool,
    /// Honour the timers' lengths, and try every delay beside the faults given
    #[arg(long, help_heading = TIMED)]
    timed: bool,
    /// End each run after this round [default: as for a run]
    #[arg(long, value_name = "ROUNDS", value_parser = numbers::length, help_heading = TIMED)]
    run_for: Option<u64>,
    /// Also work out the fewest, the most and the expected messages; --trace saves a costliest run
    #[arg(long)]
    cost: bool,
    /// Let up to K processes crash for good, even in the middle of a step
    #[arg(long, value_name = "K", default_value_t = 0, help_heading = "Faults")]
    max_crashes: u32,
    /// Let a process crash and come back, at any moments, up to K times in all
    #[arg(long, value_name = "K", default_value_t = 0, help_heading = UNTIMED)]
    max_restarts: u32,
    /// Exempt these processes from --max-crashes and --max-restarts
    #[arg(long, value_name = "ID,..", value_delimiter = ',', help_heading = "Faults")]
    spare: Vec<String>,
    /// Let up to K messages be lost
    #[arg(long, value_name = "K", default_value_t = 0, help_heading = "Faults")]
    max_losses: u32,
    /// Let up to K messages be copied
    #[arg(long, value_name = "K", default_value_t = 0, help_heading = "Faults")]
    max_duplicates: u32,
    /// Let a timeout fire at any moment, not only when nothing is in flight
    #[arg(long, help_heading = UNTIMED)]
    early_timeouts: bool,
    /// Let at most K timeouts fire, and judge a run that needs more for safety alone
    #[arg(long, value_name = "K", help_heading = UNTIMED)]
    max_timeouts: Option<u32>,
    /// Skip orders that cannot matter: the same answer from fewer states
    #[arg(long, help_heading = UNTIMED)]
    reduce: bool,
    /// Give up with the verdict 'limit' after N states [default: 10000000]
    #[arg(long, value_name = "N")]
    max_states: Option<u64>,
    #[command(flatten)]
    system: SystemFlags,
    #[command(flatten)]
    time_limit: TimeLimit,
}

/// The faults are declared for runs, and most of them need a clock here.
fn regroup(arg: clap::Arg) -> clap::Arg {
    match arg.get_id().as_str() {
        // No check takes a probability, but whoever gives one is told why.
        "loss" | "duplicate" | "link_loss" => arg.hide(true),
        "crash" => arg.help("Have a process down from the start, or with --timed from that round"),
        "amnesia" | "reorder" | "spare" | "max_crashes" | "max_losses" | "max_duplicates" => arg,
        _ if arg.get_help_heading() == Some("Faults") => arg.help_heading(TIMED),
        _ => arg,
    }
}

pub fn check(args: &Args, algorithms: &Algorithms) -> Result<Verdict, Problem> {
    let entry = args.choice.entry(algorithms)?;
    let look = |scenario| {
        let check = args.check(terminal::with_progress(scenario, "states"))?;
        Ok(check.run_code(entry.code.clone())?)
    };
    args.system.explore(entry, algorithms, &Ranks::default(), &look, &|findings, asked| {
        account(args, entry, asked.faults.len(), findings)
    })
}

impl Args {
    fn check(&self, scenario: Scenario) -> Result<Check, Problem> {
        let all = Processes::of(&scenario);
        let spared = each("spare", &self.spare, |it| all.several(it))?.concat();
        let scenario = self.time_limit.apply(given(scenario, self.run_for, Scenario::run_for));
        let check = Check::new(scenario);
        let check = check.max_crashes(self.max_crashes).max_losses(self.max_losses);
        let check = check.max_duplicates(self.max_duplicates);
        let check =
            given(check.max_restarts(self.max_restarts), self.max_timeouts, Check::max_timeouts);
        let check = given(check, spared, Check::spare);
        let check = given(check, self.max_states, Check::max_states);
        let check = if self.all_orders { check.all_orders() } else { check };
        let check = if self.reduce { check.reduce() } else { check };
        let check = if self.early_timeouts { check.early_timeouts() } else { check };
        let check = if self.timed { check.timed() } else { check };
        Ok(if self.cost { check.cost() } else { check })
    }

    /// The command that finds this failure again, in the one order of the ids that has it.
    fn command(&self, entry: &Entry, given_faults: usize, failed: &Scenario) -> String {
        // The check adds the crashes in round 0 that its bounds allow.
        let mut scenario = failed.clone();
        scenario.settings.faults.truncate(given_faults);
        if let Some(why) = why_no_command(entry, &scenario) {
            return why;
        }
        let mut line = format!("{} {scenario}", terminal::command("check", &entry.flags));
        for flag in self.check(scenario).map_or(Vec::new(), |check| check.flags()) {
            line += &format!(" {flag}");
        }
        line.extend(self.max_states.map(|most| format!(" --max-states {most}")));
        line.extend(self.reduce.then_some(" --reduce"));
        line
    }
}

fn account(args: &Args, entry: &Entry, given_faults: usize, findings: &Findings) -> Account {
    let mut rows = Vec::new();
    let mut fields =
        vec![("states", json!(findings.explored())), ("complete", json!(findings.is_complete()))];
    if let Some(failure) = findings.failure() {
        rows.push(("found in", args.command(entry, given_faults, failure.scenario())));
    }
    if findings.is_complete() {
        let ends = findings.ends().map(|ends| ends.to_string());
        fields.push(("ends", json!(ends)));
        rows.push((
            "ends",
            ends.unwrap_or("not shown, as --max-timeouts cut some runs short".into()),
        ));
    }
    if let Some(cost) = findings.cost() {
        let figures = json!({
            "least": cost.least(),
            "most": cost.most(),
            "expected_least": cost.expected_least(),
            "expected_most": cost.expected_most(),
        });
        fields.push(("cost", figures));
        rows.push(("messages", cost.range_text()));
        rows.push(("expected", cost.expectation_text()));
    } else if args.cost {
        let why = "not worked out, as not every run was followed to a good end";
        rows.push(("messages", why.into()));
    }
    if let assumptions @ [_, ..] = findings.assumptions() {
        fields.push(("assumptions", json!(assumptions)));
        let labels = std::iter::once("assumes").chain(std::iter::repeat(""));
        rows.extend(labels.zip(assumptions.iter().cloned()));
    }
    let explored = count(findings.explored(), "state", "states");
    Account { command: "check", explored, verdict: with_flags(&findings.headline()), rows, fields }
}
