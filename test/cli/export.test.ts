import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { linkSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { MENU, TOKEN } from '../player/samples';
import { retake } from '../support/cli';
import { event, fixtureText, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';

const FIXTURE = 'menu.session.json';

describe('retake export', () => {
  const withMenu = (files = {}) => TestProject.create({ [FIXTURE]: MENU, ...files });

  it('takes the format from the ending of the file, and writes the same to stdout', async () => {
    const project = withMenu({ 'out/a.svg': 'old' });
    const starts = { html: '<!DOCTYPE html>', svg: '<svg ', cast: '{"version":2,', json: '{\n  "fixture"' };
    for (const [format, start] of Object.entries(starts)) {
      const [written, printed] = await Promise.all([
        retake(project, ['export', FIXTURE, '-o', `out/a.${format}`]),
        retake(project, ['export', FIXTURE, ...(format === 'html' ? [] : ['--format', format])]),
      ]);
      assert.deepEqual(written, { status: 0, stdout: `Wrote out/a.${format}\n`, stderr: '' });
      assert.equal(printed.stdout.slice(0, start.length), start);
      assert.equal(project.read(`out/a.${format}`), printed.stdout);
    }
  });

  it('lists actions and key frames, any of which can be an SVG', async () => {
    const project = withMenu();
    const { actions, keyFrames } = JSON.parse(
      (await retake(project, ['export', FIXTURE, '--format', 'json'])).stdout,
    ) as Record<string, unknown[]>;
    const line = MENU.split('\n').findIndex((text) => text.includes('"stdin"')) + 1;
    assert.deepEqual(actions?.[1], { playMs: 1260, timeMs: 900, kind: 'input', label: 'down', line });
    const lines = ['✔ Order 7: two with わさび, in 20 min', ''];
    assert.deepEqual(keyFrames?.at(-1), { number: 4, playMs: 5440, timeMs: 32_610, label: lines[0], lines });
    const textOf = async (...args: string[]) =>
      (await retake(project, ['export', FIXTURE, '--format', 'svg', ...args])).stdout.replace(/<.*?>/g, '');
    assert.match(await textOf('--frame', '2'), /❯ mushroom/);
    assert.match(await textOf(), /Order 7/);
  });

  it('writes a wire log, unless a frame holds a credential', async () => {
    const frames = [{ event: 'open', path: '/' }, { event: 'accept' }, { event: 'send', text: 'hi' }];
    const project = TestProject.create({
      [FIXTURE]: fixtureText({ args: ['app'] }, ...frames.map((data) => event('ws', data))),
    });
    assert.equal((await retake(project, ['export', FIXTURE, '-o', 'a.jsonl'])).status, 0);
    assert.match(project.read('a.jsonl'), /^\{"seq":1,"dir":"out",.*"payload_b64":"aGk="\}\n$/);
    const call = await retake(project.replace(FIXTURE, '"hi"', `"${TOKEN}"`), [
      'export',
      FIXTURE,
      '--format',
      'wire',
    ]);
    assert.deepEqual([call.status, call.stdout], [2, '']);
    assert.match(call.stderr, /menu\.session\.json:\d+.*this frame holds a credential/);
  });

  it('hides credentials, and the secrets of the config', async () => {
    const project = TestProject.create({
      'retake.jsonc': '{"secrets": ["PASS"]}',
      [FIXTURE]: fixtureText({ args: ['app'] }, stdout(`${TOKEN} hunter22\n`)),
    });
    for (const format of ['html', 'svg', 'cast', 'json']) {
      const call = await retake(project, ['export', FIXTURE, '--format', format], {
        env: { PASS: 'hunter22' },
      });
      assert.match(call.stdout, /GitHub.*PASS/);
      assert.doesNotMatch(call.stdout, /a1B2|hunter22/);
    }
  });

  it('never replaces a fixture or the config, under any name', async () => {
    const files = {
      'retake.jsonc': '{"fixtures": ["*.session.json", "cases/*"]}',
      'unlisted.json': `// Ours.\n<<<<<<< HEAD\n${MENU}`,
      'cases/broken.html': '{',
    };
    const project = withMenu(files);
    symlinkSync(FIXTURE, project.path('link.html'));
    symlinkSync('cases', project.path('shortcut'));
    linkSync(project.path(FIXTURE), project.path('hard.html'));
    const before = readdirSync(project.root, { recursive: true });
    const targets = [
      FIXTURE,
      'link.html',
      'hard.html',
      'shortcut/broken.html',
      'shortcut/new.html',
      'new.session.json',
      ...Object.keys(files),
    ];
    for (const target of targets) {
      const { status, stderr } = await retake(project, ['export', FIXTURE, '--format', 'html', '-o', target]);
      assert.equal(status, 2, target);
      assert.match(stderr, /^retake: cannot write ".*": .*(a fixture|the config).*\. Name another/);
    }
    for (const [name, text] of Object.entries({ ...files, [FIXTURE]: MENU }))
      assert.equal(project.read(name), text);
    assert.deepEqual(readdirSync(project.root, { recursive: true }), before);
  });

  it('replaces its own export of a fixture that prints a fixture', async () => {
    const project = TestProject.create({ [FIXTURE]: fixtureText({ args: ['cat'] }, stdout(MENU)) });
    for (const target of ['a.json', 'a.json', 'a.html', 'a.html'])
      assert.equal((await retake(project, ['export', FIXTURE, '-o', target])).status, 0);
  });

  for (const [args, message] of [
    [['gone.json'], /gone\.json:1.* it does not exist\. Check its path/],
    [['bad.session.json'], /bad\.session\.json:1.*args/],
    [[FIXTURE, '-o', 'a.gif'], /"a\.gif" names no format\. Add "--format"/],
    [[FIXTURE, '-o', 'folder.html'], /it is a folder\. Name a file/],
    [[FIXTURE, '-o', `${FIXTURE}/a.html`], /cannot write .* a file .*\. Fix that/],
    [[FIXTURE, '--frame', '1'], /"--frame" is for an SVG/],
    [[FIXTURE, '-o', 'a.svg', '--frame', '9'], /no key frame 9, since the fixture has 4 key frames/],
  ] as const) {
    it(`refuses ${args.join(' ')}`, async () => {
      const project = withMenu({ 'bad.session.json': '{"metadata": {}}' });
      mkdirSync(project.path('folder.html'));
      const call = await retake(project, ['export', ...args]);
      assert.deepEqual([call.status, call.stdout], [2, '']);
      assert.match(call.stderr, message);
    });
  }

  it('says how to get an ffmpeg that can make a video, and so does doctor', async () => {
    const project = withMenu({ 'small/ffmpeg': '#!/bin/sh\necho " DEV.L. h264"\n' });
    for (const [folder, lack] of [
      ['none', 'is not on PATH'],
      ['small', 'was built without librsvg'],
    ] as const) {
      const env = { PATH: project.path(folder) };
      const remedy = new RegExp(`ffmpeg ${lack}\\. Install .*"apt install ffmpeg"`);
      const call = await retake(project, ['export', FIXTURE, '-o', 'a.mp4'], { env });
      assert.equal(call.status, 2);
      assert.match(call.stderr, remedy);
      const doctor = await retake(TestProject.create(), ['doctor'], { env });
      assert.equal(doctor.status, 0);
      assert.match(doctor.stdout, remedy);
    }
  });

  it('makes a video whose pictures follow the screens', async function () {
    needsProgram(this, 'ffmpeg', '-version');
    const filled = (colour: number) =>
      event('screen', { lines: Array(4).fill(`\x1b[${colour}m${' '.repeat(21)}\n`) });
    const terminal = { cols: 21, rows: 4, styles: true };
    const project = TestProject.create({
      [FIXTURE]: fixtureText({ args: ['app'], terminal }, filled(41), filled(42)),
    });
    assert.equal((await retake(project, ['export', FIXTURE, '-o', 'a.mp4'])).stderr, '');
    const centre = ['-vf', 'crop=2:2,scale=1:1', '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-'];
    const pixels = execFileSync('ffmpeg', [
      '-nostdin',
      '-loglevel',
      'error',
      '-i',
      project.path('a.mp4'),
      ...centre,
    ]);
    const colours = Array.from({ length: pixels.length / 3 }, (_, index) => {
      const [red = 0, green = 0] = pixels.subarray(index * 3);
      return Math.abs(red - green) < 40 ? '.' : red > green ? 'r' : 'g';
    });
    assert.equal(colours.join(''), `....rrrr${'g'.repeat(24)}`);
  });
});
