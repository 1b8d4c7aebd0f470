import type { PiEvent, ToolResult } from './types';

interface ToolEnd extends PiEvent {
  result: { content?: { type: string; text?: string }[]; details?: unknown };
  isError: boolean;
}

/** Of the first call of the tool among `events`. */
export function resultOfTool(name: string, events: readonly PiEvent[]): ToolResult {
  const end = events.find(
    (event): event is ToolEnd => event.type === 'tool_execution_end' && event.toolName === name,
  );
  if (!end)
    throw new Error(`tool: "${name}" was not called. An extension took the prompt, or ended the run.`);
  const { content = [], details } = end.result;
  const text = content.flatMap((part) => part.text ?? []).join('\n');
  // Otherwise a test that expects an error would pass with a misspelt name.
  if (end.isError && text === `Tool ${name} not found`)
    throw new Error(`tool: Pi has no active tool "${name}". Check the name, and "extensions".`);
  return { text, content, details, isError: end.isError };
}
