// The agent's tools, and its `keep` shell commands. keep decides whose memory each may reach.

import { callerOf } from "./turns.js";

/** @import { Api, Tool, ToolContext } from "./host.d.ts" */
/** @import { Keep } from "./keep.js" */

/** Only the owner is offered this tool, so being allowed it proves who speaks. */
export const GATE_TOOL = "keep_status";

const TOOL_MS = 120_000;
const GUARD_MS = 5000;
const SHELL_TOOLS = ["exec", "bash", "process", "terminal", "nodes"];
const NAMES_KEEP = /(?<![a-z\d-])keep(?![a-z\d-])/i;

/** @param {Api} api @param {Keep} keep */
export function registerTools(api, keep) {
  /** @param {object} input @returns {Promise<{ text: string, prompt?: string }>} */
  async function ask(input) {
    const { ok, output, problem } = await keep.run(["hook", "tool"], input, TOOL_MS);
    if (!ok) throw new Error(problem);
    return JSON.parse(output);
  }

  /** @param {string} name @param {object} args @param {ToolContext} context */
  async function call(name, args, context) {
    const {
      messageChannel: channel,
      nativeChannelId: chatId,
      requesterSenderId: senderId,
    } = context;
    const run = callerOf({ ...context, channel, chatId, senderId }, context.senderIsOwner);
    const { text, prompt } = await ask({ run, tool: name, arguments: args });
    if (!prompt || !api.runtime?.llm) return text;
    // keep has no model of its own: lend it the host's, and let it check the answer.
    try {
      const messages = [{ role: "user", content: prompt }];
      const { text: reply } = await api.runtime.llm.complete({ messages, purpose: name });
      return (await ask({ run, tool: name, arguments: args, reply })).text;
    } catch (error) {
      keep.warn(`${name}: The host's model failed, so the agent gets the evidence. ${error}`);
      return text;
    }
  }

  for (const tool of /** @type {Tool[]} */ (keep.read("tools.json"))) {
    api.registerTool?.(
      (context) => {
        if (tool.name === GATE_TOOL && context.senderIsOwner !== true) return null;
        /** @param {string} _id @param {object} args */
        const execute = async (_id, args) => {
          const text = await call(tool.name, args, context);
          return { content: [{ type: "text", text }], details: {} };
        };
        return { ...tool, label: tool.name, execute };
      },
      { name: tool.name },
    );
  }

  api.on("before_tool_call", async ({ toolName, params = {} }, context) => {
    const command = Object.values(params)
      .map((value) => (typeof value === "string" ? value : JSON.stringify(value)))
      .join(" ");
    if (!SHELL_TOOLS.includes(toolName) || !NAMES_KEEP.test(command)) return undefined;
    const { channel, senderId, senderIsOwner } = context.requester ?? {};
    const run = callerOf({ ...context, channel, senderId }, senderIsOwner);
    const { ok, output, problem } = await keep.hook(
      "guard",
      ["hook", "guard"],
      { run, command },
      GUARD_MS,
    );
    // While keep is down, a command that merely has the word in it still runs for the owner.
    const plainlyOwner = run.gate && (run.senderId ?? run.chatId) === run.chatId;
    const blockReason = ok || plainlyOwner ? output : problem;
    return blockReason ? { block: true, blockReason } : undefined;
  });

  api.on("resolve_exec_env", (_event, { agentId }) => ({
    ...(agentId && { KEEP_AGENT: agentId }),
    ...(keep.store && { KEEP_STORE_PATH: keep.store }),
  }));
}
