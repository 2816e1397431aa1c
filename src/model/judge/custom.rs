//! A goal of the protocol's own. Its invariants judge it, so there is nothing to watch here.

use super::spec::{Observation, Referee, Scene, Spec};
use crate::model::report::{Ruling, Verdict};
use crate::protocol::Index;

pub(super) static SPEC: Spec = Spec {
    needs_invariants: true,
    aim: "got beyond its starts",
    ..Spec::new(|_, _| Box::new(Custom))
};

#[derive(Clone, Hash)]
struct Custom;

impl Referee for Custom {
    fn observe(&mut self, _: &Scene<'_>, _: Index, _: Observation) {}

    fn rule(&self, _: &Scene<'_>) -> Ruling {
        Ruling::new(Verdict::Ok, "the protocol's invariants hold")
    }
}
