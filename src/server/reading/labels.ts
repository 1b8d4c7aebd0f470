import path from 'node:path';
import { commandLine, excerpt } from '../../base/display';
import { hasFailed, recordedExit } from '../../model/exit';
import { firstStep } from '../../model/fixture';
import type { Fixture } from '../../model/fixture';
import { runsOf, textOf } from './runs';

const LONGEST = 100;

export function label(text: string): string {
  return excerpt(textOf(runsOf([text]).flat()), LONGEST);
}

export function commandLabel(fixture: Fixture): string {
  const [program = '', ...args] = firstStep(fixture).args;
  return excerpt(`$ ${commandLine([path.win32.basename(program), ...args])}`, LONGEST);
}

export function exitLabel(fixture: Fixture): string {
  const exit = recordedExit(fixture);
  const error = exit.runError ? `: ${label(exit.runError)}` : '';
  if (exit.signal !== undefined) return `exit by ${exit.signal}${error}`;
  if (exit.code !== undefined) return `exit ${exit.code}${error}`;
  return hasFailed(exit) ? `exit with failure${error}` : 'exit 0';
}
