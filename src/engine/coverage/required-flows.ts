import path from 'node:path';
import { excerpt, visible } from '../../base/display';
import { inQuotes, needsQuotes } from '../../base/shell-words';
import { errorAt, startOf, type Problem } from '../../base/source';
import { firstStep, type Fixture } from '../../model/fixture';
import { actingEvents } from '../../model/flow';
import { relativePath } from '../../os/disk';
import { placeInConfig, type Project } from '../../project/project';
import { isRequiredFlow, type FlowKind, type RequiredFlow } from '../../project/require-config';
import { packageOfFixture } from '../../project/sessions-folder';
import { isTaken } from '../../record/naming';
import { commonestFolder } from './required';

/** A fixture, as far as a required flow depends on it. */
export interface Candidate {
  path: string;
  /** Absent for a fixture that is no flow, or cannot be read. */
  flow?: { kind: FlowKind; recordArgs: string[] };
  /** Why it does not count. */
  fault?: 'unreadable' | 'skipped' | 'no action';
}

const ENDING = /(?:\.session)?\.json$/;
const LONGEST_PURPOSE = 200;

const RECORD_ARGS: Record<FlowKind, string[]> = {
  browser: ['--browser', 'URL', '--', 'SERVER'],
  desktop: ['--desktop', '--actions', 'actions.json', '--', 'PROGRAM'],
};

export function candidateOf(fixture: Fixture): Candidate {
  const { browser, desktop, skip } = fixture.metadata;
  const file = fixture.source.path;
  if (!browser && !desktop) return { path: file };
  const flags = browser ? ['--browser', browser.url, '--'] : RECORD_ARGS.desktop.slice(0, -1);
  return {
    path: file,
    flow: { kind: browser ? 'browser' : 'desktop', recordArgs: [...flags, ...firstStep(fixture).args] },
    fault: skip !== undefined ? 'skipped' : actingEvents(fixture).length === 0 ? 'no action' : undefined,
  };
}

/** An error for each flow of `require` that the project lacks. */
export function unmetFlows(project: Project, fixtures: readonly Candidate[], cwd: string): Problem[] {
  return (project.config.require ?? []).flatMap((entry, index) => {
    if (!isRequiredFlow(entry)) return [];
    const lack = findLack(entry, project, fixtures, cwd);
    if (lack === undefined) return [];
    const subject = `the ${entry.kind ? `${entry.kind} ` : ''}flow "${excerpt(entry.flow, LONGEST_PURPOSE)}"`;
    const purpose = entry.shows === undefined ? '' : ` (${excerpt(entry.shows, LONGEST_PURPOSE)})`;
    const place = placeInConfig(project, ['require', index]) ?? startOf(project.root);
    return errorAt(place, `${subject}${purpose} is required, and ${lack}`);
  });
}

function findLack(
  wanted: RequiredFlow,
  { root }: Project,
  fixtures: readonly Candidate[],
  cwd: string,
): string | undefined {
  const given = wanted.flow.replaceAll('\\', '/');
  const isPath = given.includes('/');
  const stemOf = (file: string) =>
    (isPath ? path.resolve(root, file) : path.basename(file)).replace(ENDING, '').normalize();
  const fits = ({ flow }: Candidate) => flow !== undefined && flow.kind === (wanted.kind ?? flow.kind);
  const named = fixtures.filter((each) => stemOf(each.path) === stemOf(given));
  if (named.some((each) => fits(each) && !each.fault)) return undefined;

  const found = named.find(fits) ?? named[0];
  // Another flow of the project is the best guess at how its program is started.
  const alike = fixtures.filter(fits);
  const model = found && fits(found) ? found : alike[0];
  const folder = commonestFolder(alike) ?? commonestFolder(fixtures) ?? path.join(root, 'sessions');
  const file = found?.path ?? withEnding(path.resolve(isPath ? root : folder, given));
  const shown = relativePath(cwd, file);
  const args = model?.flow?.recordArgs ?? RECORD_ARGS[wanted.kind ?? 'browser'];
  // A shell must not expand the placeholders.
  const record = ['retake', 'record', shown, ...args]
    .map((word) => visible(needsQuotes(word) ? inQuotes(word) : word))
    .join(' ');

  if (!found)
    return isTaken(file)
      ? `${shown} is not among the project's fixtures. Have "fixtures" match it, and git not ignore it.`
      : `has no fixture. Record it: ${record}`;
  if (found.fault === 'unreadable') return `${shown} is not valid. Correct it.`;
  if (!fits(found))
    return `${shown} is ${found.flow ? `a ${found.flow.kind} flow` : 'no flow'}. Rename that, and record the flow: ${record}`;
  return found.fault === 'skipped'
    ? `${shown} is skipped. Remove its "skip".`
    : `${shown} has no action. Delete it, and record it anew: ${record}`;
}

function withEnding(file: string): string {
  if (ENDING.test(file)) return file;
  return file + (packageOfFixture(file) === undefined ? '.session.json' : '.json');
}
