import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import type * as z from 'zod';

/** A paragraph, or a PNG. */
export type Part = string | Uint8Array;

export interface Answer {
  parts: readonly (Part | undefined | false)[];
  isError?: boolean;
}

export interface Tool<Input> {
  title: string;
  description: string;
  inputSchema: z.ZodType<Input>;
  annotations: ToolAnnotations;
}

/**
 * Many clients give up on a call that is silent for long. It divides no wait's limit, since the SDK's client takes
 * progress that comes together with the answer for an error.
 */
const PROGRESS_MS = 7000;

/** What `call` throws becomes a tool error. Its signal aborts if the client cancels or goes away. */
export function addTool<Input>(
  server: McpServer,
  name: string,
  tool: Tool<Input>,
  call: (input: Input, signal: AbortSignal) => Promise<Answer> | Answer,
): void {
  server.registerTool(name, tool, async (input, extra): Promise<CallToolResult> => {
    const progressToken = extra._meta?.progressToken;
    let progress = 0;
    const beat = setInterval(() => {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: (progress += PROGRESS_MS / 1000) };
      extra.sendNotification({ method: 'notifications/progress', params }).catch(() => undefined);
    }, PROGRESS_MS);
    try {
      const { parts, isError = false } = await call(input, extra.signal);
      return { content: contentOf(parts), isError };
    } finally {
      clearInterval(beat);
    }
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function contentOf(parts: Answer['parts']): CallToolResult['content'] {
  const content: CallToolResult['content'] = [];
  for (const part of parts) {
    const last = content.at(-1);
    if (!part) continue;
    if (typeof part !== 'string')
      content.push({ type: 'image', mimeType: 'image/png', data: Buffer.from(part).toString('base64') });
    else if (last?.type === 'text') last.text += `\n\n${part.trimEnd()}`;
    else content.push({ type: 'text', text: part.trimEnd() });
  }
  return content;
}
