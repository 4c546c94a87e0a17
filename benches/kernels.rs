//! Each kernel of each fast method, on one thread: `cargo bench --bench kernels`.
#![allow(missing_docs, reason = "criterion's macros define public functions")]

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use nqueens::{Counter, Kernel, Method};
use strum::VariantArray;

fn kernels(criterion: &mut Criterion) {
    // Between them, N = 17 and 18 take byte lanes, slot counters, the sparse join and sliding rows.
    for (method, sizes) in [(Method::Join, [17, 18]), (Method::Search, [14, 15])] {
        let mut group = criterion.benchmark_group(method.to_string());
        group.sample_size(10);
        for &kernel in Kernel::VARIANTS.iter().filter(|&&kernel| kernel != Kernel::Auto) {
            if !kernel.is_available() {
                println!("skipped: this CPU lacks {kernel}");
                continue;
            }
            let counter = Counter::new().method(method).kernel(kernel).threads(1);
            for size in sizes {
                let count = || counter.count(size).expect("the published count");
                group.bench_function(BenchmarkId::new(kernel.to_string(), size), |bencher| bencher.iter(count));
            }
        }
    }
}

criterion_group!(benches, kernels);
criterion_main!(benches);
