//! The public library, as a program would use it.

use std::io::Write;

use nqueens::{Board, Control, Counter, Error, Kernel, Method, Square};

/// OEIS A000170, typed apart from the table in the library.
const PUBLISHED: [u128; 17] =
    [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14_200, 73_712, 365_596, 2_279_184, 14_772_512];

const FAST: [Method; 2] = [Method::Join, Method::Search];

#[test]
fn every_method_and_kernel_gives_the_published_counts() {
    for kernel in [Kernel::Portable, Kernel::Avx2, Kernel::Avx512, Kernel::Neon] {
        let counter = Counter::new().kernel(kernel);
        if !kernel.is_available() {
            writeln!(std::io::stderr(), "SKIPPED: this CPU lacks {kernel}").unwrap();
            assert!(matches!(counter.count(8), Err(Error::MissingKernel(_))));
            continue;
        }
        for method in FAST {
            assert_eq!(
                (0..=16).map(|size| counter.clone().method(method).count(size).unwrap()).collect::<Vec<_>>(),
                PUBLISHED
            );
        }
    }
    for method in [Method::Auto, Method::Classic, Method::Bitmask, Method::Sets, Method::Scan] {
        assert_eq!(
            (0..=11).map(|size| Counter::new().method(method).count(size).unwrap()).collect::<Vec<_>>(),
            PUBLISHED[..=11]
        );
    }
}

#[test]
fn counts_do_not_depend_on_the_threads_or_the_double_check() {
    let methods = FAST.into_iter().chain([Method::Classic]);
    for (method, threads) in methods.flat_map(|method| [1, 2, 3, 64, 300].map(|threads| (method, threads))) {
        for size in [0, 1, 2, 3, 4, 5, 6, 13] {
            let counter = Counter::new().method(method).threads(threads).double_check(threads == 3);
            assert_eq!(counter.count(size).unwrap(), PUBLISHED[size], "{method} on {threads}");
        }
    }
}

#[test]
fn calls_at_once_and_after_a_cancelled_one_are_independent() {
    let cancelled = Control::new();
    cancelled.cancel();
    std::thread::scope(|scope| {
        for (size, method) in (9..15).zip([Method::Join, Method::Search, Method::Bitmask].into_iter().cycle()) {
            let counter = Counter::new().method(method);
            let cancelled = &cancelled;
            scope.spawn(move || {
                assert!(matches!(counter.clone().control(cancelled).count(size), Err(Error::Cancelled)));
                assert_eq!([(); 2].map(|()| counter.count(size).unwrap()), [PUBLISHED[size]; 2]);
            });
        }
    });
}

#[test]
fn progress_rises_from_nothing_to_the_whole() {
    for (method, size) in [(Method::Join, 18), (Method::Search, 16), (Method::Classic, 14), (Method::Bitmask, 14)] {
        let control = Control::new();
        let counter = Counter::new().method(method).threads(1).control(&control);
        let count = std::thread::spawn(move || counter.count(size));
        let mut seen = vec![];
        while !count.is_finished() {
            seen.push(control.progress());
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        assert!(seen.is_sorted() && seen.iter().any(|&share| 0.0 < share && share < 1.0), "{method}");
        assert_eq!(control.progress(), 1.0);
    }
}

#[test]
fn bad_requests_are_errors() {
    assert!(matches!(nqueens::count(33), Err(Error::BoardTooLarge(33))));
    assert!(matches!(Counter::new().threads(0).count(8), Err(Error::BadThreadCount(0))));
    assert!(matches!(Counter::new().memory(1 << 20).count(20), Err(Error::TooLittleMemory { .. })));
    let mut board = Board::new(8).unwrap();
    assert!(matches!(board.place(Square { row: usize::MAX, column: 0 }), Err(Error::OffBoard { .. })));
    board.block(Square { row: 0, column: 0 }).unwrap();
    assert!(matches!(Counter::new().classes(true).count_board(&board), Err(Error::Unsupported(_))));
    assert_eq!(Counter::new().method(Method::Join).count_board(&board).unwrap(), 88);
    assert_eq!(Counter::new().count_board(&board).unwrap(), 88);
}
