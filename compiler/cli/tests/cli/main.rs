//! The binary as users run it, on a real disk.

mod hardening;
mod inspect;
mod support;
mod typegen;
#[cfg(unix)]
mod watch;
