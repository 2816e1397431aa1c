//! The election of tikv's `raft` crate, unchanged, as a ringleader protocol.

use raft::prelude::{ConfState, Config, Message as RaftMessage, MessageType, RawNode};
use raft::storage::MemStorage;
use ringleader::{Complete, Context, Features, Goal, Id, Message, Output, Protocol};

/// One process. It has no node until it starts, and only its storage survives a crash.
#[derive(Default)]
pub struct TikvRaft {
    storage: MemStorage,
    node: Option<RawNode<MemStorage>>,
    /// The election timeout for the present term, in ticks.
    patience: usize,
    /// The term and the leader that it has last output.
    told: Option<(u64, Id)>,
}

#[derive(Clone, Debug)]
pub struct Envelope(RaftMessage);

impl Message for Envelope {
    fn kind(&self) -> &'static str {
        match self.0.get_msg_type() {
            MessageType::MsgRequestVote => "request-vote",
            MessageType::MsgRequestVoteResponse => "vote",
            _ => "other",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tick;

impl Protocol for TikvRaft {
    const NAME: &'static str = "tikv-raft";
    const GOAL: Goal = Goal::LeaderByTerm;
    const FEATURES: Features = Features::NONE.timeout_round_trips(5).runs_for_timeouts(20);
    type Topology = Complete;
    type Message = Envelope;
    type Timer = Tick;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.storage.wl().set_conf_state(ConfState::from((cx.members().to_vec(), Vec::new())));
        let election_tick = cx.timeout_rounds() as usize;
        let config =
            Config { election_tick, heartbeat_tick: election_tick / 3, ..Config::new(cx.id()) };
        let logger = slog::Logger::root(slog::Discard, slog::o!());
        self.node =
            Some(RawNode::new(&config, self.storage.clone(), &logger).expect("a valid config"));
        cx.set_timer(Tick, 1);
        self.drive(cx, |_| {});
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, _: Tick) {
        cx.set_timer(Tick, 1);
        self.drive(cx, |node| _ = node.tick());
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Id, Envelope(message): Envelope) {
        self.drive(cx, |node| node.step(message).expect("a message from a member"));
    }

    fn stable(&self) -> Option<Self> {
        Some(Self { storage: self.storage.clone(), ..Self::default() })
    }
}

impl TikvRaft {
    /// Gives the node one input, and carries out what it then asks for.
    fn drive(&mut self, cx: &mut Context<'_, Self>, input: impl FnOnce(&mut RawNode<MemStorage>)) {
        let Some(node) = &mut self.node else { return };
        input(node);
        while node.has_ready() {
            let mut ready = node.ready();
            self.storage.wl().append(ready.entries()).expect("entries that follow the log");
            if let Some(state) = ready.hs() {
                self.storage.wl().set_hardstate(state.clone());
            }
            let messages = [ready.take_messages(), ready.take_persisted_messages()].concat();
            for message in messages.into_iter().chain(node.advance(ready).take_messages()) {
                cx.send(message.to, Envelope(message));
            }
        }

        let (term, leader) = (node.raft.term, node.raft.leader_id);
        let before = self.told.replace((term, leader));
        if before.is_none_or(|(old_term, _)| old_term != term) {
            cx.output(Output::Term(term));
            let shortest = cx.timeout_rounds();
            self.patience = cx.draw(shortest..=2 * shortest - 1) as usize;
        }
        if leader != raft::INVALID_ID && before != self.told {
            cx.output(Output::Leader(leader));
        }
        // The crate may just have drawn a timeout from its own generator, which no seed controls.
        node.raft.set_randomized_election_timeout(self.patience);
    }
}

#[cfg(test)]
mod tests {
    use ringleader::{Chaos, Scenario, Search, Verdict};

    use super::TikvRaft;

    #[test]
    fn it_elects_a_new_leader_on_threads() {
        let mut ring = Scenario::new(1..=5).spawn(|_| TikvRaft::default()).unwrap();
        let first = ring.wait_for_leader().unwrap();
        ring.crash(first).unwrap();
        assert_ne!(ring.wait_for_leader().unwrap(), first);
    }

    #[test]
    fn it_survives_chaos() {
        let search = Search::new(Scenario::new(1..=5), 500).chaos(Chaos::ALL);
        let findings = search.run(|_| TikvRaft::default()).unwrap();
        assert_eq!(findings.verdict(), Verdict::Ok, "{findings}");
    }

    #[test]
    fn it_needs_its_storage() {
        let search = Search::new(Scenario::new(1..=3).amnesia(), 5000).chaos(Chaos::ALL);
        let findings = search.run(|_| TikvRaft::default()).unwrap();
        assert_eq!(findings.verdict(), Verdict::Panicked, "{findings}");
        assert!(findings.to_string().contains("to_commit 1 is out of range"), "{findings}");
    }
}
