//! What the page may ask for, and what it is told. `view/page/timeline.d.ts` declares the same.
//!
//! The page names moves by their place in the list that it was last given, and nothing else: no
//! file, no command, and no message of its own making.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::game::{Game, RandomChoice, timer_name};
use super::search::{Progress, Search};
use crate::base::error::{Error, with_flags};
use crate::cli::problem::Problem;
use crate::driver::Input;
use crate::model::report::words::count;
use crate::record::trace::Trace;
use crate::record::view::{KnownKinds, in_words};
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
    Redo,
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
    can_redo: bool,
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
    /// What a client would ask for. Its number is in `nth`.
    operation: String,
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
    game: Game,
    pub(super) revision: u64,
    assumes: &'static str,
    kinds: KnownKinds,
    progress: Arc<Progress>,
}

pub(super) const STALE: &str = "Another page has played on meanwhile.";

impl Table {
    pub(super) fn new(game: Game, assumes: &'static str, progress: Arc<Progress>) -> Self {
        Self { game, revision: 0, assumes, kinds: KnownKinds::default(), progress }
    }

    pub(super) fn trace(&mut self) -> Result<Vec<u8>, Error> {
        self.mend()?;
        self.game.trace()
    }

    pub(super) fn page(&mut self, is_playable: bool) -> Result<Vec<u8>, Problem> {
        Ok(Trace::open(&self.trace()?[..])?.game_as_html(is_playable, &mut self.kinds)?)
    }

    /// If a program behind `--exec` has broken down, starts it again and says why.
    fn mend(&mut self) -> Result<Option<String>, Error> {
        let Some(reason) = self.game.code.breakdown() else { return Ok(None) };
        self.game.revive()?;
        Ok(Some(format!("No step was taken: {reason}. The program has been started again.")))
    }

    pub(super) fn answer(
        &mut self,
        Question { revision, at, order }: Question,
    ) -> Result<Answer, Problem> {
        self.mend()?;
        let game = &mut self.game;
        game.go_to(at.min(game.length()))?;
        let notice = match order {
            Order::Look if revision.is_none_or(|it| it == self.revision) => String::new(),
            _ if revision != Some(self.revision) => {
                game.go_to(game.length())?;
                format!("{STALE} This is where the game stands now.")
            }
            order => {
                self.revision += 1;
                carry_out(game, order, &self.progress)
                    .unwrap_or_else(|error| format!("No: {}.", with_flags(&error.to_string())))
            }
        };
        let (notice, game) = (self.mend()?.unwrap_or(notice), &mut self.game);
        let (at, system) = (game.at(), &game.system);
        let moves = system.moves().into_iter().filter_map(|next| offer(system, next)).collect();
        let choice = |RandomChoice { process, range, value }| {
            let [least, most, value] =
                [*range.start(), *range.end(), value].map(|it| it.to_string());
            Some(Choice { index: system.plan.world.index(process)?, least, most, value })
        };
        let choices = game.random_choices().into_iter().filter_map(choice).collect();
        let mut timeline = None;
        if revision != Some(self.revision) {
            timeline = Some(Trace::open(&game.trace()?[..])?.game_as_json(&mut self.kinds)?);
        }
        Ok(Answer {
            revision: self.revision,
            timeline,
            at,
            moves,
            choices,
            can_redo: game.can_redo(),
            notice,
            assumes: self.assumes,
        })
    }
}

/// Returns the notice.
fn carry_out(game: &mut Game, order: Order, progress: &Arc<Progress>) -> Result<String, Error> {
    match order {
        Order::Look => {}
        Order::Take(place) => {
            let next = game.system.moves().get(place).copied();
            game.take((next.ok_or_else(|| Error::invalid("there is no such move"))?, None))?;
        }
        Order::Choose { place, value } => game.choose(place, &value)?,
        Order::Undo => {
            if let later @ 1.. = game.undo()? as u64 - 1 {
                let later = count(later, "later step", "later steps");
                return Ok(format!("That took back {later} too. Redo brings all of them back."));
            }
        }
        Order::Redo => game.redo()?,
        Order::Finish => return game.finish(),
        Order::Search(search) => return game.search(&search, progress),
    }
    Ok(String::new())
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
        Move::Request { client, id } => ("ask", id, None, client as usize),
        Move::GiveUp { client, id } => ("give-up", id, None, client as usize),
    };
    let timer = match next {
        Move::Timeout { .. } => in_words(&timer_name(system, id, nth)?, ""),
        _ => String::new(),
    };
    let operation = match system.input(next)? {
        (_, Input::Request(request)) => request.operation.to_string(),
        _ => String::new(),
    };
    let index = |id| system.plan.world.index(id);
    Some(Offer { verb, index: index(id)?, from: from.and_then(index), nth, timer, operation })
}
