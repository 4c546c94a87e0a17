//! One file for each command: its arguments, and how it runs.

pub mod bench;
pub mod check;
pub mod count;
mod counted;
pub mod estimate;
mod finish;
pub mod info;
pub mod list;
pub mod manual;
pub mod merge;
pub mod report;
pub mod scaling;
mod timing;
pub mod verify;
