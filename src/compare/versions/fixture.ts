import { isDeepStrictEqual } from 'node:util';
import { visible } from '../../base/display';
import { splitLines } from '../../base/lines';
import { mapOutput, textsIn } from '../../model/channels';
import { eachStep, eventsIn, type Fixture, type OneStep } from '../../model/fixture';
import { maskOf, type MaskEntry } from '../../model/mask-schema';
import { recordedRun } from '../../model/run';
import { printRunText } from '../../model/run-text';
import { terminalWidths } from '../../model/terminal';
import type { SecretValues } from '../../secrets/redactor';
import { Differ, pairUp, type Revised } from './differ';
import { secretsBetween } from './secrets';
import { compareInputFiles, compareSettings, withoutContents } from './settings';
import { commandKey, compareStep, shownCommand } from './step';

/** A fixture as it is at one time. */
export interface Version {
  fixture: Fixture;
  /** The config's. */
  masks: readonly MaskEntry[];
  /** The other files that it reads and that the model does not hold, by a name that a move does not change. */
  others: ReadonlyMap<string, string>;
}

/** What a fixture now means that it did not. With none, it differs only in layout, times, prose or masked text. */
export function compareVersions(before: Version, after: Version, listed: SecretValues): Revised[] {
  const [old, now] = [before.fixture, after.fixture];
  const masksOf = ({ masks, fixture }: Version) => [...masks, ...(fixture.metadata.masks ?? [])].map(maskOf);
  // A new mask must not hide the change that it came with.
  const masks = masksOf(before).filter((mask) =>
    masksOf(after).some((each) => isDeepStrictEqual(each, mask)),
  );
  const differ = new Differ(secretsBetween(contentsOf(old), contentsOf(now), listed), masks);

  const usesClock = [old, now].some(
    ({ metadata, source }) => metadata.clock !== undefined || source.text.includes('${retake.clock}'),
  );
  const settingsOf = ({ metadata, transcript }: Fixture) => ({
    ...metadata,
    // A transcript's are among its `others`.
    files: withoutContents(transcript ? {} : metadata.files),
    clock_start_unix: usesClock ? metadata.clock_start_unix : undefined,
    duration: undefined,
    version: undefined,
  });
  compareSettings(differ, settingsOf(old), settingsOf(now));
  compareInputFiles(differ, old.metadata.files, now.metadata.files);
  for (const name of new Set([...before.others.keys(), ...after.others.keys()])) {
    const textOf = ({ others }: Version) => (others.has(name) ? `[${name}]\n${others.get(name) ?? ''}` : '');
    differ.compareTexts({ kind: 'input', subject: name }, textOf(before), textOf(after));
  }

  pairUp(eachStep(old), eachStep(now), commandKey, () => true).forEach(([was, is], step) => {
    if (was && is) {
      compareStep(differ.within({ step, command: shownCommand(differ, is) }), was, is);
      return;
    }
    const linesOf = (each?: OneStep) =>
      splitLines(each ? printHidden(each, differ) : '').map((shown) => ({ key: shown, shown }));
    const command = shownCommand(differ, (was ?? is) as OneStep);
    differ.compare(
      {
        kind: is ? 'command' : 'weakened',
        subject: `${is ? 'a new step' : 'a step is gone'}: ${command}`,
        isWhole: true,
        step,
      },
      linesOf(was),
      linesOf(is),
    );
  });
  return differ.found;
}

/** All of a new fixture, to be read. What keeps it from checking all that it holds comes first. */
export function printNewFixture(fixture: Fixture, listed: SecretValues): string {
  const differ = new Differ(secretsBetween(undefined, contentsOf(fixture), listed));
  compareSettings(differ, {}, { ...fixture.metadata, files: undefined });
  const leeway = differ.found.flatMap(({ kind, added }) => (kind === 'weakened' ? added : []));
  return visible(leeway.join('')) + printHidden(fixture, differ);
}

/** Each part is hidden before it is quoted or indented, and then the whole, for what runs across events. */
function printHidden(fixture: Fixture, differ: Differ): string {
  const widths = fixture.metadata.terminal && eachStep(fixture).flatMap((step) => terminalWidths(step));
  const hide = (text: string) =>
    differ
      .linesOf(text, { widths })
      .map(({ shown }) => shown)
      .join('');
  const run = recordedRun(fixture).map(({ output, exit }) => ({
    output: mapOutput(output, (_, text) => hide(text)),
    exit: differ.hideIn(exit),
  }));
  return differ.hide(printRunText({ ...fixture, steps: differ.hideIn(fixture.steps) }, run));
}

function contentsOf(fixture: Fixture): unknown {
  return [
    fixture.metadata,
    fixture.steps.map(({ args, script, env, runErrors }) => ({ args, script, env, runErrors })),
    eventsIn(fixture).map(({ data }) => data),
    recordedRun(fixture).map(({ output }) => textsIn(output)),
  ];
}
