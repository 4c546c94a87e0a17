//! `nqueens completions` and `nqueens man`, both generated from the definition of the options.

use anyhow::{Context, Result};
use clap::Command;

use crate::destination::Destination;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell that will load it
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// The command whose page to print [default: the main page]
    command: Option<String>,
}

pub fn completions(args: &CompletionsArgs, mut command: Command) -> Result<Exit> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "nqueens", &mut script);
    Destination::Standard.write_bytes(&script)?;
    Ok(Exit::Done)
}

pub fn man(args: &ManArgs, mut command: Command) -> Result<Exit> {
    command.build();
    if let Some(name) = &args.command {
        command = command.find_subcommand(name).with_context(|| format!("there is no command {name:?}"))?.clone();
    }
    // A man page leaves out what comes before the help, which is the examples.
    let parts = [command.get_before_help(), command.get_after_help()].map(|part| part.map(ToString::to_string));
    let command = command.after_help(Vec::from_iter(parts.into_iter().flatten()).join("\n\n"));
    Destination::Standard.stream(|out| clap_mangen::Man::new(command).render(out))?;
    Ok(Exit::Done)
}
