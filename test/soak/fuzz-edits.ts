import assert from 'node:assert/strict';
import fc from 'fast-check';
import { decodeBytes, encodeBytes } from '../../src/base/bytes';
import { divergenceIn, judge } from '../../src/compare/judge';
import { DEFAULT_DRIVER } from '../../src/drivers/drivers';
import { blessFixture } from '../../src/engine/bless/edit';
import { parseFixture } from '../../src/formats/json/read';
import { amendFixture } from '../../src/formats/json/requests';
import { applyEdits } from '../../src/json/splice';
import { recordedOutput } from '../../src/model/channels';
import { exchangesOf } from '../../src/model/exchanges';
import { recordedExit } from '../../src/model/exit';
import { eventsIn, givenIn, hasOneStep, type Fixture } from '../../src/model/fixture';
import { inputsDigest } from '../../src/model/inputs';
import { readMessage, trafficOf } from '../../src/model/traffic';
import { faultOffers } from '../../src/peers/http/insert-fault';
import { Matcher } from '../../src/peers/matcher';
import { rulesFor } from '../../src/project/rules';
import { answer, http } from '../peers/support';
import { fixtureOf, parsed } from '../support/parsed';
import { alteredValues, inAnyLayout } from './damage';
import { fuzzer } from './fuzzer';
import { FIXTURES } from './samples';

const PIECES = [
  'a',
  ' ',
  '7',
  '\n',
  '\n',
  '\r\n',
  '\r',
  '"',
  '\\',
  '//',
  '<',
  'é',
  '😀',
  '\0',
  '\u2028',
  '\udcff',
];
const splices = fc.array(
  fc.record({
    at: fc.nat(),
    removed: fc.constantFrom(0, 1, 3, 30, Infinity),
    added: fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }),
  }),
  { maxLength: 3 },
);

function spliced(text: string, changes: typeof splices extends fc.Arbitrary<infer T> ? T : never): string {
  const bytes = changes.reduce((old: Buffer, { at, removed, added }) => {
    const start = at % (old.length + 1);
    return Buffer.concat([
      old.subarray(0, start),
      encodeBytes(added.join('')),
      old.subarray(start + removed),
    ]);
  }, encodeBytes(text));
  return decodeBytes(bytes);
}

const bless = fuzzer(
  'bless',
  fc.record({
    text: inAnyLayout(alteredValues(FIXTURES, 1)),
    stdout: splices,
    stderr: splices,
    file: splices,
  }),
  'blessed',
  ({ text, ...changes }) => {
    const read = parseFixture({ path: 'a.session.json', text, bom: false });
    if (!read.ok) return 'invalid';
    const fixture = read.value;
    if (fixture.metadata.terminal) return 'on a terminal';
    if (!hasOneStep(fixture)) return 'of several steps';
    const { stdout, stderr, files } = recordedOutput(fixture);
    const output = {
      stdout: spliced(stdout, changes.stdout),
      stderr: spliced(stderr, changes.stderr),
      files: new Map(Array.from(files, ([name, content]) => [name, spliced(content, changes.file)])),
    };
    const { code, signal, runError } = recordedExit(fixture);
    const exit = signal ? { signal } : { code: code ?? (runError === undefined ? 0 : 1) };
    const actual = [{ output, exit, reportsRunError: false }];
    const project = { root: '/project', config: {}, configSource: undefined };
    const rules = rulesFor(fixture, { project, driver: DEFAULT_DRIVER });

    const blessing = blessFixture(fixture, actual, rules);
    if (blessing.kind === 'unchanged') return 'unchanged';
    if (blessing.kind === 'refused') {
      assert.ok(divergenceIn(judge(fixture, actual, rules)), blessing.reason);
      return 'diverged';
    }
    // As it comes back from the disk.
    const edited = parsed(Buffer.from(blessing.source.text).toString());
    assert.deepEqual(judge(edited, actual, rules), { divergences: new Map(), hunks: [] });
    assert.equal(inputsDigest(edited), inputsDigest(fixture));
    if (rules.masks.length === 0 && !rules.instants) assert.deepEqual(recordedOutput(edited), output);
    return 'blessed';
  },
);

const BODY = {
  model: 'a',
  n: 1,
  tools: [],
  messages: [{ role: 'user', parts: ['a', { b: null }, [1, 2]] }, {}],
};
const bodies = alteredValues([BODY], 4);
const requests = fc
  .record({
    method: fc.constantFrom('POST', 'POST', 'PUT'),
    path: fc.constantFrom('/a', '/a', '/a?b=1', '/a?b=2&b=3'),
    headers: fc.constantFrom<object | undefined>(
      undefined,
      { 'X-Mode': 'a', other: 'b' },
      { 'x-mode': ['b', 'c'] },
      { other: 'c' },
    ),
    content: fc.oneof(
      { weight: 6, arbitrary: bodies.map((json) => ({ json })) },
      fc.constantFrom<object>(
        {},
        { text: 'a' },
        { text: '{"n": 1}' },
        { lines: ['a\n', 'b\n'] },
        { base64: '/w==' },
      ),
    ),
  })
  .map(({ content, ...rest }) => http('request', { ...rest, ...content }));
const exchanges = inAnyLayout(
  requests.map((request) => ({ metadata: { args: ['app'] }, events: [request, answer('a 😀\nb')] })),
);

function requestIn(fixture: Fixture) {
  return readMessage(trafficOf(fixture)[0] ?? assert.fail('no request'));
}

function differencesOf(recorded: Fixture, actual: Fixture) {
  const matcher = new Matcher(
    { matchHeaders: ['x-mode'] },
    [],
    { comparable: (_, value) => value },
    (each) => each,
    { format: 1 },
  );
  return matcher.differences(requestIn(recorded), requestIn(actual));
}

const amend = fuzzer('amend', fc.tuple(exchanges, requests), 'amended', ([text, request]) => {
  const [fixture, now] = [parsed(text), fixtureOf([request])];
  const differences = differencesOf(fixture, now);
  const amended = amendFixture(fixture, [{ eventIndex: 0, call: '', actual: requestIn(now), differences }]);
  if (typeof amended === 'string') {
    assert.match(amended, /would lose a comment/);
    assert.match(text, /\/[/*]/);
    return 'refused to keep a comment';
  }
  const edited = parsed(Buffer.from(amended.source.text).toString());
  assert.deepEqual(differencesOf(edited, now), []);
  assert.deepEqual(restOf(edited), restOf(fixture));
  if (differences.length > 0) return 'amended';
  assert.equal(amended.source.text, text);
  return 'unchanged';
});

const insertFault = fuzzer('inserted fault', exchanges, 'inserted', (text) => {
  const fixture = parsed(text);
  const offers = faultOffers(fixture, text.indexOf('"request"'));
  assert.equal(offers.length, 4);
  for (const { edits } of offers) {
    const edited = parsed(applyEdits(text, edits));
    const calls = exchangesOf(edited);
    assert.equal(calls.ok && calls.value.length, 2);
    assert.deepEqual(differencesOf(edited, fixture), []);
    assert.deepEqual(
      edited.steps[0].events.slice(-2).map(({ data }) => data),
      fixture.steps[0].events.map(({ data }) => data),
    );
  }
  return 'inserted';
});

export const EDIT_FUZZERS = [bless, amend, insertFault];

/** All but the first event, and where things stand. */
function restOf(fixture: Fixture): unknown {
  return [
    givenIn(fixture),
    eventsIn(fixture)
      .slice(1)
      .map(({ kind, timeMs, data }) => [kind, timeMs, data]),
  ];
}
