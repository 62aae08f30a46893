// Each format is decoded by the browser, in a blank page that is not the app's.

import type { Page } from "@playwright/test";
import { download, expect, openSample, settled, test } from "../support";

const STOP = "./#/tour?item=calls&scene=static&step=2";

async function save(page: Page, item: string): ReturnType<typeof download> {
  await page.locator(".stage-tools summary").click();
  return download(page.getByRole("button", { name: item }));
}

async function openStop(page: Page): Promise<number> {
  await page.goto(STOP);
  await expect(page.locator(".stage-nodes text").first()).toBeVisible();
  await settled(page);
  return Number(await page.getByRole("slider").getAttribute("max")) + 1;
}

test("a step is saved with its source, and with the caption or without", async ({ page }) => {
  await openStop(page);
  const svg = await save(page, "This step as SVG");
  expect(svg.name).toMatch(/-2\.svg$/);
  for (const part of ['width="1920" height="1080"', ">addShot<", "The compiler knows"])
    expect(svg.text).toContain(part);

  await page.locator(".stage-tools summary").click();
  await page.getByLabel("Caption", { exact: true }).uncheck();
  await page.getByLabel("Dark", { exact: true }).check();
  const bare = await download(page.getByRole("button", { name: "This step as SVG" }));
  expect(bare.text).not.toContain("The compiler knows");
  expect(bare.text).toContain('height="100%" fill="#141416"');

  const { bytes } = await save(page, "This step as PNG");
  expect([bytes.toString("latin1", 1, 4), bytes.readUInt32BE(16), bytes.readUInt32BE(20)]).toEqual([
    "PNG",
    3840,
    2160,
  ]);
});

test("a zip has every step", async ({ page }) => {
  const steps = await openStop(page);
  const { text } = await save(page, "Every step as SVG");
  expect(new Set(text.match(/\d{3}-[\w-]+\.svg/g)).size).toBe(steps);
  expect(new Set(text.match(/<svg.*?<\/svg>/g)).size).toBe(steps);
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

test("a GIF has frames between its steps", async ({ page }) => {
  const steps = await openStop(page);
  const { bytes } = await save(page, "(GIF)");
  const film = await page.evaluate(async (base64) => {
    const data = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const decoder = new ImageDecoder({ data, type: "image/gif" });
    await decoder.tracks.ready;
    const frames = decoder.tracks.selectedTrack?.frameCount ?? 0;
    const { image } = await decoder.decode({ frameIndex: frames - 1 });
    return { frames, size: [image.displayWidth, image.displayHeight] };
  }, bytes.toString("base64"));
  expect(film.size).toEqual([1920, 1080]);
  expect(film.frames).toBeGreaterThan(10 * (steps - 1));
});

test("an MP4 plays at 1080p, and ends on another picture than it begins with", async ({ page, context }) => {
  const steps = await openStop(page);
  const hasEncoder = await page.evaluate(
    async () =>
      (await VideoEncoder.isConfigSupported({ codec: "avc1.420028", width: 1920, height: 1080 })).supported,
  );
  if (!hasEncoder) {
    await page.locator(".stage-tools summary").click();
    await page.getByRole("button", { name: "(MP4)" }).click();
    return expect(page.locator(".notice")).toContainText("cannot encode H.264. Save a GIF");
  }
  const { bytes } = await save(page, "(MP4)");
  const player = await context.newPage();
  const film = await player.evaluate(async (base64) => {
    const video = Object.assign(document.createElement("video"), { src: `data:video/mp4;base64,${base64}` });
    const event = (name: string) =>
      new Promise((resolve) => video.addEventListener(name, resolve, { once: true }));
    await event("loadeddata");
    const pictures = [];
    for (const time of [0.1, video.duration - 0.1]) {
      video.currentTime = time;
      await event("seeked");
      const canvas = document.createElement("canvas");
      canvas.getContext("2d")?.drawImage(video, 0, 0, canvas.width, canvas.height);
      pictures.push(canvas.toDataURL());
    }
    return { size: [video.videoWidth, video.videoHeight], seconds: video.duration, pictures };
  }, bytes.toString("base64"));
  expect(film.size).toEqual([1920, 1080]);
  expect(film.seconds).toBeGreaterThan(1.5 * steps);
  expect(film.pictures[0]).not.toBe(film.pictures[1]);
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
