// Runs the `keep` command, and leaves a trace of how it went for `keep doctor`.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @import { Api } from "./host.d.ts" */
/** @import { Run } from "./turns.js" */
/** @typedef {{ ok: boolean, output: string, problem: string }} Result */

/** The deadline of a hook that no reply waits for. The host abandons those after 30 s. */
export const BACKGROUND_MS = 25_000;
const LONGEST_TEXT = 200_000;

export class Keep {
  /** @param {Api} api */
  constructor(api) {
    this.api = api;
    // Today's host runs a temporary copy of this file, and names the real folder.
    this.root = api.rootDir ?? dirname(fileURLToPath(import.meta.url));
    /** @type {{ command?: string[], store?: string }} */
    const installed = existsSync(join(this.root, "installed.json"))
      ? this.read("installed.json")
      : {};
    const { command, store } = api.pluginConfig ?? {};
    const recorded = installed.command && existsSync(installed.command[0]) && installed.command;
    this.command = command ? [expand(command)] : recorded || ["keep"];
    this.store = process.env.KEEP_STORE_PATH || store || installed.store;
  }

  /** @param {string} name A JSON file of the plugin's. */
  read(name) {
    return JSON.parse(readFileSync(join(this.root, name), "utf8"));
  }

  /**
   * Never rejects, and never outlasts the deadline.
   * @param {string[]} args
   * @param {unknown} input Goes to stdin as JSON, so that no user text is ever an argument.
   * @param {number} deadlineMs
   * @returns {Promise<Result>}
   */
  run(args, input, deadlineMs) {
    const [program, ...first] = this.command;
    return new Promise((resolve) => {
      const child = spawn(program, [...first, ...args], { env: this.env() });
      let [output, errors] = ["", ""];
      /** @param {boolean} ok @param {string} problem */
      const finish = (ok, problem) => {
        clearTimeout(timer);
        resolve({
          ok,
          output: ok ? output.trim() : "",
          problem: problem
            .trim()
            .replace(/^keep: /, "")
            .slice(-1000),
        });
      };
      const timer = setTimeout(() => {
        finish(false, `No answer within ${deadlineMs} ms. Run \`keep doctor\`.`);
        child.kill("SIGKILL");
        for (const stream of child.stdio) stream?.destroy();
      }, deadlineMs);
      child.on("error", (error) => finish(false, cannotRun(program, error)));
      child.on("close", (code, signal) =>
        finish(code === 0, errors || (code === 0 ? "" : `keep exited with ${code ?? signal}.`)),
      );
      child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
      child.stderr.setEncoding("utf8").on("data", (text) => (errors += text));
      child.stdin.on("error", () => {}); // a keep that exits unread says why by its exit code
      child.stdin.end(JSON.stringify(input ?? null, withoutBulk));
    }).catch((error) => ({ ok: false, output: "", problem: cannotRun(program, error) }));
  }

  /**
   * `run` for a hook, which has nobody to answer to: a problem is logged and recorded.
   * @param {string} name
   * @param {string[]} args
   * @param {unknown} input
   * @param {number} deadlineMs
   */
  async hook(name, args, input, deadlineMs) {
    const result = await this.run(args, input, deadlineMs);
    const trace = { hook: name, at: Date.now(), ok: result.ok, problem: result.problem };
    if (result.problem) this.warn(`${name}: ${result.problem}`);
    void this.save(join("runs", `${name}.json`), trace);
    if (result.problem) await this.save("problem.json", trace);
    return result;
  }

  /**
   * For a person at the terminal. Resolves to the exit code.
   * @param {string[]} args
   * @returns {Promise<number>}
   */
  attach(args) {
    const [program, ...first] = this.command;
    const env = { ...this.env(), KEEP_NO_SETUP: process.env.KEEP_NO_SETUP };
    return new Promise((resolve) => {
      spawn(program, [...first, ...args], { env, stdio: "inherit" })
        .on("close", (code) => resolve(code ?? 1))
        .on("error", (error) => {
          console.error(cannotRun(program, error));
          resolve(1);
        });
    });
  }

  /**
   * Only keep can mask secrets, so no words are spooled: it reads them from the host's transcript.
   * @param {Run} run
   */
  spool(run) {
    const name = `${run.id.replace(/\W/g, "-").slice(-200)}.json`;
    return this.save(join("spool", name), { store: this.store, run });
  }

  /** @param {string} message */
  warn(message) {
    (this.api.logger ?? console).warn(`keep: ${message}`);
  }

  /** @param {string} name @param {object} value */
  async save(name, value) {
    const home = process.env.OPENCLAW_HOME || "~";
    const path = join(
      expand(process.env.OPENCLAW_STATE_DIR || `${home}/.openclaw`),
      "keep-plugin",
      name,
    );
    const draft = `${path}.${randomUUID()}`;
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeFile(draft, JSON.stringify(value), { mode: 0o600 });
      await rename(draft, path);
    } catch (error) {
      this.warn(`Cannot write ${path}: ${error}`);
    }
  }

  env() {
    // A service manager's PATH has none of the folders that installers use.
    const usual = [expand("~/.local/bin"), "/usr/local/bin", "/opt/homebrew/bin"];
    return {
      ...process.env,
      PATH: [process.env.PATH, ...usual].filter(Boolean).join(delimiter),
      KEEP_STORE_PATH: this.store,
      KEEP_NO_SETUP: "1",
      KEEP_OPENCLAW: JSON.stringify([process.execPath, process.argv[1]]),
    };
  }
}

/** @param {string} path */
function expand(path) {
  return path.replace(/^~(?=\/|$)/, homedir);
}

/** @param {string} program @param {Error} error */
function cannotRun(program, error) {
  return `Cannot run ${program} (${error.message}). Install keep, then run \`keep setup\`.`;
}

/** Leaves out images and reasoning, and cuts huge texts. @param {string} _key @param {any} value */
function withoutBulk(_key, value) {
  if (typeof value === "string") return value.slice(0, LONGEST_TEXT);
  return ["image", "thinking"].includes(value?.type) ? { type: value.type } : value;
}
