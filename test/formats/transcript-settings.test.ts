import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { retake, retakeJson, verdicts } from '../support/cli';
import { frozen } from '../support/clock';
import { cramFile, event, fixtureText } from '../support/fixtures';
import { TestProject } from '../support/project';

describe("the metadata of a transcript's traffic file", () => {
  it('keeps --proxy, also when there is no call', async () => {
    const project = TestProject.create();
    await retake(project, ['record', 'a.md', '--proxy', '--', 'sh', '-c', 'echo ${HTTPS_PROXY:+behind}']);
    assert.match(project.read('a.md'), /^behind$/m);
    assert.deepEqual(verdicts(await retakeJson(project, ['run', 'a.md'])), { 'a.md': 'passed' });
  });

  it('has fields to ignore', async () => {
    const script = 'curl -s $URL/a?id=$$';
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify({
        env: { URL: '${peer.api.url}' },
        peers: { api: { protocol: 'http' } },
      }),
      'a.t': cramFile(`$ ${script}`, 'hello'),
      'a.t.traffic.json': fixtureText(
        { format: 2, args: [script], ignore: ['query.id'] },
        event('http', { event: 'request', method: 'GET', path: '/a?id=0' }),
        event('http', { event: 'response', status: 200, text: 'hello\n' }),
      ),
    });
    assert.deepEqual(verdicts(await retakeJson(project, ['run', 'a.t'])), { 'a.t': 'passed' });
  });

  it('does not pass from a deleted transcript to a new one', async () => {
    const project = TestProject.create({ 'a.t.traffic.json': fixtureText({ ...frozen(), args: ['true'] }) });
    await retake(project, ['record', 'a.t', '--', 'date', '+%Y']);
    assert.match(project.read('a.t'), /^ {2}20(?!20)\d\d$/m);
    assert.equal(existsSync(project.path('a.t.traffic.json')), false);
  });
});
