// A real profile, laid over its app.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { drop, expect, fixture, openFiles, openSample, root, rows, settled, test, visit } from "../support";

const recording = join(root, "public/samples/depot/perf-script.txt");

test("the sample leads from its costliest mechanism to the line and the scene", async ({ page }) => {
  await openSample(page, "depot", "profile");
  const picture = page.getByRole("figure", { name: "Samples by mechanism and line" });
  await expect(picture.getByRole("heading")).toHaveText(
    /^Depot\.swift:41 boxes a 32-byte Truck in any Vehicle: \d+% of samples$/,
  );
  await expect(page.getByRole("region", { name: "Casts" })).toContainText("fleet[index] as? Bicycle");

  await picture.getByRole("link", { name: /^Line/ }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("park(_:in:)");
  await expect(page.locator(".cost-row", { hasText: "planted: boxing" })).toContainText(/\d+%.*box/);
  await expect(rows(page).first()).toContainText("main");
  await page.goBack();
  await picture.getByRole("link", { name: /^Show me/ }).click();
  await expect(page.locator(".scenes")).toContainText("Truck");

  await visit(page, "Overview");
  await settled(page);
  const findings = page.getByRole("region", { name: "Findings" });
  await expect(findings.getByRole("heading", { level: 3 }).first()).toContainText("boxes a 32-byte Truck");
  await expect(findings).not.toContainText("does not say what is hot");
});

test("a dropped profile is narrowed in time, survives a refusal and new names, and is removed", async ({
  page,
}, info) => {
  const [stripped, other, trace] = [
    info.outputPath("depot"),
    info.outputPath("other.txt"),
    info.outputPath("Run.trace"),
  ];
  await writeFile(stripped, await readFile(fixture("profile/built/depot-stripped")));
  await writeFile(other, (await readFile(recording, "utf8")).replaceAll("built/depot", "built/garage"));
  await mkdir(trace);
  await writeFile(join(trace, "form.template"), "?");

  await openFiles(page, [stripped, recording]);
  const [profile, lead] = [page.getByRole("article", { name: "Profile" }), page.locator(".mechanisms h2")];
  await expect(lead).toContainText("function at 0x");
  // Without a build ID, a dropped ELF is another app.
  await visit(page, "Conformances");
  await page.getByRole("button", { name: "Order file", exact: true }).click();
  await page
    .getByLabel("Choose an unstripped build or debug file…")
    .setInputFiles(fixture("profile/built/depot"));
  await expect(page.getByText("Names added")).toBeVisible();
  await visit(page, "Profile");
  await expect(lead).toContainText("Depot.swift:41");

  await drop(page, other);
  await expect(page.locator(".notice.failure")).toContainText("it has frames in garage, and none in depot");
  await drop(page, trace);
  await expect(page.locator(".notice.failure")).toContainText("xctrace export --input 'Run.trace'");
  await expect(lead).toContainText("Depot.swift:41");

  const bars = await page.locator(".over-time").boundingBox();
  if (!bars) throw new Error("The timeline is not shown.");
  await page.mouse.move(bars.x + bars.width * 0.5, bars.y + 10);
  await page.mouse.down();
  await page.mouse.move(bars.x + bars.width - 1, bars.y + 10);
  await page.mouse.up();
  await expect(profile).toContainText(/\d+ of [\d,]+ samples/);
  await expect(lead).not.toContainText("boxes");
  await page.getByRole("button", { name: "All the time" }).click();
  await expect(lead).toContainText("boxes");

  await page.getByText("2 attached").click();
  await page.getByRole("button", { name: "Remove perf-script.txt" }).click();
  await expect(profile).toContainText("Drop a profile of this build");
  await visit(page, "Functions");
  await expect(page.getByRole("main")).not.toContainText("Samples");
});
