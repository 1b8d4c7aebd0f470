import { setTimeout as delay } from 'node:timers/promises';
import { eventsOf, placeInMetadata, type Fixture } from '../../model/fixture';
import { PORT_PLACEHOLDER } from '../../model/flow';
import { claimFreePort, claimPort, isListening, type ClaimedPort } from '../../os/claimed-port';
import { hostOf, portOf } from '../../peers/proxy/addresses';
import { CONFIG_NAME } from '../../project/config';
import type { Setting } from '../../project/project';
import type { Recorded, Recording } from '../driver';
import { playFlow } from '../flow/play';
import { recordFlow } from '../flow/record';
import { recordProgram } from '../prepare/record';
import { replayProgram } from '../prepare/replay';
import type { PlayProgram, RecordProgram } from '../prepare/steps';
import { errored, type Replay, type RunContext, type Stopped } from '../replay';
import { BrowserSurface } from './surface';
import { recordInWindow } from './window';

const PORT = `\${${PORT_PLACEHOLDER}}`;
const RETRY_MS = 50;
/** For the flows that share a fixed port, and take turns. */
const LONGEST_TURN_MS = 600_000;

const play: PlayProgram = (run) => playFlow(run, (site) => BrowserSurface.open(site));

const runLive: RecordProgram = (run, userLink) =>
  userLink.again || userLink.fromCode || eventsOf(run.fixture, 'action').length > 0
    ? recordFlow(run, userLink, (site) => BrowserSurface.open(site))
    : recordInWindow(run, userLink);

export function replay(fixture: Fixture, setting: Setting, outer: RunContext): Promise<Replay> {
  return withPort(fixture, setting, outer, (context) => replayProgram(fixture, setting, context, play));
}

export function record(recording: Recording, outer: RunContext): Promise<Recorded> {
  const { fixture, setting } = recording;
  return withPort(fixture, setting, outer, (context) => recordProgram(recording, context, play, runLive));
}

/** Has `use` run with the server's port to itself. Otherwise the browser could be shown another server, and pass. */
async function withPort<T>(
  fixture: Fixture,
  { project }: Setting,
  context: RunContext,
  use: (context: RunContext) => Promise<T>,
): Promise<T | Stopped> {
  const refuse = (why: string) => errored(placeInMetadata(fixture, ['browser', 'url']), why);
  if (project.config.network === 'isolated')
    return refuse(
      `a browser cannot reach a server in an isolated network. Keep flows in a folder whose ${CONFIG_NAME} has no "network".`,
    );
  const { url = '' } = fixture.metadata.browser ?? {};
  const fixed = url.includes(`:${PORT}`) ? undefined : URL.parse(url);
  if (fixed === null) return refuse('this is no URL. Correct it.');
  const claim = await (fixed ? takeTurn(portOf(fixed), context.signal) : claimFreePort());
  try {
    if (context.signal.aborted) return { kind: 'cancelled' };
    if (fixed && (!claim || (await isListening(hostOf(fixed), claim.port))))
      return refuse(
        `port ${portOf(fixed)} is in use. Stop what listens there, or write ${PORT} in its place and give that to the server too.`,
      );
    return await use({ ...context, port: fixed ? undefined : claim?.port });
  } finally {
    claim?.release();
  }
}

async function takeTurn(port: number, signal: AbortSignal): Promise<ClaimedPort | undefined> {
  for (let waitedMs = 0; waitedMs < LONGEST_TURN_MS && !signal.aborted; waitedMs += RETRY_MS) {
    const claim = await claimPort(port);
    if (claim) return claim;
    await delay(RETRY_MS);
  }
  return undefined;
}
