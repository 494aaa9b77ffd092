// Carries out a plan with a real TypeScript SDK client, and prints a report. sdk_test.go has both shapes.
import { json } from "node:stream/consumers";

const plan = await json(process.stdin);
const [command, ...args] = plan.command;
const server = { command, args, env: process.env };
const identity = { name: "e2e", version: "1" };
const capabilities = { elicitation: { form: {} }, sampling: {} };

const report = { calls: [], progress: [] };
let current, answers;

function elicit({ params }) {
  current.questions.push(params.message);
  return answers.shift() ?? { action: "cancel" };
}

function sample({ params }) {
  return { role: "assistant", model: "e2e", content: { type: "text", text: `sampled: ${params.messages[0].content.text}` } };
}

async function connectV1() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const types = await import("@modelcontextprotocol/sdk/types.js");
  const client = new Client(identity, { capabilities });
  client.setRequestHandler(types.ElicitRequestSchema, elicit);
  client.setRequestHandler(types.CreateMessageRequestSchema, sample);
  client.setNotificationHandler(types.ProgressNotificationSchema, ({ params }) => report.progress.push(params.progress));
  const transport = new StdioClientTransport(server);
  transport.setProtocolVersion = (revision) => (report.revision = revision);
  await client.connect(transport);
  return client;
}

async function connectV2() {
  const { Client } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const client = new Client(identity, { capabilities, versionNegotiation: { mode: plan.modern ? "auto" : "legacy" } });
  client.setRequestHandler("elicitation/create", elicit);
  await client.connect(new StdioClientTransport(server));
  report.revision = client.getNegotiatedProtocolVersion();
  return client;
}

async function callAsTask(params) {
  for await (const event of client.experimental.tasks.callToolStream(params, undefined, { task: {} })) {
    if (event.type === "taskCreated") current.task = event.task.taskId;
    if (event.type === "error") throw event.error;
    if (event.type === "result") return event.result;
  }
}

const client = await (plan.sdk === 1 ? connectV1() : connectV2());
// Listing first makes the client check each result against its tool's output schema.
report.tools = (await client.listTools()).tools.map((tool) => tool.name);
for (const call of plan.calls ?? []) {
  report.calls.push((current = { questions: [] }));
  answers = call.answers ?? [];
  const params = { name: call.tool, arguments: call.arguments ?? {} };
  if (call.progress) params._meta = { progressToken: "e2e" };
  try {
    current.result = await (call.task ? callAsTask(params) : client.callTool(params));
  } catch (error) {
    current.error = error.message;
  }
}
await client.close();
console.log(JSON.stringify(report));
