//! What the benchmarks `gpu_kernels` and `gpu_feed` need to see of a count on GPUs.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use strum::VariantArray;

use super::card::{CardLimits, CardMemory};
use super::device::Device;
use super::fit::Fit;
use super::kernel_set::{KernelSet, Program};
use super::loaded::bytes_of;
use super::plan::GpuJoin;
use super::supply::{Delivery, deliveries};
use crate::error::Error;
use crate::machine::cpus::default_threads;
use crate::methods::join::geometry::level::Level;
use crate::methods::join::lists::spec::ListSpec;
use crate::methods::join::schedule::plan::{JoinPlan, ListId};
use crate::methods::join::tuning::Tuning;
use crate::run::budget::Budget;
use crate::run::control::Control;
use crate::run::helpers::Helpers;
use crate::run::pool::Pool;
use crate::run::task::{Pass, Scheme};

fn levels(size: usize) -> Vec<Level> {
    Level::all(size, Pass::all(false), Scheme::Sliding)
}

/// Some tasks of one level, as one set of kernels counted them.
pub struct LevelSample {
    /// The level's k.
    pub level: usize,
    /// Each task's name and count.
    pub counts: Vec<(String, u128)>,
    /// Each kernel's name, and its seconds scaled to the whole level.
    pub seconds: Vec<(String, f64)>,
}

/// Times each kernel on the first GPU, for `samples` tasks of each level, evenly spaced by their cost.
pub fn time_kernels(size: usize, samples: usize, kernels: &KernelSet) -> Result<Vec<LevelSample>, Error> {
    let pool = Pool::new(default_threads(), &[], Control::new())?;
    let mut join = GpuJoin::new(levels(size), &Device::Gpus(vec![0]), kernels, Budget::new(size, None), &pool)?;
    join.times_kernels = true;
    let layout = &join.fit.plan.layout;
    let sample_level = |tasks: &[usize]| {
        let whole: f64 = tasks.iter().map(|&task| layout.tasks[task].cost).sum();
        let mut counts = Vec::new();
        let mut seconds: Vec<_> = Program::VARIANTS.iter().map(|program| (program.to_string(), 0.0)).collect();
        for sample in 0..samples {
            let mut left = whole * (sample as f64 + 0.5) / samples as f64;
            let is_reached = |&&task: &&usize| {
                left -= layout.tasks[task].cost;
                left < 0.0
            };
            let task = *tasks.iter().find(is_reached).expect("the point is within the level");
            let (sum, spent) = join.sum_bands(task, &pool)?;
            counts.push((layout.tasks[task].name.to_string(), sum));
            for ((_, seconds), took) in seconds.iter_mut().zip(spent.kernels) {
                *seconds += took.as_secs_f64() * whole / layout.tasks[task].cost / samples as f64;
            }
        }
        Ok(LevelSample { level: layout.level(tasks[0]).k, counts, seconds })
    };
    layout.tasks_by_level().iter().map(|tasks| sample_level(tasks)).collect()
}

/// A machine to plan a count for. It need not exist.
#[derive(Clone, Copy, Debug)]
pub struct GpuMachine {
    /// How many GPUs it has.
    pub cards: usize,
    /// The memory of each.
    pub card_bytes: u64,
    /// The host's cores.
    pub cores: usize,
    /// The host's `--memory`.
    pub budget_bytes: u64,
}

/// A list that the host would build.
pub struct PlannedList {
    /// The time of one core of this machine, scaled from a sample of its kind.
    pub seconds: f64,
    /// Its size on a card, scaled likewise.
    pub bytes: f64,
    /// Whether it is a wide tree, which helpers build together.
    pub is_wide: bool,
}

/// Lists that the host would build in one go.
pub struct PlannedRound {
    /// How many lists the memory lets it build at once.
    pub at_once: usize,
    /// Whether the round before must have been copied first.
    pub waits: bool,
    /// The lists, in the order in which workers draw them.
    pub lists: Vec<PlannedList>,
}

/// A tile of the count.
pub struct PlannedTile {
    /// The expected cost of counting it.
    pub joining: f64,
    /// What working out its bundles and lists took here.
    pub planning: Duration,
    /// A bound on the lists that are copied from the tile before, within each card.
    pub kept_bytes: u64,
    /// How many other lists it has, which the host builds.
    pub fresh_lists: usize,
    /// The rounds that begin with one of its lists.
    pub rounds: Vec<PlannedRound>,
}

/// The tiles of a whole count, as it would cut them on that machine.
pub fn plan_tiles(size: usize, machine: GpuMachine, kernels: &KernelSet) -> Result<Vec<PlannedTile>, Error> {
    let pool = Pool::new(machine.cores, &[], Control::new())?;
    let card =
        CardLimits { ordinal: 0, shared_bytes: usize::MAX, memory: CardMemory::Own { free_bytes: machine.card_bytes } };
    let budget = Budget::new(size, Some(machine.budget_bytes));
    let fit = Fit::new(&vec![card; machine.cards], kernels, levels(size), Tuning::USUAL, budget, &pool)?;
    if !fit.holds_two_tiles {
        return Err(Error::Unsupported("such cards hold only one tile".to_owned()));
    }
    let plan = &fit.plan;

    let mut tiles = Vec::new();
    let mut began = Instant::now();
    for delivery in deliveries(&fit, &plan.layout.all_tasks(), &pool) {
        let mut delivery = delivery?;
        delivery.tile.runs = Vec::new();
        tiles.push((delivery, began.elapsed()));
        began = Instant::now();
    }
    let rates = sample_rates(plan, tiles.iter().flat_map(|(own, _)| own.tile.fresh.iter().copied()), &pool)?;

    let list = |&id: &ListId| PlannedList {
        seconds: rates[&kind(id)].seconds_per_cost * plan.building_cost(id),
        bytes: rates[&kind(id)].bytes_per_bound * plan.footprint(id).kept as f64,
        is_wide: id.spec.is_wide(),
    };
    let planned = tiles.into_iter().map(|(Delivery { tile, rounds }, planning)| {
        let rounds = rounds.iter().map(|round| PlannedRound {
            at_once: (round.spare(fit.room) / round.footprint.building.max(1)).max(1) as usize,
            waits: round.beside.is_none(),
            lists: round.lists.iter().map(list).collect(),
        });
        PlannedTile {
            joining: tile.joining,
            planning,
            kept_bytes: tile.footprint.kept - tile.fresh.iter().map(|&id| plan.footprint(id).kept).sum::<u64>(),
            fresh_lists: tile.fresh.len(),
            rounds: rounds.collect(),
        }
    });
    Ok(planned.collect())
}

/// A level's position, a colour, and a parity of columns.
type Kind = [usize; 3];

fn kind(ListId { level, spec }: ListId) -> Kind {
    [level, spec.lattice.colour as usize, spec.lattice.columns as usize]
}

/// How lists of one kind turn out, beside what is expected of them.
struct Rates {
    seconds_per_cost: f64,
    bytes_per_bound: f64,
}

/// Builds evenly spaced lists of each kind on this thread: a dozen, or as many as take a few seconds.
fn sample_rates(
    plan: &JoinPlan,
    ids: impl Iterator<Item = ListId>,
    pool: &Pool,
) -> Result<FxHashMap<Kind, Rates>, Error> {
    const LISTS: usize = 12;
    const ENOUGH: Duration = Duration::from_secs(4);
    let mut by_kind = FxHashMap::<Kind, Vec<ListId>>::default();
    ids.for_each(|id| by_kind.entry(kind(id)).or_default().push(id));
    let sample = |(kind, ids): (Kind, Vec<ListId>)| {
        let [mut cost, mut bytes, mut bound] = [0.0; 3];
        let began = Instant::now();
        // Steps of 7 in 12 spread even the first few.
        for draw in (0..LISTS).take_while(|_| began.elapsed() < ENOUGH) {
            let whole = ids[(2 * ((6 + 7 * draw) % LISTS) + 1) * ids.len() / (2 * LISTS)];
            let ListId { level: position, spec } = whole;
            // The widest trees of the largest boards would not fit a small machine, so only a part of each is built.
            let id = ListId { spec: ListSpec { width: spec.width.min(2), ..spec }, ..whole };
            let level = &plan.layout.levels[position];
            bytes +=
                bytes_of(&id.spec.build(level, &plan.strategies[position].tuning, Helpers::NONE, pool.halt())?) as f64;
            cost += plan.building_cost(id);
            let part_built = id.spec.lattices(level).count() as f64 / spec.lattices(level).count() as f64;
            bound += plan.footprint(whole).kept as f64 * part_built;
        }
        Ok((kind, Rates { seconds_per_cost: began.elapsed().as_secs_f64() / cost, bytes_per_bound: bytes / bound }))
    };
    by_kind.into_iter().map(sample).collect()
}
