import assert from 'node:assert/strict';
import { parseWireLog } from '../../src/peers/ws/wire-log';

describe('a wire log', () => {
  it('is refused at a time that no frame can be placed by', () => {
    const text = ['1', '1e999'].map((time) => `{"dir":"in","ts_ms":${time},"payload_b64":""}\n`).join('');
    const log = parseWireLog({ path: 'log', text, bom: false });
    assert.deepEqual(log.ok || [log.problems[0].range.start.line, log.problems[0].message], [
      1,
      '"ts_ms" is too large. Give a time in milliseconds.',
    ]);
  });
});
