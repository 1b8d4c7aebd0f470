import * as v from 'valibot';
import * as is from '../../base/checks';
import { commandLine, excerpt } from '../../base/display';
import type { Message, MessageFields } from '../../model/message';
import { signalName } from '../../model/signals';
import type { Protocol } from '../protocol';
import { bodyOf } from '../web/fields';
import { between, exchangeData } from '../web/schema';
import { serve, store } from '../web/stored';
import { compactCall } from './compact';
import { rewriteFields } from './secrets';

/** Unlike other text, it may hold bytes that are not UTF-8. */
const word = v.string('must be a string. Put it in double quotes.');

const schema = exchangeData(
  {
    event: is.oneOf(['call', 'stdin', 'close', 'signal', 'stdout', 'stderr', 'exit']),
    args: v.optional(is.list(word)),
    cwd: v.optional(word),
    env: v.optional(is.map(is.variableName, word)),
    open: v.optional(is.flag),
    code: between(0, 255, 1),
    signal: v.optional(
      v.pipe(
        is.name,
        v.check((name) => signalName(name) === name, 'is no signal. Use a name such as "SIGTERM".'),
      ),
    ),
  },
  { call: ['peer', 'args'], signal: ['signal'] },
);

const NOUNS: Partial<Record<string, string>> = { stdin: 'piece of stdin', close: 'close', signal: 'signal' };

export const exec: Protocol<'exec', typeof schema> = {
  standIn: 'exec',
  schema,
  bodies: 'chunked',
  roleOf: ({ data }) =>
    data.event === 'call'
      ? { direction: 'out', opens: 'always' }
      : { direction: isOutbound(data) ? 'out' : 'in', ends: data.event === 'exit' },
  findMisfit: (_, steps) => (steps.at(-1)?.ends ? 'follows an "exit". Put a "call" before it.' : undefined),
  callName: (data) => excerpt([data.peer, subcommandOf(data)].filter(Boolean).join(' ')),
  describe(data) {
    const { event, peer = '', args = [], code = 0, signal } = data;
    if (event === 'call')
      return { outbound: true, words: [commandLine([peer, ...args])], label: exec.callName(data) };
    if (event !== 'exit') return { outbound: isOutbound(data), words: [event, signal], noun: NOUNS[event] };
    const failure = signal !== undefined || code !== 0 ? 'refused' : undefined;
    return { outbound: false, words: [event, signal ?? code], failure };
  },
  store(live, restore) {
    const stored = store(live, restore);
    return stored.cwd === '${retake.work}' ? { ...stored, cwd: undefined } : stored;
  },
  serve,
  compact: compactCall,
  // Nothing else tells a stand-in how much of stdin is the child's. So it is shown what it has to read next.
  impliedAnswer: (_recorded, _second, awaited) => (awaited?.kind === 'exec' ? awaited : undefined),
  rewriteFields,
  requestFields(message) {
    const { event, args, cwd, env = {}, open, signal } = message;
    const stdin = bodyOf(message);
    if (event !== 'call') return { event, signal, ...stdin };
    // Many callers leave an unused stdin open, and it depends on the moment whether a child lives to see it end.
    const isCutShort = open && Object.keys(stdin).length > 0;
    // As `method`, the subcommand makes it another call, which no amend puts in the place of this one.
    return { method: subcommandOf(message), args, cwd, env, ...stdin, ...(isCutShort && { open }) };
  },
  answerFields: bodyOf,
  blankAnswer: () => [
    { event: 'stdout', text: '' },
    { event: 'exit', code: 0 },
  ],
  lossOf(data) {
    if (data.event === 'call') return `call ${exec.callName(data)}`;
    return data.event === 'exit' && !data.code && !data.signal ? 'exit 0 of a child program' : undefined;
  },
};

export type ExecMessage = Message<'exec'>;

function isOutbound({ event }: MessageFields<'exec'>): boolean {
  return event === 'call' || event in NOUNS;
}

function subcommandOf({ args: [first = ''] = [] }: MessageFields<'exec'>): string | undefined {
  return /^[a-z][a-z-]*$/.test(first) ? first : undefined;
}
