import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { failureOf } from '../api/session/support';
import { TestProject } from '../support/project';
import { needsPi, startPi, timeoutMs } from './support';

describe('starting Pi', () => {
  it('refuses options that cannot work, and a Pi that is missing', async () => {
    const cwd = TestProject.create().root;
    const cases: [object, RegExp][] = [
      [{ extensions: ['none.ts'] }, /^startPi: there is no extension at .*none\.ts/],
      [{ extensions: 'one.ts' }, /"extensions" must be a list/],
      [{ model: 'gpt-5' }, /"model" must be a provider and an id/],
      [{ replies: { model: { type: 'text', text: 'Hi' } } }, /must be a function or a list/],
      [{ extension: [] }, /^startPi: .*"extension"/],
      [{ command: ['no-such-pi'] }, /^startPi: .*no-such-pi.*npm install .*pi-coding-agent/s],
      [{ command: ['no-such-pi'], terminal: true }, /^startPi: .*no-such-pi.*npm install .*pi-coding-agent/s],
      [{ command: ['sh', '-c', 'echo too old >&2; exit 2'] }, /Pi exited with code 2.*too old/s],
    ];
    for (const [options, says] of cases) assert.match(await failureOf(startPi({ cwd, ...options })), says);
  });

  const broken: [string, string, RegExp][] = [
    ['is loaded', 'throw new Error("no luck")', /Pi exited with code 1.*broken\.js.*no luck/s],
    [
      'hears of the session',
      'pi.on("session_start", () => { throw new Error("no luck") })',
      /^startPi: the extension .*broken\.js threw in its "session_start" handler: no luck$/,
    ],
  ];
  for (const [when, body, says] of broken) {
    it(`fails if an extension throws as it ${when}`, async function () {
      needsPi(this);
      const cwd = TestProject.create({ 'broken.js': `export default (pi) => { ${body} };` }).root;
      assert.match(await failureOf(startPi({ cwd, extensions: ['broken.js'], timeoutMs })), says);
    });
  }

  for (const call of ['close', 'save'] as const) {
    it(`fails ${call}() if an extension's timer has ended Pi while nothing waited`, async function () {
      needsPi(this);
      const project = TestProject.create({
        'late.js': `export default () => process.on('SIGUSR2', () => setTimeout(() => { throw new Error('no luck') }));`,
      });
      await using pi = await startPi({ cwd: project.root, extensions: ['late.js'], timeoutMs });
      await pi.session.signal('SIGUSR2');
      await pi.session.exit();
      assert.match(await failureOf(pi[call]('a.session.json')), /Pi exited with code 1.*no luck/s);
      assert.deepEqual(readdirSync(project.root), ['late.js']);
    });
  }
});
