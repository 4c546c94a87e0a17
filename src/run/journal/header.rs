//! A journal's header: everything that gives the names of its tasks their meaning.

use super::line::Checksummer;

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
    /// Its line, before the checksum.
    pub fn text(&self) -> String {
        let Self { work, scheme, fingerprint, .. } = self;
        format!("{MAGIC}2 {work} scheme={scheme} fingerprint={:08x}", fingerprint.unwrap_or_default())
    }

    /// The header on a line, and the checksummer of the lines under it.
    pub fn parse(line: &str) -> Result<(Self, Checksummer), String> {
        let numbered = line.strip_prefix(MAGIC).ok_or("this file is not a checkpoint")?;
        let format = numbered.split(' ').next().unwrap_or_default();
        if !FORMATS.contains(&format) {
            return Err(format!("it has format {format:?}, and this version of nqueens reads formats 1 and 2"));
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
        read().ok_or_else(|| format!("its format {format:?} header is damaged"))
    }

    /// Whether a file that ends with this line was cut off while its header was written.
    pub fn is_torn(line: &str) -> bool {
        let begins = |start: String| {
            // With a carriage return inside, it is many lines that must not be cut off as one.
            start.starts_with(line) || (line.starts_with(&start) && !line.contains('\r'))
        };
        Checksummer::default().open(line).is_none() && FORMATS.iter().any(|format| begins(format!("{MAGIC}{format} ")))
    }

    /// Whether the tasks under this header may be added to those of `wanted`; if not, what to do.
    pub fn fits(&self, wanted: &Self) -> Result<(), String> {
        if self.work != wanted.work {
            Err(format!("it is for other work ({}), not for this ({})", self.work, wanted.work))
        } else if self.scheme != wanted.scheme {
            Err(format!(
                "its tasks are of scheme {}, and cannot be added to those of scheme {}: count every part \
                 of a total under one scheme",
                self.scheme, wanted.scheme
            ))
        } else if self.fingerprint.zip(wanted.fingerprint).is_some_and(|(own, other)| own != other) {
            Err("its list of tasks has another fingerprint: finish it with the build of nqueens that began it"
                .to_owned())
        } else {
            Ok(())
        }
    }
}
