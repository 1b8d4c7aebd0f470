import { counted } from '../base/display';
import { groupBy } from '../base/group-by';
import { AMEND_NEEDS_PEER, describeVarying, LOCKED } from '../compare/advice';
import type { Result } from '../compare/result';
import { loadFixture } from '../drivers/check';
import { readFixture } from '../formats/formats';
import { trafficOf } from '../model/traffic';
import type { Projects } from '../project/projects';
import { hasPeers } from '../project/proxy-config';
import type { FieldChange } from '../worker/protocol';
import type { Pool } from './pool';
import { findUnfitness } from './record/record';
import { collectResults } from './run';
import { fixtureWriter, rewriteTo, rewritten, type Buffers, type Rewrite } from './write';

export const AMEND_WARNING =
  'The responses stay as recorded, though the server might answer the new requests differently. Record again to be sure.';

export interface Proposal extends Rewrite {
  fields: FieldChange[];
}

export interface Refusal {
  path: string;
  reason: string;
  /** It has no trustworthy run at all. */
  errored?: boolean;
  /** Only its text differs, so `allowChanged` would write it. */
  changed?: boolean;
}

/** Replays the fixtures, and for each that diverged only in the fields of its requests works out an edit. It writes nothing. */
export async function proposeAmendments(
  paths: readonly string[],
  projects: Projects,
  pool: Pool,
  signal: AbortSignal,
): Promise<{ proposals: Proposal[]; refused: Refusal[] }> {
  const propose = async (result: Result): Promise<(Proposal | Refusal)[]> => {
    const { path, verdict, reason, varying } = result;
    if (verdict === 'errored') return [{ path, reason, errored: true }];
    if (varying) return [{ path, reason: verdict === 'unstable' ? reason : describeVarying(varying) }];
    const setting = projects.settingOf(path);
    const fixture = setting.ok ? loadFixture(projects.read(path), setting.value) : setting;
    if (verdict !== 'diverged' || !setting.ok || !fixture.ok) return [];
    if (result.locked) return [{ path, reason: LOCKED }];
    if (!hasPeers(fixture.value, setting.value.project.config)) {
      const hasRequests = trafficOf(fixture.value).length > 0;
      return [
        {
          path,
          reason: hasRequests ? AMEND_NEEDS_PEER : `${reason}, and it has no requests. Record it again.`,
        },
      ];
    }
    const before = fixture.value.source;
    const end = await pool.perform({ kind: 'amend', setting: setting.value, source: before }, { signal });
    if (!end.ok) return [{ path, reason: end.why }];
    const { newRun = before, fields = [] } = end;
    if (fields.length === 0)
      return [{ path, reason: `${reason}, but the peer sees no field that differs. Record it again.` }];
    const amended = readFixture(newRun);
    const unfit = amended.ok
      ? findUnfitness(amended.value, fixture.value, setting.value)
      : amended.problems[0].message;
    return [unfit === undefined ? { ...rewriteTo(before, newRun), fields } : { path, reason: unfit }];
  };
  const results = await collectResults(paths, projects, pool, { signal, once: true });
  const outcomes = (await Promise.all(results.map(propose))).flat();
  return {
    proposals: outcomes.filter((outcome) => 'fields' in outcome),
    refused: outcomes.filter((outcome) => 'reason' in outcome),
  };
}

/** Each field once, the most widely changed first, with its values in each fixture. */
export function previewAmendments(
  proposals: readonly Proposal[],
  nameOf: (path: string) => string,
): string[] {
  const all = proposals.flatMap(({ before, fields }) =>
    fields.map((change) => ({ ...change, path: before.path })),
  );
  return [...groupBy(all, ({ call, field }) => `${call}: ${field.replace(/\[\d+\]/g, '[]')}`)]
    .sort(([, a], [, b]) => b.length - a.length)
    .flatMap(([title, changes]) => [
      `${title} (${counted(new Set(changes.map(({ path }) => path)).size, 'fixture')})`,
      ...changes.map(
        ({ path, before, after }) => `  ${nameOf(path)}: ${before || '(absent)'} → ${after || '(absent)'}`,
      ),
    ]);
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
