// The interpreter beside Unicorn, on the same instructions.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../support/places";
import { computeLoop, row, sideBySide, swiftscope } from "./measure";

const ROUNDS = "1500000";

export function interpreter(): void {
  const program = `${computeLoop()}.elf`;
  const symbol = "$s7computeAA6roundss6UInt64VSi_tF";
  const ours = ["run", program, "--json", "--function", symbol, "--"];
  const theirs = [join(root, "app/e2e/bench/unicorn-call"), program, symbol];

  const returned = JSON.parse(execFileSync(swiftscope, [...ours, ROUNDS]).toString()).returned?.value;
  const expected = execFileSync("python3", [...theirs, ROUNDS]).toString();
  if (returned !== expected.trim()) throw new Error(`The loop gave ${returned}, and in Unicorn ${expected}`);

  // Python takes long to start, so the time of a call that does nothing is taken off both.
  const time = (rounds: string) =>
    sideBySide(5, [swiftscope, ...ours, rounds], ["python3", ...theirs, rounds]);
  const [[us, them], [idle, theirIdle]] = [time(ROUNDS), time("0")];
  row("`run` of a compute loop, beside Unicorn", us.ms - idle.ms, them.ms - theirIdle.ms, "ms", 20);
}
