//! What becomes of the messages that a process gets, in the step of their arrival or a later one.

use super::Builder;
use crate::protocol::Mark;
use crate::record::view::looks::{DotKind, FlightMark};
use crate::record::view::timeline::{Deed, Sequel};

/// The message that the step under way is handling, which its marks and its first note are about.
#[derive(Clone, Copy)]
pub(super) struct InHand {
    pub(super) flight: usize,
    /// If it had been deferred, the place among the step's deeds where it is taken up.
    pub(super) taken_up: Option<usize>,
}

impl Builder {
    /// After a place at which no message waits, the marks are about none.
    pub(super) fn take_up(&mut self, index: usize, place: usize) {
        self.in_hand = None;
        if place < self.deferred[index].len() {
            let nth = self.deferred[index].remove(place);
            let flight = &mut self.traffic.flights[nth];
            let sequel = Sequel { time: self.time.now, fate: String::new(), mark: None };
            flight.later = Some(Box::new(sequel));
            let phrase = format!("takes up {} from {}", flight.text, self.lives[flight.from].name);
            let taken_up = self.steps.last().map(|step| step.deeds.len());
            self.in_hand = Some(InHand { flight: nth, taken_up });
            self.tell(phrase);
        }
    }

    /// Says what became of the message in hand. A mark's word replaces a note's, and otherwise the
    /// first word stands. Returns the word that is left over.
    pub(super) fn set_fate(&mut self, word: String, mark: Option<FlightMark>) -> Option<String> {
        let Some(InHand { flight, taken_up }) = self.in_hand else { return Some(word) };
        let flight = &mut self.traffic.flights[flight];
        let (fate, old_mark) = match &mut flight.later {
            Some(later) => (&mut later.fate, &mut later.mark),
            None => (&mut flight.fate, &mut flight.mark),
        };
        if !fate.is_empty() && (mark.is_none() || old_mark.is_some()) {
            return Some(word).filter(|word| word != fate);
        }
        let deed = taken_up.and_then(|place| self.steps.last_mut()?.deeds.get_mut(place));
        if let Some(Deed::Other(phrase)) = deed {
            phrase.truncate(phrase.len() - if fate.is_empty() { 0 } else { fate.len() + 2 });
            *phrase += &format!(": {word}");
        }
        *old_mark = mark;
        Some(std::mem::replace(fate, word)).filter(|old| !old.is_empty() && old != fate)
    }

    pub(super) fn mark_message(&mut self, index: usize, mark: &Mark) {
        let (Some(InHand { flight: nth, .. }), Some(word)) = (self.in_hand, mark.fate()) else {
            return;
        };
        let (when, flight) = (&self.time, &self.traffic.flights[nth]);
        let kind = &self.traffic.kinds[flight.kind];
        let look = match mark {
            Mark::Swallowed => {
                // A process that has joined a wave swallows others on behalf of that one.
                let by = self.trees.root_of(index).map_or(String::new(), |root| {
                    format!(" by the {kind} of {}", self.lives[root].name)
                });
                let name = &self.lives[index].name;
                let how = format!("is beaten{by} in {when}, when {name} swallows its {kind}");
                if let Some(origin) = flight.origin {
                    self.lives[origin].beat(when.now, &how);
                }
                Some(FlightMark::Swallowed)
            }
            // Its dot stands for it, in the diagram and in the legend.
            Mark::Refused => {
                let text = format!("refuses {} from {}", flight.text, self.lives[flight.from].name);
                self.dots.add(when.now, index, DotKind::Refusal, format!("{kind} refused"), text);
                None
            }
            Mark::Deferred => {
                self.deferred[index].push(nth);
                Some(FlightMark::Named)
            }
            _ => Some(FlightMark::Named),
        };
        self.note(word.into(), look);
    }
}
