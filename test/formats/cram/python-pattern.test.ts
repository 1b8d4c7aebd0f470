import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { pythonPattern } from '../../../src/formats/cram/python-pattern';
import { needsProgram } from '../../support/needs';
import { samplesOf } from '../../support/property';

/** For each pattern, which lines it matches as cram applies it, or null if it is not valid. A character is a byte. */
const JUDGE = String.raw`
import json, re, sys
patterns, lines = json.load(sys.stdin.buffer)
def matches(pattern):
    try:
        compiled = re.compile(pattern.encode('latin1') + rb'\Z')
    except Exception:
        return None
    return [bool(compiled.match(line.encode('latin1'))) for line in lines]
json.dump([matches(each) for each in patterns], sys.stdout)`;

const ATOMS = [
  ...String.raw`a a b b A 1 . . - _ { } ] , \d \D \w \W \s \S \b \B \A \Z ^ $ \. \\ \- \x61 \141 \0 \t \1 \2 \8 \z \e \u0061 \p{L}`.split(
    ' ',
  ),
  ...String.raw`[ab] [^a] [a-b1] []a] [^]a] [a-] [\d-] [\w-a] [b-a] [\b] [^\W\d] [[:alpha:]] [\x80-\xff] [\141] [\A] (?P=n) (?#c)`.split(
    ' ',
  ),
  ...[' ', '\\ ', '\xc3', '\xe3', '\xa0'],
];
const REPEATS = [
  '',
  '',
  '',
  '',
  '',
  '*',
  '+',
  '?',
  '*?',
  '+?',
  '??',
  '{2}',
  '{1,}',
  '{,1}',
  '{,}',
  '{}',
  '{2,1}',
  '*+',
  '**',
];
const OPENINGS = [
  '(',
  '(',
  '(',
  '(?:',
  '(?=',
  '(?!',
  '(?<=',
  '(?<!',
  '(?P<n>',
  '(?P<1>',
  '(?<n>',
  '(?>',
  '(?i:',
  '(?(1)',
];
const FLAGS = ['', '', '', '', '', '', '(?i)', '(?s)', '(?m)', '(?a)', '(?x)', '(?u)'];
const CHARACTERS = ['', 'a', 'b', 'A', '1', ' ', '-', '{', '\\', '\xc3', '\xa0'];

const { sequence } = fc.letrec<{ sequence: string; group: string }>((tie) => {
  const atom = fc.oneof(
    { maxDepth: 2 },
    { weight: 2, arbitrary: fc.constantFrom(...ATOMS) },
    { weight: 2, arbitrary: fc.constantFrom('a', 'b', '.') },
    { weight: 2, arbitrary: tie('group') },
  );
  const piece = fc.tuple(atom, fc.constantFrom(...REPEATS), fc.constantFrom('', '', '', '', '', '|'));
  return {
    sequence: fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.flat().join('')),
    group: fc
      .tuple(fc.constantFrom(...OPENINGS), tie('sequence'))
      .map(([opening, inner]) => `${opening}${inner})`),
  };
});
const soup = fc
  .array(fc.constantFrom(...ATOMS, ...REPEATS, ...OPENINGS, ')', '[', '\\', '|'), { maxLength: 5 })
  .map((parts) => parts.join(''));

/** Such as real suites have. None may be refused. */
const COMMON =
  String.raw`\d+(\.\d+)?s .*/a\.t [0-9a-f]{40} \s*b (a|b)\1 (?P<n>.)(?P=n) (?!a).* a|b \[[12]\] [^/]+$ \w{,3}`.split(
    ' ',
  );

describe("a pattern, under Retake and Python's re", () => {
  before(function () {
    needsProgram(this, 'python3', '--version');
  });

  it('matches the same lines, or is refused', function () {
    this.timeout(600_000);
    const generated = samplesOf(
      fc.tuple(fc.constantFrom(...FLAGS), fc.oneof(sequence, sequence, soup)),
      3000,
    );
    const patterns = [...COMMON, ...generated.map((parts) => parts.join(''))];
    const lines = [
      ...new Set(CHARACTERS.flatMap((a) => CHARACTERS.flatMap((b) => ['', 'a', 'b'].map((c) => a + b + c)))),
    ];
    const input = JSON.stringify([patterns, lines]);
    const expected = JSON.parse(
      execFileSync('python3', ['-W', 'ignore', '-c', JUDGE], {
        input,
        encoding: 'utf8',
        maxBuffer: Infinity,
      }),
    ) as (boolean[] | null)[];

    const honoured = patterns.filter((pattern, index) => {
      const [matches, pythons] = [pythonPattern(pattern), expected[index]];
      if (typeof matches === 'string') return false;
      assert.ok(pythons, `Python refuses ${pattern}`);
      assert.deepEqual(
        lines.filter((line, at) => matches(line) !== pythons[at]),
        [],
        pattern,
      );
      return true;
    });
    assert.deepEqual(honoured.slice(0, COMMON.length), COMMON);
    assert.ok(honoured.length > patterns.length / 4, `only ${honoured.length} were compared`);
  });
});
