// Each command goes through outfit's launcher, which answers {context} or {refusal}.
import { spawn } from "node:child_process";

const DEFAULT_TIMEOUT_SECONDS = 600;

function runCommand({ command, timeout }, input, cwd) {
  return new Promise((resolve) => {
    const child = spawn("sh", ["-c", command], { cwd, detached: true });
    const timer = setTimeout(
      () => {
        try {
          process.kill(-child.pid, "SIGKILL");
        } catch {} // It has just ended.
      },
      (timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
    );
    const finish = (answer) => {
      clearTimeout(timer);
      resolve(answer);
    };
    let output = "";
    let errors = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (errors += text));
    child.stdin.on("error", () => {}); // A hook need not read its input.
    child.on("error", (error) => finish({ refusal: error.message }));
    child.on("close", (status) => {
      try {
        finish(status === 2 ? { refusal: errors } : JSON.parse(output));
      } catch {
        finish({});
      }
    });
    child.stdin.end(JSON.stringify(input));
  });
}

export const OutfitHooks = async ({ client, directory }) => {
  const sessions = new Map();

  async function fire(event, session_id, details) {
    const input = { hook_event_name: event, session_id, cwd: directory, ...details };
    const wanted = ({ matcher }) => !matcher || new RegExp(`^(${matcher})$`).test(input.tool_name);
    const handlers = (hooks[event] ?? []).filter(wanted);
    const answers = await Promise.all(handlers.map((each) => runCommand(each, input, directory)));
    return {
      context: answers.flatMap((answer) => answer.context ?? []),
      refusal: answers.find((answer) => answer.refusal !== undefined)?.refusal,
    };
  }

  function session(id) {
    if (!sessions.has(id)) {
      sessions.set(id, { start: fire("SessionStart", id, { source: "startup" }), prompt: [] });
    }
    return sessions.get(id);
  }

  async function stop(id) {
    const state = sessions.get(id);
    const { refusal } = await fire("Stop", id, { stop_hook_active: state?.resumed ?? false });
    if (state) state.resumed = refusal !== undefined;
    if (refusal !== undefined) {
      const body = { parts: [{ type: "text", text: refusal }] };
      await client.session.prompt({ path: { id }, body });
    }
  }

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const state = session(sessionID);
      const prompt = parts.flatMap((part) => part.text ?? []).join("\n");
      const { context, refusal } = await fire("UserPromptSubmit", sessionID, { prompt });
      if (refusal !== undefined) throw new Error(refusal);
      state.prompt = context;
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const state = session(sessionID);
      system.push(...(await state.start).context, ...state.prompt);
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const { refusal } = await fire("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (refusal !== undefined) throw new Error(refusal);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const call = { tool_name: tool, tool_input: args, tool_response: result.output };
      const { context, refusal } = await fire("PostToolUse", sessionID, call);
      for (const text of context.concat(refusal ?? [])) result.output += `\n\n${text}`;
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await fire("PreCompact", sessionID, { trigger: "auto" });
    },
    event: async ({ event }) => {
      if (event.type === "session.idle") await stop(event.properties.sessionID);
      if (event.type === "session.deleted") sessions.delete(event.properties.info.id);
    },
  };
};
