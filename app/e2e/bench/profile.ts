// Reading a large profile, beside the tool that only folds one, and beside a tenth of it.

import { appendFileSync, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root } from "../support/places";
import { large, row, sideBySide, swiftscope } from "./measure";

const sample = join(root, "public/samples/depot");

/** The sample's real recording over and over, with its clock running on, up to that many megabytes. */
function repeated(megabytes: number): string {
  const path = large(`perf-script-${megabytes}.txt`);
  if (existsSync(path)) return path;
  const once = readFileSync(join(sample, "perf-script.txt"), "utf8");
  rmSync(`${path}.part`, { force: true });
  for (let turn = 0; turn * once.length < megabytes * 1e6; turn++) {
    const later = once.replaceAll(
      / (\d+)(\.\d+:)/g,
      (_, seconds, rest) => ` ${Number(seconds) + 10 * turn}${rest}`,
    );
    appendFileSync(`${path}.part`, later);
  }
  renameSync(`${path}.part`, path);
  return path;
}

export function profile(): void {
  const [whole, tenth] = [repeated(500), repeated(50)];
  const report = (path: string) => [swiftscope, "report", join(sample, "depot"), "--profile", path];
  const [ours, inferno] = sideBySide(3, report(whole), ["inferno-collapse-perf", "--nthreads", "1", whole]);
  row("A profile of 500 MB, beside `inferno-collapse-perf` on one thread", ours.ms, inferno.ms, "ms", 2);
  const [all, some] = sideBySide(3, report(whole), report(tenth));
  row("Ten times the samples: time", all.ms, some.ms, "ms", 12);
  row("Ten times the samples: memory", all.mb, some.mb, "MB", 1.1);
}
