export const OutfitHooks = async ({ client, directory }) => {
  const sessions = new Map();
  const fire = (event, id, details) => runHooks(event, id, directory, details);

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
