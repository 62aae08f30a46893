// Records the README's pictures and the landing page's: a run steps, and then a heatmap packs. Time is held and
// moved on frame by frame, so the result is as smooth on a slow computer as on a quick one.

import { execFileSync } from "node:child_process";
import { copyFile, mkdtemp, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium, type Page } from "@playwright/test";
import { download, settled } from "./support/actions";
import { launchOptions, root } from "./support/places";
import { serve } from "./support/server";

const OUT = join(root, "docs/images/demo.webp");
const MOST_BYTES = 2_000_000;
const FRAME_MILLISECONDS = 60;
const PACKING_MILLISECONDS = 1500;
const STEP_MILLISECONDS = 840;
/** Stretches of the sample's run, by their first and last steps: a closure's box, and then an existential's. */
const STRETCHES = [
  [3, 6],
  [13, 15],
] as const;
const LANDING_STEP = 15;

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
  await page.screenshot({ path: join(root, "docs/images/conformances.png") });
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

async function pinRun(page: Page): Promise<void> {
  await page.goto("./#/run?sample=lessons-debug");
  await page.getByRole("button", { name: "Pin" }).click();
}

async function saveLandingPictures(page: Page): Promise<void> {
  await page.goto(`./#/tour?item=mine&step=${LANDING_STEP}`);
  await settled(page);
  for (const theme of ["light", "dark"]) {
    await page.locator(".stage-tools summary").click();
    await page.getByLabel("Dark", { exact: true }).setChecked(theme === "dark");
    const { text } = await download(page.getByRole("button", { name: "This step as SVG" }));
    await writeFile(join(root, `public/icons/run-${theme}.svg`), text);
  }
}

async function stepRun(page: Page): Promise<void> {
  await page.clock.install();
  await pinRun(page);
  await saveLandingPictures(page);
  for (const [first, last] of STRETCHES) {
    await page.goto(`./#/tour?item=mine&step=${first}&o.present=1`);
    await settled(page);
    await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 60_000);
    await shoot(page, 2200);
    for (let step = first; step < last; step++) {
      await page.keyboard.press("ArrowRight");
      for (let time = FRAME_MILLISECONDS; time < STEP_MILLISECONDS; time += FRAME_MILLISECONDS) {
        await page.clock.runFor(FRAME_MILLISECONDS);
        await shoot(page);
      }
      await page.clock.runFor(STEP_MILLISECONDS);
      await shoot(page, 2200);
    }
    await page.clock.resume();
  }
}

const site = await serve();
const browser = await chromium.launch(launchOptions);
try {
  for (const record of [stepRun, packHeatmap]) {
    const viewport = { width: 1280, height: 720 };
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
  await copyFile(draft, OUT);
} finally {
  await browser.close();
  site.close();
  await rm(folder, { recursive: true });
}
