import type { Fixture } from '../../model/fixture';
import { secretsOf } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import type { Replay, RunContext } from '../replay';
import { withPreparedRun } from './prepare';
import type { PreparedRun } from './prepare';

/** Has `play` replay a fixture once it is prepared, and adds what the peers saw. `play` must drain the traffic. */
export function replayPrepared(
  fixture: Fixture,
  setting: Setting,
  outer: RunContext,
  play: (prepared: PreparedRun, context: RunContext) => Promise<Replay>,
): Promise<Replay> {
  const withTraffic = (replay: Replay, { traffic }: PreparedRun): Replay => {
    if (!traffic || outer.signal.aborted) return replay;
    const { fault } = traffic;
    if (replay.kind !== 'ran') return fault ? { kind: 'strayed', fault } : replay;
    return { ...replay, actual: { ...replay.actual, traffic: fault ?? traffic.conclude() } };
  };
  const secrets = { values: secretsOf(setting.project), live: false };
  return withPreparedRun(
    fixture,
    setting,
    { secrets, traffic: { kind: 'replay', amending: outer.amending } },
    outer,
    async (prepared, context) => withTraffic(await play(prepared, context), prepared),
    withTraffic,
  );
}
