//! A crash in the middle of a step.
//!
//! The handler has run, so its outputs are made and its stable storage is written. But only some of
//! its messages leave: on each link, those before some point.

use super::globals::Globals;
use super::inboxes::Letter;
use super::local::Reaction;
use super::system::System;
use super::transition::Transition;
use crate::base::error::{Error, require};
use crate::protocol::Index;

/// The most ways in which one step may be cut short.
const MAX_CUTS: usize = 4096;
pub(super) const TOO_MANY_CUTS: &str = "the steps send so many messages that a check cannot try \
    every way in which a crash may cut them short; use fewer processes or crashes, or a search";

#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// A bit for each of the step's messages that is the first on its link not to leave.
    first_unsent: u64,
    /// For good, or for now.
    pub(super) crash: Transition,
}

impl Cut {
    /// Whether the message at this place among a step's `sends` stays behind.
    pub(super) fn keeps_back(self, sends: &[(Index, Letter)], place: usize) -> bool {
        let mut up_to_it = sends.iter().enumerate().take(place.min(63) + 1);
        up_to_it
            .any(|(nth, it)| self.first_unsent >> nth & 1 == 1 && link(it) == link(&sends[place]))
    }

    /// All the ways in which the process may crash during a step that has these reactions. They are
    /// the same for each reaction, so that the step's random choices keep their probabilities.
    pub(super) fn all(
        system: &System<'_>,
        globals: &Globals,
        index: Index,
        reactions: impl Iterator<Item = u32>,
    ) -> Result<Vec<Self>, Error> {
        let (mut crashes, mut all) = (Vec::new(), Vec::new());
        system.add_crashes(globals, index, &mut crashes);
        if crashes.is_empty() {
            return Ok(Vec::new());
        }
        for number in reactions {
            all.extend(points(system.steps.reaction(number))?);
        }
        all.sort_unstable();
        all.dedup();
        let cuts = |first_unsent| crashes.iter().map(move |&crash| Self { first_unsent, crash });
        Ok(all.into_iter().flat_map(cuts).collect())
    }
}

fn link((to, letter): &(Index, Letter)) -> (Index, u8) {
    (*to, letter.port as u8)
}

/// Each choice of at most one message on each link, apart from the choice of none.
fn points(Reaction { sends, .. }: &Reaction) -> Result<Vec<u64>, Error> {
    require(sends.len() <= 64, TOO_MANY_CUTS)?;
    let mut choices = vec![0];
    for (place, send) in sends.iter().enumerate() {
        let earlier = sends[..place].iter().enumerate().filter(|(_, it)| link(it) == link(send));
        let same_link = earlier.fold(0, |bits, (nth, _)| bits | 1 << nth);
        let open = choices.iter().filter(|&&choice| choice & same_link == 0);
        choices.extend(Vec::from_iter(open.map(|choice| choice | 1 << place)));
        require(choices.len() <= MAX_CUTS, TOO_MANY_CUTS)?;
    }
    Ok(choices.split_off(1))
}
