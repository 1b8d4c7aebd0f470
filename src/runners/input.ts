import { setTimeout as delay } from 'node:timers/promises';
import type { Rules } from '../compare/rules';
import type { Placeholders } from '../project/placeholders';
import { decodeBytes } from '../session/bytes';
import { piecesOf, STREAMS } from '../session/channels';
import type { Stream } from '../session/channels';
import type { EventOf, Fixture } from '../session/fixture';
import { signalName } from '../session/signals';
import { sleepToken } from './idle';
import { signalGroup } from './launch';
import { outputProgress } from './output-progress';
import type { Progress } from './output-progress';
import type { Live } from './supervise';

interface Playing {
  placeholders: Placeholders;
  rules: Rules;
  timeoutMs: number;
}

const POLL_MS = 10;
/** How long a program must sleep without printing to count as idle. Where only silence shows, it takes longer. */
const IDLE_MS = process.platform === 'linux' ? 150 : 500;
/** A program may print that it is ready just before it installs its handler. */
const SETTLE_MS = 250;
/** Added to the recorded time, which may be from a faster machine or made up. */
const SLACK_MS = 2000;

/**
 * Writes the recorded stdin and sends the recorded signals, in their order. Stdin closes after its last event.
 * Returns how many signals the program did not live to get.
 */
export async function playInput(fixture: Fixture, playing: Playing, live: Live): Promise<number> {
  const { placeholders, timeoutMs } = playing;
  const lastInput = fixture.events.findLast((event) => event.kind === 'stdin');
  if (!lastInput) live.stdin.end();
  const signals = fixture.events.filter((event) => event.kind === 'signal').length;
  let [previousMs, unsent] = [0, signals];
  for (const event of fixture.events) {
    if (event.kind === 'stdin') {
      const { text, base64 = '' } = event.data;
      live.stdin.write(text === undefined ? Buffer.from(base64, 'base64') : placeholders.expand(text));
      if (event === lastInput) live.stdin.end();
    } else if (event.kind === 'signal') {
      const boundMs = Math.min(Math.max(event.timeMs - previousMs, 0) + SLACK_MS, timeoutMs / (signals + 1));
      await readyFor(live, progressTowards(event, fixture, playing, live), boundMs);
      if (live.ended.aborted) break;
      unsent--;
      signalGroup(live.pid, signalName(event.data.signal) ?? 'SIGINT');
      previousMs = event.timeMs;
    }
  }
  return unsent;
}

function progressTowards(
  signal: EventOf<'signal'>,
  fixture: Fixture,
  { placeholders, rules }: Playing,
  live: Live,
): () => Progress {
  const streams = STREAMS.map((stream) => {
    const before = piecesOf(fixture, stream).filter(({ event }) => event && event.index < signal.index);
    return { stream, awaited: before.map((piece) => piece.text).join('') };
  });
  const seenOn = (stream: Stream) => placeholders.restore(decodeBytes(live.printed(stream)));
  return () =>
    outputProgress(
      streams.map(({ stream, awaited }) => ({ awaited, seen: seenOn(stream) })),
      rules,
    );
}

async function readyFor(live: Live, progress: () => Progress, boundMs: number): Promise<void> {
  let deadline = performance.now() + boundMs;
  let [last, since] = ['', performance.now()];
  while (!live.ended.aborted && performance.now() < deadline) {
    await delay(POLL_MS);
    const now = performance.now();
    const [state, asleep] = [progress(), sleepToken(live.pid)];
    const seen = `${asleep ?? now} ${STREAMS.map((stream) => live.printed(stream).length).join()}`;
    if (seen !== last) [last, since] = [seen, now];
    if (state === 'appeared') deadline = Math.min(deadline, now + SETTLE_MS);
    if (state === 'appeared' ? now > since : state === 'unknown' && now - since >= IDLE_MS) return;
  }
}
