import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { findExecutable } from '../../../src/os/executable';
import { resultFor, retakeJson, startRetake, type JsonReport } from '../../support/cli';
import { needsDesktop, screenshot } from '../../support/desktop';
import { event, exit } from '../../support/fixtures';
import { action } from '../../support/flows';
import { hasEnded, pidsIn } from '../../support/processes';
import { TestProject } from '../../support/project';
import { ADD, appFlow, appProject } from './app';

const LISTENER = `
  bind .area <Double-1> {log "double %x %y"}
  bind .area <Control-1> {log "control click"}
  bind .area <3> {log "right %x %y"}
  bind .area <4> {log up}
  bind .area <5> {log down}
  bind .heading <Enter> {log hover}
  bind .heading <ButtonRelease-1> {log "dropped %X %Y"}
  bind . <Control-s> {log "saved [.field get]"}
  bind . <Control-plus> {
    toplevel .more; wm title .more "More é"; wm geometry .more 50x50+250+10
    bind .more <Escape> {destroy .more}
  }
  proc add {} { exit 0 }
  focus .field`;

const EVERY_ACTION = [
  action('type', { value: '-a É€' }),
  action('press', { key: 'Control+S' }),
  action('double_click', { window: 'Notes', x: 5, y: 105 }),
  action('right_click', { x: 30, y: 130 }),
  action('click', { x: 90, y: 130, modifiers: ['Control'] }),
  action('scroll', { x: 90, y: 130, dy: 150 }),
  action('scroll', { x: 90, y: 130, dy: -100 }),
  action('hover', { window: 'Notes', x: 5, y: 5 }),
  action('drag', { window: 'Notes', x: 5, y: 5, to: { x: 100, y: 8 } }),
  action('press', { key: 'Control++' }),
  action('wait', { window: 'More é' }),
  action('press', { window: 'More é', key: 'Escape' }),
  action('wait', { window: 'More é', gone: true }),
  action('click', ADD),
  event('file', {
    path: 'log',
    text: 'saved -a É€\ndouble 5 5\nright 20 20\ncontrol click\ndown\ndown\nup\nhover\ndropped 110 18\n',
  }),
  exit({ code: 0 }),
];

const click = action('click', ADD);
const ALTERNATING_BOX =
  'place [frame .box -background [format #%06x [expr {[file size $env(COUNT)] % 2 * 0xff00}]]] -x 150 -y 60 -width 20 -height 10';

const CASES: Record<string, [fixture: string, verdict: string, reason: RegExp]> = {
  'does every action, and quits by its button': [
    appFlow(LISTENER, EVERY_ACTION, { outputs: ['log'] }),
    'passed',
    /^$/,
  ],
  'notices a crash': [appFlow('proc add {} { exec kill -SEGV [pid] }', [click]), 'diverged', /SIGSEGV/],
  'names the windows that are there for one that is not': [
    appFlow('', [action('click', { ...ADD, window: 'Note' })]),
    'diverged',
    /no window "Note"/,
  ],
  'refuses a point outside the window': [
    appFlow('', [action('click', { ...ADD, x: 200 })]),
    'diverged',
    /no point 200,75 in window "Notes", which is 200 by 150/,
  ],
  'refuses a key that there is not': [
    appFlow('', [action('press', { key: 'Entre' })]),
    'errored',
    /"Entre" is not a key/,
  ],
  'gives the log of a program that ends with no window': [
    appFlow('', [click], { args: ['sh', '-c', 'echo no licence >&2; exit 4'] }),
    'errored',
    /exited 4, and did not open a window.*no licence/s,
  ],
  'gives up on a program that opens no window': [
    appFlow('', [click], { args: ['sleep', '600'], timeout_ms: 200 }),
    'errored',
    /did not open a window within 200 ms/,
  ],
  'names the region that varies, and no mask': [
    appFlow(`exec printf x >> $env(COUNT); ${ALTERNATING_BOX}`, [screenshot(1)], {
      env: { COUNT: '${retake.root}/count' },
    }),
    'unstable',
    /^(?!.*mask).*"ignore": \[\{"x": 160, "y": 70, "width": 20, "height": 10\}\]/,
  ],
};

/** An Xvfb that notes its process, for a folder that is first on PATH. */
function notingXvfb(): TestProject {
  const real = findExecutable('Xvfb', process.cwd(), process.env) ?? '';
  return TestProject.create({ Xvfb: `#!/bin/sh\necho $$ >> "\${0%/*}/pids"\nexec '${real}' "$@"\n` });
}

const pathWith = ({ root }: TestProject) => [root, process.env.PATH].join(path.delimiter);

describe('the replay of a desktop flow', function () {
  this.timeout(300_000);
  const nameOf = (title: string) => `${title.replace(/\W+/g, '-')}.session.json`;
  let report: JsonReport;
  let tools: TestProject;
  let scratch: TestProject;

  before(async function () {
    needsDesktop(this);
    const project = appProject(
      Object.fromEntries(Object.entries(CASES).map(([title, [text]]) => [nameOf(title), text])),
    );
    [tools, scratch] = [notingXvfb(), TestProject.create()];
    report = await retakeJson(project, ['run', '-j', '3'], {
      env: { PATH: pathWith(tools), TMPDIR: scratch.root },
    });
  });

  for (const [title, [, verdict, reason]] of Object.entries(CASES))
    it(title, () => {
      const result = resultFor(report, nameOf(title));
      assert.equal(result.verdict, verdict, `${result.reason}\n${result.diff}`);
      assert.match(result.reason, reason);
    });

  it('leaves no display and no file, whatever the verdict', async () => {
    const pids = await pidsIn(tools.path('pids'));
    assert.ok(pids.length >= Object.keys(CASES).length);
    assert.deepEqual(
      pids.filter((pid) => !hasEnded(pid)),
      [],
    );
    assert.deepEqual(readdirSync(scratch.root), []);
  });

  it('leaves no display, socket or program after Ctrl-C', async () => {
    const note =
      'set file [open $::env(NOTE) w]; puts $file "[pid] [string range $::env(DISPLAY) 1 end]"; close $file';
    const project = appProject({
      'a.session.json': appFlow(
        `proc add {} { ${note} }`,
        [click, { ...exit({ code: 0 }), time_ms: 60_000 }],
        {
          env: { NOTE: '${retake.root}/note' },
        },
      ),
    });
    const own = notingXvfb();
    const { child, done } = startRetake(project, ['run'], { env: { PATH: pathWith(own) } });
    const [program = 0, display = 0] = await pidsIn(project.path('note'));
    // Another test may take the number of the display at once.
    const socket = () => statSync(`/tmp/.X11-unix/X${display}`, { throwIfNoEntry: false })?.ctimeMs;
    const made = socket();
    child.kill('SIGINT');
    assert.notEqual((await done).status, 0);
    assert.ok([program, ...(await pidsIn(own.path('pids')))].every(hasEnded));
    assert.ok(made !== undefined && socket() !== made);
  });

  it('is errored without Xvfb, with the line that installs it', async () => {
    const project = appProject({ 'a.session.json': appFlow('', [click], { args: [process.execPath] }) });
    const { status, results } = await retakeJson(project, ['run'], { env: { PATH: project.root } });
    assert.equal(status, 2);
    assert.match(results[0]?.reason ?? '', /needs Xvfb and xdotool.*apt install xvfb xdotool/);
  });
});
