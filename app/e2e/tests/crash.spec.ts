// A crash report, dropped on its app.

import { writeFile } from "node:fs/promises";
import { drop, expect, fixture, openFiles, test, visit } from "../support";

const UUID = "4C4C440A-5555-3144-A133-557AC004A860";
const OTHER_UUID = "11111111-2222-3333-4444-555555555555";

/** In `code/built/arm64-O`, `large()` and `viaClosure(_:)` call each other 88 times. The report shows four. */
function overflow(uuid: string): string {
  const [large, small, outer] = [3748, 5188, 5752].map((imageOffset) => ({ imageIndex: 1, imageOffset }));
  const system = { imageIndex: 0, imageOffset: 64, symbol: "___chkstk_darwin" };
  const body = {
    exception: { type: "EXC_BAD_ACCESS", subtype: "KERN_PROTECTION_FAILURE at 0x000000016fd03ff0" },
    vmRegionInfo: [
      "--->  STACK GUARD   16fd00000-16fd04000 [   16K] ---/rwx SM=NUL  stack guard for thread 0",
      "      Stack         16fd04000-16fd8c000 [  544K] rw-/rwx SM=PRV  thread 0",
    ].join("\n"),
    faultingThread: 0,
    threads: [
      {
        frames: [system, large, small, large, small, large, small, large, small, outer],
        originalLength: 178,
        recursionInfoArray: [{ hottestElided: 6, coldestElided: 173, depth: 88, keyFrame: large }],
      },
    ],
    usedImages: [
      { name: "libsystem_pthread.dylib", path: "/usr/lib/system/libsystem_pthread.dylib" },
      { name: "arm64-O", uuid },
    ],
  };
  return `{"bug_type":"309"}\n${JSON.stringify(body)}`;
}

test("a crash report shows its folded recursion, and one of another build is refused", async ({
  page,
}, info) => {
  const [own, other] = [info.outputPath("own.ips"), info.outputPath("other.ips")];
  await writeFile(own, overflow(UUID));
  await writeFile(other, overflow(OTHER_UUID));
  await openFiles(page, [fixture("code/built/arm64-O")]);
  await visit(page, "Functions");
  await drop(page, own);

  const crash = page.getByRole("region", { name: "Crash report" });
  await expect(crash).toContainText("The stack of 544 KiB ran out in ___chkstk_darwin");
  await expect(crash.locator(".run")).toHaveText([
    /___chkstk_darwin.*unknown/,
    /large\(\).*6,176 B.*viaClosure.*32 B.*× 88.*168 frames restored/,
    /177.*toImported/,
  ]);

  await drop(page, other);
  await expect(page.locator(".notice.failure")).toContainText(new RegExp(`${OTHER_UUID}.*${UUID}`));
  await expect(crash).toContainText("own.ips");

  await crash.getByRole("link", { name: "large()" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("large()");
  await visit(page, "Overview");
  await expect(crash).toBeVisible();
  await page.getByText("1 attached").click();
  await page.getByRole("button", { name: "Remove own.ips" }).click();
  await expect(crash).toBeHidden();
});
