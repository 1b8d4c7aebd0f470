import { visible } from '../../base/display';
import type { Result } from '../../compare/result';
import { MOST_KEY_FRAMES, videoTimeOf } from '../../model/artifacts';
import { screenshotChannel } from '../../model/channels';
import { eventsOf, type Fixture } from '../../model/fixture';
import { screenshotOf } from '../../model/screenshots';
import type { SecretValues } from '../../secrets/redactor';
import { hidden } from '../../secrets/shown';
import { shortDuration } from '../durations';
import { layOutScreen } from '../frames';
import type { Action, Flow, Frame, KeyFrame, Timeline } from '../model';
import type { PrintedSpans } from '../printed';
import type { TimedEvent } from '../timed-events';
import { performedActions } from './performed';
import { base64Of, changedPixelsOf, PictureList } from './pictures';

const UNWRAPPED = { cols: Infinity, rows: 0 };

/** The pages and screenshots that the replay came to, or with no replay all. */
export function reachedViews(steps: readonly TimedEvent[], result: Result | undefined): TimedEvent[] {
  const { evidence } = result ?? {};
  const output = (evidence?.second ?? evidence?.actual)?.[0]?.output;
  return steps
    .filter(({ event }) => event.kind === 'page' || event.kind === 'screenshot')
    .slice(0, (output?.pages ?? output?.screenshots)?.length);
}

export function pageFrames(views: readonly TimedEvent[], printed: PrintedSpans): Frame[] {
  const pages = views.flatMap((view) => {
    const spans = printed.get(view);
    return spans ? { at: view.at, keep: 0, rows: layOutScreen({ spans }, UNWRAPPED).rows } : [];
  });
  return [{ at: 0, keep: 0, rows: [] }, ...pages];
}

/** Adds what only a flow has: its pictures, and from a replay with artifacts the video, the log and the failures. */
export function withFlow(
  timeline: Timeline,
  fixture: Fixture,
  steps: readonly TimedEvent[],
  secrets: SecretValues,
  result: Result | undefined,
): Timeline {
  const { artifacts, hunks = [] } = result ?? {};
  const shown = (text: string) => visible(hidden(text, secrets));
  const pictures = new PictureList();
  const screenshots = reachedViews(steps, result).flatMap(({ event, at, timeMs }, index) => {
    if (event.kind !== 'screenshot') return [];
    const pair = hunks.find(({ channel }) => channel === screenshotChannel(index))?.pictures;
    return {
      at,
      timeMs,
      expected: pictures.indexOf(pair ? pair.expected : screenshotOf(fixture, event).png),
      actual: pictures.indexOf(pair?.actual),
      changed: pictures.indexOf(pair && changedPixelsOf(pair)),
    };
  });
  const filmed = artifacts?.keyFrames.map(({ timeMs, png }): KeyFrame => {
    const at = videoTimeOf(artifacts, timeMs);
    return { at, timeMs, frame: 0, label: shortDuration(timeMs), picture: pictures.indexOf(png) };
  });
  const stored = screenshots
    .map(({ at, timeMs, expected: picture }, index) => ({
      at,
      timeMs,
      frame: 0,
      label: screenshotChannel(index),
      picture,
    }))
    .filter((_, index, all) => index < MOST_KEY_FRAMES - 1 || index === all.length - 1);
  const flow: Flow = {
    hasPages: fixture.metadata.browser !== undefined,
    exits: eventsOf(fixture, 'exit').length > 0,
    pictures: pictures.all(),
    screenshots,
    replay: artifacts && {
      slowdown: artifacts.slowdown,
      video: artifacts.video && { type: artifacts.video.type, base64: base64Of(artifacts.video.bytes) },
      noVideo: artifacts.noVideo && shown(artifacts.noVideo),
      log: artifacts.log.map((line) => ({
        ...line,
        at: videoTimeOf(artifacts, line.timeMs),
        text: shown(line.text),
      })),
    },
  };

  const performed = performedActions(fixture, result);
  const acting = new Map(
    steps.flatMap(({ at, event }) => (event.kind === 'action' ? [[at, event.index]] : [])),
  );
  const withOutcome = (action: Action): Action => {
    const event = acting.get(action.at);
    if (!artifacts) return action;
    // It is the end of the video that shows what went wrong.
    if (action.kind === 'difference')
      return action.failed
        ? { ...action, at: videoTimeOf(artifacts, artifacts.durationMs), timeMs: artifacts.durationMs }
        : action;
    if (event === undefined) return action;
    const own = performed.get(event);
    if (!own)
      return { ...action, skipped: true, detail: `${action.label}\n\nThe replay did not come to this.` };
    return own.failure === undefined
      ? action
      : { ...action, failed: true, detail: `${action.label}\n\n${shown(own.failure)}` };
  };
  return {
    ...timeline,
    flow,
    idle: artifacts ? [] : timeline.idle,
    keyFrames: filmed ?? (flow.hasPages ? timeline.keyFrames : stored),
    actions: timeline.actions
      .filter(({ kind }) => kind !== 'exit' || flow.exits)
      .map(withOutcome)
      .sort((a, b) => a.at - b.at),
  };
}
