import { exit, fixtureText, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

export const seq = (count: number) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');

/** Each case runs `seq` up to a number from 1 to 20. There are a hundred to a folder. */
export function suiteOf(count: number, ending: string, text: (last: number) => string): TestProject {
  const names = Array.from({ length: count }, (_, index) => `${Math.floor(index / 100)}/${index}${ending}`);
  return TestProject.create(Object.fromEntries(names.map((name, index) => [name, text((index % 20) + 1)])));
}

export const seqFixture = (last: number, printed = seq(last), format = 1) =>
  fixtureText({ format, args: ['seq', String(last)] }, stdout(printed), exit({ code: 0 }));

export const fixturesOf = (count: number, format = 1) =>
  suiteOf(count, '.session.json', (last) => seqFixture(last, seq(last), format));
