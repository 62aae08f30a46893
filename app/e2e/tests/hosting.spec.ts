// The package on plain hosts, working offline, and updates.

import { execFileSync } from "node:child_process";
import { appendFile, cp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { drop, expect, fixture, opened, openSample, root, test } from "../support";
import { goOffline, visitOnce } from "../support/offline";
import { dist } from "../support/places";
import { filesOf, unreachable } from "../support/server";

test.use({ serviceWorkers: "allow" });

const NEXT = "assets-1";
const heatmap = (page: Page) => page.getByRole("img", { name: /Heatmap/ }).first();
const updateButton = (page: Page) => page.getByRole("button", { name: "Reload to update" });
const folderIn = (address: string | null) => /assets-\d+/.exec(address ?? "")?.[0];
const buildOf = async (page: Page) => folderIn(await page.locator("html").getAttribute("data-assets"));
const storedBuilds = async (page: Page) => (await page.evaluate(() => caches.keys())).map(folderIn);

/** Makes a later build, whose worker can be told from this one's. As on most hosts, the old files are gone. */
async function nextBuild(): Promise<string> {
  const site = test.info().outputPath("next");
  await cp(dist, site, { recursive: true });
  const folder = (await readdir(site)).find(folderIn) ?? "";
  await rename(join(site, folder), join(site, NEXT));
  for (const file of ["index.html", "service-worker.js", `${NEXT}/page.html`]) {
    await writeFile(join(site, file), (await readFile(join(site, file), "utf8")).replaceAll(folder, NEXT));
  }
  await appendFile(join(site, NEXT, "worker.js"), "self.isNextBuild = true;");
  return site;
}

/** Has the browser look for an update, as it does after each visit, and waits for the outcome. */
function lookForUpdate(page: Page): Promise<string> {
  return page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    const worker = registration.installing ?? registration.waiting ?? registration.active;
    while (worker && worker.state !== "activated" && worker.state !== "redundant") {
      await new Promise((changed) => worker.addEventListener("statechange", changed, { once: true }));
    }
    return worker?.state ?? "none";
  });
}

/** Opens two apps, since the first may take a spare worker, and says which build the second's worker is of. */
async function startsNextBuildsWorker(page: Page): Promise<boolean> {
  await drop(page, fixture("formats/built/client"));
  await opened(page, "client");
  await drop(page, fixture("formats/built/x86_64"));
  await opened(page, "x86_64");
  // A worker that has just ended, or has yet to run its script, has nothing to say.
  const marks = page
    .workers()
    .map((worker) => worker.evaluate(() => "isNextBuild" in self).catch(() => false));
  return (await Promise.all(marks)).includes(true);
}

test("the zip works on a host that knows no type for .wasm and redirects .html", async ({ page, site }) => {
  const [zip, unzipped] = [test.info().outputPath("site.zip"), test.info().outputPath("site")];
  execFileSync(join(root, "scripts/package"), ["--built", zip], { stdio: "pipe" });
  execFileSync("python3", ["-m", "zipfile", "--extract", zip, unzipped]);
  const files = filesOf(unzipped);
  const quirky: RequestListener = (request, response) => {
    if (request.url?.endsWith("/page.html")) return void response.writeHead(308, { location: "page" }).end();
    if (request.url?.endsWith(".wasm")) response.setHeader("content-type", "application/octet-stream");
    files(request, response);
  };
  site.answerWith(quirky);

  const binary = page.waitForResponse(/\.wasm$/);
  await visitOnce(page);
  expect((await binary).headers()["content-type"]).toBe("application/octet-stream");
  await page.goto("index.html#/conformances?sample=teaching-debug");
  await expect(heatmap(page)).toBeVisible();
});

test("after one visit, every sample and a dropped app open without the host", async ({ page, site }) => {
  await goOffline(page, site);
  await page.goto("./?from=slides");
  const samples = page.getByRole("navigation", { name: "Samples" }).getByRole("link");
  await samples.first().waitFor();
  for (const sample of await samples.all()) {
    await sample.click();
    await expect(heatmap(page).or(page.locator(".mechanisms, .run-bar"))).toBeVisible();
    await page.getByRole("link", { name: "Swiftscope" }).click();
  }
  await drop(page, fixture("formats/built/x86_64"));
  await opened(page, "x86_64");
  await expect(page.getByRole("img", { name: /scan of 15 conformances/ })).toBeVisible();
});

test("a tab that outlasts an update keeps its own build, and a new tab gets the new one", async ({
  page,
  context,
  site,
}) => {
  await visitOnce(page);
  const first = await buildOf(page);
  site.answerWith(filesOf(await nextBuild()));
  expect(await lookForUpdate(page)).toBe("activated");
  await expect(updateButton(page)).toBeVisible();
  site.answerWith(unreachable);

  const later = await context.newPage();
  await visitOnce(later);
  expect(await buildOf(later)).toBe(NEXT);
  expect(await startsNextBuildsWorker(later)).toBe(true);
  await later.close();

  expect(await startsNextBuildsWorker(page)).toBe(false);
  await openSample(page, "teaching-release");
  expect(await buildOf(page)).toBe(first);
  expect(await storedBuilds(page)).toEqual([first, NEXT]);

  await Promise.all([page.waitForEvent("load"), updateButton(page).click()]);
  await expect(heatmap(page)).toBeVisible();
  expect(await buildOf(page)).toBe(NEXT);
  await expect(updateButton(page)).toBeHidden();
  await expect.poll(() => storedBuilds(page)).toEqual([NEXT]);
});

test("an update that lacks a file leaves the stored build in charge", async ({ page, site }) => {
  await visitOnce(page);
  const first = await buildOf(page);
  const next = await nextBuild();
  await rm(join(next, NEXT, "swiftscope-worker_bg.wasm"));
  site.answerWith(filesOf(next));
  await lookForUpdate(page);

  await page.goto("./?again#/conformances?sample=teaching-debug");
  await expect(heatmap(page)).toBeVisible();
  expect(await buildOf(page)).toBe(first);
  await expect(updateButton(page)).toBeHidden();
});

test("an address that now serves something else is given back", async ({ page, site, expectedErrors }) => {
  expectedErrors.push(/404/);
  await visitOnce(page);
  site.answerWith((request, response) => {
    response.writeHead(request.url === "/" ? 200 : 404, { "content-type": "text/html" });
    response.end("<title>Another project</title>");
  });
  await expect(async () => {
    await page.goto("about:blank");
    await page.goto("./");
    expect(await page.title()).toBe("Another project");
  }).toPass();
});
