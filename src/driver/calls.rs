//! When a store's clients call. The engines ask the monitor, since only the judge knows whether a
//! client is still waiting.

use super::Monitor;
use crate::model::event::Stop;
use crate::protocol::{Index, Request};

#[derive(Default)]
pub(super) struct Calls {
    /// Calls that were due earlier are made in this round.
    earliest: u64,
    /// The round of the next call, as of the latest look.
    next: Option<u64>,
    /// The call of the program that holds a live ring, with its round, until it has been made.
    of_holder: Option<(u64, Index, Request)>,
}

impl Monitor<'_> {
    /// The round of the next call. There is none while no process is running.
    pub(crate) fn next_call(&self) -> Option<u64> {
        let (calls, store, world) = (self.calls.as_ref()?, self.judge.store()?, &self.plan.world);
        let has_anyone = (0..world.size()).any(|index| self.judge.roster.is_running(index));
        let rounds = store.clients.iter().filter_map(|client| client.due(world));
        let next = rounds.filter(|_| has_anyone).chain(calls.of_holder.map(|it| it.0)).min()?;
        Some(next.max(calls.earliest))
    }

    #[inline(never)]
    pub(super) fn due_with_clients(&mut self, due: Option<u64>) -> Option<u64> {
        let next = self.next_call();
        self.calls.as_mut()?.next = next;
        due.into_iter().chain(next).min()
    }

    /// A store is run until its clients and its faults are done with it, unless it has been given an
    /// end. Says whether the run goes on to this round.
    #[inline(never)]
    pub(super) fn is_wanted(&mut self, round: u64) -> bool {
        let (Some(Calls { next: None, .. }), Some(store)) = (&self.calls, self.judge.store())
        else {
            return true;
        };
        let (plan, settings) = (&self.plan, &self.plan.scenario.settings);
        let has_other_end = plan.scenario.is_live || settings.run_for.is_some();
        let may_terminate = plan.features.runs_for_timeouts.is_none();
        let last = store.waits_until(&plan.world, may_terminate).max(settings.last_scheduled());
        has_other_end || round <= last || self.halt(Stop::RunFor(last.max(self.last_round)))
    }

    /// The calls that are due by this round, each with its process.
    pub(crate) fn calls_due(&self, round: u64) -> impl Iterator<Item = (Index, Request)> {
        let (world, roster) = (&self.plan.world, &self.judge.roster);
        let clients = self.judge.store().into_iter().flat_map(|store| &store.clients);
        let due = clients.filter(move |client| client.due(world).is_some_and(|due| due <= round));
        let of_holder = self.calls.as_ref().and_then(|it| it.of_holder).filter(|it| it.0 <= round);
        due.filter_map(|client| Some((client.process(world, roster)?, client.request(world))))
            .chain(of_holder.map(|(_, index, request)| (index, request)))
    }

    /// Hands out the calls of a round that is about to be played. One whose process turns out to be
    /// down or paused is due again in the next.
    #[inline]
    pub(crate) fn issue_requests(&mut self, round: u64, mut hand: impl FnMut(Index, Request)) {
        let Some(calls) = &mut self.calls else { return };
        calls.earliest = round.saturating_add(1);
        self.calls_due(round).for_each(|(index, request)| hand(index, request));
        self.forget_call_of_holder(|&mut (due, ..)| due <= round);
    }

    /// Books a call of the program that holds a live ring.
    pub(crate) fn book_call_of_holder(&mut self, round: u64, index: Index, request: Request) {
        if let Some(calls) = &mut self.calls {
            calls.of_holder = Some((round, index, request));
        }
    }

    /// That program makes each call once.
    pub(crate) fn forget_call_of_holder(
        &mut self,
        is_made: impl FnOnce(&mut (u64, Index, Request)) -> bool,
    ) {
        self.calls.as_mut().and_then(|calls| calls.of_holder.take_if(is_made));
    }
}
