import assert from 'node:assert/strict';
import { retake, retakeJson, type JsonReport } from '../support/cli';
import { event, fixtureText } from '../support/fixtures';
import { TestProject } from '../support/project';

describe('warnings of fixtures that pass', () => {
  const warned = (key: string) => fixtureText({ args: ['true'] }, event('exit', { [key]: 1 }));
  const keys = [
    ...Array.from({ length: 5 }, () => 'status'),
    ...Array.from({ length: 12 }, (_, at) => `key${at}`),
  ];
  const project = TestProject.create(
    Object.fromEntries(keys.map((key, at) => [`${10 + at}.session.json`, warned(key)])),
  );

  it('are shown a few at a time, and counted', async () => {
    const { status, stdout } = await retake(project, ['run']);
    assert.deepEqual([status, stdout.match(/: warning: /g)?.length], [0, 3 + 9]);
    assert.match(stdout, /"status".*\n… and 2 more places, which --verbose shows[^]*… and 3 other warnings/);
  });

  it('are all shown with --verbose', async () =>
    assert.equal(
      (await retake(project, ['run', '--verbose'])).stdout.match(/: warning: /g)?.length,
      keys.length,
    ));

  it('are in the JSON, each with its result', async () => {
    const { results, problems } = await retakeJson(project, ['run']);
    const own = results.map((result) =>
      'warnings' in result ? (result.warnings as JsonReport['problems']) : [],
    );
    assert.deepEqual(
      own,
      problems.map((problem) => [problem]),
    );
    assert.equal(own.length, keys.length);
  });
});
