import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { exactly } from '../../src/base/lines';
import { groupHunks } from '../../src/compare/groups';
import { findHunks } from '../../src/model/hunks';
import { race, shown, type Row } from './measure';

const FIXTURES = 1000;
const ROWS = 20;

/** No two lines that change are alike, so nothing is gained by remembering one. */
function receipt(fixture: number, isNew: boolean): string {
  const rows = Array.from({ length: ROWS }, (_, row) => {
    const label = row % 4 > 0 ? 'Item:' : isNew ? 'Total:' : 'Amount:';
    return `${label.padEnd(10)} ${fixture * ROWS + row} sat, after ${row} blocks\n`;
  });
  const footer = isNew && fixture % 10 === 0 ? 'Fees are included.\n' : '';
  return `${rows.join('')}${footer}Status:\n${isNew && fixture === 7 ? 'failed' : 'done'}\n`;
}

function groupOnce(): number {
  const results = Array.from({ length: FIXTURES }, (_, fixture) => ({
    path: `${fixture}.session.json`,
    hunks: findHunks('stdout', receipt(fixture, false), receipt(fixture, true), exactly),
    masks: [{ name: 'elapsed', pattern: '\\d+ms' }],
  }));
  const start = performance.now();
  const sizes = groupHunks(results).map((group) => group.members.length);
  assert.deepEqual(sizes, [5000, 100, 1]);
  return performance.now() - start;
}

/** Each sample has a process of its own, so that it finds no cache filled, as a command does not. */
export async function grouping(): Promise<Row[]> {
  const { ms } = await race(7, {
    ms: () => Number(execFileSync(process.execPath, [...process.execArgv, __filename], { encoding: 'utf8' })),
  });
  return [
    {
      work: 'Grouping 1,000 changed fixtures (5,101 hunks)',
      figure: shown(ms),
      target: '1 s',
      holds: ms < 1000,
    },
  ];
}

if (require.main === module) console.log(groupOnce());
