import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { placeholdersFor } from '../../src/project/placeholders';
import { Capture } from '../../src/record/capture';
import { nameFixture } from '../../src/record/naming';
import { TestProject } from '../support/project';

describe('capturing a command', () => {
  let folder: TestProject;
  before(() => {
    folder = TestProject.create({
      '.git/HEAD': '',
      '.gitignore': '.env\nbuilt/\n',
      tool: '#!/bin/sh\n',
      'main.js': '',
      'hook.js': '',
      'main.py': '',
      'a.go': '',
      'b.go': '',
      'in.txt': 'a\n',
      'app/index.js': '',
      'built/out.txt': '',
      'data/a.txt': '',
      'data/.env': 'KEY=1\n',
      'data/old.session.json': '',
      'big.bin': Buffer.alloc(2 * 1024 * 1024),
      'raw.bin': Buffer.from([0xff, 0]),
    });
    mkdirSync(folder.path('empty'));
    symlinkSync('data', folder.path('link'));
  });

  function capture(typed: string, cwd = '.') {
    const project = { root: folder.root, config: {}, configSource: undefined };
    const placeholders = placeholdersFor(project, undefined, { values: new Map(), live: true });
    const captured = new Capture(project, folder.path(cwd), placeholders);
    const args = captured.command(typed.split(' ').map((arg) => arg.replace('ABSOLUTE', folder.root)));
    return { stored: args.join(' ').replace(/\$\{retake\.(\w+)\}/g, '<$1>'), files: captured.files };
  }

  const cases: [typed: string, stored: string, copied: string[], cwd?: string][] = [
    ['./tool in.txt', '<root>/tool in.txt', ['in.txt']],
    ['node main.js in.txt', 'node <root>/main.js in.txt', ['in.txt']],
    ['node app in.txt', 'node <root>/app in.txt', ['in.txt']],
    ['node . in.txt', 'node <root> in.txt', ['in.txt']],
    ['node -r ./hook.js main.js', 'node -r <root>/hook.js <root>/main.js', []],
    ['node --env-file in.txt main.js', 'node --env-file in.txt <root>/main.js', ['in.txt']],
    ['node --title x main.js', 'node --title x <root>/main.js', []],
    ['deno run main.js', 'deno run <root>/main.js', []],
    ['bash -eo pipefail tool', 'bash -eo pipefail <root>/tool', []],
    ['sh -e tool', 'sh -e <root>/tool', []],
    ['awk -f tool in.txt', 'awk -f <root>/tool in.txt', ['in.txt']],
    ['sed -nf tool in.txt', 'sed -nf <root>/tool in.txt', ['in.txt']],
    ['env A=1 node main.js in.txt', 'env A=1 node <root>/main.js in.txt', ['in.txt']],
    ['timeout 5 sh tool in.txt', 'timeout 5 sh <root>/tool in.txt', ['in.txt']],
    ['env -u A timeout -s INT 5 ./tool in.txt', 'env -u A timeout -s INT 5 <root>/tool in.txt', ['in.txt']],
    ['uv run --with x -q main.py in.txt', 'uv run --with x -q <root>/main.py in.txt', ['in.txt']],
    ['uv run -m app in.txt', 'uv run -m app in.txt', ['in.txt']],
    ['uv run --quiet black main.py', 'uv run --quiet black main.py', ['main.py']],
    ['uv add main.py', 'uv add main.py', ['main.py']],
    ['time --output ./in.txt x', 'time --output ./in.txt x', ['in.txt']],
    [
      'go run -tags app a.go b.go in.txt',
      'go run -tags app <root>/a.go <root>/b.go in.txt',
      ['app/index.js', 'in.txt'],
    ],
    ['go app', 'go app', ['app/index.js']],
    ['python3 -m app in.txt', 'python3 -m app in.txt', ['in.txt']],
    ['uv run python -m app in.txt', 'uv run python -m app in.txt', ['in.txt']],
    ['python3 -W ignore -u tool', 'python3 -W ignore -u <root>/tool', []],
    ...[
      'sh -c code sh in.txt',
      'sh -s in.txt',
      'python3 - in.txt',
      'python3 -m json.tool in.txt',
      'python3 -mjson.tool in.txt',
      'node --eval=code in.txt',
      'node missing in.txt',
      'perl -i -lpe code in.txt',
      'php -r code in.txt',
      'deno fmt in.txt',
      'go fmt in.txt',
      'sed -i s/a/b/ in.txt',
      'rm -f in.txt',
      'env cat in.txt',
      'timeout 5 x --lang python in.txt',
      'npx eslint --env node --fix in.txt',
      'poetry run x --lang python in.txt',
      'x --in=in.txt',
      'x if=in.txt',
      'x @in.txt',
      'x -fin.txt',
    ].map((typed): [string, string, string[]] => [typed, typed, ['in.txt']]),
    ['x ABSOLUTE/in.txt', 'x <work>/in.txt', ['in.txt']],
    ['x of=ABSOLUTE/in.txt', 'x of=<work>/in.txt', ['in.txt']],
    ['x ABSOLUTE/new/deep/out.txt', 'x <work>/new/deep/out.txt', []],
    ['x ABSOLUTE/data/', 'x <work>/data/', ['data/a.txt']],
    ['x data/new.txt', 'x data/new.txt', ['data']],
    ['x data', 'x data', ['data/a.txt']],
    ['x data/.env', 'x data/.env', ['data/.env']],
    ['x built', 'x built', ['built/out.txt']],
    ['x empty', 'x empty', ['empty']],
    ['x .', 'x .', [], 'empty'],
    ['x link/a.txt', 'x link/a.txt', ['link/a.txt']],
    ['x a.txt ../in.txt', 'x a.txt <work>/_root/in.txt', ['a.txt', '_root/in.txt'], 'data'],
    ['x add s/a/b/ http://127.0.0.1/a /dev/null', 'x add s/a/b/ http://127.0.0.1/a /dev/null', []],
  ];
  for (const [typed, stored, copied, cwd] of cases) {
    it(typed, () => {
      const captured = capture(typed, cwd);
      assert.deepEqual([captured.stored, Object.keys(captured.files)], [stored, copied]);
    });
  }

  it('keeps bytes and modes, and refers to a large file', () =>
    assert.deepEqual(JSON.parse(JSON.stringify(capture('x tool raw.bin big.bin').files)), {
      tool: { lines: ['#!/bin/sh\n'], mode: '755' },
      'raw.bin': { base64: '/wA=' },
      'big.bin': { from: 'big.bin' },
    }));

  it('names a fixture after it, without secrets and past a broken link', () => {
    symlinkSync('nowhere', folder.path('my-notes-add.session.json'));
    assert.equal(
      nameFixture(folder.root, ['${retake.root}/a b/my notes.js', '--key=${secret.KEY}', 'Add']),
      folder.path('my-notes-add-2.session.json'),
    );
  });
});
