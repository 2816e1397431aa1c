//! Being a client of a live store.

use super::Live;
use crate::base::error::{Error, require};
use crate::model::report::Call;
use crate::protocol::{Answer, Id, Operation, Protocol};

impl<P: Protocol + 'static> Live<P> {
    /// Hands an operation to one process of a [store](crate::Goal::Linearizable) in the next round,
    /// and runs until it is answered. You are one more client, and are judged with the others.
    ///
    /// ```
    /// use ringleader::{Answer, Operation, Scenario, store::RaftLog};
    ///
    /// let mut ring = Scenario::new(1..=3).spawn(RaftLog::new)?;
    /// let first = ring.wait_for_leader()?;
    /// ring.request(first, Operation::Write { key: 1, value: 42 })?;
    /// ring.crash(first)?;
    /// let second = ring.wait_for_leader()?;
    /// assert_eq!(ring.request(second, Operation::Read { key: 1 })?, Some(Answer::Value(42)));
    /// # Ok::<(), ringleader::Error>(())
    /// ```
    ///
    /// It returns `None` if the process refuses.
    ///
    /// # Errors
    ///
    /// If the protocol is no store, or the process is down or paused. Also if no answer comes
    /// [in time](Self::set_longest_wait), and the operation may then still take effect.
    pub fn request(&mut self, id: Id, operation: Operation) -> Result<Option<Answer>, Error> {
        let (plan, round) = (self.run.plan(), self.round() + 1);
        let index = plan.world.require_index(id)?;
        let mut monitor = self.run.monitor();
        let holder =
            monitor.judge.store().and_then(|it| Some((it.clients.last()?, it.history.len())));
        let (client, earlier) =
            holder.ok_or_else(|| Error::invalid(format!("{} is no store", P::NAME)))?;
        let request = client.request_for(&plan.world, operation);
        let is_running = monitor.judge.roster.is_running(index);
        require(is_running, &format!("{id} takes no request: it is down or paused"))?;
        monitor.book_call_of_holder(round, index, request);
        drop(monitor);

        let answered = self.wait(&format!("{id} to answer"), |ring| {
            let monitor = ring.run.monitor();
            let call = monitor.judge.store()?.history[earlier..]
                .iter()
                .find(|it| it.request == request)?;
            call.returned.map(|_| call.answer)
        });
        self.run.monitor().forget_call_of_holder(|_| true);
        answered
    }

    /// The operations of a store so far, as in [`Report::history`](crate::Report::history).
    pub fn history(&self) -> Vec<Call> {
        self.run.monitor().judge.store().map_or(Vec::new(), |store| store.history.clone())
    }
}
