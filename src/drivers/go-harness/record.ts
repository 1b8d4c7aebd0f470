import { mkdirSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { visit, type Edit } from 'jsonc-parser';
import { lastLines } from '../../base/display';
import { exactly } from '../../base/lines';
import { readFixture } from '../../formats/formats';
import { takeInHunks } from '../../formats/json/text-edits';
import { applyEdits } from '../../json/splice';
import { recordedText, STREAMS } from '../../model/channels';
import { firstStep, onlyStep, placeOfCommand, type OneStep, type StepCommand } from '../../model/fixture';
import { findHunks } from '../../model/hunks';
import { isWithin, readSource, statOf } from '../../os/disk';
import { withScratchFolder } from '../../os/scratch';
import { placeholdersFor, type Placeholders } from '../../project/placeholders';
import { rulesFor, timeoutFor } from '../../project/rules';
import { SESSIONS_FOLDER } from '../../project/sessions-folder';
import type { Recorded, Recording } from '../driver';
import { runLiveOnPipes } from '../pipes/record';
import { userEnvironment } from '../prepare/environment';
import { runLive } from '../prepare/steps';
import { builtFile, errored, type RunContext } from '../replay';
import { detectRecordVariable, moduleOf, type GoHarness } from './detect';

/** Only the program sees its traffic, so it records itself: in a scratch folder, where it finds an empty testdata/sessions. */
export async function record(
  { fixture: given, args, setting, secrets, userLink }: Recording<GoHarness>,
  context: RunContext,
): Promise<Recorded> {
  const fixture = onlyStep(given);
  const [{ project }, harness, step] = [setting, setting.driver.options, firstStep(fixture)];
  const variable = detectRecordVariable(setting);
  if (typeof variable === 'string') return errored(placeOfCommand(fixture), variable);
  return withScratchFolder(context, async (cwd) => {
    const starts = [harness.folder, moduleOf(harness), project.root].filter((folder) =>
      isWithin(folder, harness.folder),
    );
    const folders = [
      ...new Set(
        starts.map((start) => path.join(cwd, path.relative(start, harness.folder), SESSIONS_FOLDER)),
      ),
    ];
    for (const folder of folders) mkdirSync(folder, { recursive: true });

    const placeholders = placeholdersFor(project, cwd, secrets);
    const [argv0, ...rest] = args.map((arg) => placeholders.expand(arg));
    const env = {
      ...userEnvironment(cwd),
      ...Object.fromEntries(project.givenSecrets ?? []),
      ...recordedEnvironment(step, placeholders),
      [variable.name]: variable.value,
    };
    const command = { executable: builtFile(context), argv0, args: rest, cwd, env };
    const [rules, timeoutMs] = [rulesFor(fixture, setting), timeoutFor(fixture, setting)];
    const stepRun = { fixture, step, command, context, project, placeholders, rules, timeoutMs };
    const run = await runLive(runLiveOnPipes, stepRun, userLink);
    if (run.kind !== 'ran') return run;

    const written = folders.flatMap((folder) => readdirSync(folder).map((name) => path.join(folder, name)));
    const refuse = (why: string) =>
      errored(placeOfCommand(fixture), `with ${variable.name}=${variable.value} the program ${why}`);
    if (written.length !== 1) {
      const what = written.length === 0 ? 'no fixture' : `${written.length} files`;
      return refuse(
        `wrote ${what} in ${SESSIONS_FOLDER} under its working folder. Check the harness's "recordEnv".${lastLines(placeholders.redactor.hide(run.stderr), 5)}`,
      );
    }
    const source = readSource(written[0] ?? '');
    const newRun = readFixture(source);
    if (!newRun.ok)
      return refuse(`wrote an unreadable fixture. Fix its recorder.\n  ${newRun.problems[0].message}`);
    return {
      kind: 'recorded',
      newRun: { ...fixture.source, text: withoutSecrets(onlyStep(newRun.value), placeholders), bom: false },
    };
  });
}

/** A recorded HOME is another machine's, and would hide this one's credentials for the daemon. */
function recordedEnvironment({ env }: StepCommand, placeholders: Placeholders): Record<string, string> {
  const usable = Object.entries(env ?? {}).filter(([name, value]) => name !== 'HOME' || statOf(value));
  return Object.fromEntries(usable.map(([name, value]) => [name, placeholders.expand(value)]));
}

/** The streams come first and whole, since the program's recorder may have split a secret between events. */
function withoutSecrets(newRun: OneStep, placeholders: Placeholders): string {
  const hunks = STREAMS.flatMap((stream) => {
    const text = recordedText(newRun, stream);
    return findHunks(stream, text, placeholders.redactor.hide(text), exactly);
  });
  const text = takeInHunks(newRun, hunks);
  const edits: Edit[] = [];
  // String by string, since the recorder has its own way to escape, and a number or a key may look like a secret.
  visit(text, {
    onLiteralValue(value: unknown, offset, length, _line, _column, pathOf) {
      if (typeof value !== 'string' || ['kind', 'base64'].includes(String(pathOf().at(-1)))) return;
      const hidden = placeholders.redactor.hide(value);
      if (hidden !== value) edits.push({ offset, length, content: JSON.stringify(hidden) });
    },
  });
  return applyEdits(text, edits);
}
