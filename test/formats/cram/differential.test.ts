import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { retakeJson } from '../../support/cli';
import { TestProject, type Files } from '../../support/project';
import { samplesOf } from '../../support/property';
import { needsTool, passedBy } from './tools';

const FILES = 60;

/* Output is written here with one character for each byte. */
const utf8 = (text: string) => Buffer.from(text).toString('latin1');
const STARTS = ['', '', '', '$ ', '> ', '$', ' ', '  $ '];
const MIDDLES = [
  ...[
    'a',
    'b',
    'word',
    '12',
    ' ',
    '*',
    '?',
    '.',
    '\\',
    '\\t',
    '\\x41',
    '[1]',
    '[0]',
    '[300]',
    '(',
    '$TMPDIR',
  ],
  ...['\t', '\r', '\0', '\x1b[1m', '\x1e', '\x7f', '\f', '\xff', '\xc3'],
  ...['é', '☺', '😀', '\u00a0', '\u0085', '\u200b', '\u2028', '\ufeff'].map(utf8),
];
const ENDS = ['', '', '', '', ' (re)', ' (glob)', ' (esc)', ' (no-eol)', '\r', ' '];

const line = fc
  .tuple(
    fc.constantFrom(...STARTS),
    fc.array(fc.constantFrom(...MIDDLES), { maxLength: 3 }),
    fc.constantFrom(...ENDS),
  )
  .map(([start, middle, end]) => start + middle.join('') + end)
  // A known difference: Retake takes these very characters for a line that ends at its carriage return.
  .filter((text) => !text.endsWith('\r (no-eol)'));

const step = fc.record({
  lines: fc.array(
    fc.oneof({ weight: 6, arbitrary: line }, { weight: 1, arbitrary: fc.constantFrom('[1]', '[2]', '') }),
    { maxLength: 4 },
  ),
  end: fc.constantFrom('\n', '\n', ''),
  code: fc.constantFrom(0, 0, 0, 1, 2),
  prose: fc.constantFrom('', '\n', '\nProse\n\n'),
});
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

/** Ways in which a person may edit an expected line. Some keep it true. */
const EDITS: ((line: string) => string)[] = [
  (text) => `${text} (glob)`,
  (text) => `${text} (re)`,
  (text) => `${text} (esc)`,
  (text) => `${text} (no-eol)`,
  (text) => `${text.slice(0, 2)}* (glob)`,
  (text) => `?${text.slice(1)} (glob)`,
  (text) => `${text.replace(/[^\w ]/g, '\\$&')} (re)`,
  (text) => `${text.replace(/[*?\\]/g, '\\$&')} (glob)`,
  (text) => text.replace(/ \([\w-]+\)$/, ''),
  (text) => `^${text.replace(/[^\w ]/g, '\\$&')}$ (re)`,
  (text) => `none|${text.replace(/[^\w ]/g, '\\$&')} (re)`,
  (text) => `*${text.replace(/[^\w ]/g, '\\$&')} (re)`,
  () => '.* (re)',
  () => '* (esc) (glob)',
];

const file = fc.record({
  steps: fc.array(step, { minLength: 1, maxLength: 3 }),
  other: step,
  edit: fc.constantFrom(...EDITS),
  at: fc.nat(),
});

function commandOf({ lines, end, code }: Step): string {
  const bytes = lines.length === 0 ? '' : lines.join('\n') + end;
  const octal = bytes.replace(/[^a-z]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return `  $ printf '${octal}'; (exit ${code})\n`;
}

function withoutOutput(steps: readonly Step[]): string {
  return steps.map((each) => each.prose + commandOf(each) + (each.code ? `  [${each.code}]\n` : '')).join('');
}

function withEditedLine(text: string, edit: (line: string) => string, at: number): string {
  const lines = text.split('\n');
  const output = [...lines.keys()].filter((index) => /^ {2}(?!\$ |\[\d\]$)/.test(lines[index] ?? ''));
  const chosen = output[at % output.length];
  return lines.map((each, index) => (index === chosen ? `  ${edit(each.slice(2))}` : each)).join('\n');
}

for (const tool of ['cram', 'prysk'] as const) {
  describe(`generated files, under Retake and ${tool}`, function () {
    this.timeout(600_000);
    const samples = samplesOf(file, FILES);
    const options = { [`.${tool}rc`]: `[${tool}]\n`, 'retake.jsonc': '{ "fixtures": ["*.t"] }' };
    const blank = Object.fromEntries(samples.map(({ steps }, index) => [`${index}.t`, withoutOutput(steps)]));
    /** Files as Retake and the tool write them, some with a changed line or command. */
    const written: Files = {};
    let command: string;

    const assertToolPasses = (project: TestProject, names: string[]) => {
      const passed = passedBy(command, project, names);
      assert.deepEqual(
        names.filter((name) => !passed.has(name)).map((name) => project.read(name)),
        [],
      );
    };

    before(async function () {
      command = needsTool(this, tool);
      const [ours, theirs] = [
        TestProject.create({ ...options, ...blank }),
        TestProject.create({ ...options, ...blank }),
      ];
      await retakeJson(ours, ['bless']);
      passedBy(command, theirs, Object.keys(blank));
      for (const [index, { steps, other, edit, at }] of samples.entries()) {
        const [blessed, own] = [ours.read(`${index}.t`), theirs.path(`${index}.t.err`)];
        const first = steps[0] ?? other;
        written[`blessed-${index}.t`] = blessed;
        written[`edited-${index}.t`] = withEditedLine(blessed, edit, at);
        const changed = {
          ...first,
          lines: first.lines.toSpliced(at % 4, at % 2, ...other.lines.slice(0, 1)),
          end: other.end,
        };
        written[`changed-${index}.t`] = withEditedLine(blessed, edit, at).replace(commandOf(first), () =>
          commandOf(changed),
        );
        // A tool does not escape output that looks like a command, which its file would then run.
        const runsOutput = steps.some(({ lines }) => /(?:^|[\r\n])[$>] /.test(lines.join('\n')));
        if (existsSync(own) && !runsOutput && isUtf8(readFileSync(own)))
          written[`own-${index}.t`] = readFileSync(own);
      }
    });

    it('the tool passes what Retake blessed into files with no output', () => {
      assertToolPasses(
        TestProject.create({ ...options, ...written }),
        Object.keys(written).filter((name) => name.startsWith('blessed')),
      );
    });

    it('both pass the same files, and the tool passes what Retake then blesses', async () => {
      const project = TestProject.create({ ...options, ...written });
      const passed = passedBy(command, project, Object.keys(written));
      const { results } = await retakeJson(project, ['bless']);
      assert.equal(results.length, Object.keys(written).length);
      const disputed = results.filter(
        ({ fixture, verdict }) => passed.has(fixture) !== (verdict === 'passed'),
      );
      assert.deepEqual(
        disputed.map(
          ({ fixture, verdict, reason }) => `${verdict} ${reason}\n${written[fixture]?.toString() ?? ''}`,
        ),
        [],
      );

      const changed = results.filter(({ verdict }) => verdict === 'changed');
      assert.ok(
        passed.size > FILES && changed.length > FILES / 2,
        `${passed.size} passed, ${changed.length} changed`,
      );
      assertToolPasses(
        project,
        changed.map(({ fixture }) => fixture),
      );
    });
  });
}
