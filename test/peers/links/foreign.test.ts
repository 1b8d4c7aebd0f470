import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { resultFor, retake, retakeJson, type JsonReport } from '../../support/cli';
import { shell, stdout } from '../../support/fixtures';
import { skipIfMissing } from '../../support/needs';
import { TestProject } from '../../support/project';
import { answer, get, post, serverOf } from '../support';

describe('a link in an answer to a host with no peer', () => {
  const CONFIG = JSON.stringify({ env: { URL: '${peer.api.url}' }, peers: { api: { protocol: 'http' } } });
  const DOCS = 'https://docs.example.test/x\n';
  const paths: string[] = [];
  const server = serverOf(({ url = '' }, response) => response.end(`${url}\n`, () => paths.push(url)));
  const given = (link: string, script: string, ...events: Parameters<typeof shell>[1][]) =>
    shell(`link=$(curl -s $URL/a); ${script}`, get('/a'), answer(link), ...events);
  const checkedCall = (address: string) =>
    given(
      `http://${address}/checked`,
      `case $link in http://${address}/*) curl -s $link;; esac; true`,
      stdout('/checked\n'),
    );
  let address = '';
  let report: JsonReport;

  before(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const project = TestProject.create({
      'retake.jsonc': CONFIG,
      'checked.session.json': checkedCall(address),
      'relative.session.json': given(`//${address}/relative`, 'curl -s http:$link >/dev/null'),
      'stripped.session.json': given(DOCS, 'echo ${link#https://}', stdout(DOCS)),
      'local.session.json': given(DOCS, `curl -s ${address}/database`, stdout('/database\n')),
    });
    report = await retakeJson(project, ['run']);
  });
  after(() => server.close().closeAllConnections());

  it('is not reached by a program that checks its host first', function () {
    const able = spawnSync('unshare', ['-cn', '--keep-caps', 'ip', 'link', 'set', 'lo', 'up']).status === 0;
    skipIfMissing(this, able ? undefined : 'this system cannot make a private network');
    assert.notEqual(resultFor(report, 'checked.session.json').verdict, 'passed');
    assert.ok(!paths.includes('/checked'));
  });

  it('is not reached if it has no scheme', () => {
    const { verdict, reason } = resultFor(report, 'relative.session.json');
    assert.deepEqual(
      [verdict, reason],
      ['diverged', `follows a link to a host with no peer: GET http://${address}/relative`],
    );
    assert.ok(!paths.includes('/relative'));
  });

  it('shows a change in how it is printed', () => {
    assert.match(resultFor(report, 'stripped.session.json').diff, /^\+docs\.example\.test\/x$/m);
  });

  it('does not cut a program off from a server that it calls by itself', () => {
    assert.equal(resultFor(report, 'local.session.json').verdict, 'passed');
  });

  it('gets a warning where it may have been reached', async () => {
    const project = TestProject.create({
      'retake.jsonc': CONFIG,
      'a.session.json': given(DOCS, 'echo $link | cut -c1-12', stdout('https://docs\n')),
      'bin/unshare': '#!/bin/sh\nexit 1\n',
    });
    const env = { PATH: `${project.path('bin')}:${process.env.PATH ?? ''}` };
    const result = resultFor(await retakeJson(project, ['run'], { env }), 'a.session.json');
    assert.equal(result.verdict, 'passed');
    assert.match(JSON.stringify(result), /a call to one would be live/);
  });

  it('leaves amend with the requests that the real link leads to', async () => {
    const send = `curl -s $URL/a -H content-type:application/json -d "{\\"host\\":\\"$(echo $link | cut -d/ -f3)\\",\\"n\\":2}"`;
    const sent = (n: number) => [post({ json: { host: 'docs.example.test', n } }), answer('')];
    const fixtures = (n: number) => ({
      'a.session.json': given(DOCS, send, ...sent(n)),
      'b.session.json': given(DOCS, `${send}; echo new`, ...sent(n), stdout('old\n')),
    });
    const project = TestProject.create({ 'retake.jsonc': CONFIG, ...fixtures(1) });
    const { stderr } = await retake(project, ['amend', '--yes', '--allow-changed']);
    for (const [name, text] of Object.entries(fixtures(2))) assert.equal(project.read(name), text, stderr);
  });
});
