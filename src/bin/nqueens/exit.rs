//! Exit codes, and the one line that goes with a failure.

use std::process::ExitCode;

use clap::Command;
use clap::error::{ContextKind, ErrorKind};
use nqueens::Error;

use crate::show::{note, one_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// A mismatch, conflicting shards, or a board that fails its check.
    Wrong = 1,
    /// Bad usage, a bad file, or a missing kernel or device.
    Refused = 2,
    /// Stopped, or tasks are missing.
    Incomplete = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub fn of_error(error: &anyhow::Error) -> Exit {
    note!("error: {}", one_line(&format!("{error:#}")));
    match error.downcast_ref() {
        Some(Error::WrongCount(_) | Error::PassesDisagree { .. }) => Exit::Wrong,
        Some(Error::Cancelled) => Exit::Incomplete,
        _ => Exit::Refused,
    }
}

pub fn of_usage(error: &clap::Error, definition: &Command) -> Exit {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.print().ok();
        return if error.use_stderr() { Exit::Refused } else { Exit::Done };
    }
    let words: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    if let Some((word, meant)) = words.get(1).and_then(|word| Some((word, command_meant(word, definition)?))) {
        note!("error: there is no command {word:?}; did you mean `nqueens {meant}`?");
        return Exit::Refused;
    }
    let is_blamed = |word: &str| !word.starts_with('-') && error.to_string().contains(&format!("'{word}'"));
    if let Some([_, value]) = words.windows(2).find(|pair| pair[0] == "--pin" && is_blamed(&pair[1])) {
        note!("error: cannot make sense of {value:?}; if it is for --pin, write --pin={}", one_line(value));
        return Exit::Refused;
    }
    // Of `nqueens solve 8`, clap would blame the 8.
    if let Some(word) = std::env::args_os()
        .nth(1)
        .filter(|_| error.kind() == ErrorKind::ArgumentConflict && error.get(ContextKind::InvalidSubcommand).is_some())
    {
        let advice = "a command comes first, and sizes are one word such as 8,10 or 8..12";
        note!("error: cannot make sense of the arguments from {word:?} on: {advice}; see --help");
        return Exit::Refused;
    }
    // The cause and any tip, without the usage that clap adds after them.
    let text = error.to_string();
    let lines =
        text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more information"));
    note!(
        "{}",
        one_line(
            &lines.map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ").replace(" tip: ", "; ")
        )
    );
    Exit::Refused
}

/// The command that is most like a word which is none. clap cannot suggest one, since it takes the word for a board size.
fn command_meant<'a>(word: &str, definition: &'a Command) -> Option<&'a str> {
    /// "scale" is 0.87 like "scaling", and "solve" only 0.76 like "score".
    const LEAST_LIKENESS: f64 = 0.85;
    if definition.find_subcommand(word).is_some() {
        return None;
    }
    let likeness = |name: &str| strsim::jaro_winkler(&word.to_lowercase(), name);
    let commands = definition.get_subcommands().map(|own| (own.get_name(), own.get_name()));
    let candidates = commands.chain([("burn-in", "verify --time-limit 1h")]).map(|(name, line)| (likeness(name), line));
    let (likeness, line) = candidates.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= LEAST_LIKENESS).then_some(line)
}
