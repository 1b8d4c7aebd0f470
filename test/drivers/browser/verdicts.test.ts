import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { resultFor, retake, retakeJson, verdicts, type JsonReport } from '../../support/cli';
import { event } from '../../support/fixtures';
import { action, button, flow, needsBrowser, page, pages, siteProject } from '../../support/flows';
import type { TestProject } from '../../support/project';

const ADD = [action('click', button('Add')), page('- button "Add"', '- paragraph: added')];
const adding = (script: string) => `<button onclick="${script}">Add</button>`;

/** For each, its page, what a flow that clicks "Add" there comes to, and any events in place of the usual ones. */
const CASES: Record<string, [body: string, verdict: string, reason: RegExp, events?: typeof ADD]> = {
  renamed: [
    '<button>Cancel</button><button>Add note</button>',
    'diverged',
    /^now has no button "Add"\nThe nearest are:\n {2}button "Add note"\n {2}button "Cancel"$/,
  ],
  twice: [
    `<p>milk ${adding('')}<p>tea ${adding('')}`,
    'diverged',
    /^now has 2 of button "Add".*\n.*\n {2}"nth": 0, within "milk Add"\n {2}"nth": 1, within "tea Add"$/,
  ],
  dead: [adding(''), 'diverged', /^the action click button "Add" no longer changes anything$/],
  disabled: ['<button disabled>Add</button>', 'diverged', /^cannot click button "Add": it is disabled$/],
  throwing: [
    adding("say('added'); null.x"),
    'diverged',
    /^now has an uncaught error: TypeError: Cannot read/,
  ],
  failing: [
    adding("fetch('/fail').then(() => say('added'))"),
    'diverged',
    /GET \/fail was answered with 500/,
  ],
  astray: [adding("location = '/lost'"), 'diverged', /GET \/lost was answered with 404/],
  unrouted: [
    adding("fetch('/lost').then(() => fetch('/lost', { method: 'POST' })).then(() => say('sorry'))"),
    'diverged',
    /^now has an uncaught error: POST \/lost was answered with 404/,
  ],
  dropped: [adding("location = '/drop'"), 'diverged', /GET \/drop failed: net::ERR_/],
  premature: [
    `${adding('')}<p>added`,
    'diverged',
    /^the action click button "Add" no longer changes anything$/,
    [page('- button "Add"'), ...ADD],
  ],
  crashing: [adding("fetch('/crash').catch(() => {})"), 'diverged', /^now ends by itself: it exited 3/],
  calling: [
    adding("fetch('https://api.shop.test/log').catch(() => {}).then(() => say('added'))"),
    'diverged',
    /^now calls GET https:\/\/api\.shop\.test\/log/,
  ],
  asking: [
    adding("alert('Really?')"),
    'diverged',
    /^now opens a dialog that no action answers: alert "Really\?"$/,
    [action('click', button('Add')), action('click', button('Add'))],
  ],
  blank: [
    `<style>button:hover { color: red }</style>${adding('')}<canvas></canvas>`,
    'diverged',
    /^the action click button "Add" no longer changes anything$/,
    [action('click', { ...button('Add'), redraws: true })],
  ],
  regretting: [
    adding("say('added'); fetch('/slow').then(() => document.querySelector('p').remove())"),
    'diverged',
    /no longer changes anything$/,
  ],
  known: [
    adding("say('added'); throw new Error('old')"),
    'passed',
    /^$/,
    [...ADD, event('uncaught', { message: 'Error: old' })],
  ],
  patient: [adding("fetch('/slow').then(() => say('added'))"), 'passed', /^$/],
  random: [adding('say(Math.random())'), 'unstable', /^1 line of page 1 differed between two replays/],
  malformed: ['', 'errored', /selector "a\[" is no valid target/, [action('click', { selector: 'a[' })]],
};

describe('the verdict of a browser flow', function () {
  this.timeout(300_000);
  let project: TestProject;
  let blessed: JsonReport;
  const titled = (title: string, name: string) =>
    flow(name, [
      page(`- heading "${title}" [level=1]`, '- button "Add"'),
      action('click', button('Add')),
      page(`- heading "${title}" [level=1]`, '- button "Add"', `- paragraph: ${name}`),
    ]);
  const fixtures = {
    ...Object.fromEntries(
      Object.entries(CASES).map(([name, [, , , events = ADD]]) => [
        `${name}.session.json`,
        flow(name, events),
      ]),
    ),
    'one.session.json': titled('Notes', 'one'),
    'two.session.json': titled('Notes', 'two'),
    'deaf.session.json': flow('one', ADD, {
      args: ['sh', '-c', 'echo no database; exec sleep 600'],
      timeout_ms: 500,
    }),
    'gone.session.json': flow('one', ADD, { args: ['sh', '-c', 'echo no config >&2; exit 2'] }),
  };

  before(async function () {
    needsBrowser(this);
    const bodies = Object.fromEntries(Object.entries(CASES).map(([name, [body]]) => [name, body]));
    const [one = '', two = ''] = ['one', 'two'].map((name) => `<h1>Memos</h1>${adding(`say('${name}')`)}`);
    project = siteProject({ ...pages({ ...bodies, one, two }), ...fixtures });
    // They mostly wait.
    blessed = await retakeJson(project, ['bless', '-j3']);
  });

  for (const [name, [, verdict, reason]] of Object.entries(CASES))
    it(`is ${verdict} for the page "${name}", and a bless leaves it alone`, () => {
      const file = `${name}.session.json`;
      const result = resultFor(blessed, file);
      assert.equal(result.verdict, verdict, result.reason);
      assert.match(result.reason, reason);
      assert.equal(project.read(file), fixtures[file as keyof typeof fixtures]);
    });

  it('is changed for a new label, which is one group and is blessed in every flow', () => {
    assert.deepEqual(
      blessed.groups.map(({ removed, added, fixtures: files }) => [removed, added, files]),
      [['"Notes"', '"Memos"', ['one.session.json', 'two.session.json']]],
    );
    for (const name of ['one', 'two'])
      assert.equal(project.read(`${name}.session.json`), titled('Memos', name));
  });

  it('is errored for a server that never listens, with its log', () => {
    const [deaf, gone] = [resultFor(blessed, 'deaf.session.json'), resultFor(blessed, 'gone.session.json')];
    assert.deepEqual([deaf.verdict, gone.verdict], ['errored', 'errored']);
    assert.match(
      deaf.reason,
      /did not listen on 127\.0\.0\.1:\$\{retake\.port\} within 500 ms.*Its log:\n {2}no database$/,
    );
    assert.match(gone.reason, /exited 2, and did not listen on .*Its log:\n {2}no config$/);
  });

  it('is errored if another server has its fixed port', async () => {
    const other = createServer().listen(0, '127.0.0.1');
    await once(other, 'listening');
    const { port } = other.address() as AddressInfo;
    const fixed = siteProject({ 'a.session.json': flow('', ADD, {}, { url: `http://127.0.0.1:${port}/` }) });
    const report = await retakeJson(fixed, ['run']).finally(() => other.close());
    assert.deepEqual(verdicts(report), { 'a.session.json': 'errored' });
    assert.match(report.results[0]?.reason ?? '', new RegExp(`port ${port} is in use`));
  });

  it('is errored with no browser, with the remedy', async () => {
    const { status, stdout } = await retake(project, ['run', 'one.session.json'], {
      env: { RETAKE_BROWSER: 'netscape' },
    });
    assert.equal(status, 2);
    assert.match(stdout, /RETAKE_BROWSER names "netscape", which is no program\. Correct it/);
  });
});
