import assert from 'node:assert/strict';
import { findDesktopPrograms } from '../../../src/os/flow-programs';

describe('a desktop off Linux', () => {
  it('is refused with the reason', () => {
    assert.match(JSON.stringify(findDesktopPrograms(process.env, 'darwin')), /"lack":".*needs Linux/);
  });
});
