import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { commentsIn } from '../../../src/json/layout';
import { renewWhole } from '../../../src/record/renewal';
import { settingOf } from '../../record/settings';
import { event, exit, stderr, stdin, stdout, type EventJson } from '../../support/fixtures';
import { fixtureOf, parsed } from '../../support/parsed';
import { forAll } from '../../support/property';
import { styles, write } from './layouts';

const THE_USERS = {
  args: ['app', '<a>'],
  env: { A: '1' },
  duration: 7,
  description: 'why // not',
  masks: [{ pattern: '\\d+ms' }],
  unknown: { deep: [1, null] },
};

const runs = fc.record({
  events: fc.array(
    fc.constantFrom(
      stdout('a\n'),
      stdout('<b>\n/* c */'),
      stderr('d\n'),
      stdin('y\n'),
      event('signal', { signal: 'interrupt' }),
      event('grpc', { method: '/a.B/C', event: 'request', payload: { list: [], map: {} } }),
    ),
    { maxLength: 6 },
  ),
  exits: fc.boolean(),
  metadata: fc.record(
    {
      run_error: fc.constantFrom('x', '<y>'),
      version: fc.constantFrom('1', '<2>'),
      stdin_closed: fc.boolean(),
    },
    { requiredKeys: [] },
  ),
});

const eventsOf = (run: { events: EventJson[]; exits: boolean }) => [
  ...run.events,
  ...(run.exits ? [exit({})] : []),
];
const comments = (text: string) => commentsIn(text, { offset: 0, length: text.length }).sort();

function renewed(old: string, events: EventJson[], metadata: Record<string, unknown> = {}): string {
  const renewal = renewWhole(parsed(old), fixtureOf(events, metadata), settingOf({}));
  if (typeof renewal === 'string') assert.fail(renewal);
  return renewal.source.text;
}

describe('renewing a fixture', () => {
  it("holds the new run and the user's metadata, comments and line ends, in any layout", () => {
    forAll(fc.tuple(styles, runs, runs, fc.boolean()), 600, ([style, before, after, runFirst]) => {
      const metadata = runFirst ? { ...before.metadata, ...THE_USERS } : { ...THE_USERS, ...before.metadata };
      const events = eventsOf(before);
      const old = write(
        { metadata, events: events.length === 0 && runFirst ? undefined : events, extra: 1 },
        style,
      );
      const text = renewed(old, eventsOf(after), { ...after.metadata, duration: 8 });

      const read: unknown = style.relaxed ? parse(text) : JSON.parse(text);
      assert.deepEqual(JSON.parse(JSON.stringify({ events: [], ...(read as object) })), {
        metadata: { ...THE_USERS, ...after.metadata },
        events: eventsOf(after),
        extra: 1,
      });
      assert.deepEqual(comments(text), comments(old));
      if (old.includes('\r\n')) assert.doesNotMatch(text, /(?<!\r)\n/);
      else assert.doesNotMatch(text, /\r/);
    });
  });

  it('changes no byte for the same run at other times', () => {
    forAll(fc.tuple(styles, runs), 300, ([style, run]) => {
      const old = write({ metadata: { ...THE_USERS, ...run.metadata }, events: eventsOf(run) }, style);
      const later = eventsOf(run).map((each) => ({ ...each, time_ms: 99 }));
      assert.equal(renewed(old, later, run.metadata), old);
    });
  });

  it('keeps a comment above the event that takes the place of its own', () => {
    const textWith = (line: string) => `{
\t"metadata": {"args": ["app"], "id": 9007199254740993},
\t"events": [
\t\t{"time_ms": 7, "kind": "stdin", "data": {"text": "y"}, "note": 1},
\t\t// The answer.
\t\t{"time_ms": 1, "kind": "stdout", "data": {"lines": ["${line}"]}},
\t],
}`;
    assert.equal(renewed(textWith('old'), [stdin('y'), stdout('new')]), textWith('new'));
  });
});
