//! What was read from a file.

use std::collections::BTreeMap;

use crate::model::scenario::Scenario;
use crate::protocol::Id;

/// The processes and links that a file describes. [`Scenario::from`] makes it ready to run.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub(super) ids: Vec<Id>,
    /// `None` for a ring file, whose ids can fill any shape.
    pub(super) links: Option<Vec<(Id, Id)>>,
    pub(super) weights: Result<Vec<(Id, Id, f64)>, String>,
    pub(super) names: BTreeMap<Id, String>,
    pub(super) notes: Vec<String>,
}

impl Network {
    pub(crate) const NOTE_ON_WEIGHTS: &str =
        "weights are ignored, except by an algorithm that reads them";

    /// The ids, in the order in which the file lists or first mentions them. If the file calls its
    /// processes by names, they are 1 to n.
    pub fn ids(&self) -> &[Id] {
        &self.ids
    }

    /// Each link once, in the order of the file. A ring file has none.
    pub fn links(&self) -> &[(Id, Id)] {
        self.links.as_deref().unwrap_or_default()
    }

    /// Each link with its weight. There are none if the file has no weights, or faulty ones.
    pub fn weighted_links(&self) -> &[(Id, Id, f64)] {
        self.weights.as_deref().unwrap_or_default()
    }

    /// What is wrong with the weights. A protocol that reads them is refused with this message.
    pub fn weight_error(&self) -> Option<&str> {
        self.weights.as_ref().err().map(String::as_str)
    }

    /// The name or label of each process that has one. Two processes may have the same label.
    pub fn names(&self) -> &BTreeMap<Id, String> {
        &self.names
    }

    /// What was skipped or assumed in reading the file, in sentences to show to its user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl From<Network> for Scenario {
    fn from(network: Network) -> Self {
        let mut scenario = Self::new(network.ids);
        if !network.names.is_empty() {
            scenario = scenario.names(network.names);
        }
        scenario = match (network.links, &network.weights) {
            (_, Ok(all)) if !all.is_empty() => scenario.weighted_links(all.iter().copied()),
            (Some(links), _) => scenario.links(links),
            (None, _) => scenario,
        };
        scenario.settings.weight_error = network.weights.err().map(Into::into);
        scenario
    }
}
