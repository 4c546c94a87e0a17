//! The ways to count. Each parallel one is a [`Plan`](crate::run::plan::Plan), and knows nothing of files.
//!
//! | Part | Job |
//! | --- | --- |
//! | [`textbook`] | Plain solvers on one thread. They are the oracles; read them first. |
//! | [`classic`] | The textbook search, split into subtrees. |
//! | [`search`] | The row search, on vectors. |
//! | [`plain`] | The join's tasks by other code, to audit them. |
//! | [`join`] | The colour join, on CPUs and GPUs. |
//! | [`method`], [`work`] | Naming one of them, and the choices that decide its tasks. |

pub mod classic;
pub mod join;
pub mod method;
pub mod plain;
pub mod search;
pub mod textbook;
pub mod work;
