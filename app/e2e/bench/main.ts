// The benchmark that scripts/bench runs. It prints the table of docs/performance.md.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { dist } from "../support/places";
import { command, lines, scale } from "./command";
import { interpreter } from "./interpreter";
import { row } from "./measure";
import { drops, stage, views } from "./page";
import { profile } from "./profile";

function size(): void {
  const entries = readdirSync(dist, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const code = files.filter((path) => !path.includes("/samples/"));
  const bytes = code.reduce((sum, path) => sum + gzipSync(readFileSync(path), { level: 9 }).length, 0);
  row("Page and worker gzipped, samples aside, beside the budget", bytes / 1e6, 2.2, "MB", 1);
}

const parts = new Map(
  Object.entries({ command, lines, interpreter, profile, scale, drops, views, stage, size }),
);
const wanted = process.argv.length > 2 ? process.argv.slice(2) : [...parts.keys()];
const unknown = wanted.find((name) => !parts.has(name));
if (unknown) throw new Error(`No part is called ${unknown}. There are: ${[...parts.keys()].join(", ")}.`);

console.log("| Work | Ours | Beside | Ratio | At most |\n|---|--:|--:|--:|--:|");
for (const name of wanted) await parts.get(name)?.();
