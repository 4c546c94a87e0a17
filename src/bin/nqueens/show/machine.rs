//! Describing the machine that measured something.

use bytesize::ByteSize;
use nqueens::host::Hardware;

use super::plural;
use crate::measure::document::Document;
use crate::measure::machine::Machine;

pub fn describe_machine(machine: &Machine, version: &str) -> String {
    let Machine { cpu, logical_cpus, physical_cores, usable_cpus, os, compiler, .. } = machine;
    let gpus: String = machine.gpus.iter().map(|gpu| format!("; {}", gpu.name)).collect();
    let hardware: String =
        hardware(&machine.hardware).iter().map(|(item, value)| format!("; {item}: {value}")).collect();
    let cores = format!("{}, {}, {usable_cpus} usable", plural(*physical_cores, "core"), plural(*logical_cpus, "CPU"));
    let build = if machine.debug_build { "debug" } else { "release" };
    format!("{cpu} ({cores}){gpus}{hardware}; {os}; nqueens {version}, {build} build, {compiler}")
}

/// Each thing that is known, with its value.
pub fn hardware(hardware: &Hardware) -> Vec<(&'static str, String)> {
    let Hardware { clock_mhz, base_clock_mhz, max_clock_mhz, caches, numa_nodes, governor, is_virtual, .. } = hardware;
    let clocks = [("", clock_mhz), ("base ", base_clock_mhz), ("at most ", max_clock_mhz)];
    let clocks = clocks.into_iter().filter_map(|(kind, mhz)| Some(format!("{kind}{} MHz", (*mhz)?)));
    let caches = caches.iter().map(|cache| format!("{} {}", cache.name, ByteSize(cache.bytes)).replace(".0 ", " "));
    let items = [
        ("clock", clocks.collect::<Vec<_>>().join(", ")),
        ("caches", caches.collect::<Vec<_>>().join(", ")),
        ("NUMA nodes", numa_nodes.map(|nodes| nodes.to_string()).unwrap_or_default()),
        ("governor", governor.clone().unwrap_or_default()),
        ("virtual", is_virtual.map(|is| if is { "yes" } else { "no" }).unwrap_or_default().to_owned()),
    ];
    items.into_iter().filter(|(_, value)| !value.is_empty()).collect()
}

/// The notes that say where and when some results were measured.
pub fn provenance<T>(Document { label, machine, version, date, .. }: &Document<T>) -> Vec<String> {
    let notes = [
        label.as_ref().map(|label| format!("Label: {label}")),
        Some(format!("Machine: {}", describe_machine(machine, version))),
        date.as_ref().map(|date| format!("Date: {date}")),
    ];
    notes.into_iter().flatten().collect()
}
