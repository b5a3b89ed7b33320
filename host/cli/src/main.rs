//! The `tenon` program: arguments, wiring and terminal output.

mod address;
mod allocator;
mod bridge;
mod brief;
mod built_ins;
mod cases;
mod catalog;
mod child;
mod client;
mod cluster_flags;
mod commands;
mod config;
mod contexts;
mod contract;
mod grant_flags;
mod greeting;
mod host_url;
mod input;
mod keys;
mod launch;
mod local_files;
mod master_key;
mod methods;
mod observing;
mod options;
mod plan_file;
mod ports;
mod process;
mod project;
#[cfg(test)]
mod released;
mod scratch;
mod seed;
mod terminal;
mod toml_file;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::config::CommandLine;
use crate::options::Options;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

/// A plugin host for AI agents: runs WebAssembly components as tools, under the grants you give them
#[derive(Parser)]
#[command(name = "tenon", version, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

fn main() -> ExitCode {
    if let Some(code) = child::run() {
        return code;
    }
    let line = CommandLine::read();
    let (outcome, is_json) = match line.parse() {
        Ok(Arguments { command, mut options }) => (command.run(&mut options), options.json),
        Err(error) if line.command() == Some("doctor") => {
            commands::report_bad_config(error, line.is_json())
        }
        Err(error) => (Err(error), line.is_json()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::error(&error);
            if is_json {
                terminal::json(&serde_json::json!({ "error": error }));
            }
            ExitCode::FAILURE
        }
    }
}

#[test]
fn no_command_has_a_flag_that_clashes_with_a_global_one() {
    <Arguments as clap::CommandFactory>::command().debug_assert();
}
