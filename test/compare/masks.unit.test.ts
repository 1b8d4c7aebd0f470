import assert from 'node:assert/strict';
import fc from 'fast-check';
import { OutOfTime, withinBudget } from '../../src/compare/budget';
import { fittingMasks } from '../../src/compare/fitting-masks';
import { changesOf, describeChange } from '../../src/compare/groups';
import { judge } from '../../src/compare/judge';
import { findSlowMasks, maskedRanges } from '../../src/compare/masked-ranges';
import { lineKey, namingMasks } from '../../src/compare/masks';
import { blessFixture } from '../../src/engine/bless/edit';
import { json } from '../../src/formats/json/format';
import { recordedOutput } from '../../src/model/channels';
import type { PresetName } from '../../src/model/presets';
import type { Mask } from '../../src/model/schema';
import { event, stderr, stdout } from '../support/fixtures';
import { fixtureOf, parsed, textIn } from '../support/parsed';
import { forAll } from '../support/property';
import { actualOf, rulesOf } from './runs';

const uuid = (digit: string) => [8, 4, 4, 4, 12].map((length) => digit.repeat(length)).join('-');

function hunksOf(masks: Mask[], recorded: string, printed: string) {
  return judge(fixtureOf([stdout(recorded)]), actualOf({ stdout: printed }), rulesOf({ masks })).hunks;
}

/** What the fixture expects after a bless, which must leave it passing. Undefined if it passed before. */
function blessed(masks: Mask[], recorded: string, printed: string): string | undefined {
  const [actual, rules] = [actualOf({ stdout: printed }), rulesOf({ masks })];
  const blessing = blessFixture(fixtureOf([stdout(recorded)]), actual, rules);
  if (blessing.kind === 'refused') assert.fail(blessing.reason);
  if (blessing.kind === 'unchanged') return undefined;
  const edited = parsed(blessing.source.text);
  assert.deepEqual(judge(edited, actual, rules).hunks, []);
  return recordedOutput(edited).stdout;
}

function checker(...masks: Mask[]) {
  return (name: string, recorded: string, printed: string, after?: string) =>
    it(`${after === undefined ? 'pass' : 'bless'} ${name}`, () =>
      assert.equal(blessed(masks, recorded, printed), after));
}

describe('presets', () => {
  /** The preset hides just what stands between « and ». */
  function check(name: PresetName, ...lines: string[]): void {
    it(name, () => {
      for (const line of lines)
        assert.equal(namingMasks([{ name }])(line.replace(/[«»]/g, '')), line.replace(/«.*?»/g, `‹${name}›`));
    });
  }
  check('uuid', `job_«${uuid('a')}».log «${uuid('F')}»`, uuid('g'), `${uuid('1')}1`);
  check(
    'timestamp',
    '«2026-01-02T03:04:05.123+01:00» «2026/01/02 03:04:05» INFO',
    '«2026-01-02 03:04:05,120» up, «2026-01-02 03:04:05»,420,7',
    '«Fri, 02 Jan 2026 03:04:05» GMT, «Fri Jan  2 03:04:05 UTC 2026»',
    'due 2026-01-02',
  );
  check(
    'date',
    '«2026-01-02»T03:04 log_«2026/01/02» «2/1/2026» «02.01.2026»',
    '«Fri, 2 Jan 2026», «January 2nd, 2026»',
    '2026-13-02 v1.2.3 12026-01-02, May 2026',
  );
  check('time', '[«03:04:05.1»] 3:04');
  check(
    'duration',
    '«12ms» «1.5 s» «1h2m3.5s» ...«4µs» «3 seconds»',
    '\x1b[32m«12ms»\x1b[0ms',
    '3 steps, k8s',
  );
  check('port', 'localhost:«80»/a 10.0.0.1:«4001» [::1]:«5» port «99», "port": «1»', 'main.go:12 report 3');
  check('pid', 'pid «1», PID=«22», "pid": «3», process «4»', 'rapid 3, processed 4');
  check('temp-path', '/tmp/«a.X1»/out ${retake.work}/.tmp/«tmpq_1».', '/mytmp/a');
  check('hash', `«3fa9c2b» sha256:«${'0'.repeat(64)}»`, '12345678 defaced 3fa9c2');

  it('can be tied to the text before them', () =>
    assert.equal(
      namingMasks([{ preset: 'duration', after: '(took ' }])('30s (took 1s)'),
      '30s (took ‹duration›)',
    ));

  it('instants applies in files too, and hides no other instant', () => {
    const fixture = fixtureOf([event('file', { path: 'a', lines: ['2026-01-01T00:30:00Z'] })]);
    const counts = ['2026-01-01T01:30:00+01:00', '2026-01-01T01:30:00Z'].map(
      (a) =>
        judge(fixture, actualOf({ files: { a } }), rulesOf({ masks: [{ name: 'instants' }] })).hunks.length,
    );
    assert.deepEqual(counts, [0, 1]);
  });
});

describe('numbered masks', () => {
  const id: Mask = { name: 'id', pattern: '#\\d+', numbered: true };
  const check = checker(id);
  check('other values that repeat alike', 'a #1\nb #2 #1\n', 'a #7\nb #1 #7\n');
  check('a value that no longer repeats', 'a #1\nb #1\n', 'a #7\nb #8\n', 'a #1\nb #8\n');
  check('values that are no longer distinct', 'a #1\nb #2\n', 'a #7\nb #7\n', 'a #1\nb #1\n');
  check('the odd line only', 'a #1\nb #1\nc #1\n', 'a #7\nb #8\nc #8\n', 'a #7\nb #1\nc #1\n');
  check('new words with the recorded value', 'a #1\nb #1\n', 'a #7\nB #7\n', 'a #1\nB #1\n');
  check('an insertion that shifts a counter', 'a #1\nb #2\n', 'n #1\na #2\nb #3\n', 'n #3\na #1\nb #2\n');
  check(
    'an insertion among lines of its kind',
    'add #1\nadd #2\ndrop #1\ndrop #2\n',
    'add #7\nadd #8\nadd #9\ndrop #8\ndrop #9\n',
    'add #7\nadd #1\nadd #2\ndrop #1\ndrop #2\n',
  );
  checker({ pattern: '#\\d+' }, id)('a break under a plain mask too', '#1 #1\n', '#7 #8\n', '#1 #8\n');
  checker({ pattern: '(?<=a )\\d+|(?<=b )\\w+', numbered: true })(
    'the real values where the recorded one would not match',
    'b x\n',
    'b 1\na 1\n',
    'b 1\na 1\n',
  );

  it('follow a value across streams and files', () => {
    const fixture = fixtureOf([stdout('#1\n'), stderr('#1\n'), event('file', { path: 'a', lines: ['#1'] })]);
    const differing = (onStderr: string, a: string) =>
      judge(
        fixture,
        actualOf({ stdout: '#7\n', stderr: onStderr, files: { a } }),
        rulesOf({ masks: [id] }),
      ).hunks.map(({ channel }) => channel);
    assert.deepEqual(
      [differing('#7\n', '#7'), differing('#8\n', '#7'), differing('#7\n', '#8')],
      [[], ['stderr'], ['file a']],
    );
  });

  it('show a broken repeat as a change of its own', () => {
    const changes = changesOf({ hunks: hunksOf([id], 'a #1\nb #1\n', 'a #7\nb #8\n'), masks: [id] });
    assert.deepEqual([...changes.values()].map(describeChange), ['‹id› → ‹id#2›']);
  });

  it('pass exactly when values repeat alike, and can always be blessed', () => {
    const line = fc.tuple(fc.constantFrom('a', 'b'), fc.array(fc.nat(3), { maxLength: 2 }));
    const text = fc
      .array(line, { minLength: 1, maxLength: 5 })
      .map((lines) =>
        lines.map(([word, ids]) => `${word}${ids.map((each) => ` #${each}`).join('')}\n`).join(''),
      );
    const inOrder = (whole: string) => {
      const values = [...new Set(whole.match(/\d/g))];
      return whole.replace(/\d/g, (value) => String(values.indexOf(value)));
    };
    forAll(
      fc.tuple(text, text, fc.array(fc.nat(5), { minLength: 4, maxLength: 4 })),
      400,
      ([one, other, names]) => {
        for (const printed of [other, one.replace(/\d/g, (value) => String(names[Number(value)]))])
          assert.equal(inOrder(blessed([id], one, printed) ?? one), inOrder(printed));
      },
    );
  });
});

describe('the spaces preset', () => {
  const check = checker({ preset: 'spaces' });
  check('a table with other padding', 'a  1\nbb 2\n', 'a     1\nbb    2\n');
  check('only the line whose words changed', 'a  1\nb  2\n', 'a    1\nb    3\n', 'a  1\nb    3\n');
  check('a space that is gone, and a tab', 'a b\nc d\n', 'ab\nc\td\n', 'ab\nc\td\n');
});

describe('a mask with anyOrder', () => {
  const OK = { pattern: '^ok ', anyOrder: true };
  const check = checker(OK, { preset: 'duration' });
  check('neighbours in another order', 'ok a 1s\nok b 2s\nend\n', 'ok b 3s\nok a 4s\nend\n');
  check('a last line with no newline that moves', 'ok a\nok b', 'ok b\nok a');
  check(
    'a changed line in its recorded place',
    'ok a\nok b\nok c\n',
    'ok c\nok x\nok a\n',
    'ok a\nok x\nok c\n',
  );
  check('a line that comes twice', 'ok a\nok b\n', 'ok b\nok a\nok b\n', 'ok a\nok b\nok b\n');
  check('a line that leaves its neighbours', 'ok a\n-\nok b\n', 'ok b\n-\nok a\n', 'ok b\n-\nok a\n');
  check('other lines in another order', 'a\nb\n', 'b\na\n', 'b\na\n');

  it('passes exactly if each run of its lines holds the same ones', () => {
    const lines = fc.array(fc.constantFrom('ok a\n', 'ok b\n', '-\n'), { maxLength: 5 });
    const sorted = (text: string) => text.replace(/(?:ok .\n)+/g, (run) => run.split('\n').sort().join());
    const pairs = lines.chain((one) =>
      fc.tuple(fc.constant(one), fc.oneof(lines, fc.shuffledSubarray(one, { minLength: one.length }))),
    );
    forAll(pairs, 200, ([one, other]) => {
      const [recorded, printed] = [one.join(''), other.join('')];
      assert.equal(hunksOf([OK], recorded, printed).length === 0, sorted(recorded) === sorted(printed));
    });
  });
});

describe('the json preset', () => {
  const json: Mask = { name: 'json' };
  const check = checker(json);
  const differs = (name: string, recorded: string, printed: string) =>
    check(name, recorded, printed, printed);
  const pretty = (value: unknown) => `${JSON.stringify(value, undefined, 2)}\n`;
  check('a whole stream', pretty({ a: [1, { b: 2, c: 3 }], d: {} }), '{"d":{ },"a":[1,{"c":3,"b":2}]}');
  check('JSON lines', '{"a":1,"b":2}\n[1,2]\n', '{"b": 2, "a": 1}\n[1, 2]\n');
  check('JSON amid text', 'got {"a":1,"b":2} back\n', 'got {\n"b":2,\n"a":1} back\n');
  differs('big integers', '[9007199254740992]', '[9007199254740993]');
  differs('the spelling of a number', '[1]', '[1.0]');
  differs('the order of an array', '[1,2]', '[2,1]');
  differs('the order of lines', '{"a":1}\n{"b":1}\n', '{"b":1}\n{"a":1}\n');
  differs('spacing in a string', '{"a":"x y"}', '{"a":"x  y"}');
  differs('spacing in prose', '[ ] milk {"a":1}\n', '[] milk  {"a":1}\n');
  differs('the order of a repeated key', '{"a":1,"\\u0061":2}', '{"\\u0061":2,"a":1}');
  differs('JSON that is broken', '{"a":1}', '{"a":1,}');
  differs('nesting past the limit', '[]', '['.repeat(2000));
  check('a value, in the recorded layout', pretty({ a: 1, b: 2 }), '{"b":3,"a":1}', pretty({ a: 1, b: 3 }));
  check('a new key', pretty({ a: 1, b: [1] }), '{"b":[1,2],"a":1,"n":0}', pretty({ a: 1, n: 0, b: [1, 2] }));
  check(
    'a new line, and not those after it',
    '{"a":1,"b":1}\n{"b":2,"a":2}\n',
    '{"a":0,"b":0}\n{"b":1,"a":1}\n{"a":2,"b":2}\n',
    '{"a":0,"b":0}\n{"a":1,"b":1}\n{"b":2,"a":2}\n',
  );
  const masked = checker(json, { pattern: '"t": \\d+' }, { pattern: '#\\d', numbered: true });
  masked(
    'masks, which see the recorded layout',
    pretty({ t: 1, a: '#1', b: '#1' }),
    '{"b":"#2","a":"#2","t":2}',
  );
  masked('around masks', pretty({ t: 1, a: 1 }), '{"a":2,"t":2}', pretty({ t: 1, a: 2 }));

  it('blesses any value to one that means the same', () => {
    const { value } = fc.letrec<{ value: unknown }>((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(1, 2, 'x', '{"', null),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('value')),
      ),
    }));
    const text = fc
      .tuple(value, fc.nat(2))
      .map(([each, indent]) => JSON.stringify([each], undefined, indent));
    forAll(fc.tuple(text, text), 400, ([recorded, printed]) =>
      assert.deepEqual(JSON.parse(blessed([json], recorded, printed) ?? recorded), JSON.parse(printed)),
    );
  });
});

describe('the fitting mask', () => {
  function check(name: string, one: string, other: string, masks: Mask[], guess = false): void {
    it(name, () =>
      assert.deepEqual(
        fittingMasks(fixtureOf([]), actualOf({ stdout: one }), actualOf({ stdout: other }), rulesOf(), guess),
        masks,
      ),
    );
  }
  check('is a preset', `id ${uuid('a')}\n`, `id ${uuid('b')}\n`, [{ name: 'uuid' }]);
  check('is numbered where a value repeats', 'pid 1\npid 1\n', 'pid 2\npid 2\n', [
    { name: 'pid', numbered: true },
  ]);
  check('spares steady values', 'limit 30s\ntook 1ms\n', 'limit 30s\ntook 2ms\n', [
    { name: 'duration', after: 'took ' },
  ]);
  check('is instants for another zone', '2026-01-01T00:00:00Z', '2026-01-01T01:00:00+01:00', [
    { name: 'instants' },
  ]);
  check('joins json', '{"a":1,"t":"1ms"}', '{"t":"2ms","a":1}', [{ name: 'json' }, { name: 'duration' }]);
  check('is none for a real change', 'took 1ms, 3 jobs', 'took 2ms, 4 jobs', []);
  check('is a guess if asked', 'job 3', 'job 4', [{ name: 'number', pattern: '(?<=job )\\d+' }], true);
  check('is none for a new line', 'took 1ms\n', 'took 2ms\nretry\n', [], true);
});

describe('masked ranges', () => {
  it('pass escapes, follow a span across events, and leave out base64', () => {
    const text = String.raw`{"metadata": {"args": ["a"], "run_error": "in 3ms"}, "events": [
      {"kind": "stdout", "data": {"lines": ["\u00e9\t\"😀 1ms\n2", "", "0ms\n"]}},
      {"kind": "stderr", "data": {"base64": "NG1z"}}]}`;
    const fixture = parsed(text);
    const ranges = maskedRanges(
      fixture,
      [{ name: 'duration' }, { pattern: 'ms' }],
      json.offsetFinder(fixture.source),
    );
    assert.deepEqual(
      ranges.map((range) => textIn(text, range)),
      ['1ms', '2', '0ms', '3ms'],
    );
  });
});

describe('a runaway mask', () => {
  const line = `${'a'.repeat(60)}!\n`;
  const runaway = () => ({ pattern: '(a+)+$' });

  it('is the one that is blamed', () => {
    const masks = [{ pattern: '(a)' }, runaway()];
    const key = lineKey(masks, false);
    assert.throws(
      () => withinBudget(300, () => key(line)),
      (error) => error instanceof OutOfTime && error.mask === masks[1],
    );
    assert.deepEqual(findSlowMasks(fixtureOf([stdout(line)]), masks), [masks[1]]);
  });

  it('is stopped where the caller set no budget', () =>
    assert.throws(() => lineKey([runaway()], false)(line), OutOfTime));

  it('leaves a report its lines', () => assert.equal(namingMasks([runaway()])(line), line));
});
