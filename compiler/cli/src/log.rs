//! The compiler's log, on stderr. Without `TOOLC_LOG` it shows only warnings, such as a wait for the lock.

use std::env;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

const VARIABLE: &str = "TOOLC_LOG";

pub fn start() -> Result<(), String> {
    let level = match env::var(VARIABLE).ok().filter(|value| !value.is_empty()) {
        Some(value) => {
            value.parse().map_err(|_| format!("{VARIABLE} is {value:?}: use `info`, `debug`, `trace` or `off`"))?
        }
        None => LevelFilter::WARN,
    };
    let lines =
        tracing_subscriber::fmt::layer().with_writer(|| crate::progress::Stderr).without_time().with_target(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("toolc", level)).init();
    Ok(())
}
