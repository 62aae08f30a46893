// The Launch view, and the order of a launch's code from a list of symbols to a checked relink.

import { readFile } from "node:fs/promises";
import { download, drop, expect, fixture, openFiles, test, visit } from "../support";

const ordering = (name: string) => fixture(`ordering/built/${name}`);

test("the images of a process are ranked together, with what runs before main", async ({ page }) => {
  await openFiles(page, [fixture("launch/built/program"), fixture("launch/built/chained.dylib")]);
  await page.getByRole("link", { name: "See the launch" }).click();

  const costs = page.getByRole("region", { name: "Largest costs" }).getByRole("listitem");
  await expect(costs.first()).toContainText(/Fixups.*chained.dylib.*3,040 pointers.*4 pages/);
  await expect(page.getByRole("region", { name: "Images" })).toContainText("Linked by program");
  const second = page.getByRole("row", { name: /second/ });
  await expect(second).toContainText("prepare, warm_up");
  await second.getByRole("link").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("second");
});

test("the code that a list names is drawn before and after, and Compare confirms the relink", async ({
  page,
}) => {
  const { before, after } = JSON.parse(await readFile(ordering("arm64.json"), "utf8"));
  await openFiles(page, ordering("arm64"));
  await visit(page, "Launch");
  await drop(page, ordering("arm64.order"));

  const code = page.getByRole("region", { name: "Code that ran" });
  await expect(code.getByRole("img")).toHaveAccessibleName(new RegExp(`lies on ${before.pages} pages`));
  await code.getByRole("button", { name: /^Ordered/ }).click();
  await expect(code.getByRole("img")).toHaveAccessibleName(new RegExp(`lies on ${after.pages} page`));

  await visit(page, "Compare");
  await drop(page, ordering("arm64-ordered"));
  await expect(page.getByRole("region", { name: "Code" })).toContainText("as predicted");
});

test("a profile ranks the casts, and its functions open the order file", async ({ page }) => {
  const sample = (name: string) => fixture(`../public/samples/depot/${name}`);
  await openFiles(page, sample("depot"));
  await drop(page, sample("perf-script.txt"));
  await expect(page.getByText("1 attached")).toBeVisible();
  await visit(page, "Launch");

  const costs = page.getByRole("region", { name: "Largest costs" }).getByRole("listitem");
  await expect(costs.first()).toContainText(/Cast.*Depot.swift:\d+.*samples/);
  await page.getByRole("link", { name: "Get the order file" }).click();
  const { text } = await download(page.getByRole("button", { name: "Download" }));
  expect(text).toMatch(/^main$[\s\S]*Mc$/m);
});
