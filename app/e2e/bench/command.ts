// The command beside its peers, beside the first release, and beside itself on a tenth of the input.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { corpus, root } from "../support/places";
import { type Cost, large, released, row, sideBySide, swiftscope } from "./measure";

const darwinscope = join(root, "target/release/examples/darwinscope_walk");

export function command(): void {
  const [swiftlint, app] = [corpus("swiftlint-macos"), large("60/large")];
  for (const [name, path] of [
    ["SwiftLint", swiftlint],
    ["the large app", app],
  ] as const) {
    const [ours, peer] = sideBySide(7, [swiftscope, "conformances", "--json", path], [darwinscope, path]);
    row(`\`conformances\` of ${name}, beside darwinscope: time`, ours.ms, peer.ms, "ms", 0.25);
    row(`\`conformances\` of ${name}, beside darwinscope: memory`, ours.mb, peer.mb, "MB", 0.25);
  }
  const [report, objdump] = sideBySide(
    3,
    [swiftscope, "report", "--json", swiftlint],
    ["llvm-objdump", "-d", swiftlint],
  );
  row("`report` of SwiftLint, beside `llvm-objdump -d`: CPU time", report.cpuMs, objdump.cpuMs, "ms", 0.2);
  for (const words of [
    ["report", app, "--json"],
    ["diff", app, app],
  ]) {
    const [now, then] = sideBySide(
      3,
      [swiftscope, ...words],
      [released("target/release/swiftscope"), ...words],
    );
    row(`\`${words[0]}\` of the large app, beside the first release`, now.ms, then.ms, "ms", 0.6);
  }
}

/** Our time is what a dSYM adds to `functions`. The peer is given the address of each of those functions. */
export function lines(): void {
  const [list, withoutDwarf] = [large("addresses.txt"), large("without-dwarf")];
  execFileSync("llvm-objcopy", ["--strip-debug", corpus("swiftlint-linux"), withoutDwarf]);
  for (const [name, app, dsym] of [
    ["expo-core", corpus("expo-core"), corpus("expo-core-dsym")],
    ["SwiftLint for Linux", withoutDwarf, corpus("swiftlint-linux")],
  ] as const) {
    const plain = [swiftscope, "functions", "--json", app];
    const lined = [...plain, "--symbols", dsym];
    const json = execFileSync(swiftscope, lined.slice(1), { maxBuffer: 1 << 29 }).toString();
    const rows: { address: number; source: unknown }[] = JSON.parse(json).images[0].functions;
    if (!rows.some((row) => row.source)) throw new Error("No function has a line.");
    writeFileSync(list, rows.map((row) => `0x${row.address.toString(16)}\n`).join(""));
    const [ours, without] = sideBySide(7, lined, plain);
    const [peer] = sideBySide(7, ["sh", "-c", 'llvm-symbolizer --obj="$0" <"$1"', dsym, list], ["true"]);
    const work = `Source lines of the ${rows.length.toLocaleString("en")} functions of ${name}`;
    row(`${work}, beside \`llvm-symbolizer\``, ours.ms - without.ms, peer.ms, "ms", 1);
  }
}

export function scale(): void {
  const [app, budget] = [large("60/large"), large("budget.toml")];
  writeFileSync(budget, "max_conformances = 1000000\nmax_frame_bytes = 1000000\nmax_type_bytes = 1000000\n");
  const lists = "conformances order-file types dispatch functions closures casts launch stack report";
  const commands: ((app: string) => string[])[] = [
    ...lists.split(" ").map((name) => (app: string) => [name, app, "--json"]),
    (app) => ["check", app, "--budget", budget],
  ];
  const costs = commands.map((of) => {
    const [whole, tenth] = sideBySide(1, [swiftscope, ...of(app)], [swiftscope, ...of(large("6/large"))]);
    console.error(`${of("")[0]}: ${whole.ms.toFixed(0)} ms, ${whole.mb.toFixed(0)} MB`);
    return { name: of("")[0], whole, tenth };
  });
  const worst = (figure: (whole: Cost, tenth: Cost) => number) =>
    costs.reduce((one, other) =>
      figure(other.whole, other.tenth) > figure(one.whole, one.tenth) ? other : one,
    );
  const largest = worst((whole) => whole.mb);
  const size = statSync(app).size / 1e6;
  row(
    `Peak memory of any command (\`${largest.name}\`), beside the large app`,
    largest.whole.mb,
    size,
    "MB",
    1.2,
  );
  const { name, whole, tenth } = worst((whole, tenth) => whole.ms / tenth.ms);
  row(`Ten times the code, for the worst command (\`${name}\`)`, whole.ms, tenth.ms, "ms", 12);

  const [many, few] = sideBySide(
    5,
    [swiftscope, "conformances", "--json", namesakes(5000)],
    [swiftscope, "conformances", "--json", namesakes(500)],
  );
  row("Ten times the images, all of one name: `conformances`", many.ms, few.ms, "ms", 12);
}

/** A folder of that many libraries, which differ only in their UUIDs. */
export function namesakes(count: number): string {
  const folder = large(`namesakes-${count}`);
  const library = readFileSync(join(root, "fixtures/code/built/helpers-O-stripped"));
  const LC_UUID = Buffer.from([0x1b, 0, 0, 0, 24, 0, 0, 0]);
  rmSync(folder, { recursive: true, force: true });
  for (let copy = 0; copy < count; copy++) {
    library.writeUInt32LE(copy, library.indexOf(LC_UUID) + LC_UUID.length);
    mkdirSync(join(folder, `${copy}`), { recursive: true });
    writeFileSync(join(folder, `${copy}/Kit`), library);
  }
  return folder;
}
