//! What the page may ask for, and what it is told. `view/page/timeline.d.ts` declares the same.
//!
//! The page names moves by their place in the list that it was last given, and nothing else: no
//! file, no command, and no message of its own making.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::game::{Game, RandomChoice, timer_name};
use super::search::Search;
use crate::base::error::{Error, with_flags};
use crate::cli::problem::Problem;
use crate::record::trace::Trace;
use crate::record::view::in_words;
use crate::running::execution::{Execution, Move};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Question {
    /// The version of the game that the page has, unless it has only just opened.
    revision: Option<u64>,
    /// The step that the page shows, which the order applies to.
    at: usize,
    order: Order,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
enum Order {
    /// Only list the moves.
    Look,
    Take(usize),
    /// Give one of the step's random choices this outcome.
    Choose {
        place: usize,
        value: String,
    },
    Undo,
    Finish,
    Search(Search),
}

#[derive(Serialize)]
pub(super) struct Answer {
    revision: u64,
    /// The whole run, unless the page has it already.
    timeline: Option<Box<RawValue>>,
    /// The step that the page should show, and that the moves and the choices belong to.
    at: usize,
    moves: Vec<Offer>,
    choices: Vec<Choice>,
    /// A sentence for the reader, or nothing.
    notice: String,
    /// What the algorithm assumes, which tells a reader what to attack.
    assumes: &'static str,
}

/// A move. Processes are given by index.
#[derive(Serialize)]
struct Offer {
    verb: &'static str,
    /// The process that it happens to, which for a message is its receiver.
    index: u32,
    /// A message's sender, and its place among those in flight on its link.
    from: Option<u32>,
    nth: usize,
    timer: String,
}

/// The numbers are text, since the page's end at 2^53.
#[derive(Serialize)]
struct Choice {
    index: u32,
    least: String,
    most: String,
    value: String,
}

/// A game, and a count of its changes, by which a page that is out of date is noticed.
pub(super) struct Table {
    pub(super) game: Game,
    pub(super) revision: u64,
    pub(super) assumes: &'static str,
}

impl Table {
    pub(super) fn answer(
        &mut self,
        Question { revision, at, order }: Question,
    ) -> Result<Answer, Problem> {
        let game = &mut self.game;
        game.go_to(at.min(game.length()))?;
        let notice = match order {
            Order::Look => String::new(),
            _ if revision != Some(self.revision) => {
                game.go_to(game.length())?;
                "Another page has played on meanwhile. This is where the game stands now.".into()
            }
            order => {
                self.revision += 1;
                carry_out(game, order)
                    .unwrap_or_else(|error| format!("No: {}.", with_flags(&error.to_string())))
            }
        };
        // A program behind `--exec` may have died, which is no fault of its algorithm.
        let notice = game.code.breakdown().unwrap_or(notice);
        let (at, system) = (game.at(), &game.system);
        let moves = system.moves().into_iter().filter_map(|next| offer(system, next)).collect();
        let choice = |RandomChoice { process, range, value }| {
            let [least, most, value] =
                [*range.start(), *range.end(), value].map(|it| it.to_string());
            Some(Choice { index: system.plan.world.index(process)?, least, most, value })
        };
        let choices = game.random_choices().into_iter().filter_map(choice).collect();
        let timeline = (revision != Some(self.revision)).then(|| timeline(game)).transpose()?;
        Ok(Answer {
            revision: self.revision,
            timeline,
            at,
            moves,
            choices,
            notice,
            assumes: self.assumes,
        })
    }
}

/// Returns the notice.
fn carry_out(game: &mut Game, order: Order) -> Result<String, Error> {
    match order {
        Order::Look => {}
        Order::Take(place) => {
            let next = game.system.moves().get(place).copied();
            game.take((next.ok_or_else(|| Error::invalid("there is no such move"))?, None))?;
        }
        Order::Choose { place, value } => game.choose(place, &value)?,
        Order::Undo => game.undo()?,
        Order::Finish => return game.finish(),
        Order::Search(search) => return game.search(&search),
    }
    Ok(String::new())
}

fn timeline(game: &mut Game) -> Result<Box<RawValue>, Problem> {
    Ok(Trace::open(&game.trace()?[..])?.timeline_as_json()?)
}

fn offer(system: &Execution<'_>, next: Move) -> Option<Offer> {
    let (verb, id, from, nth) = match next {
        Move::Deliver { from, to, nth } => ("deliver", to, Some(from), nth),
        Move::Lose { from, to, nth } => ("lose", to, Some(from), nth),
        Move::Duplicate { from, to, nth } => ("copy", to, Some(from), nth),
        Move::Timeout { id, nth } => ("fire", id, None, nth),
        Move::Start { id } => ("start", id, None, 0),
        Move::Crash { id } => ("crash", id, None, 0),
        Move::Recover { id } => ("restart", id, None, 0),
    };
    let timer = match next {
        Move::Timeout { .. } => in_words(&timer_name(system, id, nth)?, ""),
        _ => String::new(),
    };
    let index = |id| system.plan.world.index(id);
    Some(Offer { verb, index: index(id)?, from: from.and_then(index), nth, timer })
}
