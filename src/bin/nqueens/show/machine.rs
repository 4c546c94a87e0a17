//! Describing where and when something was measured.

use bytesize::ByteSize;
use nqueens::host::{Cache, CoreKind, Hardware};

use super::{cpu_list, plural};
use crate::measure::document::Document;
use crate::measure::machine::Machine;

/// Where some results come from.
#[derive(Clone)]
pub struct Origin {
    /// What tables and plots call them.
    pub name: String,
    pub label: Option<String>,
    pub command: String,
    pub machine: Machine,
    pub version: String,
    pub date: Option<String>,
}

impl Origin {
    pub fn new<T>(name: &str, document: &Document<T>) -> Self {
        Self {
            name: name.to_owned(),
            label: document.label.clone(),
            command: document.command.clone(),
            machine: document.machine.clone(),
            version: document.version.clone(),
            date: document.date.clone(),
        }
    }

    /// Each thing that is known of the machine and the program, with its value.
    pub(super) fn items(&self) -> Vec<(&'static str, String)> {
        let Machine { cpu, logical_cpus, physical_cores, usable_cpus, os, compiler, gpus, .. } = &self.machine;
        let cores =
            format!("{}, {}, {usable_cpus} usable", plural(*physical_cores, "core"), plural(*logical_cpus, "CPU"));
        let build = if self.machine.debug_build { "debug" } else { "release" };
        let mut items = vec![("CPU", format!("{cpu} ({cores})"))];
        items.extend(gpus.iter().map(|gpu| ("GPU", gpu.name.clone())));
        items.extend(hardware(&self.machine.hardware));
        items.extend([("system", os.clone()), ("nqueens", format!("{}, {build} build, {compiler}", self.version))]);
        items
    }

    fn describe_machine(&self) -> String {
        let describe = |(item, value): (&str, String)| match item {
            "CPU" | "GPU" | "system" => value,
            "nqueens" => format!("{item} {value}"),
            _ => format!("{item}: {value}"),
        };
        self.items().into_iter().map(describe).collect::<Vec<_>>().join("; ")
    }
}

/// The notes that say where and when some results were measured.
pub(super) fn provenance(origins: &[Origin]) -> Vec<String> {
    if let [only] = origins {
        let label = only.label.iter().map(|label| format!("Label: {label}"));
        let date = only.date.iter().map(|date| format!("Date: {date}"));
        return label.chain([format!("Machine: {}", only.describe_machine())]).chain(date).collect();
    }
    let note = |origin: &Origin| {
        let date = origin.date.as_ref().map(|date| format!("; {date}")).unwrap_or_default();
        format!("Source {}: {}{date}", origin.name, origin.describe_machine())
    };
    origins.iter().map(note).collect()
}

/// Each thing that is known, with its value.
pub fn hardware(hardware: &Hardware) -> Vec<(&'static str, String)> {
    let Hardware { clock_mhz, base_clock_mhz, max_clock_mhz, numa_nodes, governor, is_virtual, .. } = hardware;
    let mut items =
        vec![("clock", clocks([*clock_mhz, *base_clock_mhz, *max_clock_mhz])), ("caches", caches(&hardware.caches))];
    items.extend(hardware.core_kinds.iter().map(|kind| ("cores", describe_kind(kind))));
    items.extend([
        ("NUMA nodes", numa_nodes.map(|nodes| nodes.to_string()).unwrap_or_default()),
        ("governor", governor.clone().unwrap_or_default()),
        ("virtual", is_virtual.map(|is| if is { "yes" } else { "no" }).unwrap_or_default().to_owned()),
    ]);
    items.retain(|(_, value)| !value.is_empty());
    items
}

fn describe_kind(kind: &CoreKind) -> String {
    let parts = [
        format!("{} on CPUs {}", kind.name, cpu_list(&kind.cpus)),
        clocks([None, kind.base_clock_mhz, kind.max_clock_mhz]),
        caches(&kind.caches),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

/// Of the present clock, the base and the highest, those that are known.
fn clocks(megahertz: [Option<u64>; 3]) -> String {
    let clocks = ["", "base ", "at most "].into_iter().zip(megahertz);
    clocks.filter_map(|(which, mhz)| Some(format!("{which}{} MHz", mhz?))).collect::<Vec<_>>().join(", ")
}

fn caches(caches: &[Cache]) -> String {
    let describe = |cache: &Cache| format!("{} {}", cache.name, ByteSize(cache.bytes)).replace(".0 ", " ");
    caches.iter().map(describe).collect::<Vec<_>>().join(", ")
}
