mod checker;
pub mod node;
