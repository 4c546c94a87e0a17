//! The plain auditor: the join's tasks, counted again by other code.
//!
//! It is written from the definitions in `docs/join-tasks.md`, and uses nothing in `src/methods/join`. It has no lists,
//! blocks or vectors, slides no rows and folds no columns, and counts even the rows that the spread bound rules out.
//!
//! | File | Job |
//! | --- | --- |
//! | `sets` | The classes and ranks of sets of lines. |
//! | `squares` | The squares that constraints leave, and their symmetries. |
//! | `level` | Which sets of rows a task has, and the weights of those and of their cells. |
//! | `ways` | The ways to place one colour's queens, by backtracking. |
//! | `recount` | Sharing a task among threads. |

pub mod level;
pub mod recount;
mod sets;
mod squares;
mod ways;
