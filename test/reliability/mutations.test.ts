import assert from 'node:assert/strict';
import { serverOf, withUpstream } from '../peers/support';
import { SEED } from '../soak/dice';
import { resultFor, retake, retakeJson, type JsonReport } from '../support/cli';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';
import { generateProgram } from './generated-programs';

const COUNT = 4 * Number(process.env.RETAKE_TEST_SCALE ?? 1);

describe(`the recording of a generated program (seed ${SEED})`, () => {
  const programs = Array.from({ length: COUNT }, (_, index) => generateProgram(index));
  const mutants = programs.flatMap((program, index) =>
    program.mutants.map((mutant, each) => ({ ...mutant, index, name: `${index}-${each}` })),
  );
  const fixtureOf = (name: string | number) => `${name}.session.json`;
  const copies = new Map<string, string>();
  let moved: TestProject;
  let report: JsonReport;

  before(async function () {
    needsProgram(this, 'curl', '--version');
    this.timeout(30_000 * COUNT);
    const server = serverOf(({ method = '', url = '' }, response) => response.end(`${method} ${url}\n`));
    const files = Object.fromEntries(programs.map(({ script }, index) => [`${index}.sh`, script]));
    const project = await withUpstream(server, { files }, async (recording) => {
      for (const index of programs.keys()) {
        const args = ['record', fixtureOf(index), '--output', 'app/**', '--', 'sh', `${index}.sh`];
        const { status, stderr } = await retake(recording, args);
        assert.equal(status, 0, stderr);
      }
    });
    // In another folder, with the server gone. A mutant gets the recording, with its own script's name in it.
    moved = TestProject.create({ ...files, 'retake.jsonc': project.read('retake.jsonc') });
    for (const index of programs.keys()) moved.write({ [fixtureOf(index)]: project.read(fixtureOf(index)) });
    for (const { name, index, script } of mutants) {
      moved.write({ [`${name}.sh`]: script, [fixtureOf(name)]: project.read(fixtureOf(index)) });
      moved.replace(fixtureOf(name), `/${index}.sh"`, `/${name}.sh"`);
      copies.set(name, moved.read(fixtureOf(name)));
    }
    report = await retakeJson(moved, ['bless']);
  });

  it('passes while the program is unchanged', () => {
    for (const [index, { script }] of programs.entries()) {
      const { verdict, reason, diff } = resultFor(report, fixtureOf(index));
      assert.equal(verdict, 'passed', `${script}${reason}\n${diff}`);
    }
  });

  for (const [of, verdict, blessed] of [
    ['text', 'changed', true],
    ['shape', 'diverged', false],
  ] as const) {
    it(`is ${verdict} by any one mutation of ${of}, which ${blessed ? 'can' : 'cannot'} be blessed`, () => {
      const chosen = mutants.filter((mutant) => mutant.of === of);
      assert.ok(chosen.length >= COUNT);
      for (const { name, change } of chosen) {
        const result = resultFor(report, fixtureOf(name));
        const isWritten = moved.read(fixtureOf(name)) !== copies.get(name);
        assert.deepEqual(
          [result.verdict, result.blessed, isWritten],
          [verdict, blessed, blessed],
          `${change}\n${result.reason}`,
        );
      }
    });
  }
});
