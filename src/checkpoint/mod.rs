//! Checkpoints: an append-only text journal of finished tasks. `docs/checkpoints.md` has the format.
//!
//! Every line carries a checksum, so a line either says exactly what was written or is discarded,
//! and discarding one only means doing its task again.
//!
//! | Files | Job |
//! | --- | --- |
//! | `header`, `line`, `provenance` | The format. |
//! | `contents`, `snapshot`, `stop_check` | Reading a file. |
//! | `recorded`, `run_time` | What several files say together: which counts stand, and what they took. |
//! | `lock`, `file`, `journal`, `late` | Writing one. |
//! | `problem` | What can be wrong with one. |

pub mod contents;
pub mod file;
pub mod header;
pub mod journal;
pub mod late;
pub mod line;
mod lock;
pub mod problem;
pub mod provenance;
pub mod recorded;
pub mod run_time;
pub mod snapshot;
pub mod stop_check;
