//! `search`: many seeds.

use serde_json::json;

use super::explore::SystemFlags;
use crate::cli::input::algorithms::Algorithms;
use crate::cli::input::choice::Choice;
use crate::cli::input::faults::Faults;
use crate::cli::input::flags::{Limits, given};
use crate::cli::input::values::{self, ChaosName};
use crate::cli::output::exploration::Account;
use crate::cli::output::summary::{Rows, count};
use crate::cli::problem::Problem;
use crate::cli::ranks::Ranks;
use crate::cli::terminal;
use crate::front::catalog::Entry;
use crate::{Chaos, Findings, Scenario, Search, Verdict};

/// Try many seeds, and shrink the first that fails
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ringleader search --algorithm lamport --nodes 6 --hold 10 --delay 1..20 --reorder --seeds 200
  ringleader search --algorithm raft --nodes 5 --chaos --seeds 500")]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    /// How many seeds to try, counting up from --seed
    #[arg(long, value_name = "N")]
    seeds: u64,
    /// Give each seed random faults of these kinds, all healed before the end [default: every kind]
    #[arg(long, value_name = "KIND,..", value_delimiter = ',', num_args = 0..=1)]
    chaos: Option<Vec<ChaosName>>,
    /// The round by which those faults have all healed [default: 12 times the algorithm's longest
    /// wait or twice its run, or a third of --run-for]
    #[arg(long, value_name = "ROUNDS", requires = "chaos")]
    chaos_for: Option<u64>,
    /// Keep all the processes when shrinking a failure
    #[arg(long)]
    fixed_size: bool,
    /// Where the seeds are run: here, or shared among the ranks of an MPI job
    #[arg(long, value_name = "NAME", default_value = "sim", value_parser = ["sim", "mpi"])]
    engine: String,
    #[command(flatten)]
    system: SystemFlags,
    #[command(flatten)]
    faults: Faults,
    #[command(flatten)]
    limits: Limits,
}

impl Args {
    fn chaos(&self) -> Option<&[ChaosName]> {
        let every_kind = <ChaosName as clap::ValueEnum>::value_variants();
        self.chaos.as_deref().map(|kinds| if kinds.is_empty() { every_kind } else { kinds })
    }

    /// What an `ok` does and does not speak of.
    fn scope(&self, entry: &Entry, findings: &Findings) -> Rows {
        let faults = match self.chaos() {
            None => "only those that the flags give; --chaos draws more".into(),
            Some(kinds) => {
                let kinds: Vec<String> = kinds.iter().map(values::name).collect();
                format!("those that the flags give, and drawn: {}", kinds.join(", "))
            }
        };
        let mut rows = vec![("faults", faults)];
        let window = |round| {
            format!("the drawn ones have all healed by round {round}; --chaos-for changes that")
        };
        rows.extend(findings.chaos_for().map(|round| ("", window(round))));
        rows.extend(entry.spec().search_note.map(|note| ("note", note.into())));
        rows
    }
}

pub fn search(args: &Args, algorithms: &Algorithms, ranks: &Ranks) -> Result<Verdict, Problem> {
    let entry = args.choice.entry(algorithms)?;
    let look = |scenario| {
        let scenario = args.limits.apply(scenario);
        let scenario = terminal::with_progress(scenario, "seeds", Some(args.seeds));
        let search = Search::new(scenario, args.seeds);
        let search = if args.system.network.is_shuffled() { search.shuffle_ids() } else { search };
        let search = given(search, args.system.network.id_range.clone(), Search::id_range);
        let search = if args.fixed_size { search.fixed_size() } else { search };
        let kinds: Option<Vec<Chaos>> =
            args.chaos().map(|it| it.iter().map(|&it| it.into()).collect());
        let search = given(search, kinds.as_deref(), Search::chaos);
        Ok(ranks.search(entry, &given(search, args.chaos_for, Search::chaos_for))?)
    };
    args.system.explore(
        (entry, algorithms, ranks),
        |it| args.faults.apply(it),
        look,
        |it| account(args, entry, it),
    )
}

fn account(args: &Args, entry: &Entry, findings: &Findings) -> Account {
    let mut account = Account {
        command: "search",
        explored: count(findings.explored(), "seed", "seeds"),
        verdict: match findings.verdict() {
            Verdict::Ok => {
                "ok: no seed fails, though a schedule that none of them gave still might".into()
            }
            _ => findings.headline(),
        },
        rows: Vec::new(),
        fields: vec![("seeds", json!(findings.explored()))],
    };
    account.fields.extend(findings.chaos_for().map(|round| ("chaos_for", json!(round))));
    let Some(failure) = findings.failure() else {
        return Account { rows: args.scope(entry, findings), ..account };
    };
    let command = entry.spec().command;
    let line = |scenario: &Scenario| {
        let flags = Vec::from_iter(scenario.to_string().split(' ').map(String::from));
        [&[command.into()], &entry.flags[..], &flags].concat()
    };
    let cases = [
        ("found in", "unshrunk", failure.unshrunk()),
        ("shrunk to", "reproduce", Some(failure.scenario())),
    ];
    for (label, field, line) in cases.into_iter().filter_map(|(a, b, it)| Some((a, b, line(it?)))) {
        account.fields.push((field, json!(line)));
        let line = terminal::quoted(&line);
        account.rows.push((label, format!("{} {line}", terminal::program_name())));
    }
    account
}
