// Timing a command, and the rows of the benchmark's table.

import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../support/places";

export const swiftscope = join(root, "target/release/swiftscope");

/** A file that scripts/bench has built, such as `60/large`. */
export function large(path: string): string {
  if (!process.env.SWIFTSCOPE_LARGE) throw new Error("Run this through scripts/bench.");
  return join(process.env.SWIFTSCOPE_LARGE, path);
}

/** A file of the first release, which scripts/bench has built from the history. */
export function released(path: string): string {
  return large(join("../released", path));
}

/** Unpacks the compute loop, and gives the path of its optimized Mach-O. The ELF and the dSYM are beside it. */
export function computeLoop(): string {
  execFileSync("unzip", ["-qo", join(root, "fixtures/run/built/compute.zip"), "-d", large("")]);
  return large("compute/O/compute");
}

export interface Cost {
  ms: number;
  cpuMs: number;
  mb: number;
}

/** The wall time, CPU time and peak resident memory of one run, with its output thrown away. */
export function cost(command: string[]): Cost {
  const start = performance.now();
  const run = spawnSync("/usr/bin/time", ["-f", "%U %S %M", ...command], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const ms = performance.now() - start;
  if (run.status !== 0) throw new Error(`${command.join(" ")} failed: ${run.stderr}`);
  const [user = 0, system = 0, kib = 0] = run.stderr.toString().trim().split(/\s/).slice(-3).map(Number);
  return { ms, cpuMs: (user + system) * 1000, mb: (kib * 1024) / 1e6 };
}

export function median(values: number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1] ?? Number.NaN;
}

/** The median cost of each of two commands. They take turns, so that both meet the same machine. */
export function sideBySide(runs: number, ours: string[], theirs: string[]): [Cost, Cost] {
  const rounds = Array.from({ length: runs }, () => [cost(ours), cost(theirs)] as const);
  const middle = (side: 0 | 1) => ({
    ms: median(rounds.map((round) => round[side].ms)),
    cpuMs: median(rounds.map((round) => round[side].cpuMs)),
    mb: median(rounds.map((round) => round[side].mb)),
  });
  return [middle(0), middle(1)];
}

/** Prints one row: our figure, the one beside it, and their ratio against the most that it should be. */
export function row(work: string, ours: number, beside: number, unit: string, target: number): void {
  const shown = (value: number) => `${value.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`;
  const ratio = ours / beside;
  const verdict = ratio <= target ? "" : " **missed**";
  console.log(`| ${work} | ${shown(ours)} | ${shown(beside)} | ${ratio.toFixed(2)}${verdict} | ${target} |`);
}
