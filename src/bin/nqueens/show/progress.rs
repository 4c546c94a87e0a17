//! Progress: a bar on a terminal, and a plain line every 30 s elsewhere.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use nqueens::Control;

use super::{COLUMNS, note, percent, time};

const REDRAW_EVERY: Duration = Duration::from_millis(100);
const LINE_EVERY: Duration = Duration::from_secs(30);
const BAR_STEPS: f64 = 10_000.0;

/// A line that comes while a bar may be showing. On a terminal it takes the bar's place, and the bar follows it.
pub fn interject(line: &str) {
    let blanks = if std::io::stderr().is_terminal() { format!("\r{:COLUMNS$}\r", "") } else { String::new() };
    note!("{blanks}{line}");
}

/// It draws only when it is told to, so nothing happens while a benchmark's clock runs.
pub struct Progress {
    title: String,
    quiet: bool,
    bar: Option<ProgressBar>,
    began: Instant,
    /// The share that earlier runs did, which must not count towards the rate.
    inherited: f64,
    lines: u32,
}

impl Progress {
    pub fn new(title: String, quiet: bool) -> Self {
        Self { title, quiet, bar: None, began: Instant::now(), inherited: 0.0, lines: 0 }
    }

    pub fn show(&mut self, share: f64) {
        if self.quiet {
            return;
        }
        let elapsed = self.began.elapsed();
        let left = elapsed.as_secs_f64() * (1.0 - share) / (share - self.inherited).max(0.0);
        let eta = match left {
            ..100.0 => format!("ETA {left:.0} s"),
            ..f64::INFINITY => format!("ETA {}", time(left)),
            _ => "ETA unknown".to_owned(),
        };
        if std::io::stderr().is_terminal() {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{prefix} {wide_bar} {msg}").expect("a valid template");
                ProgressBar::new(BAR_STEPS as u64).with_style(style).with_prefix(self.title.clone())
            });
            bar.set_position((share * BAR_STEPS) as u64);
            bar.set_message(format!("{:>6}  {eta:<14}", percent(share)));
        } else if elapsed >= LINE_EVERY * (self.lines + 1) {
            self.lines = elapsed.div_duration_f64(LINE_EVERY) as u32;
            note!("{}: {} done after {}, {eta}", self.title, percent(share), time(elapsed.as_secs_f64()));
        }
    }

    /// Runs `work`, and shows the progress that it reports to `control`.
    pub fn follow<T>(mut self, control: &Control, work: impl FnOnce() -> T) -> T {
        self.inherited = control.progress();
        let (working, ended) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let draw = move || {
                while ended.recv_timeout(REDRAW_EVERY) == Err(RecvTimeoutError::Timeout) {
                    self.show(control.progress());
                }
            };
            // Without this thread there is only no bar.
            thread::Builder::new().spawn_scoped(scope, draw).ok();
            let _working = working;
            work()
        })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
    }
}
