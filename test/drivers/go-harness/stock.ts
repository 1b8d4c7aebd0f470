import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { retakeJson, type JsonReport, type JsonResult } from '../../support/cli';
import { fixtureText, type EventJson } from '../../support/fixtures';
import { needsProgram } from '../../support/needs';
import { TestProject, type Files } from '../../support/project';

export const SESSIONS = 'cmd/stock/testdata/sessions';
export const COMMANDS = 'cmd/stock/commands.go';
export const HARNESS = 'cmd/stock/session_test.go';
export const HELP = 'basics/01_help.json';

/** With a cold cache, go first compiles its standard library. */
const BUILD_TIMEOUT_MS = 600_000;

let caches: NodeJS.ProcessEnv | undefined;

export function describeWithGo(title: string, body: () => void): void {
  describe(title, function () {
    this.timeout(BUILD_TIMEOUT_MS);
    before(function () {
      needsProgram(this, 'go', 'version');
    });
    body();
  });
}

/** A copy of the example, with further fixtures by their names under testdata/sessions. */
export function stock(fixtures: Files = {}): TestProject {
  const files = Object.entries(fixtures).map(([name, text]) => [`${SESSIONS}/${name}`, text] as const);
  return TestProject.copyOfExample('stock').write(Object.fromEntries(files));
}

/** Gives the program further commands, each as the body of a Go function of `in invocation`. */
export function addCommands(project: TestProject, imports: string[], bodies: Record<string, string>): void {
  const entries = Object.entries(bodies).map(
    ([name, body]) => `\tentry.run = func(in invocation) error { ${body} }\n\tcommands["${name}"] = entry\n`,
  );
  const head = imports.map((name) => `import "${name}"\n`).join('');
  project.write({
    'cmd/stock/more.go': `package main\n\n${head}\nfunc init() {\n\tentry := commands["help"]\n${entries.join('')}}\n`,
  });
}

export function session(command: string, ...events: EventJson[]): string {
  return fixtureText({ args: ['stock', ...command.split(' ')] }, ...events);
}

/** Retake's cache goes to a temporary folder. Go's own would follow it there, and start cold. */
export function callRetake(
  project: TestProject,
  args: string[],
  env: NodeJS.ProcessEnv = {},
): Promise<JsonReport> {
  caches ??= {
    XDG_CACHE_HOME: TestProject.create().root,
    GOCACHE: execFileSync('go', ['env', 'GOCACHE'], { encoding: 'utf8' }).trim(),
  };
  return retakeJson(project, args, { env: { ...caches, ...env } });
}

export function nameOf({ fixture }: JsonResult): string {
  return fixture.slice(fixture.indexOf(SESSIONS) + SESSIONS.length + 1);
}

export function resultFor(report: JsonReport, name: string): JsonResult {
  const result = report.results.find((each) => nameOf(each) === name);
  assert.ok(result, `there is no result for ${name}`);
  return result;
}

export function assertResult(report: JsonReport, name: string, verdict: string, reason: RegExp): void {
  const result = resultFor(report, name);
  assert.equal(result.verdict, verdict, result.reason);
  assert.match(result.reason, reason);
}

/** The verdict of each fixture that did not pass, out of `count`. */
export function notPassed(report: JsonReport, count: number): Record<string, string> {
  assert.equal(report.results.length, count);
  const others = report.results.filter(({ verdict }) => verdict !== 'passed');
  return Object.fromEntries(others.map((result) => [nameOf(result), result.verdict]));
}

/** What plain `go test` says of each subtest: "pass", "fail" or "skip". */
export function goTest(project: TestProject): Record<string, string> {
  const { stdout, stderr } = spawnSync('go', ['test', '-json', '-count=1', './cmd/stock'], {
    cwd: project.root,
    encoding: 'utf8',
  });
  const said: Record<string, string> = {};
  for (const line of stdout.split('\n').filter((each) => each.startsWith('{'))) {
    const { Action: action, Test: test = '' } = JSON.parse(line) as { Action: string; Test?: string };
    if (test.includes('/') && ['pass', 'fail', 'skip'].includes(action))
      said[test.slice(test.indexOf('/') + 1)] = action;
  }
  assert.notDeepEqual(said, {}, `go test ran no subtest:\n${stdout}${stderr}`);
  return said;
}

/** The text of every file under testdata/sessions. */
export function fixturesOf(project: TestProject): Record<string, string> {
  const names = readdirSync(project.path(SESSIONS), { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => path.extname(name) !== '');
  return Object.fromEntries(files.map((name) => [name, project.read(`${SESSIONS}/${name}`)]));
}
