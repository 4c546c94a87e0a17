//! What to join when, within the memory. The CPU and the GPUs share it.
//!
//! | Files | Job |
//! | --- | --- |
//! | `strategy`, `bounds`, `sampled` | The choices for one level, and the most that they can take. |
//! | `route` | The joins that count some units. |
//! | `sweeps`, `plan` | The choices for a whole count. |
//! | `bundle`, `order` | The units that share a route, in an order in which neighbours share lists. |
//! | `tile`, `building_costs` | Runs of bundles whose lists are in memory together. |
//! | `cache` | Building a tile's lists, and holding them. |

mod bounds;
pub mod building_costs;
pub mod bundle;
pub mod cache;
pub mod order;
pub mod plan;
pub mod route;
pub mod sampled;
pub mod strategy;
pub mod sweeps;
#[cfg(test)]
mod tests;
pub mod tile;
