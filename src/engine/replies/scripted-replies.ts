import { counted, excerpt, messageOf, visible } from '../../base/display';
import type { FromPeers, ToPeers, Waiting } from '../../model/replies';
import { causeWithoutSecrets } from '../../secrets/cause';
import { printAnswer } from './printed-answer';
import type { ProxiedCall, Reply, Request } from './reply';

/** What a recording lends to its script. */
export interface ReplyRules {
  /** Why no reply can be set for this name. */
  findFault(peer: string): string | undefined;
  hide(text: string): string;
}

interface Asked {
  request: Request;
  shown: string;
}

/** The replies for one recording, and all the requests that its program made. */
export class ScriptedReplies {
  /** Also those that went to an upstream. */
  readonly requests: Request[] = [];
  readonly proxiedCalls: ProxiedCall[] = [];
  /** Those whose reply is held back, or still at work. */
  readonly unanswered = new Set<Request>();
  /** The first reply that threw, ran out or was not valid. It ends the recording. */
  failure: Error | undefined;
  private readonly failing = new AbortController();
  private readonly replies = new Map<string, { reply: Reply; used: number }>();
  private readonly asked = new Map<number, Asked>();
  private readonly requestListeners = new Set<(request: Request) => void>();
  private readonly failureListeners = new Set<(failure: Error) => void>();
  private rules: ReplyRules | undefined;
  private tell: ((message: ToPeers) => void) | undefined;

  /** It throws if a reply is neither a function nor a list. */
  constructor(replies: Readonly<Record<string, Reply>> = {}) {
    for (const [peer, reply] of Object.entries(replies)) this.set(peer, reply);
  }

  /** The next request of the peer is the reply's first. Once a recording has the script, it throws for an unknown peer. */
  set(peer: string, reply: Reply): void {
    if (typeof reply !== 'function' && !Array.isArray(reply))
      throw new TypeError(
        `the reply for "${excerpt(peer)}" must be a function or a list. For one request, put its answer in square brackets.`,
      );
    const fault = this.rules?.findFault(peer);
    if (fault !== undefined) throw new Error(fault);
    this.replies.set(peer, { reply, used: 0 });
    this.tell?.({ kind: 'scripted', peers: this.peers });
  }

  /** Returns a function that removes the listener. */
  onRequest(listener: (request: Request) => void): () => void {
    this.requestListeners.add(listener);
    return () => this.requestListeners.delete(listener);
  }

  /** Returns a function that removes the listener. */
  onFailure(listener: (failure: Error) => void): () => void {
    this.failureListeners.add(listener);
    return () => this.failureListeners.delete(listener);
  }

  /* The rest is the recorder's side. */

  get peers(): string[] {
    return [...this.replies.keys()];
  }

  get failed(): AbortSignal {
    return this.failing.signal;
  }

  /** Returns why the replies that are set do not fit the recording. */
  adopt(rules: ReplyRules): string | undefined {
    this.rules = rules;
    return this.peers.map((peer) => rules.findFault(peer)).find(Boolean);
  }

  connect(tell: (message: ToPeers) => void): void {
    this.tell = tell;
    tell({ kind: 'scripted', peers: this.peers });
  }

  /** An answer that is still held goes nowhere, since the worker may have another job by then. */
  disconnect(): void {
    this.tell = undefined;
  }

  hear(message: FromPeers): void {
    if (message.kind === 'proxied') this.proxiedCalls.push(message.call);
    else if (message.kind === 'bad-answer')
      this.fail(message.id, `gave an answer that is not valid: ${message.why}`);
    else {
      const { request, waits } = message;
      this.requests.push(request);
      if (waits) void this.answer(waits, message);
      for (const listener of [...this.requestListeners]) listener(request);
    }
  }

  private async answer({ id, peerIndex }: Waiting, asked: Asked): Promise<void> {
    const script = [...this.replies.values()][peerIndex];
    if (!script) return;
    const [{ reply }, index] = [script, script.used++];
    this.asked.set(id, asked);
    if (typeof reply !== 'function' && index >= reply.length) {
      this.fail(id, `ran out after ${counted(reply.length, 'answer')}. Add one, or fix the program.`);
      return;
    }
    let answer: unknown;
    try {
      const item = typeof reply === 'function' ? reply : reply[index];
      this.unanswered.add(asked.request);
      answer = await (typeof item === 'function' ? item(asked.request, index) : item);
    } catch (error) {
      this.fail(id, `threw: ${messageOf(error)}`, error);
      return;
    } finally {
      this.unanswered.delete(asked.request);
    }
    try {
      const json = printAnswer(answer);
      if (json === undefined) this.fail(id, 'gave no answer. Return one for every request.');
      else this.tell?.({ kind: 'answer', id, json });
    } catch (error) {
      this.fail(id, `gave an answer that is not JSON: ${messageOf(error)}`);
    }
  }

  private fail(id: number, what: string, cause?: unknown): void {
    const asked = this.asked.get(id);
    if (this.failure || !asked) return;
    const message = `the reply for "${asked.request.peer}" ${what.trimEnd()}\nThe request was:${asked.shown}`;
    const hide = (text: string) => this.rules?.hide(text) ?? text;
    const failure = (this.failure = new Error(visible(hide(message)), causeWithoutSecrets(cause, hide)));
    for (const listener of [...this.failureListeners]) listener(failure);
    this.failing.abort();
  }
}
