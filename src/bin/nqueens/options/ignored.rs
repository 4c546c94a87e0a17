//! Saying which options a method has no use for, so that nobody measures a setting that had no effect.

use nqueens::{Kernel, Method, Setup};
use strum::VariantArray;

use super::engine::Engine;
use crate::show::{listed, summary};

/// Methods with the options that they ignore. Each pair is told once.
#[derive(Default)]
pub struct Ignored {
    pairs: Vec<(Method, &'static str)>,
    told: usize,
}

impl Ignored {
    /// Takes in the options that were given, and that this way of counting does not follow.
    pub fn compare(&mut self, engine: &Engine, threads: Option<usize>, setup: &Setup) -> &mut Self {
        let method = setup.method();
        let common = &engine.common;
        let options = [
            ("--threads", threads.is_some_and(|threads| threads != setup.threads())),
            ("--kernel", engine.kernel != Kernel::Auto && engine.kernel.to_string() != setup.kernel()),
            ("--split-depth", engine.split_depth.is_some() && setup.split_depth().is_none()),
            ("--schedule", engine.schedule.is_some() && setup.schedule().is_none()),
            ("--branching", common.branching.is_some() && setup.branching().is_none()),
            ("--trial-kernels", common.trial_kernels && !common.on_gpu()),
            ("--memory", common.memory.bytes.is_some() && method.is_textbook()),
        ];
        options.into_iter().filter(|(_, is_ignored)| *is_ignored).fold(self, |all, (option, _)| all.add(method, option))
    }

    pub fn add(&mut self, method: Method, option: &'static str) -> &mut Self {
        if !self.pairs.contains(&(method, option)) {
            self.pairs.push((method, option));
        }
        self
    }

    pub fn tell(&mut self) {
        let new = &self.pairs[self.told..];
        let options = |method| new.iter().filter(|pair| pair.0 == method).map(|pair| pair.1).collect::<Vec<_>>();
        for methods in Method::VARIANTS.chunk_by(|&a, &b| options(a) == options(b)) {
            let options = options(methods[0]);
            let verb = if methods.len() == 1 { "ignores" } else { "ignore" };
            if !options.is_empty() {
                summary!("note: {} {verb} {}", listed(methods), listed(&options));
            }
        }
        self.told = self.pairs.len();
    }
}
