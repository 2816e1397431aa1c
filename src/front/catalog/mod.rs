//! Algorithms by name: all that the command line needs of one, with its type erased.
#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line asks by name"))]

pub(crate) mod built_in;

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::Error;
use crate::model::judge::Spec;
use crate::protocol::{Abilities, Case, Code, Cost, Description, Id, Protocol, Typed};

/// A protocol as the command line knows it: how to make a process, and what to say about it.
///
/// Its name, its goal and its [options](crate::Parameter) come from the [`Protocol`].
#[must_use]
pub struct Algorithm<P> {
    new: Box<dyn Fn(Id) -> P + Send + Sync>,
    abilities: Abilities<P>,
    facts: Facts,
}

/// What is printed about an algorithm.
#[derive(Clone, Default)]
pub(crate) struct Facts {
    pub(crate) about: &'static str,
    pub(crate) assumptions: Option<&'static str>,
    pub(crate) cost: Option<Formula>,
}

/// It gives `None` only if the code has [broken down](Code::breakdown).
type Formula = Arc<dyn Fn(&Case<'_>) -> Option<Cost> + Send + Sync>;

impl<P: Protocol + 'static> Algorithm<P> {
    /// `new` makes a process's state from its id, as for [`Scenario::run`](crate::Scenario::run).
    pub fn new(new: impl Fn(Id) -> P + Send + Sync + 'static) -> Self {
        Self { new: Box::new(new), abilities: Abilities::NONE, facts: Facts::default() }
    }

    /// A line for `--help`.
    pub fn about(mut self, about: &'static str) -> Self {
        self.facts.about = about;
        self
    }

    /// A sentence that is printed beside a failure, such as "LCR assumes no failures".
    pub fn assumes(mut self, assumptions: &'static str) -> Self {
        self.facts.assumptions = Some(assumptions);
        self
    }

    /// The textbook's count of messages, which is printed beside the measured one.
    pub fn cost(mut self, cost: fn(&Case<'_>) -> Cost) -> Self {
        self.facts.cost = Some(Arc::new(move |case| Some(cost(case))));
        self
    }

    /// Lets `check` take it.
    pub fn checkable(self) -> Self
    where
        P: Protocol<Message: Hash + Sync, Timer: Hash + Sync> + Clone + Hash + Sync,
    {
        Self { abilities: self.abilities.checkable(), ..self }
    }

    /// Lets its messages cross machines, for `--engine mpi`.
    pub fn portable(self) -> Self
    where
        P::Message: Serialize + DeserializeOwned,
    {
        Self { abilities: self.abilities.portable(), ..self }
    }

    pub(crate) fn erase(self) -> Entry {
        Entry::new(Arc::new(Typed::new(self.new).able(self.abilities)), self.facts)
    }
}

impl<P> fmt::Debug for Algorithm<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Algorithm({})", std::any::type_name::<P>())
    }
}

/// An [`Algorithm`] of any protocol.
#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) code: Arc<dyn Code>,
    pub(crate) description: Description,
    pub(crate) facts: Facts,
    /// The words that choose it on the command line, such as `--algorithm hs`.
    pub(crate) flags: Vec<String>,
}

impl Entry {
    pub(crate) fn new(code: Arc<dyn Code>, facts: Facts) -> Self {
        let description = code.description();
        Self {
            description,
            code,
            facts,
            flags: vec!["--algorithm".into(), description.name.into()],
        }
    }

    /// What came of running it, unless it has [broken down](Code::breakdown) meanwhile.
    pub(crate) fn unless_broken<T, E: From<Error>>(&self, outcome: Result<T, E>) -> Result<T, E> {
        self.code.breakdown().map_or(outcome, |reason| Err(Error::invalid(reason).into()))
    }

    /// What the textbook expects. Asking a program for it may break the program down.
    pub(crate) fn cost(&self, case: &Case<'_>) -> Option<Cost> {
        self.facts.cost.as_ref()?(case)
    }

    pub(crate) fn name(&self) -> &'static str {
        self.description.name
    }

    /// How the program treats its goal.
    pub(crate) fn spec(&self) -> &'static Spec {
        Spec::of(self.description.goal)
    }
}
