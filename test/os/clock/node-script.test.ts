import path from 'node:path';
import { checkCases, type Case } from '../../support/cases';
import { frozen, LEAP_DAY, running } from '../../support/clock';
import { fixtureText, stdout } from '../../support/fixtures';

const MS = LEAP_DAY * 1000;

const PROGRAM = `
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { stat, statSync, writeFileSync } from 'node:fs';
import { open, stat as promisedStat } from 'node:fs/promises';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';

class Day extends Date {}
const format = new Intl.DateTimeFormat('en-CA', { timeZone: 'UTC' });
console.log(Date.now(), +new Date(), +new Day(), performance.timeOrigin, Date().slice(0, 15));
console.log(format.format(), format.formatToParts()[0].value, format.format(0), +new Date(5), +new Date(undefined));
console.log(new Day() instanceof Day, new Date().constructor === Date, structuredClone(new Date()) instanceof Date);

const begun = performance.now();
await new Promise((resolve) => setTimeout(resolve, 30));
Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
console.log(performance.now() - begun > 50);

const code = 'require("node:worker_threads").parentPort.postMessage(Date.now())';
for (const options of [{}, { env: {} }, { execArgv: [] }])
  console.log(...(await once(new Worker(code, { eval: true, ...options }), 'message')));
console.log(execFileSync(process.execPath, ['-p', 'Date.now()']).toString().trim());

writeFileSync('new', '');
const file = await open('new');
const all = [statSync('new'), await promisify(stat)('new'), await promisedStat('new'), await file.stat({ bigint: true })];
await file.close();
console.log(all.map((each) => each.mtimeMs + '=' + +each.mtime).join(), statSync('none', { throwIfNoEntry: false }));
`;

const PRINTED = [
  `${MS} ${MS} ${MS} ${MS} Sat Feb 29 2020`,
  '2020-02-29 2020 1970-01-01 5 NaN',
  'true true true',
  'true',
  ...Array<number>(4).fill(MS),
  `${Array<string>(4).fill(`${MS}=${MS}`).join()} undefined\n`,
].join('\n');

const TICKING = `const first = Date.now();
setTimeout(() => console.log(new Date().toISOString().slice(0, 10), Date.now() > first, first >= ${MS}), 20)`;

const cases: Record<string, Case> = {
  'is frozen in all that tells the time, in workers, children and files': [
    fixtureText({ ...frozen(), args: ['node', '${retake.root}/program.mjs'] }, stdout(PRINTED)),
    'passed',
  ],
  'runs from the instant': [
    fixtureText({ ...running(), args: ['node', '-e', TICKING] }, stdout('2020-02-29 true true\n')),
    'passed',
  ],
};

describe("Node's clock", () => {
  const files = { 'program.mjs': PROGRAM };
  describe('with the library', () => checkCases(cases, { files }));
  describe('on a system that has no library', () =>
    checkCases(cases, {
      files,
      env: { NODE_OPTIONS: `--require ${path.join(__dirname, '../as-macos.cjs')}` },
    }));
});
