// A run of ten million instructions in the release page.

import { join } from "node:path";
import type { Page } from "@playwright/test";
import { drop, settled } from "../support/actions";
import { root } from "../support/places";
import { computeLoop, row } from "./measure";
import { watchTasks, workerBytes } from "./smoothness";

/** Each takes 62 instructions. */
const ROUNDS = "162000";

export async function longRun(page: Page): Promise<void> {
  const program = computeLoop();
  await drop(page, [program, `${program}.dSYM`, join(root, "fixtures/run/programs/compute.swift")]);
  await page.getByLabel("Start at").selectOption("compute(rounds:)");
  await page.getByRole("textbox", { name: "rounds:" }).fill(ROUNDS);
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await settled(page);

  const [longest, slider] = [await watchTasks(page), page.getByRole("slider", { name: "Step" })];
  const steps = Number(await slider.getAttribute("max"));
  for (const share of [1, 0.3, 0.7, 0.1]) {
    await slider.fill(`${Math.floor(steps * share)}`);
    await settled(page);
  }
  row(
    `Longest task in jumps among ${steps.toLocaleString("en")} steps of a run`,
    await longest(),
    100,
    "ms",
    1,
  );
  row("Worker memory after a run of ten million instructions", (await workerBytes(page)) / 1e6, 200, "MB", 1);
}
