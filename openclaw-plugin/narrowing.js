// Shows keep what the prompt is made of, and leaves out what keep says to.

import { BACKGROUND_MS } from "./keep.js";
import { openTurn, runOf, turnOf } from "./turns.js";

/** @import { Api } from "./host.d.ts" */
/** @import { Keep } from "./keep.js" */

const NARROW_MS = 2000;

/** @param {Api} api @param {Keep} keep */
export function registerNarrowing(api, keep) {
  // Asked this early, keep answers while the host prepares the turn.
  api.on("before_model_resolve", (event, context) => {
    if (!context.runId) return; // such a host cannot narrow its tools
    const turn = openTurn(event, context);
    const input = { run: turn.run, prompt: turn.prompt };
    turn.narrowing ??= keep
      .hook("narrow", ["hook", "narrow"], input, NARROW_MS)
      .then(({ output }) => JSON.parse(output || "{}"))
      .catch((error) => void keep.warn(`narrow: ${error}`));
  });

  api.on("before_reset", async (_event, context) => {
    await keep.hook("reset", ["hook", "reset"], { run: runOf(context) }, BACKGROUND_MS);
  });

  api.registerHook?.(
    "agent:bootstrap",
    async ({ context }) => {
      const turn = turnOf(context);
      if (!turn || turn.over) return;
      const { dropFiles = [] } = (await turn.narrowing) ?? {};
      context.bootstrapFiles = context.bootstrapFiles.filter(
        ({ path }) => !dropFiles.includes(path),
      );
      turn.files = context.bootstrapFiles.map(({ path, content }) => ({
        path,
        chars: content?.length ?? 0,
      }));
    },
    { name: "keep-files" },
  );

  api.on("before_prompt_build", async (_event, context = {}) => {
    const { tools } = (await turnOf(context)?.narrowing) ?? {};
    return tools ? { toolsAllow: tools } : undefined;
  });

  api.on("llm_input", async ({ systemPrompt, tools }, context) => {
    const turn = turnOf(context);
    const narrowed = await turn?.narrowing;
    if (!turn || !narrowed || narrowed.tools || narrowed.dropFiles) return;
    const offered = tools?.map(({ name, description, parameters }) => ({
      name,
      description,
      chars: JSON.stringify({ name, description, parameters }).length,
    }));
    turn.offered = { systemPrompt, tools: offered };
  });

  // Only this hook names the runtime, and it may come after the turn has ended.
  api.on("llm_output", async ({ harnessId }, context) => {
    const turn = turnOf(context);
    if (!turn?.offered) return;
    const input = { run: turn.run, files: turn.files, harness: harnessId, ...turn.offered };
    turn.offered = undefined;
    await keep.hook("offer", ["hook", "offer"], input, BACKGROUND_MS);
  });
}
