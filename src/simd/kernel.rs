//! Naming an instruction set, and proving that this CPU has it.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::Routine;

/// The instruction set that the fast methods run on.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantArray, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kernel {
    /// The fastest that this CPU has.
    #[default]
    Auto,
    /// Plain Rust, for any CPU.
    Portable,
    /// x86-64 with AVX2, BMI1, BMI2 and POPCNT.
    Avx2,
    /// x86-64 with those and AVX-512 F and BW. It uses BITALG and VNNI where there are those too.
    Avx512,
    /// 64-bit Arm.
    Neon,
}

impl Kernel {
    /// Whether this CPU can run the kernel.
    pub fn is_available(self) -> bool {
        Isa::new(self).is_ok()
    }
}

/// This CPU cannot run that kernel.
#[derive(Debug)]
pub struct MissingKernel(pub Kernel);

/// A kernel that this CPU is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(Kernel);

#[cfg(test)]
thread_local! {
    static FAULTY: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Any kernel that `test` asks for on this thread is one that loses bits.
#[cfg(test)]
pub fn with_faulty_kernel<T>(test: impl FnOnce() -> T) -> T {
    FAULTY.set(true);
    let result = test();
    FAULTY.set(false);
    result
}

impl Isa {
    /// Detects the kernel's features. A kernel that the CPU lacks is never swapped for another.
    pub fn new(kernel: Kernel) -> Result<Self, MissingKernel> {
        let found = match kernel {
            #[cfg(test)]
            _ if FAULTY.get() => Some(Self(Kernel::Auto)),
            Kernel::Auto => Self::available().next(),
            _ => Self::available().find(|isa| isa.0 == kernel),
        };
        found.ok_or(MissingKernel(kernel))
    }

    /// Every kernel that this CPU has, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let detected = [
            #[cfg(target_arch = "x86_64")]
            (Kernel::Avx512, super::avx512::detected()),
            #[cfg(target_arch = "x86_64")]
            (Kernel::Avx2, super::avx2::detected()),
            #[cfg(target_arch = "aarch64")]
            (Kernel::Neon, std::arch::is_aarch64_feature_detected!("neon")),
            (Kernel::Portable, true),
        ];
        detected.into_iter().filter_map(|(kernel, present)| present.then_some(Self(kernel)))
    }

    /// The kernel's name; never `Auto`.
    pub fn kernel(self) -> Kernel {
        self.0
    }

    /// Whether it has the later instructions of AVX-512 that some routines gain from.
    pub fn has_extensions(self) -> bool {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512 => super::avx512::has_extensions(),
            _ => false,
        }
    }

    /// Runs the routine, compiled for this instruction set.
    pub fn run<R: Routine>(self, routine: R) -> R::Output {
        match self.0 {
            // SAFETY: `available` is the only constructor, and it detected these features.
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512 => unsafe { super::avx512::run(routine) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2 => unsafe { super::avx2::run(routine) },
            // SAFETY: as above.
            #[cfg(target_arch = "aarch64")]
            Kernel::Neon => unsafe { super::neon::run(routine) },
            #[cfg(test)]
            Kernel::Auto => super::portable::run::<R, 0b1001>(routine),
            _ => super::portable::run::<R, 0>(routine),
        }
    }
}
