import assert from 'node:assert/strict';
import fc from 'fast-check';
import { decodeBytes, encodeBytes } from '../../../src/base/bytes';
import { splitLines } from '../../../src/base/lines';
import { judge } from '../../../src/compare/judge';
import { blessFixture } from '../../../src/engine/bless/edit';
import { recordedOutput } from '../../../src/model/channels';
import { actualOf, masking, rulesOf } from '../../compare/runs';
import { event } from '../../support/fixtures';
import { parsed } from '../../support/parsed';
import { forAll } from '../../support/property';
import { styles, write } from './layouts';

const words = [
  'a',
  'b',
  'ab',
  ' ',
  '\n',
  '\n',
  '\n',
  '\r\n',
  '<',
  '"',
  '\\',
  '//',
  'é',
  '😀',
  '😁',
  '\u2028',
  '\0',
  '7',
];
const textOf = (units: string[]) =>
  fc
    .array(fc.constantFrom(...units), { maxLength: 14 })
    .map((parts) => decodeBytes(encodeBytes(parts.join(''))));
const texts = fc.oneof(
  { weight: 5, arbitrary: textOf(words) },
  textOf([...words, '\udcff', '\udce2', '\udc80']),
);

/** A recorded text, where it is cut into events, and what is printed now: often an edit of it. */
const channels = fc
  .record({
    parts: fc.array(fc.tuple(texts, fc.option(texts, { freq: 2 })), { maxLength: 3 }),
    extra: fc.option(texts, { freq: 2 }),
    cuts: fc.array(fc.nat(40), { maxLength: 4 }),
    storage: fc.constantFrom('lines', 'lines', 'lines', 'one string', 'words', 'padded', 'base64'),
  })
  .map(({ parts, extra, ...rest }) => ({
    ...rest,
    recorded: encodeBytes(parts.map(([old]) => old).join('')),
    now: decodeBytes(encodeBytes(parts.map(([old, fresh]) => fresh ?? old).join('') + (extra ?? ''))),
  }));

function contentOf(bytes: Buffer, storage: string) {
  const text = decodeBytes(bytes);
  if (storage === 'base64' || !text.isWellFormed()) return { base64: bytes.toString('base64') };
  if (storage === 'one string') return { lines: [text] };
  if (storage === 'words') return { lines: text.split(/(?<=[ \n])/) };
  return { lines: storage === 'padded' ? ['', ...splitLines(text), ''] : splitLines(text) };
}

function eventsFor(kind: string, channel: { recorded: Buffer; cuts: number[]; storage: string }) {
  const { recorded, cuts, storage } = channel;
  if (recorded.length === 0 && cuts.length < 3) return [];
  const ends = [...cuts.map((cut) => cut % (recorded.length + 1)).sort((a, b) => a - b), recorded.length];
  return ends.map((end, index) =>
    event(kind, contentOf(recorded.subarray(ends[index - 1] ?? 0, end), storage), index),
  );
}

const scenarios = fc
  .record({
    stdout: channels,
    stderr: channels,
    file: fc.option(channels, { freq: 2 }),
    ending: fc.constantFrom('none', 'exit', 'harness error', 'process error'),
    errors: fc.tuple(textOf(words), textOf(words)),
    noEvents: fc.constantFrom([], null, undefined),
    masked: fc.boolean(),
    style: styles,
  })
  .map(({ stdout, stderr, file, ending, errors, noEvents, masked, style }) => {
    const runError = ending.endsWith('error') ? errors[0] : undefined;
    const printed = (error: string) => (ending === 'process error' ? `\n[app] ${error}\n` : '');
    const recorded = Buffer.concat([stderr.recorded, Buffer.from(printed(errors[0]))]);
    const events = [
      ...[...eventsFor('stdout', stdout), ...eventsFor('stderr', { ...stderr, recorded })].sort(
        (a, b) => a.time_ms - b.time_ms,
      ),
      ...(file ? [event('file', { path: 'out', ...contentOf(file.recorded, file.storage) })] : []),
      ...(ending === 'none' ? [] : [event('exit', { run_error: runError })]),
    ];
    const metadata = { args: ['app'], run_error: runError };
    return {
      text: write({ metadata, events: events.length > 0 ? events : noEvents }, style),
      style,
      masked,
      run: {
        stdout: stdout.now,
        stderr: stderr.now + printed(errors[1]),
        files: Object.fromEntries(file ? [['out', file.now] as const] : []),
        ...(ending === 'harness error'
          ? { harness: true, runError: errors[1] }
          : { code: runError === undefined ? 0 : 1 }),
      },
    };
  });

describe('bless, on random fixtures in random layouts', () => {
  it('is never refused, then passes, and keeps to the dialect and line ends of the file', () => {
    forAll(scenarios, 500, ({ text, style, masked, run }) => {
      const [actual, rules] = [actualOf(run), rulesOf(masked ? masking('[7b]+') : {})];
      const blessing = blessFixture(parsed(text), actual, rules);
      if (blessing.kind === 'refused') assert.fail(blessing.reason);
      const after = blessing.kind === 'edited' ? blessing.source.text : text;
      const edited = parsed(after);

      assert.deepEqual(judge(edited, actual, rules), { divergences: new Map(), hunks: [] });
      assert.deepEqual(blessFixture(edited, actual, rules), { kind: 'unchanged' });
      if (!masked) assert.deepEqual(recordedOutput(edited), actual[0].output);
      if (!style.relaxed) assert.doesNotThrow(() => JSON.parse(after));
      if (text.includes('\r\n')) assert.doesNotMatch(after, /(?<!\r)\n/);
      else assert.doesNotMatch(after, /\r/);
    });
  });

  const fates = fc.constantFrom('kept', 'kept', 'masked', 'replaced', 'removed', 'followed');
  const eventsOfFates = fc.array(fc.array(fates, { minLength: 1, maxLength: 5 }), {
    minLength: 1,
    maxLength: 4,
  });

  it('leaves each equal or mask-equal line as it is spelled, in its own event', () => {
    forAll(fc.tuple(eventsOfFates, styles), 200, ([plan, style]) => {
      const lines = plan.map((own, time) =>
        own.map((fate, index) => ({ fate, time, text: `<${time}.${index}> 1ms\n` })),
      );
      const events = lines.map((own, time) => event('stdout', { lines: own.map(({ text }) => text) }, time));
      const now = lines.flat().map(({ fate, text }) => {
        const slower = text.replace('1ms', '25ms');
        return {
          kept: text,
          masked: slower,
          replaced: `new ${text}`,
          removed: '',
          followed: `${text}more\n`,
        }[fate];
      });
      const text = write({ metadata: { args: ['app'] }, events }, style);
      const blessing = blessFixture(
        parsed(text),
        actualOf({ stdout: now.join('') }),
        rulesOf(masking('\\d+ms')),
      );
      if (blessing.kind === 'refused') assert.fail(blessing.reason);
      const after = blessing.kind === 'edited' ? blessing.source.text : text;

      const edited = parsed(after).steps[0].events;
      for (const line of lines.flat().filter(({ fate }) => fate !== 'replaced' && fate !== 'removed')) {
        assert.ok(after.includes(JSON.stringify(line.text).replace('<', '\\u003c')), after);
        const own = edited.find(({ timeMs }) => timeMs === line.time);
        assert.ok(own?.kind === 'stdout' && own.data.lines?.includes(line.text), after);
      }
    });
  });

  it('changes no byte outside the string of a replaced line', () => {
    forAll(fc.tuple(eventsOfFates, styles), 200, ([plan, style]) => {
      const lines = (word: string) =>
        plan.map((own, time) =>
          own.map((fate, index) => `${fate === 'replaced' ? word : '<'} ${time}x${index}\n`),
        );
      const textWith = (word: string) =>
        write(
          { metadata: { args: ['app'] }, events: lines(word).map((own) => event('stdout', { lines: own })) },
          style,
        );
      const actual = actualOf({ stdout: lines('new').flat().join('') });
      assert.deepEqual(
        blessFixture(parsed(textWith('old')), actual, rulesOf()),
        plan.flat().includes('replaced')
          ? { kind: 'edited', source: parsed(textWith('new')).source }
          : { kind: 'unchanged' },
      );
    });
  });
});
