import { secretsOf } from '../project/placeholders';
import type { Setting } from '../project/project';
import type { Fixture } from '../session/fixture';
import type { Replay, RunContext } from './replay';
import { withStage } from './stage';
import type { Stage } from './stage';

/** Has `play` replay a fixture on its stage, and adds what the peers saw. `play` must drain the traffic. */
export function replayOnStage(
  fixture: Fixture,
  setting: Setting,
  outer: RunContext,
  play: (stage: Stage, context: RunContext) => Promise<Replay>,
): Promise<Replay> {
  const withTraffic = (replay: Replay, { traffic }: Stage): Replay => {
    if (!traffic || outer.signal.aborted) return replay;
    const { fault } = traffic;
    if (replay.kind !== 'ran') return fault ? { kind: 'strayed', fault } : replay;
    return { ...replay, actual: { ...replay.actual, traffic: fault ?? traffic.conclude() } };
  };
  const secrets = { values: secretsOf(setting.project), live: false };
  return withStage(
    fixture,
    setting,
    { secrets, traffic: { kind: 'replay', amending: outer.amending } },
    outer,
    async (stage, context) => withTraffic(await play(stage, context), stage),
    withTraffic,
  );
}
