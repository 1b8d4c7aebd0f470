import assert from 'node:assert/strict';
import { splitLines } from '../../src/base/lines';
import type { Span } from '../../src/base/source';
import type { Edited, Format } from '../../src/formats/format';
import { formatFor, FORMATS } from '../../src/formats/formats';
import { printFixture } from '../../src/formats/json/print';
import { applyEdits } from '../../src/json/splice';
import { piecesOf, recordedText } from '../../src/model/channels';
import type { Draft } from '../../src/model/draft';
import { eventsIn, firstStep, onlyStep, type Fixture, type OneStep } from '../../src/model/fixture';
import type { Hunk } from '../../src/model/hunks';
import { trafficOf } from '../../src/model/traffic';

interface Sample {
  /** A name that the format claims. */
  path: string;
  /** Written by hand, with a comment. Its stdout is the lines of `STDOUT`. */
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

function conforms(format: Format, { path, handWritten, faulty }: Sample): void {
  const { inline } = format;
  assert.ok(inline);
  const textOfEdit = (edited: Edited) => (typeof edited === 'string' ? assert.fail(edited) : edited.text);
  const read = (text: string): OneStep => {
    const parsed = format.read({ path, text, bom: false });
    assert.ok(parsed.ok, JSON.stringify(parsed));
    return onlyStep(parsed.value);
  };

  it('reads back what it prints, with no warning', () => {
    const fixture = read(printFixture(DRAFT));
    const { args, env } = firstStep(fixture);
    assert.deepEqual(
      { metadata: { ...fixture.metadata }, steps: [{ args, env: { ...env }, events: eventsOf(fixture) }] },
      DRAFT,
    );
    assert.deepEqual(
      format.warningsOf(fixture, (key) => key),
      [],
    );
  });

  for (const [title, textOf] of [
    ['printed', () => printFixture(DRAFT)],
    ['hand-written', () => handWritten],
  ] as const) {
    describe(`in a ${title} fixture`, () => {
      it('has ranges that point at their text', () => {
        const fixture = read(textOf());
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
        assert.equal(textOfEdit(format.withText(read(textOf()), [])), textOf());
      });

      it('changes only the lines of a hunk', () => {
        const before = read(textOf());
        const hunk: Hunk = { channel: 'stdout', line: 1, removed: STDOUT.slice(1, 2), added: ['new\n'] };
        const after = read(textOfEdit(format.withText(before, [hunk])));
        assert.equal(recordedText(after, 'stdout'), 'first\nnew\nthird\n');
        const line = splitLines(textOf()).findIndex((each) => each.includes('second'));
        assert.deepEqual(
          splitLines(after.source.text).toSpliced(line, 1),
          splitLines(textOf()).toSpliced(line, 1),
        );
        assert.equal(format.findLoss(before, after), undefined);
      });

      it('adds masks after those that are there', () => {
        let fixture = read(textOf());
        for (const name of ['uuid', 'pid'])
          fixture = read(applyEdits(fixture.source.text, inline.addMasks(fixture, [{ name }])));
        assert.deepEqual(fixture.metadata.masks, ['uuid', 'pid']);
        assert.deepEqual(eventsOf(fixture), eventsOf(read(textOf())));
      });
    });
  }

  it('takes in a changed request, and nothing else', () => {
    const fixture = read(printFixture(DRAFT));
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
    assert.equal(
      typeof amended === 'string' ? amended : amended.source.text,
      fixture.source.text.replace('/old', '/new'),
    );
  });

  it('finds the event at an offset, and repeats it with others between', () => {
    const fixture = read(printFixture(DRAFT));
    const { text } = fixture.source;
    assert.deepEqual(
      ['greet', '/old', 'third'].map((each) => inline.eventIndexAt(fixture, text.indexOf(each))),
      [-1, 0, 2],
    );
    const reset = { time_ms: 1, kind: 'http', data: { event: 'reset' } };
    const [{ events }] = DRAFT.steps;
    const repeated = read(applyEdits(text, inline.repeatEvent(fixture, 0, [reset])));
    assert.deepEqual(eventsOf(repeated), [events[0], reset, ...events]);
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
}

describe('every format', () => {
  it('has a sample', () => {
    assert.deepEqual(new Set(SAMPLES.map(formatFor)), new Set(FORMATS));
  });

  for (const sample of SAMPLES) describe(`that of ${sample.path}`, () => conforms(formatFor(sample), sample));
});
