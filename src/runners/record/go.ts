import { mkdirSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { visit } from 'jsonc-parser';
import type { Edit } from 'jsonc-parser';
import { takeInHunks } from '../../bless/edits';
import { applyEdits } from '../../bless/splice';
import { findHunks } from '../../compare/hunks';
import { exactly } from '../../compare/masks';
import { readFixture } from '../../formats/formats';
import { isWithin, readSource, statOf } from '../../project/disk';
import { moduleOf, SESSIONS_FOLDER } from '../../project/go-detect';
import type { GoHarness, Variable } from '../../project/go-detect';
import { placeholdersFor } from '../../project/placeholders';
import type { Placeholders, Secrets } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import { rulesFor, timeoutFor } from '../../project/rules';
import { recordedText, STREAMS } from '../../session/channels';
import { lastLines } from '../../session/display';
import { firstStep, placeOfCommand } from '../../session/fixture';
import type { Fixture, StepCommand } from '../../session/fixture';
import { userEnvironment } from '../environment';
import { errored } from '../replay';
import type { RunContext } from '../replay';
import { withScratchFolder } from '../scratch';
import type { Desk, Recorded } from './desk';
import { runLive } from './live-run';

export interface GoProgram {
  harness: GoHarness;
  file: string;
  /** Makes the program record its own run. */
  record: Variable;
}

/** Only the program sees its traffic, so it records itself: in a scratch folder, where it finds an empty testdata/sessions. */
export function recordByGo(
  fixture: Fixture,
  args: readonly string[],
  { harness, file, record }: GoProgram,
  setting: Setting,
  secrets: Secrets,
  desk: Desk,
  context: RunContext,
): Promise<Recorded> {
  const { project } = setting;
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
      ...recordedEnvironment(firstStep(fixture), placeholders),
      [record.name]: record.value,
    };
    const around = {
      project,
      placeholders,
      rules: rulesFor(fixture, setting),
      timeoutMs: timeoutFor(fixture, setting),
    };
    const run = await runLive(
      fixture,
      { executable: file, argv0, args: rest, cwd, env },
      around,
      desk,
      context,
    );
    if (run.kind !== 'ran') return run;

    const written = folders.flatMap((folder) => readdirSync(folder).map((name) => path.join(folder, name)));
    const refuse = (why: string) =>
      errored(placeOfCommand(fixture), `with ${record.name}=${record.value} the program ${why}`);
    if (written.length !== 1) {
      const what = written.length === 0 ? 'no fixture' : `${written.length} files`;
      return refuse(
        `wrote ${what} in ${SESSIONS_FOLDER} under its working folder. Check the harness's "recordEnv".${lastLines(placeholders.redactor.hide(run.stderr), 5)}`,
      );
    }
    const source = readSource(written[0] ?? '');
    const take = readFixture(source);
    if (!take.ok)
      return refuse(`wrote an unreadable fixture. Fix its recorder.\n  ${take.problems[0].message}`);
    return { kind: 'recorded', take: withoutSecrets(take.value, placeholders) };
  });
}

/** A recorded HOME is another machine's, and would hide this one's credentials for the daemon. */
function recordedEnvironment({ env }: StepCommand, placeholders: Placeholders): Record<string, string> {
  const usable = Object.entries(env ?? {}).filter(([name, value]) => name !== 'HOME' || statOf(value));
  return Object.fromEntries(usable.map(([name, value]) => [name, placeholders.expand(value)]));
}

/** The streams come first and whole, since the program's recorder may have split a secret between events. */
function withoutSecrets(take: Fixture, placeholders: Placeholders): string {
  const hunks = STREAMS.flatMap((stream) => {
    const text = recordedText(take, stream);
    return findHunks(stream, text, placeholders.redactor.hide(text), exactly);
  });
  const text = takeInHunks(take, hunks);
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
