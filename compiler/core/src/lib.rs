
pub mod node;
