// Opening apps as people have them, and what happens when that fails.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { corpus, download, drop, expect, fixture, opened, openFiles, root, test, visit } from "../support";

const built = (name: string) => fixture(`formats/built/${name}`);

/** The names that `llvm-nm` gives the descriptors of `arm64-chained`. */
async function descriptorNames(): Promise<string[]> {
  const lines = (await readFile(built("arm64-chained.descriptors.tsv"), "utf8")).trim().split("\n");
  return lines.map((line) => line.split("\t")[1] ?? "").sort();
}

test("the landing page paints with neither WebAssembly file", async ({ page, context }) => {
  await context.route("**/*.wasm", () => {});
  await page.goto("./", { waitUntil: "domcontentloaded" });
  await expect(page.getByRole("heading", { name: "See how your Swift app runs." })).toBeVisible();
});

test("one click opens a sample, which says that it is generated", async ({ page }) => {
  await page.goto("./");
  await expect(page.getByText("Files never leave this computer")).toBeVisible();
  await page.getByRole("link", { name: /Large app.*generated.*C constants/ }).click();
  for (const view of ["Overview", "Conformances", "Types"]) {
    await visit(page, view);
    await expect(page.getByText(/generated, and C constants were put between its objects/)).toBeVisible();
  }
});

test("an .ipa opens from the file picker, with each image and the total", async ({ page }) => {
  await page.goto("./");
  await page.getByLabel("Choose files…").setInputFiles(join(root, "public/samples/large.ipa"));
  await opened(page, "large.ipa");
  const counts = page.locator("tbody tr > :last-child");
  await expect(page.getByRole("rowheader")).toHaveText(["Bazaar", "DesignKit", "Total"]);
  const total = (await counts.allTextContents()).reduce(
    (sum, text) => sum + Number(text.replace(",", "")),
    0,
  );
  await expect(page.locator("tfoot td").last()).toHaveText(total.toLocaleString("en-US"));

  await page.getByLabel("Image").selectOption("DesignKit");
  await visit(page, "Conformances");
  await expect(page.getByText("in DesignKit")).toBeVisible();
});

test("a folder opens by drop and by picker, with its frameworks and plug-in", async ({ page }) => {
  const folder = corpus("detox-runner-app");
  await openFiles(page, folder);
  await opened(page, "DetoxXCUITestRunner-Runner.app");
  await page.getByRole("button", { name: "Show all 11 images" }).click();
  await expect(page.getByRole("rowheader", { name: "DetoxXCUITestRunner", exact: true })).toBeVisible();
  const images = await page.getByRole("rowheader").allTextContents();

  await page.goto("./");
  await page.getByLabel("Choose a folder…").setInputFiles(folder);
  await page.getByRole("button", { name: "Show all 11 images" }).click();
  await expect(page.getByRole("rowheader")).toHaveText(images);
});

test("another slice of a universal binary opens, and Back returns to the first", async ({ page }) => {
  await openFiles(page, built("universal"));
  await page.getByLabel("Architecture").selectOption("x86_64");
  await expect(page.locator(".heading")).toContainText("x86_64");
  await page.goBack();
  await expect(page.locator(".heading")).toContainText("arm64");
});

for (const names of ["arm64-chained.dSYM", "arm64-chained.map", "arm64-chained"]) {
  test(`${names} dropped after a stripped build gives it an order file`, async ({ page }) => {
    await openFiles(page, built("arm64-stripped"));
    await visit(page, "Conformances");
    await expect(page.getByRole("img", { name: /Heatmap/ })).toBeVisible();
    await page.getByRole("button", { name: "Order file" }).click();
    await expect(page.getByRole("article")).toContainText("dSYM");

    await drop(page, built(names));
    await expect(page.getByRole("alert").filter({ hasText: "Names added" })).toBeVisible();
    await opened(page, "arm64-stripped");
    await expect(page.locator(".facts")).toContainText("of 1515");
    const { text } = await download(page.getByRole("button", { name: "Download" }));
    expect(text.match(/^_.*Mc$/gm)?.sort()).toEqual(await descriptorNames());
  });
}

test("each kind of bad input gets its own message, and the open app stays", async ({ page }, testInfo) => {
  await mkdir(testInfo.outputPath("nothing"), { recursive: true });
  const made = async (name: string, bytes: Buffer | string) => {
    await writeFile(testInfo.outputPath(name), bytes);
    return testInfo.outputPath(name);
  };
  const binary = await readFile(built("arm64-chained"));
  const ipa = await readFile(join(root, "public/samples/large.ipa"));
  const cases: [string, RegExp][] = [
    [built("archive.a"), /static archive.*Drop/],
    [built("object.o"), /object file.*Drop/],
    [corpus("wallpaper-swift4"), /Swift 4.*Drop/],
    [built("arm64-chained.dSYM"), /does not match.*Drop/],
    [
      await made("old", Buffer.concat([Buffer.from("cefaedfe0c000000", "hex"), binary.subarray(8)])),
      /32-bit/,
    ],
    [await made("short", binary.subarray(0, 9000)), /truncated/],
    [await made("short.ipa", ipa.subarray(0, 90_000)), /truncated or damaged zip/],
    [await made("void", ""), /empty/],
    [await made("<b>notes.txt", "Remember the milk.\n"), /<b>notes.txt .*not a binary/],
    [testInfo.outputPath("nothing"), /folder is empty/],
  ];

  await page.goto("./");
  await drop(page, built("arm64-chained.dSYM"));
  await expect(page.locator(".notice")).toContainText("Drop it with or after the app");
  await drop(page, built("x86_64"));
  await opened(page, "x86_64");
  for (const [path, message] of cases) {
    await drop(page, path);
    await expect(page.locator(".notice")).toContainText(message);
    await opened(page, "x86_64");
  }
  await visit(page, "Conformances");
  await expect(page.getByRole("img", { name: /Heatmap/ })).toBeVisible();
});

test("a file that cannot be used is listed beside those that opened", async ({ page }) => {
  await openFiles(page, [built("x86_64"), built("archive.a")]);
  await page.getByText("1 problem").click();
  await expect(page.locator(".menu-panel")).toContainText("archive.a is a static archive");
});

test("a binary without Swift opens, with no conformances", async ({ page }) => {
  await openFiles(page, built("objc-only"));
  await visit(page, "Conformances");
  await expect(page.getByRole("heading", { name: "0 conformances" })).toBeVisible();
  await expect(page.getByText("This image holds no Swift")).toBeVisible();
});
