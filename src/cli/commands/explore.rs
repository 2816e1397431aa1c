//! What `check` and `search` share.

use std::time::Instant;

use clap::Args;

use crate::cli::input::algorithms::Algorithms;
use crate::cli::input::faults::Faults;
use crate::cli::input::flags::{Election, Network, Output, Timeouts, Workload};
use crate::cli::input::time::Round;
use crate::cli::output::exploration::{Account, Exploration};
use crate::cli::problem::Problem;
use crate::cli::ranks::Ranks;
use crate::cli::terminal;
use crate::front::catalog::Entry;
use crate::model::plan;
use crate::model::scenario::{Settings, lay_out};
use crate::{Findings, Scenario, Verdict};

/// What is looked at.
#[derive(Args)]
pub struct SystemFlags {
    #[command(flatten)]
    pub network: Network,
    #[command(flatten)]
    election: Election,
    #[command(flatten)]
    workload: Workload,
    #[command(flatten)]
    timeouts: Timeouts,
    #[command(flatten)]
    round: Round,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    faults: Faults,
}

impl SystemFlags {
    /// Has `look` examine the scenario, prints what `account` makes of that, and saves the failure
    /// or the costliest run.
    pub fn explore(
        &self,
        entry: &Entry,
        algorithms: &Algorithms,
        ranks: &Ranks,
        look: &dyn Fn(Scenario) -> Result<Findings, Problem>,
        account: &dyn Fn(&Findings, &Settings) -> Account,
    ) -> Result<Verdict, Problem> {
        let scenario = ranks.scenario(|| {
            self.faults.apply(self.election.apply(self.network.scenario(&entry.description)?)?)
        })?;
        let scenario = self.workload.apply(self.round.apply(scenario));
        let scenario = algorithms.apply(self.timeouts.apply(scenario));
        let recording = self.output.open(&self.network, ranks)?;
        let (settings, topology) = (scenario.settings.clone(), entry.description.topology);
        let began = Instant::now();
        let findings = entry.unless_broken(look(scenario))?;
        let seconds = began.elapsed().as_secs_f64();
        if !ranks.is_first() {
            return Ok(findings.verdict());
        }

        let graph =
            settings.is_graph_for(topology).then(|| lay_out(&settings, topology, entry.name()));
        let links = graph.transpose()?.map(|world| world.links.count());
        let (nodes, account) = (settings.ids.len(), account(&findings, &settings));
        let goal = plan::goal(&entry.description, settings.wins)?;
        let done = Exploration { entry, goal, nodes, links, findings: &findings, seconds, account };
        terminal::print(&if self.output.json { done.json() } else { done.summary() })?;
        let Some(files) = recording else { return Ok(findings.verdict()) };
        match (findings.failure(), findings.cost()) {
            (Some(failure), _) => files.write(&|out| failure.record(out))?,
            (_, Some(cost)) if cost.most().is_some() => {
                files.write(&|out| cost.record_costliest(out))?
            }
            (_, cost) => {
                let why = cost.map_or("no failure was found", |_| "no run is the costliest");
                terminal::tell(&format!("note: {why}, so there is no run to save"));
                return Ok(findings.verdict());
            }
        }
        files.keep(false)?;
        Ok(findings.verdict())
    }
}
