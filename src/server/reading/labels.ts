import path from 'node:path';
import { commandLine, excerpt } from '../../base/display';
import { recordedExit } from '../../model/exit';
import { firstStep, type Fixture, type OneStep } from '../../model/fixture';
import { describeExit } from '../../model/run-text';
import { textOf } from '../../player/grid';
import { runsOf } from './runs';

const LONGEST = 100;

export function label(text: string): string {
  return excerpt(textOf(runsOf([text]).flat()), LONGEST);
}

export function commandLabel(fixture: Fixture): string {
  const [program = '', ...args] = firstStep(fixture).args;
  return excerpt(`$ ${commandLine([path.win32.basename(program), ...args])}`, LONGEST);
}

export function exitLabel(fixture: OneStep): string {
  const exit = recordedExit(fixture);
  return describeExit(exit) + (exit.runError ? `: ${label(exit.runError)}` : '');
}
