// The stage in the release page: how smoothly slides move, and how a very long running order behaves.

import { readFile, writeFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { settled } from "../support/actions";
import { row } from "./measure";
import { frameTime, watchTasks } from "./smoothness";

const SLIDES = 1000;

async function visit(page: Page, route: string): Promise<void> {
  await page.evaluate((route) => location.assign(route), route);
  await page.locator(".stage-nodes text").first().waitFor();
  await settled(page);
}

/** Steps on as soon as each step has come to rest, so that nearly every frame has motion. */
function play(page: Page, steps: number, milliseconds: number): Promise<number> {
  return frameTime(page, async () => {
    for (let step = 0; step < steps; step++) {
      await page.keyboard.press("ArrowRight");
      await page.waitForTimeout(milliseconds);
    }
  });
}

export async function talk(page: Page): Promise<void> {
  await page.setViewportSize({ width: 1920, height: 1080 });
  const idle = await frameTime(page, () => page.waitForTimeout(1000));
  await visit(page, "#/types?sample=teaching-debug&search=Order&scene=copy");
  row("Time per frame as a scene steps, beside an idle page", await play(page, 5, 800), idle, "ms", 1.1);
  await page.getByRole("button", { name: "Pin" }).click();
  await visit(page, "#/tour?item=mine&o.present=1");
  row("The same in presenter mode", await play(page, 5, 800), idle, "ms", 1.1);
  await visit(page, "#/tour?item=conformances&scene=ordering&step=2&o.present=1");
  await page.locator('[data-layer="pages"]').waitFor();
  row("The same as descriptors fly in presenter mode", await play(page, 1, 1500), idle, "ms", 1.1);

  await visit(page, "#/tour?item=mine");
  const save = () => page.getByRole("button", { name: "Save", exact: true }).click();
  const [saved] = await Promise.all([page.waitForEvent("download"), save()]);
  const order = JSON.parse(await readFile(await saved.path(), "utf8"));
  const path = `${await saved.path()}.json`;
  await writeFile(path, JSON.stringify({ ...order, slides: Array(SLIDES - 1).fill(order.slides[0]) }));
  const longest = await watchTasks(page);
  await page.getByLabel("Open a running order").setInputFiles(path);
  await page.waitForURL(/scene=2/);
  await visit(page, `#/tour?item=mine&scene=${SLIDES}`);
  await page.getByLabel("Title").pressSequentially("Last", { delay: 120 });
  await page.getByRole("button", { name: "Move earlier" }).click();
  await page.getByRole("button", { name: "Remove this slide" }).click();
  await page.getByRole("button", { name: "Undo" }).click();
  await Promise.all([page.waitForEvent("download"), save()]);
  await visit(page, "#/tour?item=mine&scene=500&o.present=1");
  await page.keyboard.press("]");
  await settled(page);
  row("Longest task with 1,000 slides in a running order", await longest(), 100, "ms", 1);
}
