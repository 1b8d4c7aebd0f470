import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { retakeJson } from '../support/cli';
import { TestProject } from '../support/project';
import { inCorpus, needsCorpus } from './corpus';

const FIXTURE = 'a.session.json';

function sideOf(pair: string, side: 'before' | 'after'): string {
  return readFileSync(inCorpus('history', pair, `${side}.json`), 'utf8');
}

/** Runs `retake bless` on the pair's `before`, under a harness whose update mode leaves its `after`. */
async function check(
  pair: string,
  expected: { verdict: string; status: number; text: string; reason?: RegExp },
) {
  const project = TestProject.create({
    'retake.jsonc': JSON.stringify({ harness: { command: ['cp', 'after.json', '${retake.fixture}'] } }),
    'after.json': sideOf(pair, 'after'),
    [FIXTURE]: sideOf(pair, 'before'),
  });
  const { status, results } = await retakeJson(project, ['bless']);
  assert.deepEqual(
    results.map(({ verdict, blessed }) => ({ verdict, blessed, status })),
    [{ verdict: expected.verdict, blessed: expected.verdict === 'changed', status: expected.status }],
  );
  if (expected.reason) assert.match(results[0]?.reason ?? '', expected.reason);
  assert.equal(project.read(FIXTURE), expected.text);
}

describe("real commits to Loop's fixtures", () => {
  before(needsCorpus);

  for (const pair of ['text-typo', 'text-five-lines-to-one', 'text-new-json-field']) {
    it(`${pair} is blessed to the bytes that were committed`, () =>
      check(pair, { verdict: 'changed', status: 0, text: sideOf(pair, 'after') }));
  }

  it('text-typo-across-two-events changes one line, and both events stay', () => {
    const pair = 'text-typo-across-two-events';
    return check(pair, {
      verdict: 'changed',
      status: 0,
      text: sideOf(pair, 'before').replace(' a an ', ' an '),
    });
  });

  const refused = {
    'traffic-new-request-field': /request.* changed/,
    'traffic-new-call': /new request of .*GetStaticAddressSummary/,
    // Only a gRPC peer can know that the new field holds its default. To a harness it is a changed request.
    'traffic-new-default-field': /changed/,
  };
  for (const [pair, reason] of Object.entries(refused)) {
    it(`${pair} is not blessed, and the file is untouched`, () =>
      check(pair, { verdict: 'diverged', status: 1, text: sideOf(pair, 'before'), reason }));
  }
});
