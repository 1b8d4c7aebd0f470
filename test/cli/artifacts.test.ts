import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { decodePng } from '../../src/compare/pictures';
import type { describeReplay } from '../../src/engine/artifacts/document';
import { findExecutable } from '../../src/os/executable';
import { findBrowser, openPage } from '../editor/browser';
import { Scope } from '../editor/scope';
import { MARKUP, TOKEN } from '../player/samples';
import { videoSeconds } from '../player/video';
import { retake, retakeJson, type JsonReport } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { action, button, flow, needsBrowser, page, pages, siteProject } from '../support/flows';
import { needsProgram } from '../support/needs';
import { until } from '../support/processes';
import type { TestProject } from '../support/project';

type Replay = ReturnType<typeof describeReplay>['document'] & { files: string[] };

const SMALL = { width: 301, height: 200 };
const BUTTONS = ['- button "Red"', '- button "Blue"', '- button "Break"'];
const PAINT = `
  <button onclick="paint('red')">Red</button><button onclick="paint('blue')">Blue</button>
  <button onclick="null.x">Break</button>
  <script>
    const markup = ${JSON.stringify(MARKUP).replaceAll('<', '\\x3c')};
    function paint(colour) {
      document.documentElement.style.background = colour;
      say(colour === 'blue' ? markup : colour);
      console.log(colour, markup, '${TOKEN}');
      fetch('/data?' + markup);
    }
  </script>`;

/** The strongest of red, green and blue in a pixel, if one is. */
function colourOf([red = 0, green = 0, blue = 0]: Iterable<number>): string {
  return green > 128 ? 'white' : red > blue ? 'red' : 'blue';
}

describe('retake run --artifacts', function () {
  this.timeout(300_000);
  const scope = new Scope();
  let project: TestProject;
  let report: JsonReport;
  const replayIn = (folder: string) => JSON.parse(project.read(`out/${folder}/replay.json`)) as Replay;

  before(async function () {
    needsBrowser(this);
    needsProgram(this, 'ffmpeg', '-version');
    const red = [page(...BUTTONS), action('click', button('Red')), page(...BUTTONS, '- paragraph: red')];
    project = siteProject({
      ...pages({ paint: PAINT }),
      'flows/paint.session.json': flow(
        'paint',
        [
          ...red,
          action('click', button('Blue')),
          page(...BUTTONS, '- paragraph: red', '- paragraph: blue'),
          action('click', button('Break')),

          action('click', button('Gone')),
          action('click', button('Never')),
        ],
        {},
        SMALL,
      ),
      'flows/red.session.json': flow('paint', red, {}, SMALL),
      'flows/dead.session.json': flow('paint', red, { args: ['sh', '-c', 'echo no database; exit 3'] }),
      'plain.session.json': shell('echo new', stdout('old\n')),
      'out/notes.txt': 'mine',
      'out/flows-red/video.mp4': 'mine',
    });
    report = await retakeJson(project, ['run', '--artifacts', 'out']);
  });
  after(() => scope.close());

  it('writes a folder for each flow, and replaces no file that is not its own', () => {
    assert.deepEqual(
      report.results.map(({ verdict, artifacts }) => [verdict, artifacts]),
      [
        ['errored', 'out/flows-dead'],
        ['diverged', 'out/flows-paint'],
        ['passed', 'out/flows-red-2'],
        ['changed', undefined],
      ],
    );
    assert.equal(project.read('out/flows-red/video.mp4'), 'mine');
    assert.match(replayIn('flows-dead').reason, /exited 3[^]*no database/);
    const { files } = replayIn('flows-paint');
    assert.deepEqual(readdirSync(project.path('out/flows-paint')).sort(), [...files, 'replay.json'].sort());
  });

  it('gives each action its target and failure, and the log without credentials', () => {
    const { actions, log } = replayIn('flows-paint');
    assert.deepEqual(
      actions.map(({ target, status }) => `${target}: ${status}`),
      [
        'button "Red": done',
        'button "Blue": done',
        'button "Break": failed',

        'button "Gone": failed',
        'button "Never": skipped',
      ],
    );
    assert.match(actions[2]?.failure ?? '', /uncaught error: TypeError/);
    const [, blue] = actions;
    const during = log.filter(
      ({ timeMs }) => timeMs >= (blue?.timeMs ?? NaN) && timeMs <= (blue?.endMs ?? NaN),
    );
    assert.ok(during.some(({ source, text }) => source === 'console' && text.startsWith(`blue ${MARKUP} `)));
    assert.ok(during.some(({ source, text }) => source === 'network' && text.startsWith('GET /data?')));
    for (const name of ['replay.json', 'player.html'])
      assert.ok(!project.read(`out/flows-paint/${name}`).includes(TOKEN), name);
  });

  it("shows in the video, at a key frame's time, what that frame shows", () => {
    const { actions, frames, durationMs = 0, slowdown = 0 } = replayIn('flows-paint');
    const file = (name = '') => project.path(`out/flows-paint/${name}`);
    const filter = 'crop=2:2:298:198,scale=1:1';
    const args = [
      '-v',
      'error',
      '-i',
      file('video.mp4'),
      '-vf',
      filter,
      '-f',
      'rawvideo',
      '-pix_fmt',
      'rgb24',
      '-',
    ];
    const video = execFileSync('ffmpeg', args);
    const inVideo = (ms = NaN) => colourOf(video.subarray(3 * Math.round((ms * 15) / 1000)));
    const inFrame = (name?: string) => colourOf(decodePng(readFileSync(file(name)))?.data.subarray(-4) ?? []);
    assert.ok(Math.abs(video.length / 3 / 15 - (durationMs * slowdown) / 1000 - 1) < 0.1);
    assert.deepEqual(
      actions.slice(0, 2).map(({ frame }) => inFrame(frame)),
      ['red', 'blue'],
    );
    assert.equal(inVideo(0), 'white');
    for (const colour of ['red', 'blue']) {
      const { videoMs = NaN } = frames.find((frame) => inFrame(frame.file) === colour) ?? {};
      assert.deepEqual([inVideo(videoMs - 134) === colour, inVideo(videoMs)], [false, colour]);
    }
  });

  it('has a player that moves its video to an action, keeps markup as text, and loads nothing', async () => {
    const shown = await openPage(scope, findBrowser());
    const [complaints, requests]: [string[], string[]] = [[], []];
    shown.on('console', (message) => complaints.push(message.text()));
    shown.on('pageerror', (error) => complaints.push(error.message));
    shown.on('request', (request) => requests.push(request.url()));
    await shown.goto(pathToFileURL(project.path('out/flows-paint/player.html')).href);
    assert.match(await shown.getByLabel('Detail').innerText(), /uncaught error/);
    const video = shown.locator('video');
    const { videoMs = NaN } = replayIn('flows-paint').actions[1] ?? {};
    await shown.getByRole('option', { name: 'click button "Blue"' }).click();
    await until(async () => Math.abs((await videoSeconds(video)) * 1000 - videoMs) < 67);
    await shown.keyboard.press('Space');
    await until(async () => (await videoSeconds(video)) * 1000 > videoMs + 200);

    await shown.getByRole('option', { name: 'difference: page 3' }).click();
    assert.match(await shown.getByRole('region', { name: 'Expected' }).innerText(), /paragraph: blue/);
    assert.match(await shown.getByRole('region', { name: 'Actual' }).innerText(), /<\/script><img src=x/);
    assert.ok((await shown.getByLabel('Log').innerText()).includes(`blue ${MARKUP}`));
    assert.equal(await shown.locator('img:not([src^="data:image/png"])').count(), 0);
    assert.equal(await shown.title(), 'paint.session.json');
    assert.deepEqual(
      [complaints, requests.filter((url) => !/^(?:data|blob):/.test(url))],
      [[], [shown.url()]],
    );
    await assert.rejects(shown.evaluate("Object.assign(new Image(), { src: 'frame-01.png' }).decode()"));
    await assert.rejects(shown.evaluate("document.body.innerHTML = '<b>'"), /TrustedHTML/);
  });

  it('is exported from there, and says which forms a flow does not have', async () => {
    const exported = (...args: string[]) => retake(project, ['export', 'flows/red.session.json', ...args]);
    await exported('--artifacts', 'out', '-o', 'red.mp4');
    assert.deepEqual(
      readFileSync(project.path('red.mp4')),
      readFileSync(project.path('out/flows-red-2/video.mp4')),
    );
    assert.match((await exported('-o', 'x.mp4')).stderr, /takes a replay\. Run "retake run --artifacts DIR"/);
    assert.match((await exported('-o', 'x.cast')).stderr, /this is a flow/);
    project.write({ 'flows/red.session.json': `${project.read('flows/red.session.json')}\n` });
    assert.match((await exported('--artifacts', 'out')).stderr, /the fixture has changed since/);
  });

  it("removes an earlier run's files and no others, and without ffmpeg has frames and the same verdict", async () => {
    project.write({ 'out/flows-paint/review.md': 'mine', 'bin/.keep': '' });
    const listed = { ...replayIn('flows-dead'), files: ['player.html', '../notes.txt'] };
    project.write({ 'out/flows-dead/replay.json': JSON.stringify(listed) });
    // A browser's launcher is a script, which needs the other programs.
    const folder = path.dirname(findExecutable('sh', '.', process.env) ?? '');
    for (const name of readdirSync(folder))
      if (name !== 'ffmpeg') symlinkSync(path.join(folder, name), project.path(`bin/${name}`));
    const env = { PATH: project.path('bin'), RETAKE_BROWSER: findBrowser() };
    const { status, stdout: said } = await retake(
      project,
      ['run', 'flows/red.session.json', '--artifacts', 'out'],
      { env },
    );
    assert.match(
      said,
      /there is no video, since ffmpeg is not on PATH\. Install it[^]*of 1 flow are in out\n$/,
    );
    assert.equal(status, 0);
    const left = readdirSync(project.path('out'), { recursive: true, encoding: 'utf8' });
    assert.ok(left.includes('flows-red-2/frame-02.png'));
    assert.deepEqual(left.filter((name) => /\.(?!png)/.test(name)).sort(), [
      'flows-paint/review.md',
      'flows-red-2/player.html',
      'flows-red-2/replay.json',
      'flows-red/video.mp4',
      'notes.txt',
    ]);
  });

  it('refuses, before it replays, a place that is a file or where its own files would be fixtures', async () => {
    for (const [folder, why] of [
      ['plain.session.json', /a file is in the way/],
      ['testdata/sessions', /would be taken for a fixture/],
    ] as const) {
      const { status, stdout: said, stderr } = await retake(project, ['run', '--artifacts', folder]);
      assert.match(stderr, why);
      assert.deepEqual([status, said], [2, '']);
    }
    assert.ok(!existsSync(project.path('testdata')));
  });
});
