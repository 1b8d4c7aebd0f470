import assert from 'node:assert/strict';
import { splitLines } from '../../src/base/lines';
import type { Source, Span } from '../../src/base/source';
import type { Edited, Format } from '../../src/formats/format';
import { formatFor, FORMATS } from '../../src/formats/formats';
import { applyEdits } from '../../src/json/splice';
import { piecesOf, recordedText } from '../../src/model/channels';
import type { Draft } from '../../src/model/draft';
import { recordedExit } from '../../src/model/exit';
import { eventsIn, firstStep, onlyStep, type Fixture, type OneStep } from '../../src/model/fixture';
import type { Hunk } from '../../src/model/hunks';
import { trafficOf } from '../../src/model/traffic';

interface Sample {
  /** A name that the format claims. */
  path: string;
  /** Written by hand, with a comment or prose. Its stdout is the lines of `STDOUT`. */
  handWritten: string;
  /** Texts that it cannot read, each with « where the fault is. */
  faulty: string[];
}

const STDOUT = ['first\n', 'a "quoted" \\ é second\n', 'third\n'];

const SAMPLES: Sample[] = [
  {
    path: '/project/a.session.json',
    handWritten: [
      '{',
      '\t"metadata": { "args": ["greet"] }, // why',
      '\t"events": [{ "time_ms": 1.0, "kind": "stdout", "data": { "lines": [',
      '\t\t"fir\\u0073t\\n",',
      '\t\t"a \\"quoted\\" \\\\ \\u00e9 second\\n",',
      '\t\t"third\\n",',
      '\t] } }],',
      '}',
    ].join('\r\n'),
    faulty: [
      '«',
      '{\n  "metadata": {}\n  «"events": []\n}',
      '{\n  "metadata": { "args": «7 },\n  "events": []\n}',
    ],
  },
  {
    path: '/project/a.t',
    handWritten: [
      'Why:',
      '',
      '  $ greet \\',
      '  > all',
      ...STDOUT.map((line) => `  ${line.trimEnd()}`),
      '',
      'End',
    ].join('\n'),
    faulty: ['«', '  $ greet\n\n«  hello\n', '  $ greet\n  hello\n«  > all\n'],
  },
  {
    path: '/project/a.md',
    handWritten: [
      '- Why:',
      '',
      '  ```console',
      '  $ greet',
      ...STDOUT.map((line) => `  ${line.trimEnd()}`),
      '  ```',
      'End',
    ].join('\r\n'),
    faulty: ['«', '```console\n$ greet\n«? maybe\n```\n'],
  },
];

const DRAFT: Draft = {
  metadata: { format: 2 },
  steps: [
    {
      args: ['greet', 'two words'],
      env: { NAME: 'Ada' },
      events: [
        { time_ms: 1, kind: 'http', data: { event: 'request', method: 'GET', path: '/old' } },
        { time_ms: 2, kind: 'http', data: { event: 'response', status: 204 } },
        { time_ms: 3, kind: 'stdout', data: { lines: STDOUT } },
        { time_ms: 4, kind: 'stderr', data: { lines: ['no newline'] } },
        { time_ms: 5, kind: 'exit', data: { code: 3 } },
      ],
    },
  ],
};

function eventsOf(fixture: Fixture): Draft['steps'][0]['events'] {
  return eventsIn(fixture).map(({ timeMs, kind, data }) => ({
    time_ms: timeMs,
    kind,
    data: { ...(data as object) },
  }));
}

function sourceOf(edited: Edited): Source {
  return typeof edited === 'string' ? assert.fail(edited) : edited;
}

function conforms(format: Format, { path, handWritten, faulty }: Sample): void {
  const { inline } = format;
  const sourceWith = (text: string): Source => ({ path, text, bom: false });
  const read = (source: Source): OneStep => {
    const parsed = format.read(source);
    assert.ok(parsed.ok, JSON.stringify(parsed));
    return onlyStep(parsed.value);
  };
  /** As a recording does it: first the commands, and then what they did. */
  const print = (): Source => {
    const commands: Draft = { ...DRAFT, steps: [{ ...DRAFT.steps[0], events: [] }] };
    const bare = read(sourceOf(format.withSteps(sourceWith(''), commands, '/project')));
    const hunks = (): Hunk[] => [{ channel: 'stdout', line: 0, removed: [], added: STDOUT }];
    return sourceOf(format.printRun(bare, { from: 0, draft: DRAFT, hunks }));
  };

  it('reads back what it prints, with no warning', () => {
    const fixture = read(print());
    assert.deepEqual(
      [firstStep(fixture).args, recordedText(fixture, 'stdout'), recordedExit(fixture).code],
      [DRAFT.steps[0].args, STDOUT.join(''), 3],
    );
    assert.deepEqual(eventsOf(fixture).slice(0, 2), DRAFT.steps[0].events.slice(0, 2));
    assert.deepEqual(
      format.warningsOf(fixture, (key) => key),
      [],
    );
  });

  for (const [title, original] of [
    ['printed', print],
    ['hand-written', () => sourceWith(handWritten)],
  ] as const) {
    describe(`in a ${title} fixture`, () => {
      it('has ranges that point at their text', () => {
        const fixture = read(original());
        const { text } = fixture.source;
        const at = ({ offset, length }: Span) => text.slice(offset, offset + length);
        const piece = piecesOf(fixture, 'stdout').find((each) => each.text.includes('second'));
        assert.ok(piece?.event?.stored);
        assert.match(at(piece.span), /second/);
        assert.match(at(piece.event.stored.span), /second[^]*third/);
        const offset = format.offsetFinder(fixture.source)(piece.span, piece.text.indexOf('second'));
        assert.equal(offset, text.indexOf('second'));
      });

      it('changes no byte without hunks', () => {
        assert.equal(sourceOf(format.withText(read(original()), [])).text, original().text);
      });

      it('changes only the lines of a hunk', () => {
        const before = read(original());
        const hunk: Hunk = { channel: 'stdout', line: 1, removed: STDOUT.slice(1, 2), added: ['new\n'] };
        const after = read(sourceOf(format.withText(before, [hunk])));
        assert.equal(recordedText(after, 'stdout'), 'first\nnew\nthird\n');
        const line = splitLines(original().text).findIndex((each) => each.includes('second'));
        assert.deepEqual(
          splitLines(after.source.text).toSpliced(line, 1),
          splitLines(original().text).toSpliced(line, 1),
        );
        assert.equal(format.findLoss(before, after), undefined);
      });

      if (!inline) return;
      it('adds masks after those that are there', () => {
        let fixture = read(original());
        for (const name of ['uuid', 'pid'])
          fixture = read(sourceWith(applyEdits(fixture.source.text, inline.addMasks(fixture, [{ name }]))));
        assert.deepEqual(fixture.metadata.masks, ['uuid', 'pid']);
        assert.deepEqual(eventsOf(fixture), eventsOf(read(original())));
      });
    });
  }

  it('takes in a changed request, and nothing else', () => {
    const fixture = read(print());
    const [request] = trafficOf(fixture);
    assert.ok(request);
    const amended = format.withRequests(fixture, [
      {
        eventIndex: request.index,
        call: 'GET /old',
        actual: { kind: 'http', event: 'request', method: 'GET', path: '/new' },
        differences: [{ path: ['path'], before: '/old', after: '/new' }],
      },
    ]);
    const textsOf = ({ source }: Fixture) =>
      [source, ...(source.companions?.files ?? [])].map(({ text }) => text);
    assert.deepEqual(
      typeof amended === 'string' ? amended : textsOf(amended),
      textsOf(fixture).map((text) => text.replace('/old', '/new')),
    );
    assert.match(textsOf(fixture).join(), /\/old/);
  });

  it('takes in a new call, and keeps all else', () => {
    const fixture = read(print());
    const last = trafficOf(fixture).at(-1);
    assert.ok(last);
    const step = fixture.steps.findIndex(({ events }) => events.includes(last));
    const data = { event: 'request', method: 'GET', path: '/added' };
    const edited = format.withCall(fixture, {
      step,
      after: last.index,
      events: [{ time_ms: 1, kind: 'http', data }],
    });
    if (typeof edited === 'string') assert.fail(edited);
    const dataIn = (each: Fixture) =>
      each.steps.flatMap(({ events }) => events.map((event) => JSON.stringify(event.data)));
    assert.deepEqual(
      dataIn(read(edited)),
      dataIn(fixture).toSpliced(last.index + 1, 0, JSON.stringify(data)),
    );
  });

  it('says where bad input is at fault', () => {
    assert.ok(faulty.length > 0);
    for (const marked of faulty) {
      const parsed = format.read({ path, text: marked.replace('«', ''), bom: false });
      assert.ok(!parsed.ok, marked);
      const lines = marked.slice(0, marked.indexOf('«')).split('\n');
      const [problem] = parsed.problems;
      assert.deepEqual(
        [problem.severity, problem.path, problem.range.start],
        ['error', path, { line: lines.length - 1, character: lines.at(-1)?.length }],
      );
    }
  });

  if (!inline) return;
  it('holds the whole of a draft', () => {
    const fixture = read(print());
    const { args, env } = firstStep(fixture);
    assert.deepEqual(
      { metadata: { ...fixture.metadata }, steps: [{ args, env: { ...env }, events: eventsOf(fixture) }] },
      DRAFT,
    );
  });

  it('finds the event at an offset, and repeats it with others between', () => {
    const fixture = read(print());
    const { text } = fixture.source;
    assert.deepEqual(
      ['greet', '/old', 'third'].map((each) => inline.eventIndexAt(fixture, text.indexOf(each))),
      [-1, 0, 2],
    );
    const reset = { time_ms: 1, kind: 'http', data: { event: 'reset' } };
    const [{ events }] = DRAFT.steps;
    const repeated = read(sourceWith(applyEdits(text, inline.repeatEvent(fixture, 0, [reset]))));
    assert.deepEqual(eventsOf(repeated), [events[0], reset, ...events]);
  });
}

describe('every format', () => {
  it('has a sample', () => {
    assert.deepEqual(new Set(SAMPLES.map(formatFor)), new Set(FORMATS));
  });

  for (const sample of SAMPLES) describe(`that of ${sample.path}`, () => conforms(formatFor(sample), sample));
});
