//! Checkpoints: an append-only text journal of finished tasks. `docs/checkpoints.md` has the format.
//!
//! Every line carries a checksum, so a line either says exactly what was written or is discarded,
//! and discarding one only means doing its task again.

mod contents;
mod file;
mod header;
mod line;
mod lock;
mod provenance;
mod writer;

pub use contents::{Contents, Entry, Spent, is_checkpoint, starts_with_header};
pub use header::Header;
pub use line::{JournalLine, RejectedCount, Times};
pub use lock::Lock;
pub use provenance::{Provenance, run_id};
pub use writer::Journal;
