//! One sentence on where a curve stops scaling, and why.

use crate::measure::entry::{Entry, Scaling};
use crate::measure::factors::{Factor, LOW};
use crate::measure::machine::Machine;
use crate::show::{gigahertz, plural, whole_percent};

/// One result of a curve.
#[derive(Clone, Copy)]
struct Point<'a> {
    entry: &'a Entry,
    scaling: &'a Scaling,
}

/// The sentence starts with `subject`. The curve is in order of threads.
pub fn diagnose(subject: &str, curve: &[&Entry], machine: &Machine) -> String {
    let points = curve.iter().filter_map(|&entry| Some(Point { entry, scaling: entry.scaling.as_ref()? }));
    let points: Vec<Point> = points.collect();
    let [baseline, .., last] = points[..] else { return format!("{subject} needs two thread counts to show.") };
    let efficiency = |point: Point| whole_percent(point.scaling.efficiency);

    // A dip that the curve recovers from is not where it stops.
    let held = points.iter().rposition(|point| point.scaling.efficiency >= LOW).unwrap_or(0);
    let threads = plural(points[held].entry.threads, "thread");
    // Whatever was lost on the way to the baseline was not measured.
    let subject = match baseline.entry.threads {
        1 => subject.to_owned(),
        first => format!("{subject}, measured from {first} threads,"),
    };
    let Some(&first) = points.get(held + 1) else {
        return format!("{subject} holds up to {threads}, at {} efficiency.", efficiency(last));
    };
    let fall = |point: Point| format!("{} at {}", efficiency(point), point.entry.threads);
    let [first_cause, last_cause] = [first, last].map(|point| because(point, baseline, machine));
    let course = if first.entry.threads == last.entry.threads {
        format!("{}{last_cause}", fall(last))
    } else if first.scaling.limited_by.is_none() || first_cause == last_cause {
        format!("{} and {}{last_cause}", fall(first), fall(last))
    } else {
        format!("{}{first_cause}, and to {}{last_cause}", fall(first), fall(last))
    };
    format!("{subject} stops after {threads}: efficiency falls to {course}.")
}

/// A clause that gives the cause, or nothing if no factors were measured.
fn because(Point { entry, scaling }: Point, baseline: Point, machine: &Machine) -> String {
    let Some(factor) = scaling.limited_by else {
        return scaling.factors.map(|_| ", from several small losses".to_owned()).unwrap_or_default();
    };
    let has_crossed = |boundary: Option<usize>| boundary.is_some_and(|threads| threads <= entry.threads);
    let boundaries = scaling.boundaries;
    let clocks = baseline.scaling.measured_clock_mhz.zip(scaling.measured_clock_mhz).unwrap_or_default();
    let clocks = format!("from {} to {} GHz", gigahertz(clocks.0), gigahertz(clocks.1));
    let cause = match factor {
        Factor::LoadBalance => "the threads get unequal work",
        Factor::Serial => "the threads all wait for planning, barriers and their own start",
        Factor::CpuShare if entry.threads > machine.cpus_within(&entry.cpus) => "there are more threads than CPUs",
        Factor::CpuShare => "other work takes the CPUs",
        Factor::Clock if has_crossed(boundaries.slow_cores_from) => {
            &format!("slow cores bring the mean clock {clocks}")
        }
        Factor::Clock => &format!("the cores slow down {clocks}"),
        Factor::Contention if has_crossed(boundaries.shared_cores_from) => "threads share cores",
        Factor::Contention if has_crossed(boundaries.slow_cores_from) => "slow cores do less in a cycle",
        Factor::Contention if has_crossed(boundaries.second_node_from) => "threads reach across NUMA nodes",
        Factor::Contention => "the same work takes more cycles when threads share caches and memory",
    };
    format!(", because {cause}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::factors::Shares;
    use crate::measure::scaling::compare_with_baselines;

    /// The sentence for 1, 2, 4 threads and so on, on eight CPUs of four cores. Each result after the first has these five
    /// factors.
    fn sentence(factors: &[[f64; 5]]) -> String {
        let entry = |(power, &factors): (usize, &[f64; 5])| {
            let [load_balance, serial, cpu_share, clock, _] = factors;
            let scaling = Scaling {
                shares: Some(Shares { load_balance, serial, cpu_share }),
                measured_clock_mhz: Some(4000.0 * clock),
                boundaries: serde_json::from_str(r#"{"shared_cores_from": 5}"#).unwrap(),
                ..Scaling::default()
            };
            let threads = 1 << power;
            let seconds = 1.0 / threads as f64 / factors.iter().product::<f64>();
            Entry { threads, seconds, scaling: Some(scaling), ..Entry::default() }
        };
        let mut entries: Vec<Entry> = [IDEAL].iter().chain(factors).enumerate().map(entry).collect();
        compare_with_baselines(&mut entries);
        diagnose("Scaling", &Vec::from_iter(&entries), &Machine { usable_cpus: 8, ..Machine::default() })
    }

    const IDEAL: [f64; 5] = [1.0; 5];

    #[test]
    fn a_curve_that_ends_well_holds() {
        let dip = [0.5, 1.0, 1.0, 1.0, 1.0];
        assert_eq!(sentence(&[dip, [0.97, 1.0, 1.0, 1.0, 1.0]]), "Scaling holds up to 4 threads, at 97% efficiency.");
        assert_eq!(sentence(&[]), "Scaling needs two thread counts to show.");
    }

    #[test]
    fn the_cause_is_named_where_it_stops_and_again_if_it_changes() {
        assert_eq!(
            sentence(&[IDEAL, [1.0, 1.0, 1.0, 0.75, 1.0]]),
            "Scaling stops after 2 threads: efficiency falls to 75% at 4, because the cores slow down from 4.00 to 3.00 GHz."
        );
        assert_eq!(
            sentence(&[IDEAL, IDEAL, [1.0, 1.0, 1.0, 1.0, 0.6], [1.0, 1.0, 0.5, 1.0, 0.6]]),
            "Scaling stops after 4 threads: efficiency falls to 60% at 8, because threads share cores, \
             and to 30% at 16, because there are more threads than CPUs."
        );
        assert!(sentence(&[[1.0, 1.0, 0.7, 1.0, 1.0]]).ends_with("70% at 2, because other work takes the CPUs."));
        assert!(sentence(&[IDEAL, [1.0, 1.0, 1.0, 1.0, 0.8], [1.0, 1.0, 1.0, 1.0, 0.6]]).ends_with(
            "80% at 4, because the same work takes more cycles when threads share caches and memory, \
             and to 60% at 8, because threads share cores."
        ));
        assert!(sentence(&[[0.95; 5]]).ends_with("77% at 2, from several small losses."));
        assert!(
            sentence(&[[0.8, 1.0, 1.0, 1.0, 1.0]; 2])
                .ends_with("80% at 2 and 80% at 4, because the threads get unequal work.")
        );
    }
}
