// Each format is decoded by something that is not the app: ffmpeg, unzip, or a blank page of the browser's.

import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { download, expect, openSample, settled, test } from "../support";

/** A stop of four steps with source, which is about as short as a film gets. */
const STOP = "./#/tour?item=calls&scene=static&step=2";
const SMALL = { width: 192, height: 108 };

/** Saves an export among the test's results, where it can be looked at. */
async function save(page: Page, item: string) {
  await page.locator(".stage-tools summary").click();
  const saved = await download(page.getByRole("button", { name: item }));
  const path = test.info().outputPath(saved.name);
  await writeFile(path, saved.bytes);
  return { ...saved, path };
}

async function openStop(page: Page): Promise<number> {
  await page.goto(STOP);
  await expect(page.locator(".stage-nodes text").first()).toBeVisible();
  await settled(page);
  return Number(await page.getByRole("slider").getAttribute("max")) + 1;
}

function probe(path: string): { codec_name: string; width: number; height: number; duration: string } {
  const report = execFileSync("ffprobe", ["-v", "error", "-show_streams", "-of", "json", path]);
  return JSON.parse(report.toString()).streams[0];
}

/** Every frame of a picture or a film, small and grey. A damaged one is an error. */
function frames(path: string): Buffer[] {
  const scale = `scale=${SMALL.width}:${SMALL.height}:flags=area,format=gray,setpts=N/TB`;
  const output = ["-vf", scale, "-fps_mode", "passthrough", "-f", "rawvideo", "-"];
  const all = execFileSync("ffmpeg", ["-v", "error", "-xerror", "-i", path, ...output], { maxBuffer: 1e8 });
  const size = SMALL.width * SMALL.height;
  return Array.from({ length: all.length / size }, (_, at) => all.subarray(at * size, (at + 1) * size));
}

/** How many pixels of two frames differ plainly. */
function difference(one: Buffer, other: Buffer): number {
  return one.filter((grey, at) => Math.abs(grey - (other[at] ?? 0)) > 32).length;
}

/** The paths of a zip's files, once they are unpacked. */
function unpack(zip: string): string[] {
  const folder = `${zip}.files`;
  execFileSync("unzip", ["-q", zip, "-d", folder]);
  const names = execFileSync("unzip", ["-Z1", zip]).toString().trim().split("\n");
  return names.map((name) => `${folder}/${name}`);
}

test("a step is saved with its source, and with the caption or without", async ({ page, context }) => {
  await openStop(page);
  const svg = await save(page, "This step as SVG");
  expect(svg.name).toMatch(/-2\.svg$/);
  const drawn = await (await context.newPage()).evaluate(async (text) => {
    const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    return [root.tagName, root.getAttribute("width"), root.textContent].join(" ");
  }, svg.text);
  expect(drawn).toMatch(/^svg 1920 .*drink\.addShot\(\).*The compiler knows/);

  await page.locator(".stage-tools summary").click();
  await page.getByLabel("Caption", { exact: true }).uncheck();
  await page.getByLabel("Dark", { exact: true }).check();
  const bare = await download(page.getByRole("button", { name: "This step as SVG" }));
  expect(bare.text).not.toContain("The compiler knows");

  const { path } = await save(page, "This step as PNG");
  expect(probe(path)).toMatchObject({ codec_name: "png", width: 3840, height: 2160 });
  const greys = [...(frames(path)[0] ?? [])];
  expect(greys[0]).toBeLessThan(40);
  expect(Math.max(...greys)).toBeGreaterThan(128);
});

test("the scene of a view is saved with the source that is at hand", async ({ page }) => {
  await openSample(page, "teaching-debug", "functions", "search=Sales.swift:22&scene=frame");
  await expect(page.locator(".running-line")).toBeVisible();
  const { text } = await save(page, "This step as SVG");
  expect(text.replace(/<.*?>/g, "")).toContain("func growth(_ cents: Int)");
});

test("a zip has every step as SVG", async ({ page }) => {
  const steps = await openStop(page);
  const { path, text } = await save(page, "Every step as SVG");
  expect(unpack(path)).toHaveLength(steps);
  expect(new Set(text.match(/<svg.*?<\/svg>/g)).size).toBe(steps);
});

for (const [item, codec] of [
  ["(MP4)", "h264"],
  ["(GIF)", "gif"],
] as const) {
  test(`a film ${item} rests on each step's PNG in turn, and moves between them`, async ({ page }) => {
    const steps = await openStop(page);
    const stills = unpack((await save(page, "Every step as PNG")).path).flatMap(frames);
    expect(stills).toHaveLength(steps);
    const { path } = await save(page, item);
    expect(probe(path)).toMatchObject({ codec_name: codec, width: 1920, height: 1080 });
    expect(Number(probe(path).duration)).toBeGreaterThan(1.5 * steps);

    const shown = frames(path).map((frame) => stills.findIndex((still) => difference(frame, still) < 10));
    expect([...new Set(shown.filter((step) => step >= 0))]).toEqual([...stills.keys()]);
    expect(shown.filter((step) => step < 0).length).toBeGreaterThan(4 * (steps - 1));
  });
}

test("a browser that cannot encode H.264 says so", async ({ page }) => {
  await page.addInitScript(() => {
    VideoEncoder.isConfigSupported = async () => ({ supported: false });
  });
  await openStop(page);
  await page.locator(".stage-tools summary").click();
  await page.getByRole("button", { name: "(MP4)" }).click();
  await expect(page.locator(".notice")).toContainText("cannot encode H.264. Save a GIF");
});

test("one small HTML file steps with no network", async ({ page, context }) => {
  await openSample(page, "teaching-debug", "types", "search=Order&scene=copy");
  const last = await page.getByRole("slider").getAttribute("max");
  const { bytes, text } = await save(page, "Web page");
  expect(bytes.length).toBeLessThan(300_000);

  const blog = await context.newPage();
  await context.setOffline(true);
  await blog.setContent(text);
  await expect(blog.getByRole("img")).toContainText("owns");
  for (let step = 0; step < Number(last); step++) await blog.getByRole("button", { name: "Next" }).click();
  await expect(blog.getByRole("img")).toContainText("destroys the value");
  await blog.keyboard.press("ArrowLeft");
  await expect(blog.getByRole("img")).toContainText("hands ownership");
});

test("a title, a name, source and output that look like markup stay text", async ({ page, context }) => {
  const markup = (where: string) => `</svg></title><b>${where}&amp;`;
  const plain = { margin: "", bytes: 8, hue: "value", known: "read", emphasis: "normal" };
  const cell = { ...plain, id: "cell", label: markup("name"), value: "" };
  const block = { id: "block", region: "heap", title: "", note: "", known: "read", emphasis: "normal" };
  const step = { key: "", caption: markup("caption"), output: markup("out"), arrows: [], transfers: [] };
  const scene = {
    title: "",
    controls: [],
    regions: [{ id: "heap", kind: "heap", title: "Heap", column: 0 }],
    steps: [{ ...step, counters: [], blocks: [{ ...block, cells: [cell] }] }],
  };
  const slide = { title: markup("title"), scene, source: { name: "", text: markup("source") }, lines: [0] };
  const order = JSON.stringify({ format: "swiftscope-running-order", version: 1, slides: [slide] });
  await page.goto("./#/tour?item=mine");
  const file = { name: "talk.json", mimeType: "application/json", buffer: Buffer.from(order) };
  await page.getByLabel("Open a running order").setInputFiles(file);

  for (const item of ["Web page", "This step as SVG"]) {
    const blog = await context.newPage();
    await blog.setContent((await save(page, item)).text);
    for (const where of ["title", "name", "source", "out", "caption"])
      await expect(blog.locator("svg")).toContainText(markup(where));
    await expect(blog.locator("b")).toHaveCount(0);
  }
});

test("a long export shows its progress and can be cancelled", async ({ page }) => {
  await openSample(page, "teaching-debug", "functions", "search=prepare(_:cents:)");
  const downloads: unknown[] = [];
  page.on("download", (saved) => downloads.push(saved));
  await page.locator(".stage-tools summary").click();
  await page.getByRole("button", { name: "(GIF)" }).click();
  await expect(page.getByRole("progressbar", { name: /Making .*gif/ })).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).click();
  await settled(page);
  expect((await save(page, "This step as SVG")).name).toMatch(/svg$/);
  expect(downloads).toHaveLength(1);
});
