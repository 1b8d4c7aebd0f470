import { decodeBytes } from '../../base/bytes';
import { fixtureFrom } from '../../formats/formats';
import { maskOf } from '../../model/mask-schema';
import type { TrafficFault } from '../../model/run';
import type { PeerConfig } from '../../project/peer-config';
import { Placeholders, secretsOf } from '../../project/placeholders';
import type { Project } from '../../project/project';
import { Redactor } from '../../secrets/redactor';
import type { ImportServer } from '../import-server';
import { listenOnLoopback } from '../port';
import { Traffic } from '../traffic';
import type { Frame } from './wire-log';

/** The log is replayed as a fixture would be, so the peer's `ignore` and the config's masks hold. */
export async function serveFrames(
  frames: readonly Frame[],
  peer: PeerConfig,
  project: Project,
): Promise<ImportServer> {
  const { root, config } = project;
  const events = frames.map(({ direction, timeMs, bytes }) => ({
    time_ms: timeMs,
    kind: 'ws',
    data: {
      event: direction === 'in' ? 'recv' : 'send',
      // The log does not say, so text is whatever can be.
      binary: !decodeBytes(bytes).isWellFormed(),
      base64: bytes.toString('base64'),
    },
  }));
  const opening = { time_ms: 0, kind: 'ws', data: { event: 'open' } };
  const fixture = fixtureFrom(root, {
    metadata: {},
    steps: [{ args: ['log'], events: [opening, ...events] }],
  });
  if (!fixture.ok) throw new Error(fixture.problems[0].message);
  const peers = { log: { protocol: 'ws' as const, ignore: [...(peer.ignore ?? []), '$.binary'] } };
  const placeholders = new Placeholders({});
  const traffic = new Traffic(
    fixture.value,
    { kind: 'replay' },
    {
      project: { root, config: { peers }, configSource: undefined },
      placeholders,
      masks: (config.masks ?? []).map(maskOf),
      folder: root,
      listen: listenOnLoopback,
      isBusy: () => false,
      warn: () => undefined,
    },
  );
  await traffic.start();
  const explain = ({ reason, detail, ordinal = 0 }: TrafficFault) => ({
    why: `the program does not fit the log: ${reason}.${detail ? `\n${new Redactor(secretsOf(project)).hide(detail)}\n` : ' '}Check the command, or list what varies under the peer's "ignore".`,
    line: frames[ordinal - 1]?.line,
  });
  return {
    url: placeholders.expand('${peer.log.url}'),
    signal: traffic.signal,
    async finish() {
      await traffic.drain();
      traffic.close();
      const fault = traffic.fault ?? traffic.conclusion()();
      return fault ? explain(fault) : traffic.problem && { why: traffic.problem.message };
    },
  };
}
