import { isDeepStrictEqual } from 'node:util';
import { warningAt, type Problem } from '../base/source';
import type { Replay, RunContext } from '../drivers/replay';
import type { Amendment } from '../model/amendment';
import { placeOfCommand, type Fixture } from '../model/fixture';
import type { Miss } from '../model/new-call';
import { isolatedNetwork } from '../os/isolation';
import type { Setting } from '../project/project';
import { resultOf } from './verdict';

const DEPENDS = "the program's behaviour depends on links to hosts with no peer";
const CUT_OFF = `${DEPENDS}, which this replay could not reach. If it calls one, add a peer for the host and record again.`;
const UNGUARDED = `${DEPENDS}, and this replay could not be cut off from them, so a call to one would be live. If it makes one, add a peer for the host and record again.`;

/**
 * A link in an answer may be followed or only shown. The first try serves detours, which reveal a call and keep it
 * offline. But a program may treat a detour otherwise than the link, so one that makes no such call is judged with the
 * real links, and with no network if it can do without.
 */
export async function replayOffline(
  fixture: Fixture,
  setting: Setting,
  context: RunContext,
  run: (fixture: Fixture, setting: Setting, context: RunContext) => Promise<Replay>,
): Promise<Replay> {
  const attempt = async (within: Setting, asRecorded: boolean) => {
    const foreignLinks: RunContext['foreignLinks'] = { asRecorded };
    const warnings: Problem[] = [];
    const amendments: Amendment[] = [];
    const misses: Miss[] = [];
    const { amending } = context;
    const replay = await run(fixture, within, {
      ...context,
      foreignLinks,
      warn: (problem) => warnings.push(problem),
      amending: amending && {
        ...amending,
        note: (each) => amendments.push(each),
        noteMiss: amending.noteMiss && ((each) => misses.push(each)),
      },
    });
    const accept = (warning?: string) => {
      if (warning !== undefined) warnings.push(warningAt(placeOfCommand(fixture), warning));
      for (const problem of warnings) context.warn?.(problem);
      for (const each of amendments) amending?.note(each);
      for (const each of misses) amending?.noteMiss?.(each);
      return replay;
    };
    return { ...foreignLinks, replay, accept };
  };
  const outcomeOf = ({ replay }: { replay: Replay }) => {
    const { verdict, reason, hunks } = resultOf(fixture, replay, setting, true);
    // New text may vary from run to run.
    const missed = hunks.map(({ removed, added }) => [removed, added.length]);
    return { verdict, how: verdict === 'changed' ? missed : verdict === 'diverged' && reason };
  };

  const detoured = await attempt(setting, false);
  if (!detoured.served || detoured.followed || context.signal.aborted) return detoured.accept();
  const expected = outcomeOf(detoured);
  const agrees = (outcome: object) => isDeepStrictEqual(outcome, expected);

  if (await isolatedNetwork().catch(() => undefined)) {
    const { project } = setting;
    const isolated: Setting = {
      ...setting,
      project: { ...project, config: { ...project.config, network: 'isolated' } },
    };
    const real = await attempt(isolated, true);
    const outcome = outcomeOf(real);
    if (outcome.verdict === 'passed' || agrees(outcome)) return real.accept();
    // The links make the difference, unless the program needs a server that is no peer, such as a local database.
    if (project.config.network === 'isolated' || agrees(outcomeOf(await attempt(isolated, false))))
      return real.accept(CUT_OFF);
  }
  const open = await attempt(setting, true);
  return open.accept(agrees(outcomeOf(open)) ? undefined : UNGUARDED);
}
