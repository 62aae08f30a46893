// From the Overview to the line of a cause, and on to the build that fixes it.

import type { Page } from "@playwright/test";
import { drop, expect, fixture, openFiles, test, visit } from "../support";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const costRow = (page: Page, cost: string) => region(page, "Costs").locator(".cost-row", { hasText: cost });
const build = (name: string) => [fixture(`fix/built/${name}`), fixture(`fix/built/${name}.dSYM`)];

test.beforeEach(async ({ page }) => {
  await openFiles(page, [...build("slow"), fixture("fix/Fix.swift")]);
});

test("one click leads to the lines of an overflow", async ({ page }) => {
  await region(page, "Findings").getByRole("link", { name: "descend(_:)" }).first().click();
  await expect(costRow(page, "recursion")).toContainText("relay(turns)");
  await expect(costRow(page, "of stack: result of turned")).toContainText("turned(turned(page))");
});

test("one click leads to the lines of a slow loop, and another to its call", async ({ page }) => {
  await region(page, "Findings").getByRole("link", { name: "postage(_:)" }).click();
  await expect(costRow(page, "box by item(_:) in a loop")).toContainText("let next = item(size)");
  await costRow(page, "next.price()").getByRole("link", { name: "witness call of Priced in a loop" }).click();
  await expect(region(page, "A witness call through an existential")).toBeVisible();
  await expect(region(page, "Scenes")).toContainText("sum &+= next.price()");
});

test("the fixed build compares as fixed", async ({ page }) => {
  await visit(page, "Compare");
  await drop(page, build("fixed"), region(page, "Open another build"));
  const row = (kind: string, name: string) => region(page, kind).getByRole("row").filter({ hasText: name });
  await expect(row("Costly sites in loops", "postage").getByRole("cell").nth(1)).toHaveText("–");
  await expect(row("Recursion, by the turn", "descend").locator(".difference")).not.toHaveClass(/more/);
});
