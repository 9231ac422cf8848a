//! Bounds what a cold run allocates for each tool. Unlike a time, the count hardly varies, so a slowdown shows here.

use std::alloc::System;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use toolc_core::{Driver, Goal, Options};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const TYPES: &str = r#"
export interface Money { cents: number; currency: "EUR" | "USD" }
/** An order. */
export interface Order { /** Its number. */ id: string; total: Money; tags?: string[] }"#;

const PLAIN_TOOL: &str = r#"import type { Order } from "../../../types"
/** Change an order. */
export default async (input: Omit<Order, "id"> & { ref$?: string }) => {
  const rows = await fetch(`/orders/${input.ref$}`).then((response) => response.json())
  return rows.filter((row: { open: boolean }) => row.open).slice(0, $)
}"#;

const ZOD_TOOL: &str = r#"import { z } from "zod"
export const schema = z.object({ id$: z.string().min(1).describe("Its number."), cents: z.number().int().optional() })
/** Change an order. */
export default async (input: z.infer<typeof schema>) => { return input.id$ }"#;

fn write(root: &Utf8Path, path: &str, text: &str) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), text).unwrap();
}

/// With ten tools in each route.
fn allocations(tool: &str, tools: usize) -> usize {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8PathBuf::try_from(folder.path().to_owned()).unwrap();
    write(&root, "package.json", "{}");
    write(&root, "src/types.ts", TYPES);
    write(&root, "node_modules/zod/package.json", r#"{ "name": "zod", "version": "4.6.7" }"#);
    write(&root, "node_modules/zod/index.d.ts", "export * as z from './index'");
    for at in 0..tools {
        let route = format!("src/app/r{}", at / 10);
        write(&root, &format!("{route}/index.ts"), "import { agent } from 'toolc'\nexport default agent({})");
        write(
            &root,
            &format!("{route}/tools/t{at}.ts"),
            &tool.replace("${", "\0").replace('$', &at.to_string()).replace('\0', "${"),
        );
    }
    let mut driver = Driver::new(Options { cwd: root, workspace: false, checker: false, cache: true });
    let region = Region::new(ALLOCATOR);
    let build = driver.build_once(Goal::TYPEGEN);
    assert_eq!((build.apps[0].tools, build.diagnostics.len()), (tools, 0));
    region.change().allocations + region.change().reallocations
}

/// One test, since the allocator counts for all threads. Raise a bound only for a reason that is worth the time.
#[test]
fn a_tool_takes_a_bounded_number_of_allocations() {
    for (name, tool, most) in [("plain", PLAIN_TOOL, 150), ("zod", ZOD_TOOL, 215)] {
        allocations(tool, 10);
        let each = (allocations(tool, 500) - allocations(tool, 100)) / 400;
        assert!(each <= most, "a {name} tool takes {each} allocations, and the bound is {most}");
    }
}
