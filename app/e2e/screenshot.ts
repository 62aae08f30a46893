// Saves pictures of the built page.

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { drop, settled } from "./support/actions";
import { launchOptions } from "./support/places";
import { serve } from "./support/server";

const USAGE = `usage: npm run screenshot -- [OPTIONS] OUT.png ROUTE [OUT.png ROUTE]...
  ROUTE          such as '#/types?sample=teaching-debug'; with --drop, just '#/types'
  --drop PATH    drop this file or folder first; may be repeated
  --click CSS    click this before each picture; may be repeated
  --size WxH     the window, 1440x900 by default
  --scale N      device pixels to a CSS pixel
  --dark         the dark theme`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    drop: { type: "string", multiple: true, default: [] },
    click: { type: "string", multiple: true, default: [] },
    size: { type: "string", default: "1440x900" },
    scale: { type: "string", default: "1" },
    dark: { type: "boolean" },
  },
});
const [width, height] = values.size.split("x").map(Number);
if (!width || !height || positionals.length === 0 || positionals.length % 2 !== 0) {
  console.error(USAGE);
  process.exit(2);
}
// npm runs this in its own folder.
const fromCaller = (path: string) => resolve(process.env.INIT_CWD ?? ".", path);

const site = await serve();
const browser = await chromium.launch(launchOptions);
try {
  const page = await browser.newPage({
    viewport: { width, height },
    deviceScaleFactor: Number(values.scale),
    colorScheme: values.dark ? "dark" : "light",
    reducedMotion: "reduce",
  });
  page.on("console", (message) => console.error(message.text().slice(0, 600)));
  page.on("pageerror", (error) => console.error(error.message));
  await page.goto(site.url);
  if (values.drop.length > 0) {
    await drop(page, values.drop.map(fromCaller));
    await page.locator(".app-controls, .notice").first().waitFor({ timeout: 120_000 });
  }
  for (let index = 0; index < positionals.length; index += 2) {
    const [out = "", route = ""] = positionals.slice(index);
    await page.goto(site.url + route);
    await settled(page);
    for (const selector of values.click) {
      await page.locator(selector).first().click();
      await settled(page);
    }
    await page.screenshot({ path: fromCaller(out), fullPage: true });
  }
} finally {
  await browser.close();
  site.close();
}
