import { hasPreset } from '../compare/masks';
import { formatFor, readFixture } from '../formats/formats';
import { applyEdits } from '../json/splice';
import { recordedShapes, USUAL_MODE } from '../model/file-shapes';
import { stepAt, type Fixture } from '../model/fixture';
import { formatOf, type Metadata } from '../model/schema';
import { clockOf } from '../project/clock';
import type { Setting } from '../project/project';
import { usesProxy } from '../project/proxy-config';
import { rulesFor, timeoutFor } from '../project/rules';

/** The metadata that describes a run, but for how long it took. The rest is the user's. */
const OF_THE_RUN = ['clock_start_unix', 'version'] as const;

/** Whether the metadata alone is a reason to rewrite the fixture. */
export function needsMetadataOf(old: Fixture, newRun: Fixture, setting: Setting): boolean {
  return (
    (formatFor(old.source).inline?.withInputFiles(old, newRun) ?? old) !== old ||
    needsTime(old, newRun, setting) ||
    changesClock(old, newRun, setting) ||
    usesProxy(old, setting.project.config) !== usesProxy(newRun, setting.project.config) ||
    (raisesFormat(old, newRun, setting) && hasUncheckedFiles(old, newRun))
  );
}

/** The keys that change along with a new run. */
export function newMetadata(old: Fixture, newRun: Fixture, setting: Setting): (keyof Metadata)[] {
  return [
    ...OF_THE_RUN,
    ...(raisesFormat(old, newRun, setting) ? (['format'] as const) : []),
    // Also where format 1 passed over such a key, which must not take effect with the new format.
    ...(setting.driver.can.runsProgram ? (['clock', 'proxy', 'platforms'] as const) : []),
    ...(needsTime(old, newRun, setting) ? (['timeout_ms'] as const) : []),
  ];
}

/** `old` with the new run's copies of its input files, and a mask for what it would lose with its old format. */
export function prepared(old: Fixture, newRun: Fixture, setting: Setting): Fixture {
  const { inline } = formatFor(old.source);
  if (!inline) return old;
  const fixture = inline.withInputFiles(old, newRun);
  const { instants, masks } = rulesFor(old, setting);
  if (!raisesFormat(old, newRun, setting) || !instants || hasPreset(masks, 'instants')) return fixture;
  const text = applyEdits(fixture.source.text, inline.addMasks(fixture, [{ name: 'instants' }]));
  const masked = readFixture({ ...fixture.source, text });
  if (!masked.ok) throw new Error(`the mask would be invalid (${masked.problems[0].message})`);
  return masked.value;
}

function changesClock(old: Fixture, newRun: Fixture, { project, driver }: Setting): boolean {
  return driver.can.runsProgram && clockOf(old, project)?.mode !== clockOf(newRun, project)?.mode;
}

/** A harness knows only the format that it was written for. */
function raisesFormat(old: Fixture, newRun: Fixture, { driver }: Setting): boolean {
  return driver.can.runsProgram && formatOf(newRun.metadata) > formatOf(old.metadata);
}

/** Whether the run writes what format 1 passes over: a dot file, a link, an empty folder or an unusual mode. */
function hasUncheckedFiles(old: Fixture, newRun: Fixture): boolean {
  const [before, after] = [recordedShapes(stepAt(old, -1)), recordedShapes(stepAt(newRun, -1))];
  return (
    after.size > before.size ||
    [...after.values()].some(({ mode = USUAL_MODE.file }) => mode !== USUAL_MODE.file)
  );
}

/** A new run allows three times what its run took, so this run came near to the limit or passed it. */
function needsTime(old: Fixture, newRun: Fixture, setting: Setting): boolean {
  return (newRun.metadata.timeout_ms ?? 0) > 2 * timeoutFor(old, setting);
}
