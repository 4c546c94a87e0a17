//! The CPU's inner loops. Each is written once over `Vector`, and compiled for every kernel.
//!
//! | Files | Job |
//! | --- | --- |
//! | `band`, `cell`, `table`, `buffer` | The tables that hits are counted in. |
//! | `walk`, `pairs` | Filtering queries down a tree, and testing one against a block. |
//! | `counters`, `slots`, `flush` | Common hits: counted in vectors, and taken to the table a strip at a time. |
//! | `sparse` | Rare hits: looked up one by one. |
//! | `weigh` | From the light colour's table to the heavy colour's. |

pub mod band;
pub mod buffer;
pub mod cell;
pub mod counters;
pub mod flush;
pub mod pairs;
mod slots;
pub mod sparse;
pub mod table;
pub mod walk;
pub mod weigh;
