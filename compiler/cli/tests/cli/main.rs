//! The binary as users run it, on a real disk.

mod hardening;
mod ignores;
mod inspect;
#[cfg(unix)]
mod progress;
mod support;
mod typegen;
#[cfg(unix)]
mod watch;
