//! What the help of a command shows. `-h` has the flags that a first use needs, and `--help` all
//! that apply to the algorithms which the arguments name.

use std::ffi::OsString;

use clap::{Arg, Command};

use crate::cli::input::algorithms::{Algorithms, has_option, is_option};
use crate::cli::input::choice::values_of;
use crate::front::catalog::Entry;
use crate::model::plan;
use crate::model::scenario::Wins;
use crate::protocol::LinkKind;

/// The ids of the flags that `-h` shows.
fn first_flags(command: &str) -> &'static str {
    match command {
        "mutex" => "algorithm exec ids nodes seed entries hold think crash delay reorder json html",
        "compare" => "algorithms exec nodes order runs csv json plot crash_highest loss delay",
        "check" => {
            "algorithm exec ids nodes all_orders cost reorder max_losses max_crashes timed html"
        }
        "search" => "algorithm exec seeds chaos ids nodes loss delay reorder json trace html",
        "play" => "algorithm exec amnesia port file ids nodes shape seed entries",
        _ => {
            "algorithm exec file ids nodes shape seed engine verbose crash recover loss delay \
             json trace html"
        }
    }
}

/// Hides what the reader has no use for, if the arguments ask for help. Otherwise all flags stay, for
/// completions and for clap's "did you mean".
pub fn fit(command: Command, algorithms: &Algorithms, words: &[OsString]) -> Command {
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    if words.iter().any(|word| word == "-h") {
        let shown = first_flags(command.get_name());
        let more = "These are the main flags. --help lists them all, and describes the algorithms.";
        let is_shown = |arg: &Arg| shown.split(' ').any(|id| arg.get_id() == id);
        return hide_unless(command, &is_shown).after_help(format!("{examples}\n\n{more}"));
    }
    if !words.iter().any(|word| word == "--help") && words.first().is_none_or(|it| it != "help") {
        return command;
    }

    let names = [values_of("--algorithm", words), values_of("--algorithms", words)].concat();
    let mut chosen = Vec::new();
    for name in names.join(",").split(',') {
        chosen.extend(algorithms.named(name).ok());
    }
    chosen.extend(algorithms.programs());
    let offered = offered(&command, algorithms);
    let command = command.mut_args(|arg| match chooses_algorithm(&arg) {
        true => arg.hide_possible_values(true),
        false => arg,
    });
    if chosen.is_empty() {
        let more = "Name an algorithm beside --help to see its own options, and only the flags that \
                    apply to it.";
        let is_own = |arg: &Arg| algorithms.own().iter().any(|entry| applies(arg, entry));
        let command = hide_unless(command, &|arg| !is_option(arg) || is_own(arg));
        return command.after_help(format!("{}\n{examples}\n\n{more}", list(&offered)));
    }
    let command = hide_unless(command, &|arg| chosen.iter().any(|entry| applies(arg, entry)));
    command.after_help(format!("{}\n{examples}", list(&chosen)))
}

fn hide_unless(command: Command, is_shown: &dyn Fn(&Arg) -> bool) -> Command {
    command.mut_args(|arg| if is_shown(&arg) { arg } else { arg.hide(true) })
}

fn chooses_algorithm(arg: &Arg) -> bool {
    arg.get_id() == "algorithm" || arg.get_id() == "algorithms"
}

fn offered<'a>(command: &Command, algorithms: &'a Algorithms) -> Vec<&'a Entry> {
    let flag = command.get_arguments().find(|arg| chooses_algorithm(arg));
    let values = flag.map(Arg::get_possible_values).unwrap_or_default();
    let shown = values.iter().filter(|it| !it.is_hide_set());
    shown.filter_map(|it| algorithms.named(it.get_name()).ok()).collect()
}

fn list(entries: &[&Entry]) -> String {
    let width = entries.iter().map(|it| it.name().len()).max().unwrap_or(0);
    let line = |entry: &&Entry| format!("  {:width$}  {}\n", entry.name(), entry.facts.about);
    format!("Algorithms:\n{}", String::from_iter(entries.iter().map(line)))
}

fn applies(arg: &Arg, entry: &Entry) -> bool {
    let description = &entry.description;
    match arg.get_id().as_str() {
        _ if is_option(arg) => arg.get_long().is_some_and(|name| has_option(entry, name)),
        "shape" | "links" | "graph" | "layout" | "no_link" | "as_weight" | "weights"
        | "decimal_comma" | "id_lines" => description.topology == LinkKind::Graph,
        "wins" => [Wins::Highest, Wins::Lowest]
            .into_iter()
            .all(|wins| plan::goal(description, Some(wins)).is_ok()),
        "jump" => description.features.reads_clock,
        id => plan::ignored(description).iter().all(|&(setting, _)| setting != id),
    }
}
