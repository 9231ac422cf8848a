//! The benchmark's floor: reads and parses every `.ts` file below a folder on all cores, and keeps nothing.

use std::path::Path;
use std::{env, fs};

use rayon::prelude::*;
use toolc_syntax::{Dialect, STACK_BYTES, parse};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn parse_all(folder: &Path) -> usize {
    let entries: Vec<_> = fs::read_dir(folder).expect("the folder is readable").flatten().collect();
    let counts = entries.par_iter().map(|entry| match entry.file_name().to_string_lossy() {
        name if name.starts_with('.') => 0,
        name if name.ends_with(".ts") => {
            let text = fs::read_to_string(entry.path()).expect("the file is text");
            usize::from(!parse(&text, Dialect::of(&name)).is_broken)
        }
        _ if entry.file_type().is_ok_and(|kind| kind.is_dir()) => parse_all(&entry.path()),
        _ => 0,
    });
    counts.sum()
}

fn main() {
    let folder = env::args_os().nth(1).expect("usage: floor FOLDER");
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().expect("threads start");
    println!("{} files", pool.install(|| parse_all(Path::new(&folder))));
}
