//! `nqueens info`.

use anyhow::Result;
use bytesize::ByteSize;
use nqueens::host::{self, GpuInfo, default_threads};
use nqueens::{Board, Counter};
use serde_json::json;

use crate::exit::Exit;
use crate::measure::document::Document;
use crate::measure::machine::Machine;
use crate::options::Results;
use crate::show::machine::hardware;
use crate::show::table::Column::Words;
use crate::show::table::Table;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    results: Results,
}

pub fn run(args: &Args) -> Result<Exit> {
    let destination = args.results.open([])?;
    let machine = Machine::detect();
    let choices = (0..=Board::MAX_SIZE).map(|size| Ok((size, Counter::new().setup(&Board::new(size)?)?.method())));
    let choices: Vec<_> = choices.collect::<Result<_>>()?;
    let methods = choices.chunk_by(|a, b| a.1 == b.1).map(|run| format!("{} from N = {}", run[0].1, run[0].0));
    let methods = methods.collect::<Vec<_>>().join(", ");
    let visible = host::gpus();
    let gpus = match &visible {
        Ok(gpus) => gpus.iter().enumerate().map(|(ordinal, gpu)| describe_gpu(ordinal, gpu)).collect(),
        Err(reason) => vec![reason.to_string()],
    };
    let build = if machine.debug_build { " (debug build)" } else { "" };
    let before_gpus = [
        ("CPU", machine.cpu.clone()),
        ("logical CPUs", machine.logical_cpus.to_string()),
        ("physical cores", machine.physical_cores.to_string()),
        ("usable CPUs", machine.usable_cpus.to_string()),
        ("usable memory", ByteSize(machine.memory_bytes).to_string()),
        ("kernels", machine.kernels.join(", ")),
    ];
    let after_gpus = [
        ("auto kernel", machine.kernels[0].clone()),
        ("auto method", methods.clone()),
        ("default threads", default_threads().to_string()),
        ("OS", machine.os.clone()),
        ("compiler", machine.compiler.clone()),
        ("version", format!("{}{build}", env!("CARGO_PKG_VERSION"))),
    ];
    let rows = before_gpus
        .into_iter()
        .chain(hardware(&machine.hardware))
        .chain(gpus.into_iter().map(|gpu| ("GPUs", gpu)))
        .chain(after_gpus);
    let table = Table::new([Words("item"), Words("value")], rows.map(|(item, value)| [item.to_owned(), value]));
    let cards = visible.iter().flatten().map(|gpu| {
        json!({ "name": gpu.name(), "pci_address": gpu.pci_address(), "uuid": gpu.uuid(), "problem": gpu.problem() })
    });
    let defaults = json!({
        "method": methods, "kernel": machine.kernels[0], "threads": default_threads(), "cards": cards.collect::<Vec<_>>(),
    });
    args.results.write(&destination, &table.into(), || Document::new("info", machine, vec![defaults]))?;
    Ok(Exit::Done)
}

fn describe_gpu(ordinal: usize, gpu: &GpuInfo) -> String {
    let card =
        format!("{ordinal}: {} ({}), PCI {}, {}", gpu.name(), ByteSize(gpu.memory()), gpu.pci_address(), gpu.uuid());
    match gpu.problem() {
        Some(problem) => format!("{card}; CANNOT BE USED: it {problem}"),
        None => card,
    }
}
