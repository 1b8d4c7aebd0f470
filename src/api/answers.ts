import type { Answer, Block, EventData } from '../engine/replies/reply';

export function text(content: string): Block {
  return { type: 'text', text: content };
}

export function thinking(content: string): Block {
  return { type: 'thinking', thinking: content };
}

export function toolCall(name: string, input: Record<string, unknown> = {}): Block {
  return { type: 'tool_call', name, input };
}

/**
 * An HTTP error in the dialect of the request, which a client is free to retry; `retryAfter` is in seconds. Or a
 * connection that breaks, alone or after the blocks before it in a list.
 */
export function fault(status: number, options?: { message?: string; retryAfter?: number }): Block;
export function fault(how: 'cut' | 'reset'): EventData;
export function fault(
  what: number | 'cut' | 'reset',
  { message, retryAfter }: { message?: string; retryAfter?: number } = {},
): Block | EventData {
  if (typeof what !== 'number') return { event: what };
  const headers = retryAfter === undefined ? undefined : { 'retry-after': String(retryAfter) };
  return { type: 'http_error', status: what, message, headers, bypassSdkRetry: false };
}

/** An answer that its request waits for until `release` is called. */
export function hold(answer: Answer): Promise<Answer> & { release(): void } {
  let release = (): void => undefined;
  const held = new Promise<Answer>((resolve) => (release = () => resolve(answer)));
  return Object.assign(held, { release });
}
