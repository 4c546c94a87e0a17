//! `--pin`.

use clap::Args;
use nqueens::host::{Layout, Placement};

use super::values;
use crate::show::{cpu_list, note};

#[derive(Args, Clone, Default)]
pub struct Pinning {
    /// Bind each thread to a CPU: fast cores first; or --pin=compact, --pin=spread, or a list such as --pin=0-7,16
    #[arg(long, value_name = "CPUS", num_args = 0..=1, require_equals = true, default_missing_value = "cores", value_parser = parse)]
    pin: Option<Pins>,
}

#[derive(Clone, Default)]
struct Pins {
    cpus: Vec<usize>,
    were_listed: bool,
}

impl Pinning {
    /// The CPUs to bind threads to, in order. There are none unless that is asked for, and can be done.
    pub fn cpus(&self) -> &[usize] {
        self.pin.as_ref().map_or(&[], |pins| &pins.cpus)
    }

    /// The threads that were given, or else one for each CPU of a list.
    pub fn threads(&self, given: Option<usize>) -> Option<usize> {
        given.or(self.pin.as_ref().filter(|pins| pins.were_listed).map(|pins| pins.cpus.len()))
    }
}

fn parse(text: &str) -> Result<Pins, String> {
    let placement = text.trim().parse::<Placement>().ok();
    let listed = match placement {
        Some(_) => None,
        None => Some(
            values::cpus(text).map_err(|problem| format!("{problem}: give compact, spread, or CPUs such as 0-7,16"))?,
        ),
    };
    let allowed = match Layout::detect().order(placement.unwrap_or_default()) {
        Ok(allowed) => allowed,
        Err(reason) => {
            note!("warning: --pin is ignored: {reason}");
            return Ok(Pins::default());
        }
    };
    let Some(listed) = listed else { return Ok(Pins { cpus: allowed, were_listed: false }) };
    match listed.0.iter().find(|cpu| !allowed.contains(cpu)) {
        Some(cpu) => Err(format!("this process cannot use CPU {cpu}, only {}", cpu_list(&allowed))),
        None => Ok(Pins { cpus: listed.0, were_listed: true }),
    }
}
