// Serves dist/ as the plainest of hosts would: under a sub-path, with no special headers.

import { existsSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import sirv from "sirv";
import { dist } from "./places";

const SUB_PATH = "/some/sub/path";

export interface Site {
  /** The page's address, ending in a slash. */
  url: string;
  /** Answers every request with this from now on; without it, with the folder's files again. */
  answerWith(host?: RequestListener): void;
  close(): void;
}

/** A host that has the files of this folder. */
export const filesOf = (folder: string): RequestListener => sirv(folder, { dev: true });

/** A host that cannot be reached. */
export const unreachable: RequestListener = (request) => request.socket.destroy();

export async function serve(folder = dist): Promise<Site> {
  if (!existsSync(folder)) throw new Error(`${folder} is missing. Run scripts/build.`);
  let answer = filesOf(folder);
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(`${SUB_PATH}/`)) return void response.writeHead(404).end();
    request.url = request.url.slice(SUB_PATH.length);
    answer(request, response);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${port}${SUB_PATH}/`,
    answerWith: (host = filesOf(folder)) => {
      answer = host;
    },
    close: () => server.close().closeAllConnections(),
  };
}
