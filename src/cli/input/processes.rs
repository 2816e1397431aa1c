//! Processes as flags mention them: by id, by a range of ids, or by the name that a file gives.

use super::numbers::{length, number};
use crate::cli::problem::Problem;
use crate::protocol::Names;
use crate::{Id, LEADER, Link, Scenario};

/// The processes of a scenario. Flags that mention them are read once the scenario is known.
pub struct Processes {
    count: usize,
    names: Names,
    takes_leader: bool,
}

/// Reads each value of a flag, and says which flag it was if one is wrong.
pub fn each<T>(
    flag: &str,
    values: &[String],
    read: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, Problem> {
    let mut all = Vec::new();
    for text in values {
        let refuse = |why| Problem::input(format!("invalid value '{text}' for '--{flag}': {why}"));
        all.push(read(text).map_err(refuse)?);
    }
    Ok(all)
}

impl Processes {
    pub fn of(scenario: &Scenario) -> Self {
        let settings = &scenario.settings;
        Self { count: settings.ids.len(), names: settings.names.clone(), takes_leader: false }
    }

    /// For faults, in which `leader` is whoever leads, unless a process has that name.
    pub fn or_leader(self) -> Self {
        Self { takes_leader: true, ..self }
    }

    /// A number is always an id.
    pub fn one(&self, text: &str) -> Result<Id, String> {
        let (text, as_id) = (text.trim(), number(text));
        if as_id.is_ok() {
            return as_id;
        }
        let namesakes = self.names.0.iter().filter(|(_, name)| name.trim() == text);
        match Vec::from_iter(namesakes.map(|(&id, _)| id))[..] {
            [id] => Ok(id),
            [] if text == "leader" && self.takes_leader => Ok(LEADER),
            [] if text == "leader" => Err("only a fault takes 'leader'; give an id".into()),
            [] if self.names.is_empty() => as_id,
            [] => Err(format!("'{text}' is neither an id nor the name of a process")),
            [one, other, ..] => {
                Err(format!("both {one} and {other} are called '{text}'; give the id"))
            }
        }
    }

    /// One process, or `FIRST..LAST` with both included. A range that is longer than the list of
    /// processes is cut short, since it may be vast. What is left has an unknown id, and is refused.
    pub fn several(&self, text: &str) -> Result<Vec<Id>, String> {
        let Some((first, last)) = text.split_once("..").filter(|_| self.one(text).is_err()) else {
            return Ok(vec![self.one(text)?]);
        };
        match (number(first)?, number(last)?) {
            (first, last) if first <= last => Ok((first..=last).take(self.count + 1).collect()),
            (first, last) => Err(format!("the range runs backwards; write {last}..{first}")),
        }
    }

    /// `1,2/3..6`
    pub fn groups(&self, text: &str) -> Result<Vec<Vec<Id>>, String> {
        let mut groups = Vec::new();
        for members in text.split('/') {
            let mut group = Vec::new();
            for member in members.split(',') {
                group.extend(self.several(member)?);
            }
            groups.push(group);
        }
        Ok(groups)
    }

    /// The values of a flag of the form `IDS[@ROUND]`, as each process with its round.
    pub fn each_at(&self, flag: &str, values: &[String]) -> Result<Vec<(Id, u64)>, Problem> {
        let read = |text: &str| {
            let (who, round) = text.rsplit_once('@').unwrap_or((text, "0"));
            if let Some((from, until)) = round.split_once("..") {
                return Err(match flag {
                    "initiators" => format!(
                        "this takes one round; to start in round {from}, write --initiators {who}@{from}"
                    ),
                    _ => format!(
                        "this takes one round; for a spell down, write --crash {who}@{from} --recover {who}@{until}"
                    ),
                });
            }
            let round = length(round)?;
            Ok(Vec::from_iter(self.several(who)?.into_iter().map(|id| (id, round))))
        };
        Ok(each(flag, values, read)?.concat())
    }

    /// `A-B`. A name may have a dash of its own, so each dash is tried.
    pub fn pair(&self, text: &str) -> Result<(Id, Id), String> {
        let reading = |(at, _)| Ok((self.one(&text[..at])?, self.one(&text[at + 1..])?));
        let (mut good, bad): (Vec<_>, Vec<_>) =
            text.match_indices('-').map(reading).partition(Result::is_ok);
        if good.len() > 1 {
            return Err(format!("'{text}' can be read as two different links; give the ids"));
        }
        let found = good.pop().or(bad.into_iter().next());
        found.unwrap_or_else(|| Err(format!("'{text}' is not a link, such as 1-2")))
    }

    /// `A-B`, `A>B`, or either with `*` for any other process.
    pub fn link(&self, text: &str) -> Result<Link, String> {
        if let Some(one) = text.strip_suffix("-*").or(text.strip_prefix("*-")) {
            return self.one(one).map(Link::AllOf);
        }
        match text.split_once('>') {
            Some((from, "*")) => self.one(from).map(Link::AllFrom),
            Some(("*", to)) => self.one(to).map(Link::AllTo),
            Some((from, to)) => Ok(Link::OneWay(self.one(from)?, self.one(to)?)),
            None if text.contains('-') => self.pair(text).map(|(a, b)| Link::Between(a, b)),
            None => Err(format!(
                "'{text}' is not a link, such as 1-2, '1-*' or '1>2', which a shell needs in quotes"
            )),
        }
    }
}
