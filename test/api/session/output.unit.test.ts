import assert from 'node:assert/strict';
import { describeMatcher } from '../../../src/api/session/matchers';
import { Output } from '../../../src/api/session/output';

describe("a session's output", () => {
  for (const stream of ['stdout', 'stderr'] as const)
    it(`does not lack a word that only ${stream} has`, () => {
      const output = new Output();
      output.add(stream, 'error\n');
      assert.equal(
        output.take((text) => !text.includes('error')),
        undefined,
      );
      assert.deepEqual(output.take('error'), ['error']);
    });

  it('is waited for by a function whose secrets are hidden before it is cut', () => {
    const secret = 'made-up  secret 0123456789';
    const source = `(text) =>\n  ${'a '.repeat(70)}'${secret}' ${'b '.repeat(70)}`;
    const matcher = Object.assign(() => true, { toString: () => source });
    assert.equal(
      describeMatcher('waitFor', matcher, (text) => text.replace(secret, 'X')),
      `(text) => ${'a '.repeat(70)}'X' b b b…`,
    );
  });
});
