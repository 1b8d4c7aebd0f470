import { findOnPath } from '../editor/paths';
import { TestProject } from '../support/project';
import { seq, suiteOf } from './inputs';
import { after, against, command, race, retake, rival, shown, times, type Row } from './measure';

/** Ten times the steps may take this many times as long. */
const NEAR_LINEAR = 12;

const cramStep = (script: string, printed: string) => `$ ${script}\n${printed}`.replace(/^(?=.)/gm, '  ');

export async function cram(): Promise<Row[]> {
  const project = suiteOf(1000, '.t', (last) => cramStep(`seq ${last}`, seq(last)));
  project.write({ 'retake.jsonc': JSON.stringify({ fixtures: ['**/*.t'] }) });
  const { root } = project;
  const name = findOnPath('cram') ? 'cram' : 'cram3';
  const passed = (count: number) => `${count} tests, 0 skipped, 0 failed`;
  const ms = await race(5, {
    retake: retake(root, ['run'], /1000 passed/),
    cram: rival(name, () => command(root, [name, '.'], new RegExp(passed(1000)))),
    prysk: rival('prysk', () => command(root, ['prysk', '.'], new RegExp(passed(1000)))),
    two: rival(name, () =>
      command(
        root,
        ['sh', '-c', `${name} [0-4] & ${name} [5-9]; wait`],
        new RegExp(`(${passed(500)}.*){2}`, 's'),
      ),
    ),
  });
  return [
    { work: '1,000 cram files of one command', figure: shown(ms.retake) },
    against('cram', ms.retake, ms.cram, 2),
    against('prysk', ms.retake, ms.prysk, 2),
    against('two crams, with half of the files each', ms.retake, ms.two, 1),
  ];
}

export async function steps(): Promise<Row[]> {
  const textOf = (count: number, word: string) =>
    Array.from({ length: count }, (_, at) => cramStep(`echo new ${at}`, `${word} ${at}\n`)).join('');
  const contender = (count: number, verb: string, word: string, says: RegExp) => {
    const project = TestProject.create({});
    return after(
      () => project.write({ 'a.t': textOf(count, word) }),
      retake(project.root, [verb, 'a.t'], says),
    );
  };
  const rows: Row[] = [];
  for (const [work, verb, word, says] of [
    ['A cram file of 1,000 steps, and of ten times that', 'run', 'new', /1 passed/],
    ['… with every step changed and blessed', 'bless', 'old', /1 blessed/],
  ] as const) {
    const ms = await race(3, {
      usual: contender(1000, verb, word, says),
      tenfold: contender(10_000, verb, word, says),
    });
    rows.push({
      work,
      figure: `${shown(ms.usual)}, ${shown(ms.tenfold)}: ${times(ms.tenfold / ms.usual)}`,
      target: `${NEAR_LINEAR}×`,
      holds: ms.tenfold < NEAR_LINEAR * ms.usual,
    });
  }
  return rows;
}
