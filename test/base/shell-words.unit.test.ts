import assert from 'node:assert/strict';
import fc from 'fast-check';
import { commandLine } from '../../src/base/display';
import { restoreUnedited, splitCommandLine, splitVariables } from '../../src/base/shell-words';
import { forAll } from '../support/property';

describe('a typed command line', () => {
  const split: [string, string[]][] = [
    ['  notes  add\tmilk ', ['notes', 'add', 'milk']],
    [`a 'b c' "d e" f\\ g '' h'i'"j"`, ['a', 'b c', 'd e', 'f g', '', 'hij']],
    [String.raw`a "\"\\\$\n" '\n'`, ['a', String.raw`"\$\n`, String.raw`\n`]],
    ['a $HOME * ~ ${retake.root}/x', ['a', '$HOME', '*', '~', '${retake.root}/x']],
    [`sh -c 'a | b' \\;`, ['sh', '-c', 'a | b', ';']],
  ];
  for (const [line, args] of split)
    it(`splits ${line}`, () => assert.deepEqual(splitCommandLine(line), args));

  const refused: [string, RegExp][] = [
    ['', /names no program/],
    ["'' a", /names no program/],
    ["a 'b", /' is never closed/],
    ['a "b\\"', /" is never closed/],
    ['a b\\', /ends in a backslash/],
    ...['a | b', 'a >f', 'a; b', 'a && b', 'a $(b)', 'a `b`'].map((line): [string, RegExp] => [
      line,
      /no shell reads this/,
    ]),
  ];
  for (const [line, why] of refused)
    it(`refuses ${JSON.stringify(line)}`, () => assert.match(splitCommandLine(line) as string, why));

  it('reads back any command as it is shown', () =>
    forAll(fc.array(fc.string()), 500, (rest) =>
      assert.deepEqual(splitCommandLine(commandLine(['notes', ...rest])), ['notes', ...rest]),
    ));
});

describe('splitVariables', () => {
  it('takes only the leading words that a shell would', () =>
    assert.deepEqual(splitVariables(['A=b=c', '_e=', './x=y', 'B=c']), {
      variables: { A: 'b=c', _e: '' },
      args: ['./x=y', 'B=c'],
    }));
});

describe('restoreUnedited', () => {
  it('gives back what showing had hidden in the words that were left alone', () => {
    const originals = ['printf', 'a\nb', 'old'];
    const shown = commandLine(originals);
    const edited = splitCommandLine(shown.replace('old', 'new')) as string[];
    assert.deepEqual(restoreUnedited(edited, shown, originals), ['printf', 'a\nb', 'new']);
  });
});
