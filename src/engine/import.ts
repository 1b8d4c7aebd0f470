import path from 'node:path';
import { readSource } from '../project/disk';
import type { Project } from '../project/project';
import type { Projects } from '../project/projects';
import { startUnderstudy } from '../runners/understudy';
import { firstStep } from '../session/fixture';
import type { Pool } from './pool';
import { draftFixture } from './record/draft';
import type { Command } from './record/draft';
import { isTaken } from './record/naming';
import { describeProblem } from './record/person';
import type { Person } from './record/person';
import { findUnfitness, findUnwritability } from './record/record';
import { Studio } from './record/studio';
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
  if (configured.value.runner.kind === 'go')
    return 'a Go harness replays only what it recorded. Choose another folder.';
  const draft = draftFixture(target, request, configured.value);
  if (typeof draft === 'string') return draft;
  const obstacle =
    findUnwritability(path.dirname(target), person) ?? findUnfitness(draft, undefined, configured.value);
  if (obstacle !== undefined) return obstacle;
  const understudy = await startUnderstudy(source.value, request.peer, configured.value.project);
  if (!understudy.ok) return describeProblem(person, understudy.problems[0]);

  const { peer, url, signal } = understudy.value;
  const setting = { ...configured.value, project: withUpstream(configured.value.project, peer, url) };
  const manner = { again: false, answers: false, attended: person.attends };
  const take = await new Studio(pool, until(signal, person)).take(
    draft,
    firstStep(draft).args,
    setting,
    manner,
  );
  const misfit = await understudy.value.finish();
  if (typeof take === 'string' && !signal?.aborted) return take;
  if (misfit)
    return `${person.nameOf(trafficFile)}${misfit.line === undefined ? '' : `:${misfit.line}`}: ${misfit.why}`;
  if (typeof take === 'string') return take;
  const unfit = findUnfitness(take, undefined, setting);
  if (unfit !== undefined) return unfit;
  const outcome = await createFixture(target, take.source.text);
  return outcome.kind === 'written' ? undefined : outcome.reason;
}

/** The other peers lose theirs, since an import is not to act on a live system. */
function withUpstream(project: Project, name: string, url: string): Project {
  const peers = Object.entries(project.config.peers ?? {}).map(
    ([each, peer]) =>
      [each, { ...peer, upstream: each === name ? url : undefined, upstreamCert: undefined }] as const,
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
