import path from 'node:path';

import { TestProject } from '../support/project';
import { fixturesOf, seq, suiteOf } from './inputs';
import { against, command, race, retake, rival, shown, times, type Row } from './measure';
import { peakMemory } from './memory';

export async function suites(): Promise<Row[]> {
  const [small, large] = [fixturesOf(1000), fixturesOf(10_000)];
  const numbers = TestProject.create({
    lasts: Array.from({ length: 1000 }, (_, index) => `${(index % 20) + 1}\n`).join(''),
  });
  const ms = await race(5, {
    retake: retake(small.root, ['run'], /1000 passed/),
    shelltest: rival('shelltest', () =>
      command(
        suiteOf(1000, '.test', (last) => `$ seq ${last}\n${seq(last)}>= 0\n`).root,
        ['shelltest', '-j2', '.'],
        /Passed +1000/,
      ),
    ),
    xargs: command(numbers.root, ['sh', '-c', 'xargs -P2 -n1 seq <lasts']),
  });
  const { tenfold } = await race(3, { tenfold: retake(large.root, ['run'], /10000 passed/) });
  const megabytes = await peakMemory(large.root, ['run']);

  return [
    { work: '1,000 fixtures of `seq`', figure: shown(ms.retake) },
    against('shelltestrunner `-j2`', ms.retake, ms.shelltest),
    against('`xargs -P2`, the bare commands', ms.retake, ms.xargs),
    {
      work: '10,000 fixtures',
      figure: `${shown(tenfold)}, ${times(tenfold / ms.retake)} the time`,
      target: '11×',
      holds: tenfold <= 11 * ms.retake,
    },
    {
      work: '… peak memory of all processes',
      figure: `${megabytes.toFixed(0)} MB`,
      target: '300 MB',
      holds: megabytes < 300,
    },
  ];
}

export async function single(): Promise<Row[]> {
  const { root } = fixturesOf(1);
  const ms = await race(21, {
    retake: retake(root, ['run'], /1 passed/),
    node: command(root, [process.execPath, '-e', '0']),
  });
  return [
    {
      work: 'One trivial fixture',
      figure: `${shown(ms.retake)}, ${times(ms.retake / ms.node)} \`node -e 0\``,
    },
  ];
}

/** Side by side with the build whose cli.js RETAKE_BENCH_BASE names. That one may know only format 1. */
export async function base(): Promise<Row[]> {
  const other = process.env.RETAKE_BENCH_BASE;
  if (!other) return [];
  const [first, second] = [fixturesOf(1000), fixturesOf(1000, 2)];
  const ms = await race(9, {
    base: command(first.root, [process.execPath, path.resolve(other), 'run'], /1000 passed/),
    first: retake(first.root, ['run'], /1000 passed/),
    second: retake(second.root, ['run'], /1000 passed/),
  });
  return [ms.first, ms.second].map((own, index) => ({
    work: `1,000 fixtures of format ${index + 1}, against the base`,
    figure: `${shown(own)}, ${times(own / ms.base)} its ${shown(ms.base)}`,
    target: '1.2×',
    holds: own <= 1.2 * ms.base,
  }));
}
