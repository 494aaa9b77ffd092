// A server of both eras on the TypeScript SDK 2, with the same tools as serveGoSDK in sdk_test.go.
import { appendFileSync, readFileSync } from "node:fs";
import { McpServer, acceptedContent, inputRequired } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const text = (text) => ({ content: [{ type: "text", text }] });

function deploy(what) {
  appendFileSync("deployed.txt", `${what}\n`);
  return text(`deployed ${what}`);
}

serveStdio(() => {
  const server = new McpServer({ name: "e2e", version: "1" });
  const target = { inputSchema: z.object({ target: z.string() }) };

  server.registerTool("read_file", { inputSchema: z.object({ path: z.string() }) }, ({ path }) => text(readFileSync(path, "utf8")));
  server.registerTool("deploy", target, ({ target }) => deploy(target));
  server.registerTool("deploy_region", target, ({ target }, { mcpReq }) => {
    const answer = acceptedContent(mcpReq.inputResponses, "region");
    if (!answer) {
      const region = inputRequired.elicit({ message: "Which region?", requestedSchema: z.object({ region: z.string() }) });
      return inputRequired({ inputRequests: { region }, requestState: "round two" });
    }
    return deploy(`${target} in ${answer.region}, ${mcpReq.requestState()}`);
  });
  return server;
});
