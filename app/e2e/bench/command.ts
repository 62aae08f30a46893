// The command beside its peers, and beside itself on a tenth of the input.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { corpus, root } from "../support/places";
import { large, row, sideBySide, swiftscope } from "./measure";

const darwinscope = join(root, "target/release/examples/darwinscope_walk");

export function command(): void {
  const swiftlint = corpus("swiftlint-macos");
  for (const [name, path] of [
    ["SwiftLint", swiftlint],
    ["the large app", large("60/large")],
  ] as const) {
    const [ours, peer] = sideBySide(7, [swiftscope, "conformances", "--json", path], [darwinscope, path]);
    row(`\`conformances\` of ${name}, beside darwinscope: time`, ours.ms, peer.ms, "ms", 0.33);
    row(`\`conformances\` of ${name}, beside darwinscope: memory`, ours.mb, peer.mb, "MB", 0.33);
  }
  const [report, objdump] = sideBySide(
    3,
    [swiftscope, "report", "--json", swiftlint],
    ["llvm-objdump", "-d", swiftlint],
  );
  row("`report` of SwiftLint, beside `llvm-objdump -d`", report.ms, objdump.ms, "ms", 0.25);
}

export function scale(): void {
  const budget = large("budget.toml");
  writeFileSync(budget, "max_conformances = 1000000\nmax_frame_bytes = 1000000\nmax_type_bytes = 1000000\n");
  const lists = [
    "conformances",
    "order-file",
    "types",
    "dispatch",
    "functions",
    "closures",
    "casts",
    "report",
  ];
  const commands: ((app: string) => string[])[] = [
    ...lists.map((name) => (app: string) => [name, app, "--json"]),
    (app) => ["diff", app, app],
    (app) => ["check", app, "--budget", budget],
  ];
  for (const of of commands) {
    const [whole, tenth] = sideBySide(
      3,
      [swiftscope, ...of(large("60/large"))],
      [swiftscope, ...of(large("6/large"))],
    );
    row(`\`${of("")[0]}\`, 60 copies beside 6: time`, whole.ms, tenth.ms, "ms", 12);
    row(`\`${of("")[0]}\`, 60 copies beside 6: memory`, whole.mb, tenth.mb, "MB", 12);
  }
}
