//! Bad weather: a spell in which all links are slow or lossy, and a network that copies and reorders.

use super::{Chaos, Dice, Menu, Window};
use crate::model::plan::Plan;
use crate::model::scenario::{Fault, Link, Settings, Span};

/// A spell takes a fault for each sender, so in a large system it strikes only so many of them.
const MOST_SENDERS: usize = 9;
const LOSSES: [f64; 4] = [0.05, 0.1, 0.2, 0.4];
const DUPLICATES: [f64; 3] = [0.1, 0.2, 0.4];
/// A message must be held up to be overtaken. Unless links may be slow, it is for so long at most.
const HOLD_UP: u64 = 2;

pub(super) fn add(menu: Menu<'_>, plan: &Plan, dice: &mut Dice, settings: &mut Settings) {
    let Window { healed_by, wait, .. } = menu.window;
    let mut is_drawn = |kind, chance| {
        menu.kinds.contains(&kind) && (menu.kinds.len() == 1 || dice.happens(chance))
    };
    let is_slow = is_drawn(Chaos::Slow, 0.3);
    let reorders = is_drawn(Chaos::Reorder, 0.5);
    let is_lossy = is_drawn(Chaos::Loss, 0.3);
    if is_drawn(Chaos::Duplicate, 0.4) {
        settings.duplicate = dice.pick(&DUPLICATES).max(settings.duplicate);
    }
    let senders =
        |dice: &mut Dice| dice.sample(&plan.world.ids, MOST_SENDERS).into_iter().map(Link::AllFrom);

    if is_slow || reorders {
        let usual = plan.network.delay.clone();
        let most = if menu.kinds.contains(&Chaos::Slow) {
            dice.pick(&[wait / 4, wait / 2, wait, wait.saturating_mul(2)])
        } else {
            HOLD_UP
        };
        // The last slow message must have arrived when all has healed.
        let most = most.min(healed_by / 2).max(1);
        let rounds = spell(dice, (healed_by - most).max(1));
        let is_even = dice.happens(0.5);
        for link in senders(dice) {
            let extra = if is_even { most } else { dice.length(most) };
            let delay = *usual.start()..=usual.end().saturating_add(extra);
            settings.faults.push(Fault::LinkDelay { link, delay, rounds });
        }
        if reorders {
            // Left to its default, the delay would grow with `reorder`, and the timeout with it.
            (settings.reorder, settings.delay) = (true, Some(usual));
        }
    }
    if is_lossy {
        let (probability, rounds) = (dice.pick(&LOSSES).max(settings.loss), spell(dice, healed_by));
        for link in senders(dice) {
            settings.faults.push(Fault::LinkLoss { link, probability, rounds });
        }
    }
}

/// Mostly all the rounds before `end`, and otherwise some of them.
fn spell(dice: &mut Dice, end: u64) -> Span {
    if dice.happens(0.7) {
        return Span::new(0..end);
    }
    let from = dice.length(end) - 1;
    Span::new(from..from + 1 + dice.below(end - from))
}
