import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import { Findings } from '../../src/engine/doctor/findings';
import { checkNode } from '../../src/engine/doctor/machine';
import { retake, retakeJson } from '../support/cli';
import { fixtureText } from '../support/fixtures';
import { TestProject, type Files } from '../support/project';

interface Case {
  config?: object;
  /** Of the project's one fixture. */
  metadata?: Record<string, unknown>;
  files?: Files;
  /** Programs outside the project, first on PATH. */
  installed?: Files;
  env?: NodeJS.ProcessEnv;
  project?: TestProject;
}

/** Asserts the problems, as "file: severity: message", and the exit status that follows from them. */
async function check(
  { config, metadata, files, installed, env, project = TestProject.create() }: Case,
  ...expected: RegExp[]
) {
  project.write({
    ...(config && { 'retake.jsonc': JSON.stringify(config) }),
    ...(metadata && { 'a.session.json': fixtureText(metadata) }),
    ...files,
  });
  const PATH = [TestProject.create(installed).root, process.env.PATH].join(path.delimiter);
  const { status, problems } = await retakeJson(project, ['doctor'], { env: { PATH, ...env } });
  const lines = problems.map(({ file, severity, message }) => `${file}: ${severity}: ${message}`);
  assert.equal(lines.length, expected.length, lines.join('\n'));
  expected.forEach((says, index) => assert.match(lines[index] ?? '', says));
  assert.equal(status, problems.some(({ severity }) => severity === 'error') ? 2 : 0);
}

const notes = { args: ['notes'] };
const says = (text: string) => `#!/bin/sh\necho '${text}'\n`;

const CASES: Record<string, [Case, ...RegExp[]]> = {
  'accepts an empty folder': [{}],
  'reports a bad config': [
    { config: { biuld: [] }, metadata: notes },
    /^retake\.jsonc: error: .*Did you mean "build"/,
  ],
  'reports a fixture that it cannot read': [
    { files: { 'a.session.json': '{' } },
    /^a\.session\.json: error: invalid JSON/,
  ],
  'reports a missing program once': [
    { metadata: { args: ['no-such'] }, files: { 'b.session.json': fixtureText({ args: ['no-such', 'b'] }) } },
    /^a\.session\.json: error: program "no-such" not found\. Map/,
  ],
  'passes over a skipped fixture': [{ metadata: { args: ['no-such'], skip: 'later' } }],
  'checks build, setup and unused programs': [
    {
      config: { build: ['no-build'], setup: [['no-a']], programs: { x: ['no-x'] } },
      metadata: { args: ['true'], setup: [['no-b']] },
    },
    /^retake\.jsonc: error: program "no-build"/,
    /^retake\.jsonc: error: program "no-a"/,
    /^a\.session\.json: error: program "no-b"/,
    /^retake\.jsonc: error: program "no-x"/,
  ],
  "checks a harness's command, and not the programs of its fixtures": [
    { config: { harness: { command: ['./replay'] } }, metadata: { args: ['no-such'] } },
    /error: program "\.\/replay" not found/,
  ],
  "searches the replay's PATH": [
    { config: { env: { PATH: '${retake.root}/bin' } }, metadata: notes, files: { 'bin/notes': says('') } },
  ],
  'accepts a program that the fixture brings': [
    { metadata: { args: ['./go.sh'], files: { 'go.sh': { lines: ['#!/bin/sh\n'], mode: '755' } } } },
  ],
  'reports a missing script': [
    { config: { programs: { notes: ['sh', '${retake.root}/notes.sh'] } } },
    /error: the script "\$\{retake\.root\}\/notes\.sh" does not exist/,
  ],
  'reports a script that is named from the wrong folder': [
    { config: { programs: { notes: ['sh', 'notes.sh'] } }, files: { 'notes.sh': '' } },
    /error: .*Write "\$\{retake\.root\}\/notes\.sh"/,
  ],
  'accepts what is not built yet, but doubts a script outside the output folders': [
    {
      config: {
        build: ['true'],
        programs: { a: ['./a'], b: ['sh', '${retake.root}/dist/b.sh'], c: ['sh', '${retake.root}/c.sh'] },
      },
    },
    /warning: the script .*c\.sh" does not exist/,
  ],
  'takes neither a .venv nor a file without its execute bit for build output': [
    {
      config: { build: ['true'], programs: { a: ['.venv/bin/python'], b: ['dist/b'] } },
      files: { 'dist/b': '' },
    },
    /error: program "\.venv\/bin\/python" not found/,
    /error: program "dist\/b" is not executable/,
  ],
  'reports a missing interpreter': [
    { metadata: notes, installed: { notes: '#!/usr/bin/env no-such\n' } },
    /error: .*notes needs "no-such"/,
  ],
  'warns of an installed copy': [
    {
      metadata: notes,
      files: { 'package.json': '{"name": "notes", "bin": "cli.js"}' },
      installed: { notes: says('') },
    },
    /warning: "notes" is the installed .*, not the one that package\.json builds\. Run "retake init"\./,
  ],
  'reports a shim that fails only in a replay': [
    {
      metadata: notes,
      installed: { notes: '#!/usr/bin/env ruby\n', ruby: '#!/bin/sh\necho "${PICK:?}"\n' },
      env: { PICK: '3.1' },
    },
    /error: "ruby" works for you, but not in a replay's environment: .*PICK.*"passEnv"/,
  ],
  'accepts that shim once it has its variable': [
    {
      config: { passEnv: ['PICK'] },
      metadata: { args: ['ruby'] },
      installed: { ruby: '#!/bin/sh\necho "${PICK:?}"\n' },
      env: { PICK: '3.1' },
    },
  ],
  'warns of a shim that picks another version in a replay': [
    {
      metadata: { args: ['ruby'] },
      installed: { ruby: '#!/bin/sh\necho "${PICK:-2.7}"\n' },
      env: { PICK: '3.1' },
    },
    /warning: "ruby" is 3\.1 for you, but 2\.7 in a replay/,
  ],
  'checks each toolchain of a joined build': [
    { config: { build: ['sh', '-c', 'true && cargo build'] }, installed: { cargo: '#!/bin/sh\nexit 3\n' } },
    /error: "cargo" does not work: it exited 3\./,
  ],
  'warns where the environment moves the binaries of Cargo': [
    {
      config: { build: ['cargo', 'build'] },
      installed: { cargo: says('cargo 1.80.0') },
      env: { CARGO_BUILD_TARGET: 'a-b-c' },
    },
    /warning: CARGO_BUILD_TARGET/,
  ],
  'warns of each secret that is not set': [
    { config: { secrets: ['GIVEN', 'ABSENT'] }, env: { GIVEN: 'value', ABSENT: undefined } },
    /warning: the secret ABSENT is not set/,
  ],
};

describe('retake doctor', () => {
  for (const [title, each] of Object.entries(CASES)) it(title, () => check(...each));

  it('needs Go 1.20 for a Go harness', async () => {
    const withGo = (version: string) => ({
      project: TestProject.copyOfExample('stock'),
      installed: { go: says(`go version go${version} linux/amd64`) },
    });
    await check(withGo('1.9.7'), /^cmd\/stock: error: Go 1\.9\.7 is too old/);
    await check(withGo('1.20'));
  });

  it('needs the Node.js that the package asks for', () => {
    const findings = new Findings();
    for (const version of ['20.9.0', '20.19.0', '100.0.0']) checkNode(version, findings);
    assert.deepEqual(
      findings.problems.map(({ message }) => message),
      ['Node.js 20.9.0 is too old for Retake. Install 20.19 or later.'],
    );
  });

  it('reports a temporary folder that it cannot write to', async () => {
    const env = { TMPDIR: TestProject.create().path('absent') };
    await check({ env, metadata: { args: ['node'] } }, /error: cannot write to the temporary folder/);
  });

  it('tries upstreams', async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const peers = {
      api: { protocol: 'http', upstream: `http://${address}` },
      own: { protocol: 'http', upstream: `http://me:hidden@${address}` },
      rpc: { protocol: 'grpc', upstream: address },
      bad: { protocol: 'ws', upstream: address },
    };
    const malformed = /warning: .*"bad" is not a URL for ws/;
    const login = /warning: .*"own" has a user name, a password or a query/;
    try {
      await check({ config: { peers } }, login, malformed);
    } finally {
      await once(server.close(), 'close');
    }
    await check(
      { config: { peers } },
      /warning: .*"api", 127\.0\.0\.1:\d+, refuses/,
      login,
      /"rpc", .* refuses/,
      malformed,
    );
  });

  it("reports each project, runs none of a project's commands, and leaves nothing behind", async () => {
    const project = TestProject.create();
    const tool = ['${retake.root}/node'];
    project.write({
      'a/retake.jsonc': JSON.stringify({ build: tool, setup: [tool], programs: { notes: tool } }),
      'a/node': `#!/bin/sh\ntouch '${project.path('ran')}'\n`,
      'a/a.session.json': fixtureText(notes),
      'b/retake.jsonc': '{"programs": {\n"notes": ["./absent"]}}',
    });
    const temporary = TestProject.create().root;
    const { status, stdout } = await retake(project, ['doctor'], { env: { TMPDIR: temporary } });
    assert.match(stdout, /^a\/retake\.jsonc, 1 fixture\n(?: {2}.*\n)* {2}notes: \$\{retake\.root\}\/node\n/m);
    assert.match(
      stdout,
      /^b\/retake\.jsonc:2:1: error: program "\.\/absent" not found\..*\nChecked 2 projects: 1 error, 0 warnings\n$/m,
    );
    assert.deepEqual([status, existsSync(project.path('ran')), readdirSync(temporary)], [2, false, []]);
  });

  it('refuses a path that does not exist', async () => {
    const { status, problems } = await retakeJson(TestProject.create(), ['doctor', 'absent']);
    assert.deepEqual([status, problems], [2, []]);
  });
});
