//! The colour and the symbol of each kind of message, which go by its name and not by the run.

use std::collections::HashMap;

use super::looks::PALETTE;
use super::timeline::Kind;

const CORNERS: [u8; 5] = [3, 0, 4, 5, 6];
const LOOKS: usize = PALETTE.kinds.len() * CORNERS.len();

/// By look. Kinds that play the same part in different algorithms share one.
const FAMILIAR: [&[&str]; 7] = [
    &["probe", "election", "request", "request-vote", "wave", "flood"],
    &["reply", "ok", "vote"],
    &["announce", "coordinator", "release", "heartbeat"],
    &["grant", "token", "request-pre-vote"],
    &["ack", "inquire"],
    &["yield", "pre-vote"],
    &["failed"],
];

/// The kinds that have been given a look. A game keeps its own, so that no step changes a colour.
#[derive(Default)]
pub(crate) struct KnownKinds(Vec<Kind>);

impl KnownKinds {
    /// A symbol depends on the name alone. So does a colour, unless another kind has it already:
    /// then it is the next that is free. New kinds choose in the order of the alphabet.
    pub(super) fn dress(&mut self, names: &[String]) -> Vec<Kind> {
        let mut known: HashMap<_, _> =
            self.0.iter().map(|kind| (kind.name.clone(), kind.clone())).collect();
        let mut new = Vec::from_iter(names.iter().filter(|&name| !known.contains_key(name)));
        new.sort_by_key(|&name| (familiar(name).is_none(), name));
        for name in new {
            let kind = self.choose(name);
            known.insert(name.clone(), kind.clone());
            self.0.push(kind);
        }
        names.iter().filter_map(|name| known.remove(name)).collect()
    }

    fn choose(&self, name: &str) -> Kind {
        let (all, corners) = (PALETTE.kinds, CORNERS[look(name) % CORNERS.len()]);
        let wanted = look(name) % all.len();
        let mut colours = all[wanted..].iter().chain(&all[..wanted]).copied();
        // Once the colours have run out, two kinds with the same colour still differ in their symbols.
        let users = |colour| self.0.iter().take(LOOKS).filter(move |it| it.colour == colour);
        let free = colours.clone().find(|&colour| users(colour).next().is_none());
        let shared = || colours.find(|&colour| users(colour).all(|it| it.corners != corners));
        Kind { name: name.into(), colour: free.or_else(shared).unwrap_or(all[wanted]), corners }
    }
}

fn familiar(name: &str) -> Option<usize> {
    FAMILIAR.iter().position(|names| names.contains(&name))
}

fn look(name: &str) -> usize {
    familiar(name)
        .unwrap_or_else(|| name.bytes().fold(0, |sum, byte| (sum * 31 + usize::from(byte)) % LOOKS))
}
