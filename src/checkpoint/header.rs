//! A journal's header: everything that gives the names of its tasks their meaning.

use super::line::Checksummer;
use super::problem::Problem;
use crate::methods::work::Work;
use crate::run::task::Scheme;

/// How every journal starts. The format's number follows.
pub const MAGIC: &str = "nqueens checkpoint ";

/// The formats that are read. The last is written.
const FORMATS: [&str; 2] = ["1", "2"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The board and the method, as `KEY=VALUE` words.
    pub work: String,
    /// The way of cutting that work into tasks.
    pub scheme: u32,
    /// The checksum of the list of tasks. Format 1 has none.
    pub fingerprint: Option<u32>,
    /// Format 1 fixes the passes here. Later, each run says which it wants.
    pub double_check: bool,
}

impl Header {
    /// Without its plan, work has no fingerprint.
    pub fn new(work: &Work, fingerprint: Option<u32>) -> Self {
        Self { work: work.to_string(), scheme: work.scheme.number(), fingerprint, double_check: false }
    }

    pub fn parse_work(&self) -> Result<Work, Problem> {
        let scheme = Scheme::numbered(self.scheme).ok_or(Problem::UnknownScheme(self.scheme))?;
        Work::parse(&self.work, scheme).ok_or_else(|| Problem::UnknownWork(self.work.clone()))
    }

    /// Its line, before the checksum.
    pub fn text(&self) -> String {
        let Self { work, scheme, fingerprint, .. } = self;
        format!("{MAGIC}2 {work} scheme={scheme} fingerprint={:08x}", fingerprint.unwrap_or_default())
    }

    /// The header on a line, and the checksummer of the lines under it.
    pub fn parse(line: &str) -> Result<(Self, Checksummer), Problem> {
        let numbered = line.strip_prefix(MAGIC).ok_or(Problem::NotACheckpoint)?;
        let format = numbered.split(' ').next().unwrap_or_default();
        if !FORMATS.contains(&format) {
            return Err(Problem::UnknownFormat(format.to_owned()));
        }
        let read = || {
            let text = Checksummer::default().open(line)?;
            let mut words: Vec<&str> = text.strip_prefix(MAGIC)?.split(' ').skip(1).collect();
            let mut take =
                |key: &str| words.remove(words.iter().position(|word| word.starts_with(key))?).get(key.len()..);
            let (scheme, fingerprint, double_check) = match format {
                "1" => (1, None, take("passes=").filter(|passes| ["1", "2"].contains(passes))? == "2"),
                _ => {
                    (take("scheme=")?.parse().ok()?, Some(u32::from_str_radix(take("fingerprint=")?, 16).ok()?), false)
                }
            };
            Some((Self { work: words.join(" "), scheme, fingerprint, double_check }, Checksummer::under(text)))
        };
        read().ok_or_else(|| Problem::DamagedHeader(format.to_owned()))
    }

    /// Whether a file that ends with this line was cut off while its header was written.
    pub fn is_torn(line: &str) -> bool {
        let begins = |start: String| {
            // With a carriage return inside, it is many lines that must not be cut off as one.
            start.starts_with(line) || (line.starts_with(&start) && !line.contains('\r'))
        };
        Checksummer::default().open(line).is_none() && FORMATS.iter().any(|format| begins(format!("{MAGIC}{format} ")))
    }

    /// Whether the tasks under this header may be added to those of `wanted`.
    pub fn fits(&self, wanted: &Self) -> Result<(), Problem> {
        if self.work != wanted.work {
            Err(Problem::OtherWork { found: self.work.clone(), wanted: wanted.work.clone() })
        } else if self.scheme != wanted.scheme {
            Err(Problem::OtherScheme { found: self.scheme, wanted: wanted.scheme })
        } else if self.fingerprint.zip(wanted.fingerprint).is_some_and(|(own, other)| own != other) {
            Err(Problem::OtherFingerprint)
        } else {
            Ok(())
        }
    }
}
