//! Watching the GPUs throughout a count, since a card may go bad when it is hot, or after a day.
//!
//! Now and then each card counts one group of a band that it has just counted, from the same lists. A thread of the
//! host counts that part too, with the [plain auditor](crate::methods::plain), which needs no lists and almost no memory.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::part::Part;
use crate::error::Error;
use crate::methods::join::schedule::plan::JoinPlan;
use crate::run::control::Halt;
use crate::run::results::{MachineFault, TaskResults};
use crate::run::task::Record;

/// The checks may take this share of each card's time, and as much of the host's threads'.
const SHARE_OF_TIME: f64 = 0.009;

/// No card takes this long over a part. A suspension of the process can, and must not put off the next check for days.
const LONGEST_ANSWER: Duration = Duration::from_secs(5);

/// The tasks that a message names.
const MOST_NAMED: usize = 3;

/// What a card gave for a part.
pub struct Answer {
    pub gpu: usize,
    pub part: Part,
    pub count: u128,
    /// The card's time for it.
    pub took: Duration,
}

/// One card, as far as it has been checked.
struct Card {
    /// The driver's number for it.
    ordinal: usize,
    /// When it is next checked. `None` while the host works on its last answer.
    due: Option<Instant>,
    /// The tasks that were finished when it gave its last right answer.
    vouched: usize,
}

pub struct Watch<'a> {
    plan: &'a JoinPlan,
    cards: Vec<Mutex<Card>>,
    /// The tasks in the order in which they were finished.
    finished: Mutex<Vec<Record>>,
    /// Each answer, with the number of those tasks at the time. `None` once the count is over.
    answers: Mutex<Option<Sender<(Answer, usize)>>>,
    /// After a wrong answer: the tasks that its card had been vouched for, and what it gave.
    fault: Mutex<Option<(usize, String)>>,
    /// Ends the check that is under way.
    over: Halt,
    host_threads: usize,
}

impl<'a> Watch<'a> {
    /// A watch on cards with these ordinals, and the answers to [check](Self::check_all).
    pub fn new(plan: &'a JoinPlan, ordinals: &[usize], host_threads: usize) -> (Self, Receiver<(Answer, usize)>) {
        let (sender, answers) = mpsc::channel();
        let card = |&ordinal: &usize| Mutex::new(Card { ordinal, due: Some(Instant::now()), vouched: 0 });
        let watch = Self {
            plan,
            cards: ordinals.iter().map(card).collect(),
            finished: Mutex::default(),
            answers: Mutex::new(Some(sender)),
            fault: Mutex::default(),
            over: Halt::default(),
            host_threads,
        };
        (watch, answers)
    }

    pub fn note_finished(&self, record: Record) {
        self.finished.lock().expect("no worker panics").push(record);
    }

    /// Whether it is time for a card to count a part. If so, it must [answer](Self::submit) before it is asked again.
    pub fn takes_turn(&self, gpu: usize) -> bool {
        self.cards[gpu].lock().expect("no worker panics").due.take_if(|due| *due <= Instant::now()).is_some()
    }

    pub fn submit(&self, answer: Answer) {
        let finished = self.finished.lock().expect("no worker panics").len();
        if let Some(answers) = &*self.answers.lock().expect("no worker panics") {
            // Nobody listens once a check has failed, and that halts the run.
            answers.send((answer, finished)).ok();
        }
    }

    /// Ends the watch. A check that is under way is given up, so that no card waits for it.
    pub fn end(&self) {
        self.answers.lock().expect("no worker panics").take();
        self.over.fail();
    }

    /// Checks each answer as it comes, until one is wrong or the watch is ended.
    pub fn check_all(&self, answers: Receiver<(Answer, usize)>) -> Result<(), Error> {
        for (Answer { gpu, part, count, took }, finished) in answers {
            let began = ThreadTime::now();
            let Ok(expected) = part.count(self.plan, &self.over) else { break };
            let expected = expected * self.plan.level(part.task).1.tuning.inflation();
            let mut card = self.cards[gpu].lock().expect("no worker panics");
            if count != expected {
                let task = self.plan.layout.tasks[part.task].name;
                let fault =
                    format!("GPU {} gave {count} for a part of task {task}, but the CPU gave {expected}", card.ordinal);
                *self.fault.lock().expect("no worker panics") = Some((card.vouched, fault.clone()));
                return Err(Error::WrongCount(fault));
            }
            let host_time = began.elapsed().mul_f64(self.cards.len() as f64 / self.host_threads as f64);
            card.due = Some(Instant::now() + took.min(LONGEST_ANSWER).max(host_time).div_f64(SHARE_OF_TIME));
            card.vouched = finished;
        }
        Ok(())
    }

    /// Once every card has stopped: fails if one gave a wrong answer, and takes back what was finished since its last
    /// right one.
    pub fn conclude(self, results: &TaskResults) -> Result<(), Error> {
        let Some((vouched, fault)) = self.fault.into_inner().expect("no worker panics") else { return Ok(()) };
        let records = self.finished.into_inner().expect("no worker panics").split_off(vouched);
        let mut names: Vec<String> = records.iter().take(MOST_NAMED).map(|record| record.name.to_string()).collect();
        if records.len() > MOST_NAMED {
            names.push(format!("and {} more", records.len() - MOST_NAMED));
        }
        let since = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        let problem = format!(
            "{fault}: distrust this run's tasks, and above all those finished since the card last passed a check ({since})"
        );
        results.report_fault(MachineFault { reason: fault, records });
        Err(Error::WrongCount(problem))
    }
}
