//! Naming where a count runs.

use std::fmt;
use std::str::FromStr;

use crate::error::Error;

/// A GPU, as the driver describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GpuInfo {
    pub(super) name: String,
    pub(super) memory_bytes: u64,
    pub(super) pci_address: String,
    pub(super) uuid: String,
    pub(super) problem: Option<String>,
}

impl GpuInfo {
    /// The model.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// All of its memory, in bytes.
    pub fn memory(&self) -> u64 {
        self.memory_bytes
    }

    /// Where it is, such as `0000:3b:00.0`.
    pub fn pci_address(&self) -> &str {
        &self.pci_address
    }

    /// As `nvidia-smi -L` shows it, and `CUDA_VISIBLE_DEVICES` takes it.
    pub fn uuid(&self) -> &str {
        &self.uuid
    }

    /// Why it cannot count, if it cannot. The words follow its name: "has compute capability 6.0, but...".
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }
}

/// Fails if a GPU that is asked for has a problem, and names those that have none.
#[cfg(feature = "cuda")]
pub fn refuse_unfit(problems: &[(usize, Option<String>)], is_asked: impl Fn(usize) -> bool) -> Result<(), Error> {
    let mut unfit = problems.iter().filter_map(|(ordinal, problem)| Some((*ordinal, problem.as_ref()?)));
    let Some((ordinal, problem)) = unfit.find(|&(ordinal, _)| is_asked(ordinal)) else { return Ok(()) };
    let fit: Vec<usize> = problems.iter().filter(|(_, problem)| problem.is_none()).map(|own| own.0).collect();
    let advice = if fit.is_empty() { String::new() } else { format!("; use --device {}", Device::Gpus(fit)) };
    Err(Error::Gpu(format!("GPU {ordinal} {problem}{advice}")))
}

/// Where the join runs. GPUs need the `cuda` feature.
///
/// ```
/// assert_eq!("gpu:0,2".parse::<nqueens::Device>()?, nqueens::Device::Gpus(vec![0, 2]));
/// # Ok::<(), nqueens::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The CPU alone.
    #[default]
    Cpu,
    /// Every visible GPU.
    AllGpus,
    /// These GPUs, numbered from 0 as the driver shows them.
    Gpus(Vec<usize>),
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "cpu" => Ok(Self::Cpu),
            "gpu" => Ok(Self::AllGpus),
            other => {
                let numbers =
                    other.strip_prefix("gpu:").ok_or(Error::BadDevice)?.split(',').map(|number| number.trim().parse());
                let distinct: std::collections::BTreeSet<usize> =
                    numbers.collect::<Result<_, _>>().map_err(|_| Error::BadDevice)?;
                Ok(Self::Gpus(distinct.into_iter().collect()))
            }
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => f.write_str("cpu"),
            Self::AllGpus => f.write_str("gpu"),
            Self::Gpus(numbers) => {
                write!(f, "gpu:{}", numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(","))
            }
        }
    }
}
