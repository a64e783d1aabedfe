export default function (amp) {
  const fire = (event, thread, details) => runHooks(event, thread.id, process.cwd(), details);
  const started = new Set();
  const resumed = new Set();

  // Only this event can add context, so a thread's first prompt stands for its start.
  amp.on("agent.start", async ({ thread, message }) => {
    const context = [];
    if (!started.has(thread.id)) {
      started.add(thread.id);
      context.push(...(await fire("SessionStart", thread, { source: "startup" })).context);
    }
    context.push(...(await fire("UserPromptSubmit", thread, { prompt: message })).context);
    return context.length > 0 ? { message: { content: context.join("\n\n") } } : {};
  });
  amp.on("tool.call", async ({ thread, tool, input }) => {
    const { refusal } = await fire("PreToolUse", thread, { tool_name: tool, tool_input: input });
    if (refusal === undefined) return { action: "allow" };
    return { action: "reject-and-continue", message: refusal };
  });
  amp.on("tool.result", async ({ thread, tool, input, status, output }) => {
    if (status !== "done") return;
    const call = { tool_name: tool, tool_input: input, tool_response: output };
    const { context, refusal } = await fire("PostToolUse", thread, call);
    const added = context.concat(refusal ?? []);
    const text = typeof output === "string" ? output : JSON.stringify(output);
    if (added.length > 0) return { status, output: [text, ...added].join("\n\n") };
  });
  amp.on("agent.end", async ({ thread, status }) => {
    const stop_hook_active = resumed.delete(thread.id);
    if (status !== "done") return;
    const { refusal } = await fire("Stop", thread, { stop_hook_active });
    if (refusal === undefined) return;
    resumed.add(thread.id);
    return { action: "continue", userMessage: refusal };
  });
}
