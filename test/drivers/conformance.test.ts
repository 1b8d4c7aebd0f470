import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { chooseDriver, driverOf, DRIVERS } from '../../src/drivers/drivers';
import { nameOfPicture } from '../../src/model/screenshots';
import { readFixture } from '../../src/formats/formats';
import { recordedOutput, textsIn } from '../../src/model/channels';
import { onlyStep } from '../../src/model/fixture';
import { readSource } from '../../src/os/disk';
import { Projects } from '../../src/project/projects';
import { retake, retakeJson, startRetake } from '../support/cli';
import { needsDesktop, plainPicture, screenshot } from '../support/desktop';
import { fixtureText, stdout } from '../support/fixtures';
import { action, needsBrowser, page, SITE } from '../support/flows';
import { needsProgram } from '../support/needs';
import { hasEnded, pidsIn, until } from '../support/processes';
import { TestProject } from '../support/project';
import { screen } from '../support/screens';
import { addCommands, session, SESSIONS, stock } from './go-harness/stock';

/** A project with a fixture that has a driver run the script `greet` in its root, and expects "hello". */
interface Sample {
  create(): TestProject;
  fixture: string;
  /** What follows the fixture's name in `retake record`. */
  recordArgs: string[];
  /** Without this file there is nothing to run. */
  program: string;
  /** The line that stands for what the script printed, if that is not the word itself. */
  lineFor?(word: string): string;
  needs?(context: Mocha.Context): void;
  env?(): NodeJS.ProcessEnv;
}

const FIXTURE = 'greet.session.json';
const PROGRAMS = { greet: ['${retake.root}/greet'] };
const ON_PIPES = fixtureText({ args: ['greet'] }, stdout('hello\n'));

const HARNESS = `#!${process.execPath}
  const fs = require('node:fs');
  const copy = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));
  const text = require('node:child_process').execFileSync('./greet', { encoding: 'utf8' });
  copy.events = [{ time_ms: 0, kind: 'stdout', data: { text } }, ...copy.events.filter(({ kind }) => kind !== 'stdout')];
  fs.writeFileSync(process.argv[2], JSON.stringify(copy));`;

const SERVER = `#!${process.execPath}
  require('node:http').createServer(({ url }, response) => {
    response.setHeader('content-type', 'text/html');
    if (url !== '/greet') return response.end('<a href="/greet">Greet</a>');
    const { status, stdout } = require('node:child_process').spawnSync(__dirname + '/greet');
    if (status !== 0) process.exit(status);
    response.end('<p>' + stdout);
  }).listen(Number(process.env.PORT), '127.0.0.1');`;
const FOLLOW_LINK = action('click', { role: 'link', name: 'Greet' });

/** The first three letters that the script prints are the colour of its window. */
const WINDOW = `#!/usr/bin/env wish
  wm geometry . 100x100+0+0
  bind . <1> {
    if {[catch {exec [file dirname $argv0]/greet} word]} { exit 3 }
    . configure -background #[binary encode hex [string range $word 0 2]]
  }`;
const CLICK_WINDOW = action('click', { x: 50, y: 50 });
const pictureOf = (word: string) => plainPicture(Buffer.from(word).subarray(0, 3));

function mapped(fixture: string, config: object = {}): TestProject {
  return TestProject.create({
    'retake.jsonc': JSON.stringify({ programs: PROGRAMS, ...config }),
    [FIXTURE]: fixture,
  });
}

const SAMPLES: Partial<Record<string, Sample>> = {
  pipes: { create: () => mapped(ON_PIPES), fixture: FIXTURE, recordArgs: ['--', 'greet'], program: 'greet' },
  terminal: {
    create: () => mapped(fixtureText({ args: ['greet'], terminal: {} }, screen('hello\n'))),
    fixture: FIXTURE,
    recordArgs: ['--terminal', '--', 'greet'],
    program: 'greet',
  },
  browser: {
    create: () =>
      mapped(
        fixtureText(
          { format: 2, args: ['server'], browser: { url: `${SITE}/` } },
          FOLLOW_LINK,
          page('- paragraph: hello'),
        ),
        { programs: { server: ['${retake.root}/server'] } },
      ).write({ server: SERVER, 'actions.json': JSON.stringify([FOLLOW_LINK.data]) }),
    fixture: FIXTURE,
    recordArgs: ['--browser', `${SITE}/`, '--actions', 'actions.json', '--', 'server'],
    program: 'server',
    lineFor: (word) => `- paragraph: ${word}\n`,
    needs: needsBrowser,
  },
  desktop: {
    create: () =>
      mapped(
        fixtureText(
          { format: 2, args: ['window'], desktop: { width: 100, height: 100 } },
          CLICK_WINDOW,
          screenshot(1),
        ),
        { programs: { window: ['${retake.root}/window'] } },
      ).write({
        window: WINDOW,
        'greet.screenshots/1.png': pictureOf('hello'),
        'actions.json': JSON.stringify([CLICK_WINDOW.data]),
      }),
    fixture: FIXTURE,
    recordArgs: ['--desktop', '--size', '100x100', '--actions', 'actions.json', '--', 'window'],
    program: 'window',
    lineFor: (word) => nameOfPicture(pictureOf(word)),
    needs: needsDesktop,
  },
  shell: {
    create: () =>
      mapped(ON_PIPES).write({
        'greet.t': '  $ greet\n  hello\n',
        '.cramrc': '[cram]\nshell = ./shell\n',
        shell: '#!/bin/sh\nexec /bin/sh "$@"\n',
      }),
    fixture: 'greet.t',
    recordArgs: ['--', 'greet'],
    program: 'shell',
  },
  'command harness': {
    create: () =>
      mapped(ON_PIPES, { harness: { command: ['./harness', '${retake.fixture}'] } }).write({
        harness: HARNESS,
      }),
    fixture: FIXTURE,
    recordArgs: ['--', 'greet'],
    program: 'harness',
  },
  'Go harness': {
    create() {
      const project = stock({ [FIXTURE]: session('greet', stdout('hello\n')) });
      const greet = `c := exec.Command(${JSON.stringify(project.path('greet'))}); c.Stdout = in.stdout; return c.Run()`;
      addCommands(project, ['os/exec'], { greet });
      return project;
    },
    fixture: `${SESSIONS}/${FIXTURE}`,
    recordArgs: ['--', 'stock', 'greet'],
    program: 'cmd/stock/main.go',
    needs: (context) => needsProgram(context, 'go', 'version'),
    // Go's cache would follow Retake's, and start cold.
    env: () => ({
      XDG_CACHE_HOME: TestProject.create().root,
      GOCACHE: execFileSync('go', ['env', 'GOCACHE'], { encoding: 'utf8' }).trim(),
    }),
  },
};

for (const { name } of DRIVERS) {
  describe(`the driver "${name}"`, function () {
    // With a cold cache, a toolchain first compiles its standard library.
    this.timeout(600_000);
    let sample: Sample;
    let project: TestProject;
    let env: NodeJS.ProcessEnv | undefined;
    const greetWith = (script: string) => project.write({ greet: `#!/bin/sh\n${script}\n` });
    const lineFor = (word: string) => sample.lineFor?.(word) ?? `${word}\n`;
    const projects = () => new Projects(readSource, [project.root], chooseDriver);
    const fixtureAt = (file: string) => {
      const fixture = readFixture(projects().read(project.path(file)));
      return fixture.ok ? onlyStep(fixture.value) : assert.fail(fixture.problems[0].message);
    };
    const replay = async (fixture = sample.fixture) => {
      const { status, results } = await retakeJson(project, ['run', fixture], { env });
      assert.ok(results[0], 'there is no result');
      return { status, ...results[0] };
    };

    before(function () {
      sample = SAMPLES[name] ?? assert.fail(`add a sample for "${name}"`);
      sample.needs?.(this);
      [project, env] = [sample.create(), sample.env?.()];
    });

    it('is chosen for its sample, by a setting that can be sent to a worker', () => {
      const setting = projects().settingOf(project.path(sample.fixture));
      assert.ok(setting.ok);
      const { metadata } = fixtureAt(sample.fixture);
      assert.equal(driverOf(structuredClone(setting.value), metadata).name, name);
    });

    it('passes an unchanged program', async () => {
      greetWith('echo hello');
      const { status, verdict, reason } = await replay();
      assert.deepEqual([status, verdict], [0, 'passed'], reason);
    });

    it('reports changed text, and leaves the fixture alone', async () => {
      const before = greetWith('echo goodbye').read(sample.fixture);
      const { status, verdict, reason, diff } = await replay();
      assert.deepEqual([status, verdict], [1, 'changed'], reason);
      assert.ok(`\n${diff}\n`.includes(`\n-${lineFor('hello')}+${lineFor('goodbye')}`), diff);
      assert.equal(project.read(sample.fixture), before);
    });

    it('reports a changed exit as a divergence', async () => {
      greetWith('echo hello; exit 3');
      const { verdict, reason } = await replay();
      assert.equal(verdict, 'diverged', reason);
    });

    it('ends the program when the run is cancelled', async () => {
      greetWith(`echo $$ > '${project.path('pid')}'; exec sleep 600`);
      const { child, done } = startRetake(project, ['run', sample.fixture], { env });
      const pids = await pidsIn(project.path('pid'));
      child.kill('SIGINT');
      assert.notEqual((await done).status, 0);
      await until(() => pids.every(hasEnded));
    });

    it('records a fixture that it then passes', async () => {
      greetWith('echo welcome');
      const fixture = sample.fixture.replace('greet', 'new');
      const call = await retake(project, ['record', fixture, ...sample.recordArgs], { env });
      assert.equal(call.status, 0, call.stderr);
      const output = recordedOutput(fixtureAt(fixture));
      const pictures = (output.screenshots ?? []).map(({ png }) => nameOfPicture(png));
      assert.ok([...textsIn(output), ...pictures].includes(lineFor('welcome')));
      const { verdict, reason } = await replay(fixture);
      assert.equal(verdict, 'passed', reason);
    });

    // Last, since the others need the program.
    it('reports a missing program as an error', async () => {
      rmSync(greetWith('echo hello').path(sample.program));
      const { status, verdict, reason } = await replay();
      assert.deepEqual([status, verdict], [2, 'errored'], reason);
    });
  });
}
