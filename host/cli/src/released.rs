//! Hidden aliases are released too, so the list comes from the definition and not from `--help`.

#[path = "../../../tests/released/promise.rs"]
mod promise;

use std::collections::BTreeSet;

use clap::Command;

#[test]
fn no_command_or_flag_disappears() {
    let mut lines = BTreeSet::new();
    describe("tenon", &crate::config::definition(), &mut lines);
    promise::hold("commands.txt", &lines);
}

fn describe(at: &str, command: &Command, lines: &mut BTreeSet<String>) {
    lines.insert(at.into());
    let mut place = 0;
    for argument in command.get_arguments() {
        let name = argument.get_long().map(|long| format!("--{long}")).unwrap_or_else(|| {
            place += 1;
            format!("<{place}>")
        });
        let name = format!("{at} {name}");
        let aliases = argument.get_all_aliases().into_iter().flatten().map(|it| format!("--{it}"));
        let others = aliases
            .chain(argument.get_short().map(|short| format!("-{short}")))
            .chain(argument.get_env().map(|variable| format!("${}", variable.display())))
            .chain((!argument.is_required_set()).then(|| "left out".into()));
        lines.insert(name.clone());
        lines.extend(others.map(|other| format!("{name}, or {other}")));
        let takes_values = argument.get_action().takes_values();
        for value in argument.get_possible_values().iter().filter(|_| takes_values) {
            lines.extend(value.get_name_and_aliases().map(|value| format!("{name} = {value}")));
        }
    }
    for inner in command.get_subcommands() {
        let name = format!("{at} {}", inner.get_name());
        lines.extend(inner.get_all_aliases().map(|alias| format!("{name}, or {alias}")));
        describe(&name, inner, lines);
    }
}
