import { excerpt } from '../base/display';
import { escapeRegExp } from '../base/patterns';
import { recordedOutput, type Output } from '../model/channels';
import { foldersAbove } from '../model/file-names';
import { isRegular, kindOf, printMode, USUAL_MODE, type FileShape } from '../model/file-shapes';
import { eventsOf, placeInMetadata, placeOfCommand, placeOfEvent, type OneStep } from '../model/fixture';
import { formatOf, type Mask } from '../model/schema';
import { shapesIn, withRecordedNames } from './file-names';
import { lineKey } from './masks';
import type { Divergence } from './shape';
import { suggestMasks } from './suggest-masks';

/** How many new names are tried as what a missing one has become. */
const MOST_CANDIDATES = 20;

/** The first difference in which files there are, and in their kinds, modes and targets. */
export function findFileChange(
  fixture: OneStep,
  output: Output,
  masks: readonly Mask[] = [],
): Divergence | undefined {
  const events = eventsOf(fixture, 'file');
  if (events.length + shapesIn(output).size === 0) return undefined;
  const masksApply = formatOf(fixture.metadata) >= 2;
  const expected = recordedOutput(fixture);
  const recorded = shapesIn(expected);
  const written = shapesIn(masksApply ? withRecordedNames(expected, output, masks) : output);
  const [before, after] = [withFolders(recorded), withFolders(written)];
  const added = [...written].filter(([name]) => !before.has(name));
  const advice = (was: string, now: string) => (masksApply ? maskAdvice(was, now, masks) : '');

  for (const event of events) {
    const { path } = event.data;
    const [was = {}, now] = [recorded.get(path), after.get(path)];
    const subject = `${kindOf(was)} "${excerpt(path)}"`;
    const place = placeOfEvent(fixture, event);
    if (!now) {
      const alike = added.filter(([, shape]) => masksApply && kindOf(shape) === kindOf(was));
      const [instead] =
        alike.slice(0, MOST_CANDIDATES).find(([name]) => advice(path, name)) ?? alike[0] ?? [];
      const more = instead === undefined ? '' : `, and "${excerpt(instead)}" is new${advice(path, instead)}`;
      return { reason: `recorded ${subject} was never written${more}`, place };
    }
    if (kindOf(was) !== kindOf(now))
      return { reason: `recorded ${subject} was never written: a ${kindOf(now)} is in its place`, place };
    const change = describeChange(was, now, output.modeBits);
    const more = was.link !== undefined && now.link !== undefined && change ? advice(was.link, now.link) : '';
    if (change) return { reason: `the ${subject} ${change}${more}`, place };
  }
  for (const [name, now] of written) {
    if (recorded.has(name)) continue;
    const was = before.get(name);
    const change = was && describeChange(was, now, output.modeBits);
    if (was && !change) continue;
    return {
      reason: change
        ? `the folder "${excerpt(name)}" ${change}`
        : `now writes the ${kindOf(now)} "${excerpt(name)}", which was not recorded`,
      place: fixture.metadata.outputs ? placeInMetadata(fixture, ['outputs']) : placeOfCommand(fixture),
    };
  }
  return undefined;
}

/** Whether a live run's files have the shape of those recorded, as far as the format of `old` sees them. */
export function hasSameFiles(old: OneStep, newRun: OneStep, masks: readonly Mask[]): boolean {
  const output = recordedOutput(newRun);
  if (formatOf(old.metadata) >= 2) return !findFileChange(old, output, masks);
  const recorded = shapesIn(recordedOutput(old));
  const hasDot = (name: string) => /(^|\/)\./.test(name);
  const takesDots = old.metadata.outputs?.some(hasDot);
  const seen = [...shapesIn(output)].filter(
    ([name, shape]) => recorded.has(name) || (isRegular(shape) && (takesDots === true || !hasDot(name))),
  );
  return !findFileChange(old, { ...output, shapes: new Map(seen) });
}

/** A folder that holds something is listed only if its mode is unusual. */
function withFolders(shapes: ReadonlyMap<string, FileShape>): Map<string, FileShape> {
  const usual: FileShape = { folder: true, mode: USUAL_MODE.folder };
  return new Map([...Array.from(foldersAbove(shapes.keys()), (name) => [name, usual] as const), ...shapes]);
}

export function isSameShape(was: FileShape, now: FileShape, modeBits?: number): boolean {
  return describeChange(was, now, modeBits) === undefined;
}

function describeChange(was: FileShape, now: FileShape, modeBits = ~0): string | undefined {
  if (kindOf(was) !== kindOf(now)) return `is now a ${kindOf(now)}`;
  if (was.link !== now.link)
    return `led to "${excerpt(was.link ?? '')}" when recorded, now to "${excerpt(now.link ?? '')}"`;
  if (was.mode === undefined || now.mode === undefined || ((was.mode ^ now.mode) & modeBits) === 0)
    return undefined;
  return `had mode ${printMode(was.mode)} when recorded, now ${printMode(now.mode)}`;
}

/** Recording again is no remedy for a name that holds a time or an id. */
function maskAdvice(was: string, now: string, masks: readonly Mask[]): string {
  const hunk = { channel: 'stdout' as const, line: 0, removed: [`${was}\n`], added: [`${now}\n`] };
  // A short number is more likely a version or a count.
  const numbers = was
    .split('/')
    .filter((part) => /\d{3}/.test(part) && /\p{L}/u.test(part) && !now.split('/').includes(part))
    .map((part) => ({ name: 'number', pattern: escapeRegExp(part).replace(/\d+/g, String.raw`\d+`) }));
  const more = [suggestMasks([hunk], masks, false), numbers].find((each) => {
    const key = lineKey([...masks, ...each], false);
    return each.length > 0 && key(was) === key(now);
  });
  return more ? `. If the name varies from run to run, add a mask: "masks": ${JSON.stringify(more)}` : '';
}
