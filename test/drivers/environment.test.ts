import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { checkCases } from '../support/cases';
import { retakeJson, verdicts } from '../support/cli';
import { event, fixtureText, shell, shellWith, stderr, stdin, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';

describe('the environment of a replay', () => {
  const parent = {
    COLUMNS: '213',
    TZ: 'Asia/Tokyo',
    LANG: 'de_DE',
    LC_ALL: 'C',
    OWN: 'x',
    SOURCE_DATE_EPOCH: '1',
  };
  checkCases(
    {
      "holds none of the user's variables": [
        shell('echo "$OWN$LC_ALL$SOURCE_DATE_EPOCH"', stdout('\n')),
        'passed',
      ],
      'has its own HOME and TMPDIR': [
        shell('ls -d "$HOME" "$TMPDIR"', stdout('${retake.work}/.home\n${retake.work}/.tmp\n')),
        'passed',
      ],
      'has the recorded clock': [
        shellWith({ clock_start_unix: 7 }, 'echo $SOURCE_DATE_EPOCH', stdout('7\n')),
        'passed',
      ],
      "takes passEnv, then the config's env, then the fixture's": [
        shellWith(
          { env: { C: 'fixture' } },
          'echo $A $B $C ${UNSET-unset}',
          stdout('user config fixture unset\n'),
        ),
        'passed',
      ],
      'has a stand-in for a secret, even one that is passed': [
        shell('echo $TOKEN; echo $TOKEN | tr a-z A-Z', stdout('${secret.TOKEN}\nRETAKE-SECRET-TOKEN-0000\n')),
        'passed',
      ],
      'expands placeholders in args, env, stdin, files and setup': [
        shellWith(
          {
            env: { E: '${retake.root}' },
            files: { f: { lines: ['${retake.root}\n'] } },
            setup: [['touch', '${retake.work}/made']],
          },
          `read i; read f <f; for d in '\${retake.root}' "$E" "$i" "$f"; do cat "$d/mark"; done; ls made`,
          stdin('${retake.root}\n'),
          stdout('****made\n'),
        ),
        'passed',
      ],
      'restores placeholders in stderr and output files': [
        shell(
          'pwd >&2; pwd >f',
          stderr('${retake.work}\n'),
          event('file', { path: 'f', lines: ['${retake.work}\n'] }),
        ),
        'passed',
      ],
      'leaves any other ${…} alone': [
        fixtureText({ args: ['echo', '${HOME} ${retake.other}'] }, stdout('${HOME} ${retake.other}\n')),
        'passed',
      ],
    },
    {
      config: {
        passEnv: ['A', 'B', 'C', 'UNSET', 'TOKEN'],
        env: { B: 'config', C: 'config' },
        secrets: ['TOKEN'],
      },
      files: { mark: '*' },
      env: { ...parent, A: 'user', B: 'user', C: 'user', TOKEN: 'made-up' },
    },
  );

  it('is the same under two parent environments', async () => {
    const project = TestProject.create({
      'a.session.json': shell('echo $COLUMNS $TZ ${LANG#*.}; umask', stdout('80 UTC UTF-8\n0022\n')),
    });
    const first = retakeJson(project, ['run'], { env: { COLUMNS: undefined, TZ: undefined, LANG: 'C' } });
    const umask = process.umask(0o077);
    const second = retakeJson(project, ['run'], { env: parent });
    process.umask(umask);
    for (const report of await Promise.all([first, second]))
      assert.deepEqual(verdicts(report), { 'a.session.json': 'passed' });
  });

  for (const [manager, ...args] of [
    ['pyenv', 'exec', 'python3', '--version'],
    ['rustup', 'show', 'active-toolchain'],
  ] as const) {
    it(`lets ${manager} find its toolchain`, async function () {
      needsProgram(this, manager, ...args);
      const project = TestProject.create();
      const printed = execFileSync(manager, args, { cwd: project.root, encoding: 'utf8' });
      project.write({ 'a.session.json': fixtureText({ args: [manager, ...args] }, stdout(printed)) });
      assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { 'a.session.json': 'passed' });
    });
  }

  it("carries the project's choice of versions to the scratch folder", async () => {
    const project = TestProject.create({
      'home/.pyenv/version': '',
      'home/.rustup/settings.toml': '',
      'home/.asdf/version': '',
      'rust-toolchain.toml': '[toolchain]\nchannel = "1.80.0"\n',
      '.tool-versions': 'nodejs 20.1.0 # pinned\n',
      'a.session.json': shell(
        'echo "$PYENV_ROOT $PYENV_DIR $RUSTUP_TOOLCHAIN $ASDF_NODEJS_VERSION"',
        stdout('${retake.root}/home/.pyenv ${retake.root} 1.80.0 20.1.0\n'),
      ),
    });
    const managers = Object.keys(process.env).filter((name) => /^(PYENV|RUSTUP|ASDF)_/.test(name));
    const env = {
      ...Object.fromEntries(managers.map((name) => [name, undefined])),
      HOME: project.path('home'),
    };
    assert.deepEqual(verdicts(await retakeJson(project, ['run'], { env })), { 'a.session.json': 'passed' });
  });
});
