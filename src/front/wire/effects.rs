//! The effects in a reply, as the driver takes them.

use serde_json::Value;

use super::lines::EffectLine;
use super::values::{Json, Letter, excerpt};
use crate::algorithms::mutex::{Client, Cue};
use crate::protocol::{
    Answer, AnyContext, Complete, Effect, LinkKind, Output, Port, Record, Ring, Route, TimerKind,
    TimerName, Wiring,
};

/// Asks for one effect. An error is the handler's failure.
pub(super) fn push(
    mut line: EffectLine,
    client: &mut Client,
    cx: &mut AnyContext<'_>,
) -> Result<(), String> {
    let timer = |name, copy| TimerName::new(Json::new(name).with_copy(copy));
    if let Some(to) = line.send.take() {
        let message = line.message.take().ok_or("a send has no \"message\"")?;
        let message = Letter::new(message, line.copy.take())?;
        cx.send(route(&to, cx)?, message);
    } else if let Some(message) = line.broadcast.take() {
        if cx.world.links.kind() == LinkKind::Ring {
            return Err("there is no broadcast on a ring; send left and right".into());
        }
        let (message, world, me) = (Letter::new(message, line.copy.take())?, cx.world, cx.id());
        for &to in world.addressees(cx.index()).iter().filter(|&&to| to != me) {
            cx.send(route(&to.into(), cx)?, message.clone());
        }
    } else if let Some(output) = line.output.take() {
        cx.push(Effect::Output(output));
    } else if let Some(request) = line.respond.take() {
        cx.push(Effect::Output(Output::Respond(request, answer(line.result.take())?)));
    } else if let Some(request) = line.refuse.take() {
        cx.push(Effect::Output(Output::Refuse(request)));
    } else if let Some(value) = line.record.take() {
        cx.push(Effect::Record(Record::new(value)));
    } else if let Some(name) = line.set.take() {
        let rounds = line.rounds.take().ok_or("a timer is set with no \"rounds\"")?;
        cx.push(Effect::SetTimer(timer(name, line.copy.take()), rounds, TimerKind::Timeout));
    } else if let Some(name) = line.cancel.take() {
        cx.push(Effect::CancelTimer(timer(name, None)));
    } else if let Some(text) = line.note.take() {
        if cx.is_watched() {
            cx.push(Effect::Note(text.into()));
        }
    } else if let Some(mark) = line.mark.take() {
        if cx.is_watched() {
            cx.push(Effect::Mark(mark));
        }
    } else if let Some(action) = line.client.take() {
        if let Some((cue, rounds)) = client.act(action, cx)? {
            let name = if cue == Cue::Request { "request" } else { "exit" };
            cx.push(Effect::SetTimer(timer(name.into(), None), rounds, TimerKind::Work));
        }
    } else {
        return Err("an effect does not say what to do, or sends to null".into());
    }
    match line == EffectLine::default() {
        true => Ok(()),
        false => Err("two effects are in one object; give each its own".into()),
    }
}

fn answer(result: Option<Value>) -> Result<Answer, String> {
    match result {
        None => Ok(Answer::Nothing),
        Some(Value::Bool(has_swapped)) => Ok(Answer::Swapped(has_swapped)),
        Some(other) => other.as_u64().map(Answer::Value).ok_or_else(|| {
            let quoted = excerpt(other.to_string().as_bytes());
            format!("it responds with {quoted}, but a result is null, a value that was written, true or false")
        }),
    }
}

fn route(to: &Value, cx: &AnyContext<'_>) -> Result<Route, String> {
    let (world, quoted) = (cx.world, || excerpt(to.to_string().as_bytes()));
    if world.links.kind() == LinkKind::Ring {
        return match to.as_str() {
            Some("left") => Ok(Ring::route(world, cx.index(), Port::Left)),
            Some("right") => Ok(Ring::route(world, cx.index(), Port::Right)),
            _ => {
                Err(format!("on a ring it can send \"left\" or \"right\", and not to {}", quoted()))
            }
        };
    }
    let to = to.as_u64().ok_or_else(|| format!("it sends to {}, which is not an id", quoted()))?;
    if world.index(to).is_none() {
        Err(format!("it sends to {to}, but there is no process with that id"))
    } else if world.links.kind() == LinkKind::Graph
        && world.graph().neighbour(cx.index(), to).is_none()
    {
        Err(format!("it sends to {to}, but has no link to that process"))
    } else {
        Ok(Complete::route(world, cx.index(), to))
    }
}
