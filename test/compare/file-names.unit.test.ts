import assert from 'node:assert/strict';
import { withRecordedNames } from '../../src/compare/file-names';
import type { Output } from '../../src/model/channels';
import type { FileShape } from '../../src/model/file-shapes';

const MASKS = [{ name: 'id', pattern: String.raw`#\w`, numbered: true }];

/** An entry that starts with "->" is a link. */
function run(stdout: string, entries: Record<string, string>): Output {
  const all = Object.entries(entries);
  const shapeOf = (text: string): FileShape => (text.startsWith('->') ? { link: text.slice(2) } : {});
  return {
    stdout,
    stderr: '',
    files: new Map(all.filter(([, text]) => !text.startsWith('->'))),
    shapes: new Map(all.map(([name, text]) => [name, shapeOf(text)])),
  };
}

describe('names under a numbered mask', () => {
  it('hold a link to the id that was printed', () => {
    const targetFor = (id: string) =>
      withRecordedNames(
        run('new #a old #b\n', { latest: '->r#a' }),
        run('new #x old #y\n', { latest: `->r${id}` }),
        MASKS,
      ).shapes?.get('latest')?.link;
    assert.deepEqual(['#x', '#y'].map(targetFor), ['r#a', 'r#y']);
  });

  const PROGRAMS: Record<string, (first: string, second: string) => Output> = {
    'the output, however many files have each id': (a, b) =>
      run(`${a} ${b}\n`, { [`r${a}`]: a, [`r${b}`]: b, [`s${a}`]: a, [`s${b}`]: b }),
    'another file': (a, b) => run('', { index: `${a}\n${b}\n`, [`r${a}`]: a, [`r${b}`]: b }),
    'a link': (a, b) => run('', { zlatest: `->r${a}`, [`r${a}`]: a, [`r${b}`]: b }),
    'files that differ': (a, b) => run('', { [`r${a}`]: a, [`r${b}`]: b, [`s${a}`]: '1', [`s${b}`]: '2' }),
  };
  for (const [teller, program] of Object.entries(PROGRAMS)) {
    it(`are told apart by ${teller}`, () => {
      const { files } = withRecordedNames(program('#a', '#b'), program('#y', '#x'), MASKS);
      assert.deepEqual([files.get('r#a'), files.get('r#b')], ['#y', '#x']);
    });
  }
});
