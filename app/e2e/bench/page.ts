// The release page in Chromium: the time from a drop, the worker's memory, and smoothness.

import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { type Browser, chromium, type Page } from "@playwright/test";
import { drop, settled } from "../support/actions";
import { dist, launchOptions } from "../support/places";
import { serve } from "../support/server";
import { namesakes } from "./command";
import { cost, large, median, released, row, swiftscope } from "./measure";
import { longRun } from "./run";
import { frameTime, watchTasks, workerBytes } from "./smoothness";
import { talk } from "./talk";

const RUNS = 3;
const VIEWS = ["Conformances", "Types", "Dispatch", "Functions", "Closures", "Overview"];

/** A fresh page, once it has finished loading what it loads when idle. */
async function landing(browser: Browser, url: string): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });
  page.setDefaultTimeout(300_000);
  // tsx names functions through this helper, also those that are sent to the page.
  await page.addInitScript("globalThis.__name = (it) => it");
  await page.goto(url, { waitUntil: "networkidle" });
  return page;
}

/** From the drop event to the frame after the heatmap's canvas is first drawn on. */
async function dropToHeatmap(page: Page, path: string): Promise<number> {
  const timer = await page.evaluateHandle(() => {
    const dropped = new Promise<number>((resolve) =>
      addEventListener("drop", () => resolve(performance.now()), true),
    );
    const painted = new Promise<number>((resolve) => {
      const canvas = CanvasRenderingContext2D.prototype;
      const { fill, fillRect } = canvas;
      const watched = (draw: typeof fill | typeof fillRect) =>
        function (this: CanvasRenderingContext2D, ...shape: unknown[]) {
          Object.assign(canvas, { fill, fillRect });
          requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
          Reflect.apply(draw, this, shape);
        };
      Object.assign(canvas, { fill: watched(fill), fillRect: watched(fillRect) });
    });
    return { dropped, painted };
  });
  await drop(page, path);
  return timer.evaluate(async ({ dropped, painted }) => (await painted) - (await dropped));
}

/** From the drop until Overview has all its findings. */
async function dropToOverview(page: Page, path: string): Promise<number> {
  const start = performance.now();
  await dropToHeatmap(page, path);
  await settled(page);
  return performance.now() - start;
}

async function showView(page: Page, view: string): Promise<void> {
  await page.locator("nav a", { hasText: view }).first().click();
  await settled(page);
}

async function compareWithOrderFile(page: Page): Promise<void> {
  const [app, orderFile] = [large("60/large"), large("large.order")];
  execFileSync(swiftscope, ["order-file", app, "-o", orderFile], { stdio: "ignore" });
  await dropToHeatmap(page, app);
  await showView(page, "Compare");
  const longest = await watchTasks(page);
  await drop(page, [app, orderFile], page.getByRole("region", { name: "Open another build" }));
  await page
    .getByText(/took effect/)
    .first()
    .waitFor();
  await settled(page);
  row("Longest task as it is compared, with an order file", await longest(), 100, "ms", 1);
}

async function manyImages(page: Page): Promise<void> {
  const [folder, longest] = [namesakes(5000), await watchTasks(page)];
  await drop(page, folder);
  await page.getByRole("button", { name: /5,000 images/ }).click();
  for (const view of VIEWS) await showView(page, view);
  row("Longest task with 5,000 images", await longest(), 100, "ms", 1);
}

async function everyView(page: Page, path: string): Promise<void> {
  const longest = await watchTasks(page);
  const idle = await frameTime(page, () => page.waitForTimeout(1000));
  await dropToHeatmap(page, path);
  const show = (view: string) => showView(page, view);
  for (const view of VIEWS) await show(view);

  await show("Conformances");
  await page.locator('[aria-label="Ordering"] button').nth(2).click();
  const packing = await frameTime(page, () => page.waitForTimeout(1000));
  await show("Functions");
  const scrolling = await frameTime(page, () =>
    page.locator(".rows").evaluate(async (rows) => {
      for (let frame = 0; frame < 120; frame++) {
        rows.scrollTop += 120;
        await new Promise(requestAnimationFrame);
      }
    }),
  );
  const searching = await frameTime(page, async () => {
    await page.locator('header input[type="search"]').pressSequentially("T27 encode", { delay: 120 });
    await settled(page);
  });

  row(
    "Worker memory after every view, beside the large app's size",
    (await workerBytes(page)) / 1e6,
    statSync(path).size / 1e6,
    "MB",
    2,
  );
  row("Longest task in every view of the large app", await longest(), 100, "ms", 1);
  row("Time per frame as the heatmap packs, beside an idle page", packing, idle, "ms", 1.1);
  row("Time per frame as a list scrolls, beside an idle page", scrolling, idle, "ms", 1.1);
  row("Time per frame during a search, beside an idle page", searching, idle, "ms", 1.1);
}

/** Gives a measurement a page of its own, of the site that serves a folder. */
async function onFreshPage<T>(measure: (page: Page) => Promise<T>, folder = dist): Promise<T> {
  const [site, browser] = [await serve(folder), await chromium.launch(launchOptions)];
  try {
    return await measure(await landing(browser, site.url));
  } finally {
    await browser.close();
    site.close();
  }
}

async function compare(
  work: string,
  target: number,
  ours: () => Promise<number>,
  theirs: () => Promise<number> | number,
): Promise<void> {
  const [mine, other]: [number[], number[]] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    mine.push(await ours());
    other.push(await theirs());
  }
  row(work, median(mine), median(other), "ms", target);
}

export async function drops(): Promise<void> {
  const [app, ipa] = [large("60/large"), large("large.ipa")];
  await compare(
    "Drop to a settled Overview, large app, beside the first release",
    0.6,
    () => onFreshPage((page) => dropToOverview(page, app)),
    () => onFreshPage((page) => dropToOverview(page, app), released("dist")),
  );
  await compare(
    "Drop to heatmap, large app as an .ipa, beside `unzip -p`",
    1.5,
    () => onFreshPage((page) => dropToHeatmap(page, ipa)),
    () => cost(["unzip", "-p", ipa]).ms,
  );
}

export async function views(): Promise<void> {
  await onFreshPage((page) => everyView(page, large("60/large")));
  await onFreshPage(compareWithOrderFile);
  await onFreshPage(manyImages);
}

export async function stage(): Promise<void> {
  await onFreshPage(longRun);
  await onFreshPage(talk);
}
