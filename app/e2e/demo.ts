// Records docs/images/demo.webp: a heatmap packs, and then a scene steps. Time is held and moved on frame
// by frame, so the result is as smooth on a slow computer as on a quick one.

import { execFileSync } from "node:child_process";
import { copyFile, mkdir, mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { chromium, type Page } from "@playwright/test";
import { rows, settled } from "./support/actions";
import { launchOptions, root } from "./support/places";
import { serve } from "./support/server";

const OUT = join(root, "docs/images/demo.webp");
const MOST_BYTES = 2_000_000;
const FRAME_MILLISECONDS = 60;
const PACKING_MILLISECONDS = 1500;
const STEP_MILLISECONDS = 1280;

const folder = await mkdtemp(join(tmpdir(), "swiftscope-demo-"));
const frames: { path: string; milliseconds: number }[] = [];

async function shoot(page: Page, milliseconds = FRAME_MILLISECONDS): Promise<void> {
  const path = join(folder, `${frames.length}.png`);
  await page.screenshot({ path });
  frames.push({ path, milliseconds });
}

/** All motion is drawn by script, so the page's clock drives it. */
async function packHeatmap(page: Page): Promise<void> {
  await page.clock.install();
  await page.goto("./#/conformances?sample=large");
  await settled(page);
  await shoot(page, 1500);
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.getByRole("button", { name: "Descriptors ordered" }).click();
  for (let time = 0; time < PACKING_MILLISECONDS; time += FRAME_MILLISECONDS) {
    await page.clock.runFor(FRAME_MILLISECONDS);
    await shoot(page);
  }
  await page.clock.resume();
  await settled(page);
  await shoot(page, 1800);
}

async function stepScene(page: Page): Promise<void> {
  await page.clock.install();
  await page.goto("./#/dispatch?sample=teaching-debug&scene=vtable");
  await rows(page)
    .filter({ hasText: /^Latte/ })
    .first()
    .click();
  await settled(page);
  await page.clock.pauseAt(Date.now() + 60_000);
  await shoot(page, 2000);
  for (let step = 0; step < 3; step++) {
    await page.keyboard.press("ArrowRight");
    for (let time = FRAME_MILLISECONDS; time <= STEP_MILLISECONDS; time += FRAME_MILLISECONDS) {
      await page.clock.runFor(FRAME_MILLISECONDS);
      await shoot(page, time < STEP_MILLISECONDS ? FRAME_MILLISECONDS : 1600);
    }
  }
}

const site = await serve();
const browser = await chromium.launch(launchOptions);
try {
  for (const record of [packHeatmap, stepScene]) {
    const viewport = { width: 1280, height: 750 };
    const page = await browser.newPage({ baseURL: site.url, viewport, serviceWorkers: "block" });
    page.setDefaultTimeout(120_000);
    await record(page);
    await page.close();
  }
  const draft = join(folder, "demo.webp");
  const inputs = frames.flatMap(({ path, milliseconds }) => ["-d", String(milliseconds), path]);
  execFileSync("img2webp", ["-kmax", "0", "-lossless", ...inputs, "-o", draft], { stdio: "inherit" });
  const { size } = await stat(draft);
  if (size > MOST_BYTES) throw new Error(`The animation takes ${size} bytes; ${MOST_BYTES} is the most.`);
  await mkdir(dirname(OUT), { recursive: true });
  await copyFile(draft, OUT);
} finally {
  await browser.close();
  site.close();
  await rm(folder, { recursive: true });
}
