//! The arguments that depend on which algorithms the program has: their names and their options.

use std::collections::BTreeMap;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::numbers;
use crate::cli::problem::Problem;
use crate::front::catalog::Entry;
use crate::model::scenario::{Scenario, Settings};
use crate::protocol::{Argument, Parameter};

/// The flags that no option can hide, since they are needed to find out which options there are.
const RESERVED: [&str; 5] = ["algorithm", "algorithms", "exec", "step-limit", "help"];

/// The program's algorithms, and what the arguments gave their own options.
pub struct Algorithms {
    /// The built-in ones, then the program's own, then those that `--exec` has started.
    entries: Vec<Entry>,
    first_own: usize,
    first_started: usize,
    /// Only `compare` takes several values for one option.
    pub options: BTreeMap<&'static str, Vec<Argument>>,
}

impl Algorithms {
    pub fn new(built_in: Vec<Entry>, own: Vec<Entry>) -> Result<Self, Problem> {
        let (first_own, entries) = (built_in.len(), [built_in, own].concat());
        for (place, entry) in entries.iter().enumerate() {
            require_usable_names(entry)?;
            let name = entry.name();
            if entries[..place].iter().any(|earlier| earlier.name() == name) {
                return Err(Problem::input(format!(
                    "two algorithms are called {name}; change the NAME of one"
                )));
            }
        }
        Ok(Self { first_started: entries.len(), entries, first_own, options: BTreeMap::new() })
    }

    /// Adds one that `--exec` has started. It may be called as another is.
    pub fn add_program(&mut self, entry: Entry) -> Result<(), Problem> {
        require_usable_names(&entry)?;
        self.entries.push(entry);
        Ok(())
    }

    /// Those that a user's own program has added.
    pub fn own(&self) -> &[Entry] {
        &self.entries[self.first_own..self.first_started]
    }

    /// Those that `--exec` has started, in the order given.
    pub fn programs(&self) -> &[Entry] {
        &self.entries[self.first_started..]
    }

    pub fn named(&self, name: &str) -> Result<&Entry, Problem> {
        let found = self.entries[..self.first_started].iter().find(|entry| entry.name() == name);
        found.ok_or_else(|| {
            let name = name.escape_debug();
            let advice =
                "give its --exec again, or use the program that has it; 'view' can draw it";
            Problem::input(format!("'{name}' is not an algorithm of this program: {advice}"))
        })
    }

    /// The programs, and then those with these names. A program with another's name is told apart
    /// by its command.
    pub fn several(&self, names: &[String]) -> Result<Vec<Entry>, Problem> {
        let mut entries = self.programs().to_vec();
        for name in names {
            entries.push(self.named(name)?.clone());
        }
        let all = Vec::from_iter(entries.iter().map(Entry::name));
        for program in &mut entries[..self.programs().len()] {
            if all.iter().filter(|&&name| name == program.name()).count() > 1 {
                program.description.name =
                    format!("{} ({})", program.name(), program.flags[1]).leak();
            }
        }
        Ok(entries)
    }

    /// Gives a subcommand the names of the algorithms that it takes, and a flag for each option.
    pub fn furnish(
        &self,
        mut command: Command,
        takes: fn(&Entry) -> bool,
    ) -> Result<Command, Problem> {
        let taken = self.entries[..self.first_started].iter().filter(|entry| takes(entry));
        // One that cannot be checked is not offered, but whoever names it is told what it lacks.
        let is_hidden =
            |entry: &Entry| command.get_name() == "check" && entry.code.hashing().is_none();
        let name = |entry: &Entry| PossibleValue::new(entry.name()).hide(is_hidden(entry));
        let names: Vec<PossibleValue> = taken.map(name).collect();
        let is_compare = command.get_arguments().any(|arg| arg.get_id() == "algorithms");
        let id = if is_compare { "algorithms" } else { "algorithm" };
        command = command.mut_arg(id, |arg| arg.value_parser(PossibleValuesParser::new(names)));

        for entry in self.entries[..self.first_own].iter().filter(|entry| takes(entry)) {
            command = add_options(command, entry, is_compare)?;
        }
        let own = self.own().iter().filter(|entry| takes(entry)).chain(self.programs());
        for entry in own.clone() {
            for option in entry.description.features.parameters {
                command = hide(command, option.name);
            }
        }
        for entry in own {
            command = add_options(command, entry, is_compare)?;
        }
        Ok(command)
    }

    /// Takes the options' values from a subcommand's arguments.
    pub fn read_options(&mut self, matches: &ArgMatches) {
        for entry in &self.entries {
            for parameter in entry.description.features.parameters {
                let id = id(entry, parameter);
                if let Ok(Some(numbers)) = matches.try_get_many(&id) {
                    let given = numbers.copied().map(Argument::Number).collect();
                    self.options.insert(parameter.name, given);
                } else if let Ok(Some(true)) = matches.try_get_one(&id) {
                    self.options.insert(parameter.name, vec![Argument::Switch(true)]);
                }
            }
        }
    }

    /// An option of another algorithm is refused when the scenario is run.
    pub fn apply(&self, mut scenario: Scenario) -> Scenario {
        for (&name, values) in &self.options {
            for &value in values {
                scenario.settings.options.insert(name.into(), value);
            }
        }
        scenario
    }
}

pub fn has_option(entry: &Entry, name: &str) -> bool {
    entry.description.features.parameters.iter().any(|it| it.name == name)
}

/// What to print in place of this scenario's command, if that needs a flag which an option hides.
pub fn why_no_command(entry: &Entry, scenario: &Scenario) -> Option<String> {
    let ours = Settings { options: BTreeMap::new(), ..scenario.settings.clone() }.to_string();
    let mut names = ours.split(' ').filter_map(|word| word.strip_prefix("--"));
    let name = names.find(|name| has_option(entry, name))?;
    Some(format!(
        "a case that no command repeats, since an option of {} hides our --{name}; rename the \
         option, or keep the run with --trace",
        entry.name()
    ))
}

fn taken(option: &str, entry: &Entry) -> Problem {
    Problem::input(format!("--{option} is taken; rename that option of {}", entry.name()))
}

fn require_usable_names(entry: &Entry) -> Result<(), Problem> {
    if let Some(name) = RESERVED.iter().find(|name| has_option(entry, name)) {
        return Err(taken(name, entry));
    }
    let options = entry.description.features.parameters.iter().map(|it| it.name);
    options.chain([entry.name()]).find(|name| !is_word(name)).map_or(Ok(()), |odd| {
        let advice = "use letters, digits, - and _";
        Err(Problem::input(format!("{odd:?} cannot be a name on the command line; {advice}")))
    })
}

fn is_word(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

/// Frees a name for a user's option. Clap cannot remove a flag that others refer to, so ours stays,
/// under a name that nobody is shown.
fn hide(command: Command, name: &str) -> Command {
    command.mut_args(|arg| match arg.get_long() == Some(name) {
        true => arg.long(format!("hidden {name}")).hide(true),
        false => arg,
    })
}

fn add_options(mut command: Command, entry: &Entry, takes_list: bool) -> Result<Command, Problem> {
    for parameter in entry.description.features.parameters {
        let (name, algorithm) = (parameter.name, entry.name());
        let namesake = command.get_arguments().find(|arg| arg.get_long() == Some(name));
        // Algorithms may share a flag, if they agree on whether it takes a number.
        if namesake.is_some_and(|arg| arg.get_id().as_str().starts_with(kind(parameter))) {
            let heading = namesake.and_then(Arg::get_help_heading).unwrap_or_default();
            let heading = format!("{heading}, {algorithm}");
            command = command.mut_args(|arg| match arg.get_long() == Some(name) {
                true => arg.help_heading(heading.clone()),
                false => arg,
            });
            continue;
        }
        if namesake.is_some() {
            return Err(taken(name, entry));
        }
        let flag = flag(entry, parameter, takes_list);
        command = command.arg(flag.help_heading(format!("For {algorithm}")));
    }
    Ok(command)
}

/// How the id of an option's flag begins. The space sets it apart from those of the fixed flags.
fn kind(parameter: &Parameter) -> &'static str {
    if parameter.number.is_some() { "number " } else { "switch " }
}

/// Whether this flag is an option of some algorithm.
pub fn is_option(arg: &Arg) -> bool {
    arg.get_id().as_str().contains(' ')
}

fn id(entry: &Entry, parameter: &Parameter) -> String {
    format!("{}{} of {}", kind(parameter), parameter.name, entry.flags.join(" "))
}

/// Whether an option is a number of rounds, which `--round` lets one give as a time.
pub fn is_length(entry: &Entry, parameter: &Parameter) -> bool {
    matches!(parameter.number, Some(("ROUNDS", ..)))
        || entry.description.features.lengths.iter().any(|(it, _)| it.name == parameter.name)
}

fn flag(entry: &Entry, parameter: &Parameter, takes_list: bool) -> Arg {
    let range = match parameter.number {
        None | Some((_, 0, u64::MAX)) => String::new(),
        Some((_, least, u64::MAX)) => format!(" [at least {least}]"),
        Some((_, least, most)) => format!(" [from {least} to {most}]"),
    };
    let help = format!("{}{range}", parameter.help);
    let flag = Arg::new(id(entry, parameter)).long(parameter.name).help(help);
    let read = if is_length(entry, parameter) { numbers::length } else { numbers::number };
    match parameter.number {
        None => flag.action(ArgAction::SetTrue),
        Some((name, ..)) if takes_list => {
            flag.value_name(format!("{name},..")).value_delimiter(',').value_parser(read)
        }
        Some((name, ..)) => flag.value_name(name).value_parser(read),
    }
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, FromArgMatches, Parser};

    use super::*;
    use crate::algorithms::election::Lcr;
    use crate::front::catalog::{Algorithm, built_in};

    /// A command as a later release might have it.
    #[derive(Parser)]
    struct Later {
        #[arg(long)]
        algorithm: Option<String>,
        #[arg(long)]
        seed: Option<u64>,
        #[arg(long, default_value_t = 7, conflicts_with = "seed")]
        novelty: u64,
    }

    fn entry(name: &'static str, parameters: &[Parameter]) -> Entry {
        let mut entry = Algorithm::new(Lcr::new).erase();
        (entry.description.name, entry.flags) = (name, vec![name.into()]);
        entry.description.features.parameters = parameters.to_vec().leak();
        entry
    }

    fn number(name: &'static str) -> Parameter {
        Parameter::number(name, "N", 0..=9, "")
    }

    /// What our flag `--novelty` and the options get, in a program with this option of its own.
    fn parse(own: Parameter, line: &str) -> Result<String, String> {
        let built_in = entry("ours", &[number("term"), number("spread")]);
        let mut algorithms = Algorithms::new(vec![built_in], vec![entry("mine", &[own])])
            .map_err(|it| it.message)?;
        let command = algorithms.furnish(Later::command(), |_| true).map_err(|it| it.message)?;
        let matches = command.get_matches_from(["program"].into_iter().chain(line.split(' ')));
        algorithms.read_options(&matches);
        Ok(format!(
            "{} {:?}",
            Later::from_arg_matches(&matches).unwrap().novelty,
            algorithms.options
        ))
    }

    #[test]
    fn an_option_hides_our_flag_or_built_in_option_of_that_name() {
        let switch = |name| Parameter::switch(name, "");
        for (own, line, expected) in [
            (number("novelty"), "--novelty 3 --seed 1", r#"7 {"novelty": [Number(3)]}"#),
            (switch("novelty"), "--novelty", r#"7 {"novelty": [Switch(true)]}"#),
            (number("seed"), "--seed 3", r#"7 {"seed": [Number(3)]}"#),
            (switch("other"), "--novelty 3", "3 {}"),
            (number("term"), "--term 3", r#"7 {"term": [Number(3)]}"#),
            (switch("term"), "--term", r#"7 {"term": [Switch(true)]}"#),
            (number("spread"), "--spread 3", r#"7 {"spread": [Number(3)]}"#),
        ] {
            assert_eq!(parse(own, line).as_deref(), Ok(expected), "{line}");
        }
    }

    #[test]
    fn check_offers_only_what_it_can_check() {
        let algorithms = Algorithms::new(built_in::all(), vec![entry("unhashed", &[])]).unwrap();
        let help = |name: &'static str| {
            let mut command = algorithms.furnish(Later::command().name(name), |_| true).unwrap();
            command.render_long_help().to_string()
        };
        assert!(help("search").contains("unhashed"));
        assert!(help("check").contains("lcr") && !help("check").contains("unhashed"));
    }

    #[test]
    fn an_option_cannot_hide_a_flag_that_chooses_the_algorithm() {
        for own in RESERVED.map(number) {
            let refusal = format!("--{} is taken; rename that option of mine", own.name);
            assert_eq!(parse(own, "--seed 1"), Err(refusal));
        }
    }
}
