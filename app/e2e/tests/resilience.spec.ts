// Interruptions and failures, after each of which the page must still work.

import type { BrowserContext, Page, Worker } from "@playwright/test";
import { drop, expect, fixture, opened, openFiles, rows, settled, test, visit } from "../support";

const built = (name: string) => fixture(`formats/built/${name}`);

/** Keeps new workers from loading until the result is called, so that an opening lasts as long as needed. */
async function stallWorkers(context: BrowserContext): Promise<() => void> {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await context.route("**/swiftscope-worker_bg.wasm", async (route) => {
    await released;
    await route.continue();
  });
  return release;
}

/** The worker that holds the open app. Any later one is a spare. */
function appWorker(page: Page): Worker {
  const [worker] = page.workers();
  if (!worker) throw new Error("The page has no worker.");
  return worker;
}

test("a second drop during a load wins", async ({ page, context }) => {
  const release = await stallWorkers(context);
  await page.goto("./");
  await drop(page, built("x86_64"));
  await expect(page.locator(".loading-card")).toContainText("x86_64");
  await drop(page, built("client"));
  await expect(page.locator(".loading-card").last()).toContainText("client");
  release();
  await opened(page, "client");
});

test("a dSYM dropped during a load goes with that app, and a wrong file does not stop it", async ({
  page,
  context,
}) => {
  const release = await stallWorkers(context);
  await page.goto("./");
  await drop(page, built("arm64-stripped"));
  await expect(page.locator(".loading-card")).toContainText("arm64-stripped");
  await drop(page, built("arm64-chained.dSYM"));
  await expect(page.locator(".loading-card").last()).toContainText("dSYM");
  await drop(page, built("object.o"));
  release();
  await opened(page, "arm64-stripped");
  await page.getByText("1 attached").click();
  await expect(page.locator(".menu-panel")).toContainText("arm64-chained.dSYM");
});

test("a folder that is slow to list shows as a load, which a later drop replaces", async ({ page }) => {
  await page.goto("./");
  await page.evaluate(() => {
    const open = DataTransferItem.prototype.webkitGetAsEntry;
    DataTransferItem.prototype.webkitGetAsEntry = function (this: DataTransferItem) {
      const entry = open.call(this) as FileSystemDirectoryEntry;
      if (!entry.isDirectory) return entry;
      const reader = entry.createReader();
      const readEntries = (done: FileSystemEntriesCallback) =>
        addEventListener("go", () => reader.readEntries(done), { once: true });
      return Object.assign(entry, { createReader: () => ({ readEntries }) });
    };
  });
  await drop(page, fixture("dispatch/built/macho"));
  await expect(page.locator(".loading-card")).toContainText("Listing the folder");
  await drop(page, built("client"));
  await opened(page, "client");
  for (let batch = 0; batch < 3; batch++) {
    await page.evaluate(() => dispatchEvent(new Event("go")));
    await settled(page);
  }
  await opened(page, "client");
});

test("cancelling a load leaves the open app open", async ({ page, context }) => {
  await openFiles(page, built("x86_64"));
  const release = await stallWorkers(context);
  // The first of these uses up the spare worker, if that has loaded already.
  await drop(page, built("object.o"));
  await drop(page, built("client"));
  await page.locator(".loading-card", { hasText: "client" }).getByRole("button", { name: "Cancel" }).click();
  release();
  await opened(page, "x86_64");
  await visit(page, "Conformances");
  await expect(page.getByRole("heading", { name: "15 conformances" })).toBeVisible();
  await expect(rows(page).first()).toContainText("Formats");
});

test("a slow question shows progress, and can be cancelled and resumed", async ({ page }) => {
  await openFiles(page, built("x86_64"));
  await settled(page);
  // The worker brings on its next turn by a message to itself. Holding that back makes any work slow.
  const holdWorker = () =>
    appWorker(page).evaluate(() => {
      const send = MessagePort.prototype.postMessage;
      MessagePort.prototype.postMessage = function (this: MessagePort) {
        addEventListener("go", () => {
          MessagePort.prototype.postMessage = send;
          this.postMessage(null);
        });
      };
    });
  await holdWorker();
  await visit(page, "Conformances");
  const list = page.getByRole("region", { name: "Conformances" });
  await expect(list.getByRole("progressbar")).toBeVisible();
  await list.getByRole("button", { name: "Cancel" }).click();
  await appWorker(page).evaluate(() => dispatchEvent(new Event("go")));
  await expect(page.getByRole("img", { name: /Heatmap/ })).toBeVisible();
  await expect(rows(page)).toHaveCount(0);
  await list.getByRole("button", { name: "Resume" }).click();
  await expect(rows(page).first()).toContainText("Formats");

  await holdWorker();
  await visit(page, "Overview");
  await expect(page.getByText(/Looking/).first()).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).first().click();
  await expect(page.getByText(/Looking/)).toHaveCount(0);
});

test("a worker that dies is reported and replaced, names and all", async ({ page, expectedErrors }) => {
  expectedErrors.push(/out of memory/);
  await openFiles(page, built("arm64-stripped"));
  await drop(page, built("arm64-chained.dSYM"));
  await expect(page.locator(".notice")).toContainText("Names added");
  await settled(page);
  await appWorker(page).evaluate(() => {
    setTimeout(() => reportError(new RangeError("out of memory")), 50);
  });
  await expect(page.locator(".notice")).toContainText(/restarted.*out of memory/);
  await visit(page, "Conformances");
  await page.getByRole("button", { name: "Order file" }).click();
  await expect(page.locator(".facts")).toContainText("of 1515");
});

test("a worker that cannot load is reported, and the next drop works", async ({
  page,
  context,
  expectedErrors,
}) => {
  expectedErrors.push(/fetch|Failed to load/);
  await context.route("**/swiftscope-worker_bg.wasm", (route) => route.abort());
  await page.goto("./");
  await drop(page, built("x86_64"));
  await expect(page.locator(".notice")).toContainText("The analyzer could not be loaded");
  await context.unrouteAll();
  await drop(page, built("x86_64"));
  await opened(page, "x86_64");
});

test("twenty apps in a row leave one worker and a spare", async ({ page }) => {
  await page.goto("./");
  for (let turn = 0; turn < 20; turn++) {
    const name = turn % 2 ? "x86_64" : "client";
    await drop(page, built(name));
    await opened(page, name);
  }
  await expect(page.getByRole("img", { name: /scan of 15 conformances/ })).toBeVisible();
  await expect.poll(() => page.workers().length).toBeLessThanOrEqual(2);
});

test("all that the page loads lies in one folder named by its content", async ({ page, context, site }) => {
  const folders = new Set<string>();
  context.on("request", (request) => folders.add(request.url().slice(site.url.length).split("/")[0] ?? ""));
  await openFiles(page, built("x86_64"));
  expect([...folders]).toEqual(["", expect.stringMatching(/^assets-\d+$/)]);
});
