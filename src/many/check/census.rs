//! Counting the states in which each thing of interest has happened, once a search is complete.

use super::globals::Globals;
use super::intern::Map;
use super::system::{JUDGE_WORD, System, local_word};
use super::visited::Visited;
use crate::base::error::Error;
use crate::many::findings::Reached;

/// The counts of all searches of one check.
#[derive(Default)]
pub(super) struct Census {
    /// The goal's things of interest, and then the faults that the check allows.
    counts: Vec<(&'static str, u64)>,
    /// For each `sometimes` claim.
    claims: Vec<u64>,
}

impl Census {
    pub(super) fn take(
        &mut self,
        system: &System<'_>,
        visited: &Visited,
        claims: usize,
    ) -> Result<(), Error> {
        // Only a claim looks at the processes, which come last in a state.
        let width = if claims > 0 { system.width() } else { local_word(0) };
        let (mut state, mut by_judge, mut by_fault) = (vec![0; width], Vec::new(), [0; 4]);
        // Most states differ only in what is in flight, which a claim does not see.
        let mut answers = Map::<Vec<u32>, Vec<bool>>::default();
        self.claims.resize(claims, 0);
        for number in 0..visited.len() {
            visited.read(number, &mut state);
            let judge = state[JUDGE_WORD] as usize;
            by_judge.resize(by_judge.len().max(judge + 1), 0);
            by_judge[judge] += 1;
            let &Globals { crashes, restarts, losses, duplicates, .. } = system.globals(&state);
            for (states, faults) in by_fault.iter_mut().zip([crashes, restarts, losses, duplicates])
            {
                *states += u64::from(faults > 0);
            }
            if claims > 0 {
                let locals = Vec::from_iter((0..system.size).map(|index| state[local_word(index)]));
                if !answers.contains_key(&locals) {
                    let meets = |nth| {
                        system.steps.table().processes.meets(nth, system.plan(&state), &locals)
                    };
                    let all = (0..claims).map(meets).collect::<Result<_, _>>();
                    answers.insert(locals.clone(), all.map_err(Error::invalid)?);
                }
                self.claims
                    .iter_mut()
                    .zip(&answers[&locals])
                    .for_each(|(sum, &it)| *sum += u64::from(it));
            }
        }
        for (judge, states) in (0..).zip(by_judge) {
            for (name, is_so) in system.judges.reached(judge) {
                self.add(name, if is_so { states } else { 0 });
            }
        }
        let bounds = system.bounds;
        let allowed = [bounds.crashes, bounds.restarts, bounds.losses, bounds.duplicates];
        let names = ["crash struck", "restart struck", "loss struck", "duplicate struck"];
        for kind in (0..names.len()).filter(|&kind| allowed[kind] > 0) {
            self.add(names[kind], by_fault[kind]);
        }
        Ok(())
    }

    fn add(&mut self, name: &'static str, states: u64) {
        match self.counts.iter_mut().find(|it| it.0 == name) {
            Some((_, sum)) => *sum += states,
            None => self.counts.push((name, states)),
        }
    }

    pub(super) fn into_reached(self, claims: Vec<String>) -> Reached {
        let mut reached = Reached::default();
        reached.list(self.counts.iter().map(|(name, states)| (name, states)));
        reached.require(claims, &self.claims);
        reached
    }
}
