//! Setting each time against that of the same setting on the fewest threads.

use std::collections::HashMap;

use super::entry::{Entry, Scaling};
use super::factors::{Factors, Shares};

/// The results of each setting, in order of threads.
pub fn curves(entries: &[Entry]) -> Vec<Vec<&Entry>> {
    let mut curves: Vec<Vec<&Entry>> = Vec::new();
    let mut positions = HashMap::new();
    for entry in entries {
        let position = *positions.entry(entry.setting()).or_insert(curves.len());
        curves.resize(curves.len().max(position + 1), Vec::new());
        curves[position].push(entry);
    }
    curves.iter_mut().for_each(|curve| curve.sort_by_key(|entry| entry.threads));
    curves
}

/// Works out each entry's speed-up and what follows from it. What was measured besides stays as it is.
pub fn compare_with_baselines(entries: &mut [Entry]) {
    let baselines: Vec<Entry> = curves(entries).iter().map(|curve| curve[0].clone()).collect();
    let baselines: HashMap<_, &Entry> = baselines.iter().map(|baseline| (baseline.setting(), baseline)).collect();
    for entry in entries {
        entry.scaling = Some(compare(entry, baselines[&entry.setting()]));
    }
}

fn compare(entry: &Entry, baseline: &Entry) -> Scaling {
    let [own, base] = [entry, baseline].map(|entry| entry.scaling.clone().unwrap_or_default());
    let speedup = baseline.seconds / entry.seconds;
    let efficiency = speedup * baseline.threads as f64 / entry.threads as f64;
    // A run too short to time its clock leaves any change in it to the contention.
    let clock = own.measured_clock_mhz.zip(base.measured_clock_mhz).map_or(1.0, |(own, base)| own / base);
    let factors = own.shares.zip(base.shares).map(|(own, base)| Factors::new(efficiency, own, base, clock));
    Scaling {
        speedup,
        efficiency,
        serial_fraction: serial_fraction(speedup, baseline.threads, entry.threads),
        baseline_threads: baseline.threads,
        factors,
        limited_by: factors.and_then(|factors| factors.limited_by()),
        ..own
    }
}

/// Karp and Flatt's: the serial share that, by Amdahl's law, would give this speed-up. No share explains a slow-down.
fn serial_fraction(speedup: f64, baseline_threads: usize, threads: usize) -> Option<f64> {
    // A baseline of b threads has already divided the parallel share by b.
    let excess = 1.0 / baseline_threads as f64 - speedup / threads as f64;
    let share = excess / (excess + speedup - 1.0);
    (threads > baseline_threads && speedup >= 1.0).then_some(share.min(1.0))
}

impl Scaling {
    /// Whether what was read can be drawn and divided by.
    pub(super) fn is_sound(&self) -> bool {
        let mut figures = self.ceiling.iter().chain(&self.measured_clock_mhz);
        figures.all(|figure| (1e-6..1e6).contains(figure)) && self.shares.iter().all(Shares::are_sound)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compared(times: &[(&str, usize, f64)]) -> Vec<Scaling> {
        let entry = |&(method, threads, seconds): &(&str, usize, f64)| Entry {
            method: method.to_owned(),
            threads,
            seconds,
            ..Entry::default()
        };
        let mut entries: Vec<Entry> = times.iter().map(entry).collect();
        compare_with_baselines(&mut entries);
        entries.into_iter().map(|entry| entry.scaling.unwrap()).collect()
    }

    #[test]
    fn amdahls_law_gives_back_its_serial_fraction_from_any_baseline() {
        // 2 s serial and 8 s parallel.
        let times = [("join", 1, 10.0), ("join", 2, 6.0), ("join", 4, 4.0), ("join", 8, 3.0)];
        for (first, speedup, efficiency) in [(0, 2.5, 0.625), (1, 1.5, 0.75)] {
            let found = compared(&times[first..]);
            let four = &found[2 - first];
            assert_eq!((four.speedup, four.efficiency, four.baseline_threads), (speedup, efficiency, first + 1));
            assert_eq!(found[0].serial_fraction, None);
            assert!(found[1..].iter().all(|scaling| (scaling.serial_fraction.unwrap() - 0.2).abs() < 1e-12));
        }
    }

    #[test]
    fn a_slow_down_has_no_serial_fraction() {
        for baseline in [1, 8] {
            let found = compared(&[("join", baseline, 1.0), ("join", 16, 1.0), ("join", 32, 1.01), ("join", 64, 9.0)]);
            assert_eq!(Vec::from_iter(found.iter().map(|own| own.serial_fraction)), [None, Some(1.0), None, None]);
        }
    }

    #[test]
    fn each_setting_has_its_own_baseline() {
        let found = compared(&[("join", 2, 1.0), ("search", 1, 30.0), ("join", 1, 2.0), ("search", 2, 20.0)]);
        assert_eq!(Vec::from_iter(found.iter().map(|scaling| scaling.speedup)), [2.0, 1.0, 1.0, 1.5]);
    }
}
