import path from 'node:path';
import { firstStep } from '../model/fixture';
import { readSource } from '../os/disk';
import { startImportServer } from '../peers/import-server';
import type { Project } from '../project/project';
import type { Projects } from '../project/projects';
import { isTaken } from '../record/naming';
import type { Pool } from './pool';
import { draftFixture, type Command } from './record/draft';
import { describeProblem, type Person } from './record/person';
import { findUnfitness, findUnwritability } from './record/record';
import { Recorder } from './record/recorder';
import { createFixture } from './write';

export interface Import extends Command {
  /** A wire log or a model transcript. */
  trafficFile: string;
  target: string;
  peer: string | undefined;
}

/** Records a command with the file's traffic in place of a peer's upstream. Returns why it saved nothing. */
export async function importTraffic(
  request: Import,
  projects: Projects,
  pool: Pool,
  person: Person,
): Promise<string | undefined> {
  const { trafficFile, target } = request;
  if (isTaken(target) || target.endsWith(path.sep)) return 'name a fixture that does not exist yet.';
  const [source, configured] = [readSource(trafficFile), projects.settingOf(target)];
  if (!source.ok) return describeProblem(person, source.problems[0]);
  if (!configured.ok) return describeProblem(person, configured.problems[0]);
  const { name: driverName, can } = configured.value.driver;
  if (can.ownsProgram) return `a ${driverName} replays only what it recorded. Choose another folder.`;
  const empty = projects.accompany({ path: target, text: '', bom: false });
  if (!empty.ok) return empty.problems[0].message;
  const draft = draftFixture(empty.value, request, configured.value);
  if (typeof draft === 'string') return draft;
  const obstacle =
    findUnwritability(path.dirname(target), person) ?? findUnfitness(draft, undefined, configured.value);
  if (obstacle !== undefined) return obstacle;
  const importServer = await startImportServer(source.value, request.peer, configured.value.project);
  if (!importServer.ok) return describeProblem(person, importServer.problems[0]);

  const { peer, url, signal } = importServer.value;
  const setting = { ...configured.value, project: withUpstream(configured.value.project, peer, url) };
  const recordingMode = { again: false, answers: false, attended: person.attends };
  const newRun = await new Recorder(pool, until(signal, person)).record(
    draft,
    firstStep(draft).args,
    setting,
    recordingMode,
  );
  const misfit = await importServer.value.finish();
  if (typeof newRun === 'string' && !signal?.aborted) return newRun;
  if (misfit)
    return `${person.nameOf(trafficFile)}${misfit.line === undefined ? '' : `:${misfit.line}`}: ${misfit.why}`;
  if (typeof newRun === 'string') return newRun;
  const unfit = findUnfitness(newRun, undefined, setting);
  if (unfit !== undefined) return unfit;
  const outcome = await createFixture(target, newRun.source.text);
  return outcome.kind === 'written' ? undefined : outcome.reason;
}

/** The other peers lose theirs, since an import is not to act on a live system. */
function withUpstream(project: Project, name: string, url: string): Project {
  const peers = Object.entries(project.config.peers ?? {}).map(
    ([each, peer]) =>
      [
        each,
        { ...peer, upstream: each === name ? url : undefined, upstreamCert: undefined, replies: undefined },
      ] as const,
  );
  return { ...project, config: { ...project.config, peers: Object.fromEntries(peers) } };
}

function until(signal: AbortSignal | undefined, person: Person): Person {
  if (!signal) return person;
  const sooner = AbortSignal.any([signal, person.signal]);
  return new Proxy(person, {
    get: (own, key): unknown => (key === 'signal' ? sooner : Reflect.get(own, key)),
  });
}
