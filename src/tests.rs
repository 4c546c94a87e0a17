//! Checkpoints, shards and the double check, under damage and injected faults.

use std::fs;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use crate::board::Board;
use crate::board::published;
use crate::board::square::Square;
use crate::checkpoint::contents::Contents;
use crate::checkpoint::file::JournalFile;
use crate::checkpoint::header::Header;
use crate::checkpoint::journal::Journal;
use crate::checkpoint::provenance::Provenance;
use crate::checkpoint::snapshot::Checkpoint;
use crate::checkpoint::stop_check::StopCheck;
use crate::count::engine::Engine;
use crate::count::request::Request;
use crate::counter::Counter;
use crate::error::Error;
use crate::limits::MAX_SHARDS;
use crate::merge::audit::Audit;
use crate::methods::method::Method;
use crate::methods::work::{Division, Work};
use crate::run::clock::Stopwatch;
use crate::run::control::Control;
use crate::run::plan::Plan;
use crate::run::pool::Pool;
use crate::run::results::TaskResults;
use crate::run::shard::{Shard, deal};
use crate::run::tally::Tally;
use crate::run::task::{Pass, Record, Scheme, Task};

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
            let mended = Contents::read(&mended[..]).unwrap();
            let tasks = Contents::read(&whole[..]).unwrap().records.len();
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
        let error = crate::simd::kernel::with_faulty_kernel(|| shard.job(&Board::new(13)?)?.run()).unwrap_err();
        assert!(matches!(&error, Error::WrongCount(problem) if problem.contains("kernel gave")), "{error}");
        assert_eq!(fs::read(&path).unwrap(), b"");
    }
}

#[test]
fn a_panic_keeps_the_finished_tasks_and_gives_no_count() {
    let folder = scratch();
    let pool = Pool::new(1, &[], Control::new()).unwrap();
    let path = folder.path().join("q");
    let records = records(&*plan(Method::Join, 12, false));
    let header = Header { work: "work".to_owned(), scheme: 1, fingerprint: Some(0), double_check: false };
    let (file, held) = JournalFile::open(&path, &StopCheck::default()).unwrap();
    let mut journal = Journal::new(file, &held, header);
    let result = journal.record(Provenance::default(), None, Stopwatch::start(), pool.halt(), |journal| {
        pool.map(records.len(), 1, |i| if i == 3 { panic!("injected") } else { Ok(journal.send(records[i])) })
    });
    assert!(matches!(result, Err(Error::Panicked)));
    assert_eq!(Checkpoint::open(&path).unwrap().contents.records, records[..3]);
}

#[test]
fn a_second_writer_is_locked_out() {
    let folder = scratch();
    let counter = counter(Method::Join, &folder.path().join("q"));
    let board = Board::new(8).unwrap();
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
    assert!(job.tasks_done() == job.tasks() && earlier > Duration::ZERO && job.run().unwrap().elapsed() == earlier);
}

#[test]
fn auto_takes_the_join_only_where_it_fits_unless_shards_must_agree() {
    let mut board = Board::new(22).unwrap();
    board.place(Square { row: 0, column: 0 }).unwrap();
    let counter = Counter::new().threads(2);
    let Err(Error::TooLittleMemory { needed, .. }) = counter.clone().method(Method::Join).memory(1).job(&board) else {
        panic!("no minimum")
    };
    let method = |counter: Counter| counter.setup(&board).unwrap().method();
    let scarce = counter.clone().memory(needed - 1);
    let shard = scarce.clone().shard(Shard { index: 1, of: 2 }).checkpoint("unopened");
    assert_eq!([counter.memory(needed), scarce, shard].map(method), [Method::Join, Method::Search, Method::Join]);
}

fn plan(method: Method, size: usize, double_check: bool) -> Box<dyn Plan> {
    plan_for(&Request { method, double_check, ..Request::default() }, size)
}

fn plan_for(request: &Request, size: usize) -> Box<dyn Plan> {
    let work = request.work(&Board::new(size).unwrap(), request.method, None);
    request.engine.plan(&work, Pass::all(request.double_check), &request.engine.pool().unwrap()).unwrap()
}

fn records(plan: &dyn Plan) -> Vec<Record> {
    let pool = Engine::default().pool().unwrap();
    let (sender, records) = mpsc::channel();
    plan.count(&(0..plan.tasks().len()).collect::<Vec<_>>(), &pool, &TaskResults::new(&pool, 1.0, Some(sender)))
        .unwrap();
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

/// The greatest sum that any of 20 shards is dealt, over the least.
fn imbalance(method: Method, size: usize, measure: fn(&Task) -> f64) -> f64 {
    let plan = plan(method, size, false);
    let mut sums = [0.0; 20];
    deal(&*plan, 20).iter().zip(plan.tasks()).for_each(|(&shard, task)| sums[shard as usize - 1] += measure(task));
    sums.sort_by(f64::total_cmp);
    sums[19] / sums[0]
}

#[test]
fn shards_get_equal_shares_of_what_they_are_dealt_by() {
    for (method, size, most) in [(Method::Join, 21, 1.12), (Method::Join, 22, 1.05), (Method::Search, 18, 1.12)] {
        let imbalance = imbalance(method, size, |task| task.portion);
        assert!(imbalance < most, "{method}, N = {size}: {imbalance}");
    }
}

/// Scheme 1 must be dealt by the times of release 0.1.0, or its shards would not fit that release's. Folding and deeper
/// trees have since sped up some tasks more than others, so by today's costs its shards are a little less even.
#[test]
fn shards_of_scheme_1_are_nearly_as_even_by_todays_costs() {
    let imbalance = imbalance(Method::Join, 21, |task| task.cost);
    assert!(imbalance < 1.15, "{imbalance}");
}

#[test]
fn shards_add_up_even_when_there_are_more_of_them_than_tasks() {
    let folder = scratch();
    for (method, size, expected) in SMALL {
        let shard = |index| {
            let path = folder.path().join(format!("{method}{index}"));
            let board = Board::new(size).unwrap();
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

/// A checksum of the owner of every task, among the most shards that there can be.
fn checksum_of_shards(scheme: u32, size: usize, double_check: bool) -> u32 {
    let engine = Engine { memory: Some(u64::MAX), ..Engine::default() };
    let scheme = Scheme::numbered(scheme).unwrap();
    let work = Work { board: Board::new(size).unwrap(), division: Division::Join, scheme };
    let plan = engine.plan(&work, Pass::all(double_check), &engine.pool().unwrap()).unwrap();
    crc32fast::hash(bytemuck::cast_slice(&deal(&*plan, MAX_SHARDS)))
}

/// Shards that were begun with one release must fit those of the next. The checksums are from release 0.2.0.
#[test]
fn both_passes_of_both_schemes_are_dealt_as_they_were_released() {
    for (scheme, size, released) in [
        (1, 17, 911_096_503),
        (1, 18, 279_194_836),
        (1, 20, 1_819_271_458),
        (1, 21, 1_040_406_362),
        (1, 23, 3_269_361_142),
        (1, 24, 3_577_554_400),
        (2, 18, 640_170_024),
        (2, 20, 2_408_195_557),
        (2, 22, 2_720_483_114),
        (2, 24, 2_119_754_669),
    ] {
        assert_eq!(checksum_of_shards(scheme, size, true), released, "scheme {scheme}, N = {size}");
    }
}

#[test]
#[ignore = "slow"]
fn slow_large_boards_are_dealt_as_they_were_released() {
    for (scheme, size, released) in [
        (1, 25, 1_440_490_394),
        (1, 26, 4_088_681_495),
        (1, 27, 2_496_790_385),
        (1, 28, 2_424_174_316),
        (1, 29, 4_092_646_122),
        (2, 26, 1_836_218_719),
        (2, 28, 2_778_704_111),
        (2, 30, 1_334_161_065),
    ] {
        assert_eq!(checksum_of_shards(scheme, size, false), released, "scheme {scheme}, N = {size}");
    }
}

/// Counts every task of a fixture again, and says how many there were.
fn recount_fixture(counter: Counter, name: &str) -> usize {
    let file = Checkpoint::open(format!("tests/fixtures/{name}.txt")).unwrap();
    let merged = counter.examine(&[file], &Audit::new().sample(usize::MAX), |_| ()).unwrap();
    assert_eq!(merged.disagreements(), []);
    assert!(merged.conflicts().is_empty(), "{name}: {:?}", merged.conflicts());
    merged.audited()
}

/// Release 0.1.0 wrote these.
#[test]
#[ignore = "slow"]
fn slow_tasks_of_scheme_1_keep_their_counts_on_large_boards() {
    for size in [22, 23, 24, 25, 26, 28] {
        assert!(recount_fixture(Counter::new(), &format!("checkpoint-1/part-{size}")) >= 3, "N = {size}");
    }
}

/// Release 0.2.0 wrote these: a task of every level at N = 26 and 28, and one circle at N = 30.
#[test]
#[ignore = "slow"]
fn slow_tasks_of_scheme_2_keep_their_counts_on_large_boards() {
    // The least budget of N = 30 is for its largest task. This one takes about 2 GiB.
    let counter = Counter::new().memory(20 << 30);
    for (size, tasks) in [(26, 4), (28, 5), (30, 1)] {
        assert_eq!(recount_fixture(counter.clone(), &format!("checkpoint-2/part-{size}")), tasks, "N = {size}");
    }
}
