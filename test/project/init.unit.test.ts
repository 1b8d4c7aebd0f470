import assert from 'node:assert/strict';
import { proposeConfig } from '../../src/engine/init';
import { relativePath } from '../../src/os/disk';
import { parseConfig, type Config } from '../../src/project/config';
import { isBuilt } from '../../src/project/init/go-constraints';
import { TestProject, type Files } from '../support/project';

const CRATE = '[package]\nname = "notes"\nedition = "2021"\n';
const GO_MAIN = 'package main\n\nfunc main() {}\n';

function parsed(text: string): Config {
  const config = parseConfig({ path: 'retake.jsonc', text, bom: false });
  assert.ok(config.ok, text);
  return JSON.parse(JSON.stringify(config.value)) as Config;
}

/** Also asserts what holds for every proposal: it is valid, and holds no path of this machine. */
function propose(files: Files, folder = '.') {
  const project = TestProject.create(files);
  const proposal = proposeConfig(project.path(folder));
  assert.ok(!proposal.text.includes(project.root), proposal.text);
  const faults = proposal.problems.map(
    ({ path, range, message }) => `${relativePath(project.root, path)}:${range.start.line + 1}: ${message}`,
  );
  return { ...proposal, faults, config: parsed(proposal.text) };
}

describe('a proposed config', () => {
  it('is a template where there is no manifest, and each example in it can be turned on', () => {
    const { config, manifests, text } = propose({});
    assert.deepEqual([config, manifests], [{}, []]);
    assert.deepEqual(Object.keys(parsed(text.replace(/\/\/ (?="\w+":)/g, ''))), [
      'build',
      'programs',
      'passEnv',
      'masks',
      'secrets',
    ]);
  });

  it("takes a scoped package's name, and the package manager of a lockfile further up", () => {
    const manifest = JSON.stringify({ name: '@us/notes', bin: './dist/cli.js', scripts: { build: 'tsc' } });
    assert.deepEqual(
      propose({ '.git/HEAD': '', 'pnpm-lock.yaml': '', 'cli/package.json': manifest }, 'cli').config,
      {
        build: ['pnpm', 'run', 'build'],
        programs: { notes: ['node', '${retake.root}/dist/cli.js'] },
      },
    );
  });

  it('follows the "#!" line of each bin', () => {
    const { config } = propose({
      'package.json': JSON.stringify({ bin: { a: 'a.js', b: 'b' } }),
      'a.js': '#!/usr/bin/env -S node --no-warnings\n',
      b: '#!/bin/sh\n',
    });
    assert.deepEqual(config, {
      programs: { a: ['node', '--no-warnings', '${retake.root}/a.js'], b: ['sh', '${retake.root}/b'] },
    });
  });

  it('keeps odd names as text', () => {
    const names = ['__proto__', 'a"b', 'two\nlines', '$(date)', '${HOME}'];
    const bin = Object.fromEntries(names.map((name) => [name, 'cli.js']));
    assert.deepEqual(
      Object.keys(propose({ 'package.json': JSON.stringify({ bin }) }).config.programs ?? {}),
      names,
    );
  });

  it("finds a crate's declared and implied binaries", () => {
    const { config } = propose({
      'Cargo.toml': `${CRATE}[features]\ncli = []\n[[bin]]\nname = "nt"\npath = "src/main.rs"\nrequired-features = ["cli"]\n`,
      'src/main.rs': '',
      'src/bin/one.rs': '',
      'src/bin/two/main.rs': '',
      'src/bin/shared/mod.rs': '',
    });
    assert.equal(
      config.build?.join(' '),
      'cargo build --bin=nt --bin=one --bin=two --features=cli --target-dir=target',
    );
  });

  it("qualifies only a member's features, and leaves out a binary that no feature turns on", () => {
    const crate = (name: string, feature: string) =>
      `[package]\nname = "${name}"\n[features]\ncli = []\n[[bin]]\nname = "${name}"\nrequired-features = ["${feature}"]\n`;
    const { config, notes } = propose({
      'Cargo.toml': `${crate('top', 'cli')}[workspace]\nmembers = ["a", "b"]\n`,
      'a/Cargo.toml': crate('a', 'cli'),
      'b/Cargo.toml': crate('b', 'gone'),
    });
    assert.deepEqual(config.build?.slice(3, -1), ['--bin=top', '--bin=a', '--features=cli,a/cli']);
    assert.match(notes.join(), /"b" is left out.*"gone"/);
  });

  const workspace = {
    'Cargo.toml': '[workspace]\nmembers = ["crates/*"]\nexclude = ["crates/old"]\n',
    'crates/cli/Cargo.toml': CRATE,
    'crates/cli/src/main.rs': '',
    'crates/core/Cargo.toml': '[package]\nname = "core"\n',
    'crates/old/Cargo.toml': '[package]\nname = "old"\n',
    'crates/old/src/main.rs': '',
  };

  it("covers a workspace's members", () => {
    assert.deepEqual(propose(workspace).config, {
      build: ['cargo', 'build', '--workspace', '--bin=notes', '--target-dir=target'],
      programs: { notes: ['${retake.root}/target/debug/notes'] },
    });
  });

  it("has a member use its workspace's output folder and configured target", () => {
    const files = { ...workspace, '.cargo/config.toml': '[build]\ntarget = "a-b-c"\n' };
    assert.deepEqual(propose(files, 'crates/cli').config, {
      build: ['cargo', 'build', '--bin=notes', '--target=a-b-c', '--target-dir=../../target'],
      programs: { notes: ['${retake.root}/../../target/a-b-c/debug/notes'] },
    });
  });

  it("uses Poetry's source folder and the .venv, and leaves out a script whose source is elsewhere", () => {
    const { config, programs, notes } = propose({
      'pyproject.toml':
        '[tool.poetry]\npackages = [{ include = "notes", from = "lib" }]\n[tool.poetry.scripts]\nnt = { reference = "notes:main", type = "console" }\nfmt = "black:main"\n',
      'lib/notes/__init__.py': '',
      'tests/__main__.py': '',
      '.venv/bin/python': '#!/bin/sh\n',
    });
    assert.deepEqual(programs, ['nt']);
    assert.deepEqual(config.programs?.nt?.toSpliced(1, 2), [
      '${retake.root}/.venv/bin/python',
      '${retake.root}/lib',
      'nt',
    ]);
    assert.match(notes.join(), /"fmt" is left out/);
  });

  it('finds the main packages of a Go module, named as go names them', () => {
    const { config, programs } = propose({
      'go.mod': 'module example.com/notes/v2 // the second\n',
      'main.go': GO_MAIN,
      'cmd/serve/main.go': GO_MAIN,
      'cmd/shared/shared.go': 'package shared\n',
      'cmd/gen/main.go': `//go:build tools\n\n${GO_MAIN}`,
      'cmd/own/go.mod': 'module own\n',
      'cmd/own/main.go': GO_MAIN,
    });
    assert.deepEqual(programs, ['notes', 'serve']);
    assert.deepEqual(config.build, ['go', 'build', '-o', '.retake/bin/', '.', './cmd/serve']);
  });

  it('leaves out a Go main that is for another platform, and says so', () => {
    const { programs, notes } = propose({
      'go.mod': 'module notes\n',
      'main.go': GO_MAIN,
      'cmd/other/main_plan9.go': GO_MAIN,
    });
    assert.deepEqual(programs, ['notes']);
    assert.match(notes.join(), /".\/cmd\/other" is left out/);
  });

  it('knows which files a plain "go build" takes', () => {
    const built = (file: string, head = '', tail = '') =>
      isBuilt(file, `${head}\n\npackage main\n${tail}`, { os: 'linux', arch: 'amd64' });
    const names = [
      'windows.go',
      'a_linux.go',
      'a_linux_amd64.go',
      'a_b.go',
      'a_windows.go',
      'a_linux_arm64.go',
      'a_b_js_wasm.go',
      'a_arm64.go',
    ];
    assert.deepEqual(
      names.filter((name) => built(name)),
      names.slice(0, 4),
    );
    const heads = [
      '//go:build !windows && go1.21',
      '//go:build (darwin || linux) && !(arm || tools)',
      '//go:build unix',
      '// +build darwin linux,amd64',
      '//go:build windows',
      '//go:build !linux',
      '//go:build linux && integration',
      '//go:build js && wasm',
      '// +build ignore',
    ];
    assert.deepEqual(
      heads.filter((head) => built('a.go', head)),
      heads.slice(0, 4),
    );
    assert.equal(built('a.go', '', 'import (\n\t"syscall/js"\n)'), false);
  });

  it('lists the builds of several manifests, with no shell', () => {
    const { config } = propose({
      'Cargo.toml': `${CRATE}[[bin]]\nname = "it's $x"\n`,
      'package.json': JSON.stringify({ bin: { web: 'web.js' }, scripts: { build: 'tsc' } }),
    });
    assert.deepEqual(config.build, [
      ['cargo', 'build', "--bin=it's $x", '--target-dir=target'],
      ['npm', 'run', 'build'],
    ]);
  });

  it('prefers a binary to the package that wraps it', () => {
    const { config, notes } = propose({
      'Cargo.toml': CRATE,
      'src/main.rs': '',
      'package.json': JSON.stringify({ bin: { notes: 'wrap.js' }, scripts: { build: 'tsc' } }),
    });
    assert.deepEqual(
      [config.build?.[0], config.programs],
      ['cargo', { notes: ['${retake.root}/target/debug/notes'] }],
    );
    assert.deepEqual(notes, ['Cargo.toml and package.json both make "notes". The first is used.']);
  });

  for (const [file, text, says] of [
    ['package.json', '{\n"name": "a"\n"bin": "b"}', /:3: invalid JSON: a comma is missing/],
    ['package.json', '{"bin": {\n"a": 1}}', /:2: "bin" must name a file/],
    ['package.json', '{"bin": {\n"a": "/opt/a.js"}}', /:2: "bin" must name a file/],
    ['package.json', '{"bin": {\n"${retake.work}": "a.js"}}', /:2: .* cannot name a program/],
    ['package.json', '{\n"bin": "a.js"}', /:2: the program has no name/],
    ['Cargo.toml', '[package]\nname = notes\n', /:2: invalid TOML: .*\. Correct the syntax here\.$/],
    ['Cargo.toml', `${CRATE}[[bin]]\nname = "a"\n[[bin]]\npath = "b.rs"\n`, /:6: the program has no name/],
    [
      'pyproject.toml',
      '[project]\nname = "nt"\n[project.scripts]\nnt = "a:b; c()"\n',
      /:4: the script "nt" names no function/,
    ],
    ['go.mod', 'go 1.21\n', /:1: there is no "module" line/],
  ] as const) {
    it(`leaves out a ${file} of ${JSON.stringify(text)}, and says why`, () => {
      const { faults, manifests } = propose({ [file]: text });
      assert.match(faults.join('\n'), new RegExp(`^${file}${says.source}`));
      assert.deepEqual(manifests, []);
    });
  }
});
