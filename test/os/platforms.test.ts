import assert from 'node:assert/strict';
import path from 'node:path';
import { checkCases } from '../support/cases';
import { retake } from '../support/cli';
import { event, fixtureText, shell, shellWith, stdin, stdout } from '../support/fixtures';
import { skipIfMissing } from '../support/needs';
import { TestProject } from '../support/project';
import { EVERYWHERE, LAUNCHER_FILES } from './launcher-cases';

const as = (system: string) => ({ NODE_OPTIONS: `--require "${path.join(__dirname, `as-${system}.cjs`)}"` });
const V2 = { format: 2 };
const TERMINAL = { terminal: { cols: 80, rows: 24 } };
const screen = (text: string) => event('screen', { lines: [text] });

describe('platforms, as far as Linux can stand in for them', () => {
  before(function () {
    skipIfMissing(this, process.platform === 'linux' ? undefined : 'this is not Linux');
  });

  describe('on Linux, under a config for Windows', () => {
    const here = { ...V2, platforms: ['linux'] };
    checkCases(
      {
        'a fixture is skipped': [shell('false'), 'skipped', /only for Windows/],
        "a fixture's own platforms count": [shellWith(here, 'true'), 'passed'],
        'format 1 passes over them': [shellWith({ platforms: ['linux'] }, 'false'), 'skipped'],
        'a misspelt one is an error': [
          shellWith({ ...V2, platforms: ['mac'] }, 'true'),
          'errored',
          /"macos"/,
        ],
        'a stray CR is a difference': [shellWith(here, String.raw`printf 'a\r\n'`, stdout('a\n')), 'changed'],
        'so is a backslash after a placeholder': [
          shellWith(here, String.raw`printf '%s\\a' "$PWD"`, stdout('${retake.work}/a')),
          'changed',
        ],
      },
      { config: { platforms: ['windows'] } },
    );
  });

  describe('on macOS', () => {
    const go = '#!/bin/sh\nexit $1\n\xff Go buildinf:';
    checkCases(
      {
        // Each start takes longer than any silence that counts as idle.
        'a signal waits for a slow start': [
          shell(
            "sleep 2.5; trap 'echo bye; exit 0' INT; echo ready; sleep 600 & wait",
            stdout('ready\n'),
            event('signal', { signal: 'interrupt' }),
            stdout('bye\n'),
          ),
          'passed',
        ],
        'so does a key': [
          shellWith(
            TERMINAL,
            'sleep 2; stty -echo; echo ready; read a',
            screen('ready\n'),
            stdin('a\r'),
            screen('ready\n'),
          ),
          'passed',
        ],
        'a Go program that fails behind the proxy is errored': [
          fixtureText({ ...V2, proxy: true, args: ['${retake.root}/go', '1'] }),
          'errored',
          /Go ignores SSL_CERT_FILE/,
        ],
        'one that passes there is left alone': [
          fixtureText({ ...V2, proxy: true, args: ['${retake.root}/go', '0'] }),
          'passed',
        ],
      },
      { env: as('macos'), files: { go: Buffer.from(go, 'latin1') } },
    );
  });

  describe('on macOS without koffi, as in the extension', () =>
    checkCases(
      { ...EVERYWHERE, 'a program gets sockets': [shell('test -S /dev/stdin'), 'passed'] },
      { env: { ...as('macos'), MISSING_LIBRARY: 'koffi' }, files: LAUNCHER_FILES },
    ));

  for (const command of ['doctor', 'run']) {
    it(`"${command}" explains musl and AppArmor`, async () => {
      const project = TestProject.create({
        'bin/unshare':
          '#!/bin/sh\necho "unshare: write failed /proc/self/uid_map: Operation not permitted" >&2; exit 1\n',
        'a/retake.jsonc': '{}',
        'a/a.session.json': shellWith(TERMINAL, 'echo a', screen('a\n')),
        'b/retake.jsonc': '{"network": "isolated"}',
        'b/b.session.json': shell('true'),
      });
      const env = { ...as('other-linux'), PATH: `${project.path('bin')}:${process.env.PATH ?? ''}` };
      const { status, stdout: out, stderr } = await retake(project, [command], { env });
      assert.notEqual(status, 0);
      assert.match(out + stderr, /a\.session\.json:\d+.*needs glibc.*Alpine/);
      assert.match(out + stderr, /retake\.jsonc:1.*AppArmor.*uid_map.*sudo sysctl kernel\.apparmor\w+=0/);
    });
  }
});
