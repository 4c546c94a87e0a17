//! One file for each command: its arguments, and how it runs.

pub mod bench;
pub mod check;
pub mod count;
pub mod estimate;
pub mod info;
pub mod list;
pub mod manual;
pub mod merge;
pub mod report;
pub mod scaling;
pub mod score;
pub mod squares;
mod timing;
pub mod verify;
