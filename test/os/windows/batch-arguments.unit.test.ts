import assert from 'node:assert/strict';
import { checkBatchArguments, isBatchFile } from '../../../src/os/windows/batch-arguments';

describe('a .cmd program', () => {
  const [GLOBAL, OWN] = ['C:\\a b\\npm.cmd', 'C:\\p\\node_modules\\.bin\\tsc.cmd'];

  it('is known by its ending, in any case', () => {
    assert.deepEqual(['a.CMD', 'a.bat', 'a.exe', 'cmd'].map(isBatchFile), [true, true, false, false]);
  });

  it('may be given what stays text', () => {
    assert.doesNotThrow(() =>
      checkBatchArguments(GLOBAL, ['', 'a & del *', '%PATH%', 'say "hi"', 'C:\\x\\']),
    );
    assert.doesNotThrow(() => checkBatchArguments(OWN, ['a" & b']));
  });

  it('is refused a line break', () => {
    for (const file of [GLOBAL, OWN]) assert.throws(() => checkBatchArguments(file, ['a\nb']), /line break/);
  });

  it('is refused a quote that would lay bare what follows, where the line is escaped only once', () => {
    for (const args of [['a" & b'], ['"', 'a > b']])
      assert.throws(() => checkBatchArguments(GLOBAL, args), /a quote before/);
  });
});
