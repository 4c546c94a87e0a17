//! Reading what Linux says of the hardware, in the files that the kernel's `Documentation/ABI` describes.

use std::path::{Path, PathBuf};

/// The folder `/sys/devices`, or a stand-in. Whatever it lacks reads as `None` or as empty.
#[derive(Clone, Debug)]
pub struct Devices(PathBuf);

impl Devices {
    /// This machine's, unless `NQUEENS_SYSFS` names a folder to take for `/sys`. That is for tests.
    pub fn of_this_machine() -> Self {
        Self::under(Path::new(&std::env::var_os("NQUEENS_SYSFS").unwrap_or("/sys".into())))
    }

    pub fn under(root: &Path) -> Self {
        Self(root.join("devices"))
    }

    pub fn cpu(&self, number: usize) -> Self {
        Self(self.0.join(format!("system/cpu/cpu{number}")))
    }

    pub fn text(&self, file: &str) -> Option<String> {
        std::fs::read_to_string(self.0.join(file)).ok().map(|text| text.trim().to_owned())
    }

    pub fn number(&self, file: &str) -> Option<u64> {
        self.text(file)?.parse().ok()
    }

    /// The CPUs of a list such as `0-7,16`.
    pub fn cpus(&self, file: &str) -> Vec<usize> {
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some(first.parse().ok()?..=last.parse().ok()?)
        };
        self.text(file).unwrap_or_default().split(',').filter_map(range).flatten().collect()
    }

    /// The folders within `folder` whose names are `stem` and a number, in the order of those numbers.
    pub fn numbered(&self, folder: &str, stem: &str) -> Vec<(usize, Self)> {
        let entries = std::fs::read_dir(self.0.join(folder)).into_iter().flatten().flatten();
        let numbered = entries.filter_map(|entry| {
            let number = entry.file_name().to_str()?.strip_prefix(stem)?.parse().ok()?;
            Some((number, Self(entry.path())))
        });
        let mut numbered: Vec<(usize, Self)> = numbered.collect();
        numbered.sort_by_key(|(number, _)| *number);
        numbered
    }
}
