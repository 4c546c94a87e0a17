//! Checkpoints, shards and the double check, under damage and injected faults.

use std::fs;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::{Checkpoint, Counter, Method};
use crate::Error;
use crate::board::{Board, published};
use crate::run::journal::{Contents, Header, Journal, Provenance};
use crate::run::shard::{Shard, deal};
use crate::run::{Ledger, Pass, Plan, Record, Tally};

fn counter(method: Method, checkpoint: &Path) -> Counter {
    Counter::new().method(method).threads(1).checkpoint(checkpoint)
}

fn merge(bytes: &[u8]) -> Option<u128> {
    let merged = Counter::new().threads(1).merge(&[Checkpoint::read("", bytes).ok()?]).ok()?;
    merged.total().map(|total| total.found())
}

/// A few tasks each, so that every byte can be tried.
const SMALL: [(Method, usize, u128); 2] = [(Method::Join, 11, 2680), (Method::Search, 6, 4)];

/// Without the sync at its end, a run takes a tenth of the time.
fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap()
}

#[test]
fn a_journal_cut_at_any_byte_resumes_to_the_exact_count() {
    let folder = scratch();
    for (method, size, expected) in SMALL {
        let path = folder.path().join(method.to_string());
        counter(method, &path).count(size).unwrap();
        let whole = fs::read(&path).unwrap();
        for len in 0..=whole.len() {
            assert!(merge(&whole[..len]).is_none_or(|total| total == expected));
            fs::write(&path, &whole[..len]).unwrap();
            assert_eq!(counter(method, &path).count(size).unwrap(), expected, "cut at {len}");
            let mended = fs::read(&path).unwrap();
            assert_eq!(merge(&mended), Some(expected));
            let (mended, tasks) =
                (Contents::read(&mended[..]).unwrap(), Contents::read(&whole[..]).unwrap().records.len());
            assert!(mended.damaged.is_empty(), "cut at {len}");
            assert_eq!(mended.records.len(), tasks, "cut at {len}: a saved task was counted again");
        }
    }
}

#[test]
fn a_journal_damaged_at_any_byte_gives_the_exact_count_or_is_refused_untouched() {
    let folder = scratch();
    for (method, size, expected) in SMALL {
        let path = folder.path().join(method.to_string());
        counter(method, &path).count(size).unwrap();
        let whole = fs::read(&path).unwrap();
        let header_len = whole.iter().position(|&byte| byte == b'\n').unwrap() + 1;
        for (at, change) in (0..whole.len()).flat_map(|at| [(at, 1), (at, 0x80)]) {
            let mut damaged = whole.clone();
            damaged[at] ^= change;
            assert!(merge(&damaged).is_none_or(|total| total == expected));
            fs::write(&path, &damaged).unwrap();
            match counter(method, &path).count(size) {
                Ok(count) => assert!(count == expected && at >= header_len, "byte {at}"),
                Err(error) => {
                    assert!(matches!(error, Error::Checkpoint { .. }) && at < header_len, "byte {at}: {error}");
                    assert_eq!(fs::read(&path).unwrap(), damaged);
                }
            }
        }
    }
}

/// Nothing is published for a shard, so only the self-test can notice.
#[test]
fn a_kernel_that_miscounts_fails_its_self_test_before_any_task() {
    let folder = scratch();
    for method in [Method::Join, Method::Search] {
        let path = folder.path().join(method.to_string());
        let shard = counter(method, &path).shard(Shard { index: 1, of: 2 });
        let error = crate::simd::with_faulty_kernel(|| shard.job(&Board::new(13)?)?.run()).unwrap_err();
        assert!(matches!(&error, Error::WrongCount(problem) if problem.contains("kernel gave")), "{error}");
        assert_eq!(fs::read(&path).unwrap(), b"");
    }
}

#[test]
fn a_panic_keeps_the_finished_tasks_and_gives_no_count() {
    let (folder, crew) = (scratch(), Counter::new().threads(1).crew().unwrap());
    let (path, records) = (folder.path().join("q"), records(&*plan(Method::Join, 12, false)));
    let header = Header { work: "work".to_owned(), scheme: 1, fingerprint: Some(0), double_check: false };
    let result = Journal::open(&path, crew.halt().control()).unwrap().0.record(
        &header,
        Provenance::default(),
        None,
        Instant::now(),
        crew.halt(),
        |journal| {
            crew.map(records.len(), 1, |i| if i == 3 { panic!("injected") } else { Ok(journal.send(records[i])) })
        },
    );
    assert!(matches!(result, Err(Error::Panicked)));
    assert_eq!(Checkpoint::open(&path).unwrap().contents.records, records[..3]);
}

#[test]
fn a_second_writer_is_locked_out() {
    let folder = scratch();
    let (counter, board) = (counter(Method::Join, &folder.path().join("q")), Board::new(8).unwrap());
    let _first = counter.job(&board).unwrap();
    assert!(counter.job(&board).err().unwrap().to_string().contains("another run"));
}

#[test]
fn auto_follows_the_work_that_is_under_way() {
    let folder = scratch();
    let path = folder.path().join("q");
    counter(Method::Search, &path).split_depth(3).count(14).unwrap();
    let job = counter(Method::Auto, &path).job(&Board::new(14).unwrap()).unwrap();
    assert_eq!((job.setup().method(), job.setup().split_depth()), (Method::Search, Some(3)));
    let earlier = job.earlier_time();
    assert!(job.tasks_done() == job.tasks() && earlier > Duration::ZERO && job.run().unwrap().elapsed() > earlier);
}

fn plan(method: Method, size: usize, double_check: bool) -> Box<dyn Plan> {
    let counter = Counter::new();
    let work = counter.work(&Board::new(size).unwrap(), method, None);
    counter.plan(&work, Pass::all(double_check), &counter.crew().unwrap()).unwrap()
}

fn records(plan: &dyn Plan) -> Vec<Record> {
    let (crew, (sender, records)) = (Counter::new().crew().unwrap(), mpsc::channel());
    plan.count(&(0..plan.tasks().len()).collect::<Vec<_>>(), &crew, &Ledger::new(&crew, 1.0, Some(sender))).unwrap();
    let mut records: Vec<Record> = records.into_iter().collect();
    records.sort_by_key(|record| record.name);
    records
}

#[test]
fn the_double_check_catches_a_miscount_in_any_task() {
    for (method, size) in [(Method::Join, 13), (Method::Join, 14), (Method::Search, 9), (Method::Classic, 9)] {
        let records = records(&*plan(method, size, true));
        let total = |faulty: Option<usize>| {
            let mut tally = Tally::default();
            (0..).zip(&records).for_each(|(i, record)| {
                tally.add(Record { count: record.count + u128::from(faulty == Some(i)), ..*record })
            });
            tally.total(Pass::all(true))
        };
        assert_eq!(total(None).ok(), published::TOTAL.get(size));
        assert!((0..records.len()).all(|faulty| matches!(total(Some(faulty)), Err(Error::PassesDisagree { .. }))));
    }
}

#[test]
fn the_joins_second_pass_is_other_work() {
    let records = records(&*plan(Method::Join, 14, true));
    let (first, second): (Vec<_>, Vec<_>) = records.iter().partition(|record| record.name.pass == Pass::First);
    let counts =
        |records: Vec<&Record>| records.iter().map(|record| record.count).collect::<std::collections::BTreeSet<_>>();
    assert_ne!(counts(first), counts(second));
}

#[test]
fn shards_get_equal_shares_of_the_expected_cost() {
    // Odd boards are dealt by the costs of release 0.1.0, whose kernels differed.
    for (method, size, most) in [(Method::Join, 21, 1.15), (Method::Join, 22, 1.05), (Method::Search, 18, 1.12)] {
        let (plan, mut costs) = (plan(method, size, false), [0.0; 20]);
        deal(&*plan, 20).iter().zip(plan.tasks()).for_each(|(&shard, task)| costs[shard as usize - 1] += task.cost);
        costs.sort_by(f64::total_cmp);
        assert!(costs[19] / costs[0] < most, "{method}: {costs:?}");
    }
}

#[test]
fn shards_add_up_even_when_there_are_more_of_them_than_tasks() {
    let folder = scratch();
    for (method, size, expected) in SMALL {
        let shard = |index| {
            let (path, board) = (folder.path().join(format!("{method}{index}")), Board::new(size).unwrap());
            let outcome = counter(method, &path).shard(Shard { index, of: 40 }).job(&board).unwrap().run().unwrap();
            assert!(outcome.total().is_none() && !outcome.is_stopped());
            fs::read(path).unwrap()
        };
        assert_eq!(merge(&(1..=40).flat_map(shard).collect::<Vec<_>>()), Some(expected));
    }
}

#[test]
fn an_estimate_brackets_the_published_count() {
    for (method, size) in [(Method::Join, 15), (Method::Search, 13), (Method::Classic, 12), (Method::Join, 3)] {
        let solutions = Counter::new().method(method).estimate(size, 7).unwrap().solutions();
        let published = published::TOTAL.get(size).unwrap() as f64;
        assert!(
            solutions.low() <= published && published <= solutions.high() && solutions.high() <= 1.25 * published,
            "{solutions:?}"
        );
    }
}

/// The audit counts every task that the fixtures record, as release 0.1.0 counted them.
#[test]
#[ignore = "slow"]
fn slow_tasks_of_scheme_1_keep_their_counts_on_large_boards() {
    for size in [22, 23, 24, 25, 26, 28] {
        let file = Checkpoint::open(format!("tests/fixtures/checkpoint-1/part-{size}.txt")).unwrap();
        let merged = Counter::new().audit(usize::MAX).merge(&[file]).unwrap();
        assert!(merged.conflicts().is_empty() && merged.audited() >= 3, "{:?}", merged.conflicts());
    }
}
