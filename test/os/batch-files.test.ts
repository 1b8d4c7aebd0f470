import assert from 'node:assert/strict';
import { batchArguments, isBatchFile } from '../../src/os/batch-files';

describe('a .cmd program', () => {
  const lineFor = (arg: string) => batchArguments('C:\\a b\\npm.cmd', [arg]).at(-1) ?? '';
  const unescape = (text: string) => text.replace(/\^(.)/g, '$1');

  it('is known by its ending, in any case', () => {
    assert.deepEqual(['a.CMD', 'a.bat', 'a.exe', 'cmd'].map(isBatchFile), [true, true, false, false]);
  });

  for (const [arg, quoted] of [
    ['', '""'],
    ['a & del *', '"a & del *"'],
    ['%PATH%', '"%PATH%"'],
    ['say "hi"', String.raw`"say \"hi\""`],
    ['C:\\x\\', String.raw`"C:\x\\"`],
  ] as const) {
    it(`gets ${JSON.stringify(arg)} with nothing for cmd.exe to act on in either reading`, () => {
      const escaped = lineFor(arg).slice('"C:\\a^ b\\npm.cmd '.length, -1);
      for (const reading of [escaped, unescape(escaped)])
        assert.doesNotMatch(reading.replace(/\^./g, ''), /[&|<>%" ]/);
      assert.equal(unescape(unescape(escaped)), quoted);
    });
  }

  it('is refused a line break', () => {
    assert.throws(() => lineFor('a\nb'), /line break/);
  });
});
