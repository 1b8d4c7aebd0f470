import assert from 'node:assert/strict';
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { findDesktopPrograms } from '../../../src/os/flow-programs';
import { retakeJson, retake, startRetake, verdicts } from '../../support/cli';
import { button, needsBrowser, outline, pages, SITE, siteProject } from '../../support/flows';
import { skipIfMissing } from '../../support/needs';
import { until } from '../../support/processes';

/** Each control is 60 pixels high. The title tells where the page is on the screen. */
const FORM = `
  <style>body { margin: 0 } body > *:not(p, style, script) { display: block; box-sizing: border-box; height: 60px; width: 300px; margin: 0 }</style>
  <input aria-label="Name"><input type="password" placeholder="Key"><input type="checkbox" aria-label="Gift">
  <button onclick="say('first')">Add</button><button onclick="say('second')"><b>Add</b></button>
  <div data-testid="card" ondblclick="say('opened')">Card</div>
  <span onmouseenter="say('menu')">More</span>
  <button onclick="say('sure ' + confirm('Sure?'))">Drop</button>
  <script>
    addEventListener('keydown', (event) => event.key === 'Enter' && say('entered'));
    onload = () => (document.title = 'loaded');
    onmousemove = (event) => (document.title = 'at ' + (event.screenX - event.clientX) + ',' + (event.screenY - event.clientY));
  </script>`;

describe('recording a browser flow in a window', function () {
  this.timeout(300_000);
  let xvfb: ChildProcess | undefined;
  const env = { DISPLAY: '' };
  const xdotool = (...args: (string | number)[]) =>
    execFileSync('xdotool', args.map(String), {
      env: { ...process.env, ...env },
      encoding: 'utf8',
      timeout: 50_000,
    });
  const titled = (title: string) => xdotool('search', '--sync', '--name', `^${title}`, 'getwindowname');

  before(async function () {
    needsBrowser(this);
    const programs = findDesktopPrograms();
    skipIfMissing(this, 'lack' in programs ? programs.lack : undefined);
    const server = spawn('Xvfb', [
      '-displayfd',
      '1',
      '-screen',
      '0',
      '1000x900x24',
      '-nolisten',
      'tcp',
      '-noreset',
    ]);
    xvfb = server;
    env.DISPLAY = `:${String(await once(server.stdout, 'data')).trim()}`;
  });

  after(() => xvfb?.kill());

  it('stores what a person does with pointer and keys, and that replays', async () => {
    const project = siteProject(pages({ form: FORM }));
    const args = ['record', 'a.session.json', '--browser', `${SITE}/form`, '--size', '600x700', '--', 'site'];
    const { child, done } = startRetake(project, args, { env });
    let said = '';
    child.stderr.on('data', (chunk: Buffer) => (said += chunk.toString()));
    try {
      await until(() => said.includes('Recording.') || child.exitCode !== null);
      const changedBy = (action: string) => until(() => said.includes(`${action}\n  The page changed.`));
      titled('(loaded|at )');
      xdotool('mousemove', 500, 500, 'mousemove', 501, 501);
      const [left = 0, top = 0] = titled('at ').match(/\d+/g)?.map(Number) ?? [];
      const row = (index: number) => ['mousemove', left + 150, top + 30 + 60 * index];
      xdotool(...row(0), 'click', 1, 'type', 'Jo');
      xdotool('key', 'Tab', 'type', 'hunter22');
      xdotool('key', 'Return');
      await changedBy('press Enter');
      xdotool(...row(2), 'click', 1, ...row(4), 'click', 1);
      await changedBy('click button "Add" (nth 1)');
      xdotool(...row(5), 'click', '--repeat', 2, '--delay', 20, 1);
      await changedBy('double click test id "card"');
      xdotool(...row(6));
      await changedBy('hover selector "body > span"');
      xdotool(...row(7), 'click', 1);
      await changedBy('click button "Drop"');
      xdotool('key', 'Escape');
      await changedBy('dialog dismiss');
      xdotool('key', 'F5');
      await changedBy('reload');
    } finally {
      child.kill('SIGINT');
    }
    const { status } = await done;
    assert.equal(status, 0, said);
    const text = project.read('a.session.json');
    const events = outline(text);
    assert.deepEqual(
      events.filter((each) => typeof each === 'object'),
      [
        { do: 'click', role: 'textbox', name: 'Name' },
        { do: 'fill', role: 'textbox', name: 'Name', value: 'Jo' },
        { do: 'press', key: 'Tab' },
        { do: 'fill', role: 'textbox', name: 'Key', value: '${secret.TYPED_1}' },
        { do: 'press', key: 'Enter' },
        { do: 'check', role: 'checkbox', name: 'Gift' },
        { do: 'click', ...button('Add'), nth: 1 },
        { do: 'double_click', test_id: 'card' },
        { do: 'hover', selector: 'body > span' },
        { do: 'click', ...button('Drop') },
        { do: 'dialog', answer: 'dismiss' },
        { do: 'reload' },
      ],
      text,
    );
    for (const last of ['entered', 'second', 'opened', 'menu', 'sure false'])
      assert.ok(events.includes(`- paragraph: ${last}`), text);
    assert.doesNotMatch(text + said, /hunter/);
    const report = await retakeJson(project, ['run']);
    assert.deepEqual(verdicts(report), { 'a.session.json': 'passed' }, JSON.stringify(report.results));
  });

  it('says what to do where there is no display', async () => {
    const project = siteProject(pages({ form: '' }));
    const args = ['record', 'a.session.json', '--browser', `${SITE}/form`, '--', 'site'];
    const { status, stderr } = await retake(project, args, {
      env: { DISPLAY: undefined, WAYLAND_DISPLAY: undefined },
    });
    assert.equal(status, 2);
    assert.match(stderr, /there is no display to open a window on.*--actions/);
  });
});
