// The drop, the heatmap, a chapter of the tour and working offline. Each test leaves screenshots to look at.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { By, Key, type WebDriver } from "selenium-webdriver";
import { untilQuiet } from "../support/actions";
import { root } from "../support/places";
import { type Site, serve, unreachable } from "../support/server";
import { withBrowser } from "./drivers";

const test = base.extend<{ site: Site }, { driver: WebDriver }>({
  driver: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use, { project }) => {
      await withBrowser(project.name, async (driver) => {
        console.log(`${project.name} ${(await driver.getCapabilities()).getBrowserVersion()}`);
        await use(driver);
      });
    },
    { scope: "worker" },
  ],
  // A new port is a new origin, so no test meets the storage of another.
  site: async ({ driver }, use) => {
    const site = await serve();
    await use(site);
    await load(driver, "about:blank");
    site.close();
  },
});

async function load(driver: WebDriver, address: string): Promise<void> {
  await driver.get(address);
  const state = "return [location.href.split('#')[0], document.readyState]";
  await expect(async () => {
    expect(await driver.executeScript(state)).toEqual([address.split("#")[0], "complete"]);
  }).toPass();
}

/** The text of the first element that matches, or nothing while there is none. */
function text(driver: WebDriver, selector: string): Promise<string> {
  return driver.executeScript("return document.querySelector(arguments[0])?.textContent ?? ''", selector);
}

async function settle(driver: WebDriver): Promise<void> {
  await driver.executeScript(untilQuiet);
  expect(await text(driver, "#crash:not(:empty), .notice.failure, .work.failed")).toBe("");
}

async function press(driver: WebDriver, key: string): Promise<void> {
  await driver.actions().sendKeys(key).perform();
  await settle(driver);
}

async function screenshot(driver: WebDriver, name: string): Promise<void> {
  await driver.executeScript(
    "return Promise.allSettled(document.getAnimations().map((it) => it.finished)).then(() => {})",
  );
  await writeFile(test.info().outputPath(`${name}.png`), await driver.takeScreenshot(), "base64");
}

/** How many of the heatmap's pixels are strongly coloured, as those of a page with descriptors are. */
function colouredPixels(driver: WebDriver): Promise<number> {
  return driver.executeScript(() => {
    const canvas = document.querySelector("canvas");
    const data = canvas?.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let count = 0;
    for (let at = 0; at < data.length; at += 4) {
      if ((data[at + 2] ?? 0) - (data[at + 1] ?? 0) > 20) count++;
    }
    return count;
  });
}

test("a chosen .ipa shows its heatmap, which packs when ordered", async ({ driver, site }) => {
  await load(driver, site.url);
  const input = await driver.findElement(By.css("input[type='file']"));
  await screenshot(driver, "landing");
  await input.sendKeys(join(root, "public/samples/large.ipa"));
  await expect.poll(() => text(driver, ".app-controls > strong")).toBe("large.ipa");
  await settle(driver);
  await screenshot(driver, "overview");

  await driver.findElement(By.css(".side-bar a[href^='#/conformances']")).click();
  await settle(driver);
  const label = () => driver.findElement(By.css("canvas")).getAttribute("aria-label");
  // LLD's own figures, from fixtures/large.
  await expect.poll(label).toContain("8,200 conformances touches 161 pages");
  await expect.poll(() => colouredPixels(driver)).toBeGreaterThan(10_000);
  const linked = await colouredPixels(driver);
  await screenshot(driver, "heatmap");

  await driver.findElement(By.css(".orderings > button:nth-child(2)")).click();
  await expect.poll(label).toContain("touches 50 pages");
  await expect.poll(() => colouredPixels(driver)).toBeLessThan(linked * 0.8);
});

test("the keys walk a chapter of the tour", async ({ driver, site }) => {
  await load(driver, `${site.url}#/tour?item=compiler`);
  await expect.poll(() => text(driver, ".stage-caption[aria-live]")).not.toBe("");
  const captions = new Set<string>();
  for (let step = 0; /item=compiler/.test(await driver.getCurrentUrl()); step++) {
    expect(step, "the chapter ends").toBeLessThan(60);
    captions.add(await text(driver, ".stage-caption[aria-live]"));
    await press(driver, Key.ARROW_RIGHT);
  }
  expect(captions.size).toBeGreaterThan(8);
  expect(captions).not.toContain("");
});

test("presenter mode has room for a scene and for a heatmap", async ({ driver, site }) => {
  for (const [name, stop] of [
    ["scene", "item=compiler&scene=machine-code&step=3"],
    ["heatmap", "item=conformances&scene=ordering&step=2"],
  ]) {
    await load(driver, `${site.url}#/tour?${stop}&o.present=1`);
    await driver.findElement(
      By.css(name === "scene" ? '.presenter [data-layer="cell"]' : '.presenter [data-layer="pages"]'),
    );
    await settle(driver);
    await screenshot(driver, `presenter-${name}`);
    const gap = await driver.executeScript(() => {
      const edges = (selector: string) =>
        [...document.querySelectorAll(selector)].map((it) => it.getBoundingClientRect());
      const stage = edges('[data-layer="block"], [data-layer="pages"]').map((it) => it.bottom);
      return (edges('[data-id="caption"]')[0]?.top ?? 0) - Math.max(...stage);
    });
    expect(gap).toBeGreaterThanOrEqual(0);
  }
});

test("after one visit the page works without its host", async ({ driver, site }) => {
  await load(driver, site.url);
  await driver.findElement(By.css("[data-offline='ready']"));
  await load(driver, "about:blank");
  site.answerWith(unreachable);
  await load(driver, `${site.url}#/types?sample=teaching-debug&search=Order`);
  await expect.poll(() => text(driver, ".detail h1")).toContain("Order");
  await settle(driver);
  await screenshot(driver, "types");
  const iconWidth = "return document.querySelector('.side-bar use').getBBox().width";
  await expect.poll(() => driver.executeScript(iconWidth)).toBeGreaterThan(0);
});
