import assert from 'node:assert/strict';
import { blessFixture } from '../../../src/engine/bless/edit';
import { actualOf, rulesOf, type Run } from '../../compare/runs';
import { checkCases } from '../../support/cases';
import { event, shellWith } from '../../support/fixtures';
import { parsed } from '../../support/parsed';

const raw = String.raw;
const fixture = (events: string, metadata = '') =>
  `{"metadata": {"args": ["app"]${metadata}}, "events": [${events}]}`;
const out = (data: string, kind = 'stdout') => `{"kind": "${kind}", "data": {${data}}}`;
const bless = (text: string, run: Run) => blessFixture(parsed(text), actualOf(run), rulesOf());

describe('"text" in place of "lines"', () => {
  const cases: Record<string, [before: string, run: Run, after: string]> = {
    'stays one string, with the escapes of its equal lines': [
      out(raw`"text": "\u0061\nb\n"`),
      { stdout: 'a\nc\nd\n' },
      out(raw`"text": "\u0061\nc\nd\n"`),
    ],
    'stays one string when a line becomes two': [
      out('"text": "a"'),
      { stdout: 'a\nb' },
      out(raw`"text": "a\nb"`),
    ],
    'is filled when empty': [out('"text": ""'), { stdout: 'a\n' }, out(raw`"text": "a\n"`)],
    'stays in a file that is emptied': [
      out('"path": "f", "text": "a"', 'file'),
      { files: { f: '' } },
      out('"path": "f", "text": ""', 'file'),
    ],
    'stands beside "lines"': [
      `${out(raw`"text": "a\n"`)}, ${out(raw`"lines": ["b\n"]`)}`,
      { stdout: 'a\nc\n' },
      `${out(raw`"text": "a\n"`)}, ${out(raw`"lines": ["c\n"]`)}`,
    ],
    'is how a new stream is written, with no time where there is none': [
      out('"text": "a"'),
      { stdout: 'a', stderr: 'b' },
      `${out('"text": "a"')}, ${out('"text": "b"', 'stderr')}`,
    ],
    'gives way to base64 for bytes': [out('"text": "a"'), { stdout: '\udcff' }, out('"base64": "/w=="')],
  };
  for (const [title, [before, run, after]] of Object.entries(cases))
    it(title, () =>
      assert.deepEqual(bless(fixture(before), run), {
        kind: 'edited',
        source: { path: 'a.session.json', text: fixture(after), bom: false },
      }),
    );

  checkCases(
    {
      'is replayed, as are "lines" on stdin': [
        shellWith(
          { format: 2, files: { own: { text: 'b\n' } } },
          'cat - own shared',
          event('stdin', { lines: ['a', '\n'] }),
          event('stdout', { text: 'a\nb\nc\n' }),
        ),
        'passed',
      ],
      'cannot stand with "lines" in one event': [
        shellWith({ format: 2 }, ':', event('stdout', { text: '', lines: [] })),
        'errored',
        /exactly one of/,
      ],
    },
    { config: { files: { shared: { text: 'c\n' } } } },
  );
});

describe('a locked fixture', () => {
  it('is not blessed', () => {
    const locked = (flag: boolean) => fixture(out('"text": "a"'), `, "format": 2, "locked": ${String(flag)}`);
    assert.match(JSON.stringify(bless(locked(true), { stdout: 'b' })), /"refused".*it is locked/);
    assert.equal(bless(locked(true), { stdout: 'a' }).kind, 'unchanged');
    assert.equal(bless(locked(false), { stdout: 'b' }).kind, 'edited');
  });
});
