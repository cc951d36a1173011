// A host that fires whichever hooks a test names, and a `keep` that notes how it was run.

import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import plugin from "../../openclaw-plugin/index.js";

const SCRATCH = tmpdir();

/** `script` is the shell code with which keep answers. It is installed where PATH does not look. */
export function standIn(test, { script = 'echo "<keep-memory>tea</keep-memory>"', ...api } = {}) {
  const home = mkdtempSync(join(SCRATCH, "keep-plugin-"));
  test.after(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, { HOME: home, PATH: join(home, "empty") });
  const calls = join(home, "calls");
  mkdirSync(join(home, ".local/bin"), { recursive: true });
  const note = `input=$(/bin/cat); printf '%s\\t%s\\n' "$*" "$input" >> '${calls}'`;
  writeFileSync(join(home, ".local/bin/keep"), `#!/bin/sh\n${note}\n${script}\n`, { mode: 0o700 });

  const host = {
    state: join(home, ".openclaw/keep-plugin"),
    warnings: [],
    /** Each run of keep so far. */
    calls: () =>
      (existsSync(calls) ? readFileSync(calls, "utf8").trim().split("\n") : []).map((line) => {
        const [command, input] = line.split("\t");
        return { command, input: JSON.parse(input) };
      }),
    /** What the handlers of a hook returned. */
    async fire(name, event, context) {
      const results = [];
      for (const [hook, handler] of host.handlers) {
        if (hook === name) results.push(await handler(event, context));
      }
      return results.filter(Boolean);
    },
    load() {
      Object.assign(host, { handlers: [], tools: {} });
      plugin.register({
        logger: { warn: (message) => host.warnings.push(message) },
        on: (name, handler) => host.handlers.push([name, handler]),
        registerTool: (factory, { name }) => Object.assign(host.tools, { [name]: factory }),
        ...api,
      });
    },
  };
  host.load();
  return host;
}

let sessions = 0;

export function newSession(more = {}) {
  sessions += 1;
  return { agentId: "main", sessionKey: `agent:main:s${sessions}`, workspaceDir: "/w", ...more };
}
