import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { startHosts, type Hosts } from '../../peers/proxy/hosts';
import { retake, retakeJson, verdicts } from '../../support/cli';
import { button, needsBrowser, outline, pages, siteProject } from '../../support/flows';
import { needsProgram } from '../../support/needs';
import type { TestProject } from '../../support/project';

const PASSWORD = 'hunter "two" & co';
const FIXTURE = 'shop.session.json';

const PAGES = pages({
  shop: `<input type="password" aria-label="Key" placeholder="yours"> <canvas></canvas>
    <button onclick="buy()">Buy</button>
    <script>
      const canvas = document.querySelector('canvas');
      canvas.onclick = () => canvas.getContext('2d').fillRect(0, 0, 300, 150);
      async function buy() {
        const body = JSON.stringify({ key: document.querySelector('input').value });
        say(await (await fetch('https://api.shop.test/buy', { method: 'POST', body })).text());
      }
    </script>`,
  still: '<button>Nothing</button>',
});

describe('recording a browser flow from a list of actions', function () {
  this.timeout(300_000);
  let hosts: Hosts | undefined;
  let project: TestProject;
  let said: string;
  const record = (file: string, name: string, actions: object[]) => {
    project.write({ 'actions.json': JSON.stringify(actions) });
    const args = ['record', file, '--browser', `http://127.0.0.1:3000/${name}`, '--actions', 'actions.json'];
    return retake(project, [...args, '--', 'site', '3000'], { env: hosts?.env });
  };
  const again = () => retake(project, ['record', '--again', '--yes', FIXTURE], { env: hosts?.env });

  before(async function () {
    needsBrowser(this);
    hosts = await startHosts({
      '/buy': ({ headers: { origin = '' } }, response) =>
        response.writeHead(200, { 'access-control-allow-origin': origin }).end('bought'),
    });
    project = siteProject(PAGES);
    const call = await record(FIXTURE, 'shop', [
      { do: 'fill', label: 'Key', value: PASSWORD },
      { do: 'click', selector: 'canvas' },
      { do: 'click', ...button('Buy') },
      { do: 'press', key: 'Escape' },
    ]);
    assert.equal(call.status, 0, call.stderr);
    said = call.stdout + call.stderr;
  });

  after(() => hosts?.close());

  it('stores each action, a page where that changed and at the end, and only the calls of the page itself', () => {
    assert.deepEqual(outline(project.read(FIXTURE)), [
      '- button "Buy"',
      { do: 'fill', label: 'Key', value: '${secret.TYPED_1}' },
      '- button "Buy"',
      { do: 'click', selector: 'canvas', redraws: true },
      { do: 'click', ...button('Buy') },
      'POST https://api.shop.test /buy',
      '200',
      '- paragraph: bought',
      { do: 'press', key: 'Escape' },
      '- paragraph: bought',
    ]);
    assert.deepEqual(hosts?.seen, ['POST https://api.shop.test/buy']);
  });

  it('neither stores nor prints a password', () => {
    assert.doesNotMatch(project.read(FIXTURE) + said, /hunter/);
    assert.match(said, /was taken for a password/);
  });

  it('replays it offline, on another port', async () => {
    const report = await retakeJson(project, ['run']);
    assert.deepEqual(verdicts(report), { [FIXTURE]: 'passed' }, report.results[0]?.reason);
    assert.deepEqual([hosts?.seen.length, report.problems], [1, []]);
  });

  it('records it again unattended, and changes only what differs', async () => {
    const before = project.read(FIXTURE);
    project.replace('shop.html', 'say(await', "say('Just ' + await");
    const { status, stderr } = await again();
    assert.equal(status, 0, stderr);
    const events = (text: string) => text.slice(text.indexOf('"events"'));
    assert.equal(
      events(project.read(FIXTURE)),
      events(before).replaceAll('paragraph: bought', 'paragraph: Just bought'),
    );
  });

  it('keeps the old recording if a button no longer works', async () => {
    const before = project.read(FIXTURE);
    project.replace('shop.html', 'onclick="buy()"', '');
    const { status, stdout, stderr } = await again();
    assert.notEqual(status, 0);
    assert.match(stdout + stderr, /the action click button "Buy" no longer changes anything/);
    assert.equal(project.read(FIXTURE), before);
  });

  it('refuses a recording whose actions changed nothing', async () => {
    const { status, stderr } = await record('still.session.json', 'still', [
      { do: 'click', ...button('Nothing') },
    ]);
    assert.equal(status, 2);
    assert.match(
      stderr,
      /empty: its actions changed neither the page's tree nor 1% of its pixels.*--allow-empty/,
    );
    assert.ok(!existsSync(project.path('still.session.json')));
  });

  it('says how to start a server that needs its project', async function () {
    needsProgram(this, 'make', '--version');
    project.write({ 'actions.json': '[{"do": "reload"}]', Makefile: 'serve:\n' });
    const args = ['make.session.json', '--browser', 'http://127.0.0.1:3000/', '--actions', 'actions.json'];
    const { status, stderr } = await retake(project, ['record', ...args, '--', 'make', 'serve', '3000']);
    assert.equal(status, 2);
    assert.match(stderr, /"make" found no Makefile.*"cwd": "\$\{retake\.root\}"/);
  });

  it('names the place of a faulty action, and starts nothing', async () => {
    const { status, stderr } = await record('bad.session.json', 'still', [{ do: 'fill', label: 'Key' }]);
    assert.equal(status, 2);
    assert.match(stderr, /actions\.json:1: "fill" needs "value"/);
  });
});
