import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../base/group-by';
import { remember } from '../base/remember';
import { AMEND_NEEDS_PEER, describeVarying, LOCKED } from '../compare/advice';
import type { Result } from '../compare/result';
import { loadFixture } from '../drivers/check';
import { readFixture } from '../formats/formats';
import type { Fixture } from '../model/fixture';
import type { AddedCall, Answer, Donor, Question } from '../model/new-call';
import { trafficOf } from '../model/traffic';
import type { Project, Setting } from '../project/project';
import type { Projects } from '../project/projects';
import { hasPeers } from '../project/proxy-config';
import type { FieldChange, JobEnd } from '../worker/protocol';
import { describeQuestion } from './amend-preview';
import { builder } from './builds';
import { donorsIn } from './donors';
import type { Pool } from './pool';
import { findUnfitness } from './record/record';
import { collectResults } from './run';
import { fixtureWriter, rewriteTo, rewritten, type Buffers, type Rewrite } from './write';

export interface Proposal extends Rewrite {
  fields: FieldChange[];
  added: AddedCall[];
}

export interface Refusal {
  path: string;
  reason: string;
  /** It has no trustworthy run at all. */
  errored?: boolean;
  /** Only its text differs, so `allowChanged` would write it. */
  changed?: boolean;
  /** It has a new call, which was not to be added. */
  lacksCall?: boolean;
  /** What was asked, and not answered. */
  question?: Question;
}

/** Asked once for all the fixtures at `paths`, and again if the answer has a `problem`. Undefined for no answer. */
export type Ask = (question: Question, paths: string[]) => Promise<Answer | undefined>;

interface Candidate {
  fixture: Fixture;
  setting: Setting;
  result: Result;
}

type Outcome = Proposal | Refusal;

/**
 * Replays the fixtures, and for each that diverged only in the fields of its requests works out an edit. With `ask`,
 * it adds new calls too. It writes nothing.
 */
export async function proposeAmendments(
  paths: readonly string[],
  projects: Projects,
  pool: Pool,
  { signal, ask }: { signal: AbortSignal; ask?: Ask },
): Promise<{ proposals: Proposal[]; refused: Refusal[] }> {
  const build = builder(pool, { signal });
  const donors = new Map<Project, Donor[]>();
  const answers = new Map<string, Answer>();
  const propose = async (candidate: Candidate): Promise<Outcome> => {
    const { fixture, setting, result } = candidate;
    const job = { kind: 'amend', setting, source: fixture.source } as const;
    if (!ask || result.amendsTo) return outcomeOf(candidate, await pool.perform(job, { signal }));
    const { project } = setting;
    const supply = { donors: remember(donors, project, () => donorsIn(project, paths, projects)), answers };
    const built = setting.driver.can.ownsProgram ? await build(setting) : undefined;
    const end =
      built?.ok === false ? built : await pool.perform({ ...job, supply, built: built?.file }, { signal });
    return outcomeOf(candidate, end);
  };

  const results = await collectResults(paths, projects, pool, { signal, once: true });
  const sifted = results.flatMap((result) => sift(result, projects, ask !== undefined) ?? []);
  const outcomes = new Map<string, Outcome>(
    sifted.flatMap((each) => ('reason' in each ? [[each.path, each]] : [])),
  );
  const declined = new Set<string>();
  for (let open = sifted.filter((each) => ('fixture' in each)); open.length > 0;) {
    const round = await Promise.all(open.map(async (each) => ({ each, outcome: await propose(each) })));
    for (const { each, outcome } of round) outcomes.set(each.result.path, outcome);
    const asking = round.flatMap(({ each, outcome }) =>
      'question' in outcome && outcome.question ? { each, question: outcome.question } : [],
    );
    open = [];
    for (const [id, alike] of groupBy(asking, ({ question }) => question.id)) {
      const [{ question }, fixtures] = [alike[0], alike.map(({ each }) => each)];
      if (signal.aborted || declined.has(id)) continue;
      const answer = await ask?.(
        question,
        fixtures.map(({ result }) => result.path),
      );
      if (!answer || isDeepStrictEqual(answer, answers.get(id))) declined.add(id);
      else {
        answers.set(id, answer);
        open.push(...fixtures);
      }
    }
  }
  const sorted = results.flatMap(({ path }) => outcomes.get(path) ?? []);
  return {
    proposals: sorted.filter((outcome) => 'fields' in outcome),
    refused: sorted.filter((outcome) => 'reason' in outcome),
  };
}

/** Undefined for a fixture that amend has nothing to do with. */
function sift(result: Result, projects: Projects, addsCalls: boolean): Candidate | Refusal | undefined {
  const { path, verdict, reason, varying, lacksCall } = result;
  if (verdict === 'errored') return { path, reason, errored: true };
  if (varying) return { path, reason: verdict === 'unstable' ? reason : describeVarying(varying) };
  const setting = projects.settingOf(path);
  const fixture = setting.ok ? loadFixture(projects.read(path), setting.value) : setting;
  if (verdict !== 'diverged' || !setting.ok || !fixture.ok) return undefined;
  if (result.locked) return { path, reason: LOCKED };
  if (lacksCall && !addsCalls) return { path, reason: `${reason}.`, lacksCall };
  if (hasPeers(fixture.value, setting.value.project.config) || lacksCall)
    return { fixture: fixture.value, setting: setting.value, result };
  const hasRequests = trafficOf(fixture.value).length > 0;
  return {
    path,
    reason: hasRequests ? AMEND_NEEDS_PEER : `${reason}, and it has no requests. Record it again.`,
  };
}

function outcomeOf({ fixture, setting, result: { path, reason } }: Candidate, end: JobEnd): Outcome {
  if (!end.ok) return { path, reason: end.why };
  const { newRun = fixture.source, fields = [], added = [], question } = end;
  if (question) return { path, reason: describeQuestion(question), question };
  if (fields.length + added.length === 0)
    return { path, reason: `${reason}, but the peer sees no field that differs. Record it again.` };
  const amended = readFixture(newRun);
  const unfit = amended.ok ? findUnfitness(amended.value, fixture, setting) : amended.problems[0].message;
  return unfit === undefined
    ? { ...rewriteTo(fixture.source, newRun), fields, added }
    : { path, reason: unfit };
}

/** Replays each edited fixture from memory, and writes those that pass. */
export async function applyAmendments(
  proposals: readonly Proposal[],
  projects: Projects,
  pool: Pool,
  options: { signal: AbortSignal; allowChanged?: boolean; buffers?: Buffers },
): Promise<{ written: Rewrite[]; refused: Refusal[] }> {
  const byPath = new Map(proposals.map((proposal) => [proposal.before.path, proposal]));
  const edited = projects.withSources(proposals.map(rewritten));
  const write = fixtureWriter(options.buffers);
  const [written, refused]: [Rewrite[], Refusal[]] = [[], []];
  for (const { path, verdict, reason } of await collectResults([...byPath.keys()], edited, pool, options)) {
    const proposal = byPath.get(path);
    if (!proposal || options.signal.aborted) continue;
    if (verdict !== 'passed' && !(verdict === 'changed' && options.allowChanged)) {
      refused.push({
        path,
        reason: `with the new requests it is ${verdict}: ${reason.replace(/\.$/, '')}.${verdict === 'diverged' ? ' Record it again.' : ''}`,
        changed: verdict === 'changed',
      });
      continue;
    }
    const outcome = await write(proposal);
    if (outcome.kind === 'written') written.push(proposal);
    else refused.push({ path, reason: outcome.reason, errored: outcome.kind === 'failed' });
  }
  return { written, refused };
}
