//! `search`: many seeds.

use std::sync::OnceLock;
use std::time::Duration;

use indicatif::ProgressBar;
use serde_json::json;

use super::explore::SystemFlags;
use crate::base::error::with_flags;
use crate::cli::input::algorithms::{Algorithms, why_no_command};
use crate::cli::input::choice::Choice;
use crate::cli::input::flags::{Limits, given};
use crate::cli::input::numbers;
use crate::cli::input::time::TimeLimit;
use crate::cli::input::values::ChaosName;
use crate::cli::output::exploration::Account;
use crate::cli::output::summary::{Rows, count, explanation};
use crate::cli::problem::Problem;
use crate::cli::ranks::Ranks;
use crate::cli::terminal;
use crate::front::catalog::Entry;
use crate::{Chaos, Findings, Report, Scenario, Search, Verdict};

/// Try many seeds, and shrink the first that fails
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ringleader search --algorithm raft --nodes 5 --chaos --seeds 500
  ringleader search --algorithm raft --nodes 5 --pre-vote --chaos --lasting
  ringleader search --algorithm lamport --nodes 6 --hold 10 --delay 1..20 --reorder")]
#[command(mut_arg("time_limit", |it| it.help(
    "Stop after this long on the wall clock; with --seeds the verdict is then 'limit' [default: 10, unless --seeds is given]"
)))]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    /// How many seeds to try, counting up from --seed [default: as many as fit into --time-limit]
    #[arg(long, value_name = "N")]
    seeds: Option<u64>,
    /// Give each seed its own mix of faults of these kinds [default: every kind]
    #[arg(long, value_name = "KIND,..", value_delimiter = ',', num_args = 0..=1)]
    chaos: Option<Vec<ChaosName>>,
    /// The round by which those faults have healed [default: 48 times the algorithm's longest
    /// wait or twice its run, or a third of --run-for]
    #[arg(long, value_name = "ROUNDS", requires = "chaos", value_parser = numbers::length)]
    chaos_for: Option<u64>,
    /// Let single links stay cut for good, while a majority can all reach each other
    #[arg(long, requires = "chaos")]
    lasting: bool,
    /// Ignore how a run ends: only what can never be mended is a failure
    #[arg(long)]
    safety_only: bool,
    /// Report the first failure as it was found
    #[arg(long)]
    no_shrink: bool,
    /// Keep all the processes when shrinking a failure
    #[arg(long)]
    fixed_size: bool,
    /// Where the seeds are run: here, or shared among the ranks of an MPI job
    #[arg(long, value_name = "NAME", default_value = "sim", value_parser = ["sim", "mpi"])]
    engine: String,
    #[command(flatten)]
    system: SystemFlags,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    time_limit: TimeLimit,
}

impl Args {
    fn chaos(&self) -> Option<Vec<Chaos>> {
        let kinds = Vec::from_iter(self.chaos.as_ref()?.iter().map(|&it| Chaos::from(it)));
        Some(if kinds.is_empty() { Chaos::ALL.into() } else { kinds })
    }

    fn search(&self, scenario: Scenario) -> Search {
        let search = match self.seeds {
            Some(seeds) => Search::new(scenario, seeds),
            None => Search::until_time_limit(scenario),
        };
        let search = given(search, self.chaos().as_deref(), Search::chaos);
        let search = given(search, self.chaos_for, Search::chaos_for);
        let search = given(search, self.system.network.id_range.clone(), Search::id_range);
        let search = if self.system.network.is_shuffled() { search.shuffle_ids() } else { search };
        let search = if self.lasting { search.lasting() } else { search };
        let search = if self.safety_only { search.safety_only() } else { search };
        let search = if self.fixed_size { search.fixed_size() } else { search };
        if self.no_shrink { search.no_shrink() } else { search }
    }

    /// What an `ok` does and does not speak of.
    fn scope(&self, entry: &Entry, findings: &Findings) -> Rows {
        let faults = match self.chaos() {
            None => "only those that the flags give; --chaos draws more".into(),
            Some(kinds) => {
                let drawn = kinds.iter().filter(|it| it.can_affect(&entry.description.features));
                let kinds: Vec<String> = drawn.map(Chaos::to_string).collect();
                format!("those that the flags give, and drawn: {}", kinds.join(", "))
            }
        };
        let mut rows = vec![("faults", faults)];
        let window =
            |round| format!("the drawn ones strike until round {round}; --chaos-for changes that");
        rows.extend(findings.chaos_for().map(|round| ("", window(round))));
        if self.safety_only {
            rows.push(("note", "how a run ends was not judged, because of --safety-only".into()));
        }
        rows.extend(entry.spec().search_note.map(|note| ("note", note.into())));
        rows
    }
}

pub fn search(args: &Args, algorithms: &Algorithms, ranks: &Ranks) -> Result<Verdict, Problem> {
    let entry = args.choice.entry(algorithms)?;
    let look = |scenario| {
        let scenario = args.time_limit.apply(args.limits.apply(scenario));
        let bar = terminal::progress("seeds", args.seeds);
        let seeds = bar.clone();
        let mut search = args.search(scenario.on_progress(move |done| seeds.set_position(done)));
        // Without shrinking, the summary follows a failure at once.
        if !args.no_shrink {
            search = search.on_failure(announcer(entry, bar));
        }
        Ok(ranks.search(entry, &search)?)
    };
    args.system.explore(entry, algorithms, ranks, &look, &|it, _| account(args, entry, it))
}

/// Tells of a failure as soon as it is found, and then of how its shrinking goes.
fn announcer(entry: &Entry, seeds: ProgressBar) -> impl Fn(&Scenario, &Report) + use<> {
    let (entry, spinner) = (entry.clone(), OnceLock::new());
    move |scenario, report| {
        let spinner = spinner.get_or_init(|| {
            seeds.finish_and_clear();
            terminal::tell(&format!(
                "seed {} fails with {}: {}\n  {}\nshrinking it for up to 10 s; Ctrl-C keeps the best so far\n",
                report.seed(),
                report.verdict(),
                explanation(report),
                command(&entry, scenario),
            ));
            let spinner = terminal::progress("faults", None);
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        });
        spinner.set_position(scenario.settings.faults.len() as u64);
        spinner.set_message(format!(
            "faults on {} are left",
            count(report.processes().len() as u64, "process", "processes")
        ));
    }
}

/// The flags that choose the algorithm, and then those that give this scenario.
fn words(flags: &[String], scenario: &Scenario) -> Vec<String> {
    let mut words = flags.to_vec();
    words.extend(scenario.to_string().split(' ').map(String::from));
    words
}

fn command(entry: &Entry, scenario: &Scenario) -> String {
    why_no_command(entry, scenario)
        .unwrap_or_else(|| terminal::command(entry.spec().command, &words(&entry.flags, scenario)))
}

fn account(args: &Args, entry: &Entry, findings: &Findings) -> Account {
    let mut account = Account {
        command: "search",
        explored: count(findings.explored(), "seed", "seeds"),
        verdict: match findings.verdict() {
            Verdict::Ok => {
                "ok: no seed fails, though a schedule that none of them gave still might".into()
            }
            Verdict::Limit => with_flags(&findings.headline()),
            _ => findings.headline(),
        },
        rows: Vec::new(),
        fields: vec![("seeds", json!(findings.explored()))],
    };
    account.fields.extend(findings.chaos_for().map(|round| ("chaos_for", json!(round))));
    let Some(failure) = findings.failure() else {
        return Account { rows: args.scope(entry, findings), ..account };
    };
    let (found, shrunk) = (failure.unshrunk().unwrap_or(failure.scenario()), failure.scenario());
    for (name, scenario) in [("unshrunk", found), ("reproduce", shrunk)] {
        if why_no_command(entry, scenario).is_none() {
            let whole = [vec![entry.spec().command.into()], words(&entry.flags, scenario)].concat();
            account.fields.push((name, json!(whole)));
        }
    }
    // The verdict and the story are those of the shrunk case, so it comes first.
    if !args.no_shrink {
        account.rows.push(("shrunk to", command(entry, shrunk)));
    }
    account.rows.push(("found in", command(entry, found)));
    account
}
