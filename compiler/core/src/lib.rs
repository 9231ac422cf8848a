mod checker;
pub mod diff;
pub mod node;
