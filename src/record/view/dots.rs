//! The small symbols on the rows. Each knows how closely it repeats, so that a picture can leave out
//! routine ones, such as a heartbeat's, until the reader zooms in.

use std::collections::HashMap;

use super::looks::DotKind;
use super::timeline::Dot;

#[derive(Default)]
pub(super) struct Dots {
    all: Vec<Dot>,
    /// The place in `all` of the latest dot of each series. A series is one process's timeouts of
    /// one timer, or all its dots of another kind.
    latest: HashMap<(usize, DotKind, Option<String>), usize>,
}

impl Dots {
    pub(super) fn add(
        &mut self,
        time: u64,
        index: usize,
        kind: DotKind,
        label: String,
        text: String,
    ) {
        let timer = (kind == DotKind::Timeout).then(|| text.clone());
        let before = self.latest.insert((index, kind, timer), self.all.len());
        let room = before.filter(|_| kind.look().is_routine).and_then(|before| {
            let before = &mut self.all[before];
            // Two of one moment cover each other at any zoom, so their gap is not counted.
            let Some(gap @ 1..) = time.checked_sub(before.time) else { return before.room };
            before.room = Some(before.room.map_or(gap, |room| room.min(gap)));
            Some(gap)
        });
        self.all.push(Dot { time, index, kind, label, room, text });
    }

    /// In the order of time.
    pub(super) fn finish(mut self) -> Vec<Dot> {
        self.all.sort_by_key(|dot| dot.time);
        self.all
    }
}
