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

async function runHooks(event, session_id, cwd, details) {
  const input = { hook_event_name: event, session_id, cwd, ...details };
  const wanted = ({ matcher }) => !matcher || new RegExp(`^(${matcher})$`).test(input.tool_name);
  const handlers = (hooks[event] ?? []).filter(wanted);
  const answers = await Promise.all(handlers.map((each) => runCommand(each, input, cwd)));
  return {
    context: answers.flatMap((answer) => answer.context ?? []),
    refusal: answers.find((answer) => answer.refusal !== undefined)?.refusal,
  };
}
