import { excerpt, messageOf } from '../base/display';
import { printValue, type Value } from '../base/values';
import { parseJson } from '../json/document';
import { contentOf, type Message } from '../model/message';
import type { ReplyLink, Request } from '../model/replies';
import { originOf } from '../model/traffic';
import type { Placeholders } from '../project/placeholders';
import { ANSWER, orThrow, type Answerer } from './answerer';
import type { Caller, Line } from './line';
import type { Log } from './log';
import { protocolOf } from './protocols';
import type { ExemptCall } from './proxy/server';
import { storedMessage } from './stored';

const SHOWN_CHARACTERS = 2000;

/** One exchange of a recording, and what its peer lends to it. */
export interface LiveExchange {
  peer: string;
  opening: Message;
  answerer: Answerer;
  redact: (message: Message) => Message;
  /** Of a stored message. */
  fieldsOf: (message: Message) => Value;
  /** Takes it to the upstream. */
  forward: (caller: Caller) => Line;
}

/** In a recording, tells the script of every request, and has it answer those of the peers that it stands in for. */
export class Replying {
  private scripted: readonly string[] = [];
  private readonly waiting = new Map<number, (json: string) => void>();
  private readonly counts = new Map<string, number>();
  private lastId = 0;

  constructor(
    private readonly link: ReplyLink,
    private readonly placeholders: Placeholders,
  ) {
    link.listen((message) => {
      if (message.kind === 'scripted') this.scripted = message.peers;
      else this.waiting.get(message.id)?.(message.json);
    });
  }

  isScripted(peer: string): boolean {
    return this.scripted.includes(peer);
  }

  noteExempt({ rule, host }: ExemptCall): void {
    const outcome = rule === 'allow' ? 'allowed' : 'blocked';
    this.link.tell({ kind: 'proxied', call: { host: this.placeholders.redactor.hide(host), outcome } });
  }

  /** Opens the exchange through `log`. */
  connect(exchange: LiveExchange, caller: Caller, log: Log): Line {
    const { opening, answerer } = exchange;
    const origin = originOf(opening);
    const peerIndex = this.scripted.indexOf(origin ?? exchange.peer);
    const isScripted = peerIndex >= 0;
    const state = { over: false };
    let [redacted, head]: [Message, Message?] = [opening];
    // The log redacts each message just before it passes that on, and no message may be redacted twice.
    const redact = (message: Message) => (redacted = exchange.redact(message));

    const dial = (logged: Caller): Line => {
      const deliver = (messages: readonly Message[]) => {
        for (const message of messages) {
          if (state.over) return;
          state.over = answerer.endings.includes(message.event);
          logged.deliver(message);
        }
      };
      const hear = (message: Message) => {
        const stored = storedMessage(redacted, this.placeholders);
        const request = requestOf(exchange, stored, (head ??= stored));
        if (origin !== undefined && message === opening) this.noteProxied(request, isScripted);
        if (!answerer.isRequest(message)) {
          if (isScripted) deliver(answerer.react?.(message) ?? []);
          return;
        }
        const waits = isScripted
          ? { id: this.awaitAnswer(request, answerer, deliver), peerIndex }
          : undefined;
        this.link.tell({ kind: 'request', request, shown: shown(request, stored, head), waits });
      };
      hear(opening);
      const upstream = isScripted ? undefined : exchange.forward(logged);
      return {
        send(message) {
          hear(message);
          upstream?.send(message);
        },
        hangUp() {
          state.over = true;
          upstream?.hangUp();
        },
      };
    };
    return log.tap(exchange.peer, opening, caller, dial, redact);
  }

  /** An answer that comes after this is for no run. */
  close(): void {
    this.waiting.clear();
  }

  private noteProxied({ peer, method, path }: Request, isScripted: boolean): void {
    const [host, outcome] = [peer.replace(/^\w+:\/\//, ''), isScripted ? 'scripted' : 'forwarded'] as const;
    this.link.tell({ kind: 'proxied', call: { host, outcome, method, path } });
  }

  private awaitAnswer(request: Request, answerer: Answerer, deliver: (messages: Message[]) => void): number {
    const [id, number] = [++this.lastId, (this.counts.get(request.peer) ?? 0) + 1];
    const { placeholders } = this;
    this.counts.set(request.peer, number);
    this.waiting.set(id, (json) => {
      this.waiting.delete(id);
      try {
        const document = orThrow(parseJson({ path: '', text: `{"${ANSWER}": ${json}}`, bom: false }));
        const messages = answerer.read({ document, request, number, placeholders });
        const early = messages.slice(0, -1).find(({ event }) => answerer.endings.includes(event));
        if (early) throw new Error(`nothing can follow "${early.event}". Put it last.`);
        deliver(messages);
      } catch (error) {
        this.link.tell({ kind: 'bad-answer', id, why: placeholders.redactor.hide(messageOf(error)) });
      }
    });
    return id;
  }
}

/** A later message of an exchange has the address and the headers of its first, `head`. */
function requestOf({ peer, fieldsOf }: LiveExchange, stored: Message, head: Message): Request {
  const plain = (message: Message) => JSON.parse(printValue(fieldsOf(message))) as Omit<Request, 'peer'>;
  const own = plain(stored);
  const { path, query, headers } = stored === head ? own : plain(head);
  return {
    peer: originOf(head) ?? peer,
    ...(stored.event !== 'request' && { event: stored.event }),
    ...own,
    ...(path !== undefined && { path, query }),
    headers,
    ...(own.text !== undefined && { text: contentOf(stored) }),
  };
}

function shown({ payload }: Request, stored: Message, head: Message): string {
  const { words } = protocolOf(head.kind).describe(head);
  const content = payload === undefined ? contentOf(stored) : printValue(payload);
  return [
    excerpt(words.filter((word) => word !== undefined).join(' '), 300),
    excerpt(content, SHOWN_CHARACTERS),
  ]
    .filter(Boolean)
    .map((line) => `\n  ${line}`)
    .join('');
}
