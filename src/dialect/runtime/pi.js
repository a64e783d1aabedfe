export default function (pi) {
  const fire = (event, { sessionManager, cwd }, details) =>
    runHooks(event, sessionManager.getSessionId(), cwd, details);
  const state = { start: [], prompt: [], resumed: false };

  pi.on("session_start", async ({ reason }, session) => {
    const source = reason === "resume" ? "resume" : "startup";
    state.start = (await fire("SessionStart", session, { source })).context;
  });
  pi.on("input", async ({ text, source }, session) => {
    if (source === "extension") return { action: "continue" };
    const { context, refusal } = await fire("UserPromptSubmit", session, { prompt: text });
    state.prompt = context;
    if (refusal === undefined) return { action: "continue" };
    session.ui.notify(refusal, "warning");
    return { action: "handled" };
  });
  pi.on("before_agent_start", async ({ systemPrompt }) => {
    const context = [...state.start, ...state.prompt];
    if (context.length > 0) return { systemPrompt: [systemPrompt, ...context].join("\n\n") };
  });
  pi.on("tool_call", async ({ toolName, input }, session) => {
    const call = { tool_name: toolName, tool_input: input };
    const { refusal } = await fire("PreToolUse", session, call);
    if (refusal !== undefined) return { block: true, reason: refusal };
  });
  pi.on("tool_result", async ({ toolName, input, content }, session) => {
    const call = { tool_name: toolName, tool_input: input, tool_response: content };
    const { context, refusal } = await fire("PostToolUse", session, call);
    const added = context.concat(refusal ?? []).map((text) => ({ type: "text", text }));
    if (added.length > 0) return { content: [...content, ...added] };
  });
  pi.on("agent_end", async (_, session) => {
    const { refusal } = await fire("Stop", session, { stop_hook_active: state.resumed });
    state.resumed = refusal !== undefined;
    if (state.resumed) pi.sendUserMessage(refusal, { deliverAs: "followUp" });
  });
  pi.on("session_before_compact", async (_, session) => {
    await fire("PreCompact", session, { trigger: "auto" });
  });
  pi.on("session_shutdown", async (_, session) => {
    await fire("SessionEnd", session, { reason: "other" });
  });
}
