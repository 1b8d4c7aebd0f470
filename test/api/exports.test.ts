import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { withLibrary } from '../support/built-library';
import { REPOSITORY, TestProject } from '../support/project';

/** A release never removes one of these. */
const EXPORTS = {
  retake: {
    source: 'src/api/index.ts',
    values: 'bless check fault hold launch launchFlow replay testFixtures text thinking toolCall',
    types:
      'Answer BlessOptions FixtureResult Flow FlowAction FlowOptions FlowView LaunchOptions ReplayOptions Reply Report Request Session',
  },
  'retake/pi': { source: 'src/pi/index.ts', values: 'startPi', types: 'Pi PiEvent PiOptions' },
};

/** It prints the names, and what loading them has started or hooked. */
const PROBE = `const { createHook } = require('node:async_hooks');
const started = [];
const events = process.eventNames();
const hook = createHook({ init: (id, type) => started.push(type) }).enable();
const required = require(process.argv[1]);
hook.disable();
started.push(...process.eventNames().filter((name) => !events.includes(name)));
import(process.argv[1]).then((imported) => {
  const names = Object.keys(required).filter((name) => imported[name] === required[name]);
  console.log(JSON.stringify({ values: names.sort().join(' '), started }));
});`;

describe('the exports', () => {
  const repository = new TestProject(REPOSITORY);

  for (const [name, { source, values, types }] of Object.entries(EXPORTS)) {
    it(`of ${name} are the same for import and require, and loading them starts nothing`, () => {
      const { root: cwd } = withLibrary(TestProject.create());
      const printed = execFileSync(process.execPath, ['-e', PROBE, name], { cwd, encoding: 'utf8' });
      assert.deepEqual(JSON.parse(printed), { values, started: [] });
    });

    it(`of ${name} have their types, and are all in the reference`, () => {
      const declared = repository.read(source).match(/(?<=export type \{[^}]*)\w+/g) ?? [];
      assert.equal(declared.sort().join(' '), types);
      const page = repository.read('docs/reference/library.md');
      const missing = `${values} ${types}`.split(' ').filter((each) => !page.includes(`\`${each}\``));
      assert.deepEqual(missing, []);
    });
  }
});
