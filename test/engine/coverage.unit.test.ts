import assert from 'node:assert/strict';
import { chooseDriver } from '../../src/drivers/drivers';
import { findCoverage } from '../../src/engine/coverage/coverage';
import { readSource } from '../../src/os/disk';
import { Projects } from '../../src/project/projects';
import { fixtureText } from '../support/fixtures';
import { TestProject } from '../support/project';

/** `expected` has each command, followed by its flags in brackets. */
function check(title: string, lines: string[], expected: string[], require: string[] = []): void {
  it(title, () => {
    const files = Object.fromEntries(
      lines.map((line, index) => [`${index}.session.json`, fixtureText({ args: line.split(' ') })]),
    );
    const project = TestProject.create({ 'retake.jsonc': JSON.stringify({ require }), ...files });
    const paths = Object.keys(files).map((name) => project.path(name));
    const { commands } = findCoverage(paths, new Projects(readSource, [], chooseDriver));
    assert.deepEqual(
      commands.map(({ command, flags }) => [...command, ...flags.map(({ flag }) => `[${flag}]`)].join(' ')),
      expected,
    );
  });
}

describe('telling commands from values', () => {
  check('drops the folder of a program', ['/bin/loop terms', 'loop terms'], ['loop terms']);
  check(
    'passes over flags and their values before a subcommand',
    ['loop --network regtest out 5', 'loop --dir=/x out', 'loop --network regtest', 'loop -v in'],
    ['loop [--network]', 'loop in [-v]', 'loop out [--dir] [--network]'],
  );
  check(
    'learns which flags take no value',
    ['app --fast build', 'app test --fast'],
    ['app build [--fast]', 'app test [--fast]'],
  );
  check(
    'knows a subcommand after a flag from another fixture',
    ['app --fast build', 'app build'],
    ['app build [--fast]'],
  );
  check(
    'does not take a value for the subcommand that it spells',
    ['loop --type out in', 'loop out', 'loop in'],
    ['loop in [--type]', 'loop out'],
  );
  check(
    'leaves out values after a subcommand',
    ['notes add milk', 'notes add list', 'notes done 1', 'notes find milk', 'notes find eggs'],
    ['notes add', 'notes done', 'notes find'],
  );
  check(
    'finds nested subcommands by a usual verb',
    ['git remote add origin', 'git remote prune origin'],
    ['git remote add', 'git remote prune'],
  );
  check(
    'finds nested subcommands that come back with other arguments',
    ['loop quote in 5', 'loop quote in 6', 'loop quote out', 'loop quote --net x out', 'loop in --net x bad'],
    ['loop in [--net]', 'loop quote in', 'loop quote out [--net]'],
  );
  check('takes the word of "require"', ['app db migrate 3'], ['app db migrate'], ['app db migrate']);
  check(
    'sees no flag in a number, or after "--"',
    ['calc add -5 -- --x', 'calc -- sub'],
    ['calc', 'calc add'],
  );
  check(
    'counts a script as part of the program',
    ['node ${retake.root}/cli.js add x', 'python3 -m notes add x', 'sh -c true'],
    ['node cli.js add', 'python3 -m notes add', 'sh [-c]'],
  );
  check(
    "passes over an interpreter's own options",
    ['python3 -u cli.py add -v', 'python3 cli.py add', 'python3 -B -m notes list', 'node --version'],
    ['node [--version]', 'python3 -m notes list', 'python3 cli.py add [-v]'],
  );
});
