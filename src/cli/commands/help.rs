//! What `-h` shows of a command: only the flags that a first use needs. `--help` shows them all.

use clap::Command;

/// The ids of those flags. A command that has no list shows all of its own.
fn first_flags(command: &str) -> Option<&'static str> {
    Some(match command {
        "elect" | "run" => {
            "algorithm exec file ids nodes shape seed engine verbose crash recover loss delay \
             json trace html"
        }
        "mutex" => "algorithm exec ids nodes seed entries hold think crash delay reorder json html",
        "compare" => "algorithms exec nodes order runs csv json plot crash_highest loss delay",
        "check" => {
            "algorithm exec ids nodes all_orders cost reorder max_losses max_crashes timed html"
        }
        "search" => "algorithm exec seeds chaos ids nodes loss delay reorder json trace html",
        "play" => "algorithm exec amnesia port file ids nodes shape seed entries",
        _ => return None,
    })
}

pub fn shorten(command: Command) -> Command {
    let Some(shown) = first_flags(command.get_name()) else { return command };
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let more =
        "These are the main flags. --help lists them all, with each algorithm's own options.";
    let command = command.mut_args(|arg| {
        let is_shown = shown.split(' ').any(|id| arg.get_id() == id);
        arg.hide_short_help(!is_shown)
    });
    command.after_help(format!("{examples}\n\n{more}")).after_long_help(examples)
}
