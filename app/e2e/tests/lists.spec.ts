// Ranked lists: scrolling, keys, search, narrowing and export.

import { join } from "node:path";
import type { Page } from "@playwright/test";
import { download, expect, openFiles, openSample, root, rows, settled, test, visit } from "../support";

const selected = (page: Page) => page.getByRole("listbox").getByRole("option", { selected: true });

test("a long list holds only the rows in sight, and the keys reach every one", async ({ page }) => {
  await openSample(page, "large", "conformances", "o.list=all");
  await expect(page.locator(".tally")).toHaveText("8,231 conformances");
  expect(await rows(page).count()).toBeLessThan(40);

  const list = page.getByRole("listbox");
  for (const [key, position] of [
    ["ArrowDown", 1],
    ["ArrowDown", 2],
    ["End", 8231],
    ["ArrowUp", 8230],
    ["Home", 1],
  ] as const) {
    await list.press(key);
    await expect(selected(page)).toHaveAttribute("aria-posinset", String(position));
    await expect(selected(page)).toBeInViewport({ ratio: 0.9 });
  }
  await list.evaluate((element) => element.scrollTo(0, element.scrollHeight / 2));
  await expect(list.locator('[aria-posinset="4118"]')).toContainText(" · ");
  expect(await rows(page).count()).toBeLessThan(40);
});

test("an export holds every row that the search keeps", async ({ page }) => {
  await openSample(page, "large", "conformances", "o.list=all");
  await page.keyboard.press("/");
  await page.keyboard.type("checkout codingkey");
  await expect(page.getByRole("searchbox")).toHaveValue("checkout codingkey");
  await settled(page);
  const matched = Number((await page.locator(".tally").textContent())?.split(" of ")[0]);
  expect(matched).toBeGreaterThan(200);

  await page.getByText("Export", { exact: true }).click();
  const csv = await download(page.getByRole("button", { name: "As CSV" }));
  expect([csv.name, csv.text.trim().split("\n").length]).toEqual(["Bazaar-conformances.csv", matched + 1]);
  await page.getByText("Export", { exact: true }).click();
  const json = await download(page.getByRole("button", { name: "As JSON" }));
  expect(JSON.parse(json.text).rows).toHaveLength(matched);

  await page.getByRole("searchbox").fill("no such thing");
  await expect(page.getByText("No conformances match.")).toBeVisible();
});

test("the user's own modules narrow every view", async ({ page }) => {
  await openSample(page, "large", "conformances");
  await page.getByText("All modules").click();
  await page.getByRole("checkbox", { name: "Checkout" }).check();
  await page.keyboard.press("Escape");
  await expect(rows(page)).toHaveText([/Checkout/]);
  await visit(page, "Types");
  await expect(page.locator(".tally")).toContainText(" of ");
  for (const about of await page.locator(".row .about").allTextContents()) expect(about).toMatch(/^Checkout/);
});

for (const view of ["types", "dispatch", "functions", "casts", "closures"]) {
  test(`${view} opens on its top row, and Back undoes a choice`, async ({ page }) => {
    await openFiles(page, join(root, "public/samples/teaching-debug.zip"));
    await page.goto(`./#/${view}`);
    await settled(page);
    const title = page.getByRole("heading", { level: 1 });
    await expect(selected(page)).toHaveAttribute("aria-posinset", "1");
    const first = (await page.getByRole("article").textContent()) ?? "";
    await expect(title).toBeVisible();

    await rows(page).nth(1).click();
    await expect(page.getByRole("article")).not.toHaveText(first);
    await page.goBack();
    await expect(selected(page)).toHaveAttribute("aria-posinset", "1");
    await expect(page.getByRole("article")).toHaveText(first);
  });
}

test("ranking and filters change the top row, and are part of the link", async ({ page }) => {
  await openSample(page, "teaching-debug", "types");
  const bySize = await rows(page).allTextContents();
  await page.getByLabel("Rank by").selectOption({ index: 1 });
  await page.getByRole("group", { name: "Filters" }).getByRole("button").first().click();
  await expect(page.locator(".tally")).toContainText(" of ");
  const narrowed = await rows(page).allTextContents();
  expect(narrowed).not.toEqual(bySize);
  await page.reload();
  await expect(rows(page)).toHaveText(narrowed);
});

test("a byte map shows padding, opens fields in place, and links to their types", async ({ page }) => {
  await openSample(page, "teaching-debug", "types", "search=Cafe.Order");
  await rows(page)
    .filter({ has: page.getByTitle("Order", { exact: true }) })
    .click();
  const fields = page.locator(".byte-map").first().locator(".field");
  const ticket = fields.filter({ hasText: "Ticket" }).first();
  await expect(ticket).toBeVisible();
  const closed = await fields.count();
  await ticket.getByRole("button").click();
  expect(await fields.count()).toBeGreaterThan(closed);
  await expect(page.locator('.fields .fields .field[data-hue="padding"]').first()).toBeVisible();

  await ticket.getByRole("link").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Ticket");
  await page.getByRole("button", { name: "Full name" }).click();
  await expect(page.locator(".full-names")).toContainText("Cafe.Ticket");
});

test("a list ranks the app with its frameworks, and opens a row of either", async ({ page }) => {
  await openSample(page, "teaching-debug", "types", "search=Voucher");
  await rows(page).filter({ hasText: "Loyalty" }).first().click();
  await page.reload();
  await expect(selected(page)).toContainText("Loyalty");
  await expect(page.locator(".heading")).toContainText("struct in Loyalty");
});

test("a link to a far row scrolls to it", async ({ page }) => {
  await openSample(page, "teaching-debug", "functions");
  await page.getByRole("listbox").press("End");
  await expect(selected(page)).not.toHaveAttribute("aria-posinset", "1");
  const position = (await selected(page).getAttribute("aria-posinset")) ?? "";
  expect(Number(position)).toBeGreaterThan(300);
  await page.reload();
  await expect(selected(page)).toHaveAttribute("aria-posinset", position);
  await expect(selected(page)).toBeInViewport({ ratio: 0.9 });
});

test("a filter that the list lacks is an error that names those it has", async ({ page }) => {
  await openSample(page, "teaching-debug", "types", "filter=boxy");
  await expect(page.locator(".rows-frame")).toContainText("boxed, values, classes, unknown");
  await expect(rows(page)).toHaveCount(0);
});

test("protocols are counted within the chosen module", async ({ page }) => {
  await openSample(page, "large", "conformances", "o.list=protocols&filter=module:Checkout");
  const [name, count] = await Promise.all(
    [".name", ".figure"].map((part) => rows(page).first().locator(part).textContent()),
  );
  await rows(page).first().click();
  await page.getByRole("button", { name: "All", exact: true }).click();
  await expect(page.locator(".tally")).toContainText(`${count} of `);
  await expect(rows(page).first()).toContainText(`${name} · Checkout`);
});
