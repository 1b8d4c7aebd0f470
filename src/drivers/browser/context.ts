import type { Browser, BrowserContext } from 'playwright-core';
import { clockIn } from '../../model/clock';
import { flowSize } from '../../model/flow';
import type { StepRun } from '../replay';

/** How long an element that is there may take to be fit for its action. */
const ACTION_MS = 4000;

/** A profile for one flow, which is alike on every machine and reaches other origins only through the run's proxy. */
export async function newContext(
  browser: Browser,
  { fixture, placeholders }: StepRun,
): Promise<BrowserContext> {
  const { metadata } = fixture;
  const phone = metadata.browser?.phone ?? false;
  const context = await browser.newContext({
    viewport: flowSize(metadata),
    deviceScaleFactor: 1,
    isMobile: phone,
    hasTouch: phone,
    locale: 'en-US',
    timezoneId: 'UTC',
    acceptDownloads: false,
    proxy: {
      server: placeholders.expand('${retake.proxy}'),
      bypass: 'localhost,*.localhost,127.0.0.1,[::1]',
    },
  });
  context.setDefaultTimeout(ACTION_MS);
  const clock = clockIn(metadata);
  if (clock?.mode === 'frozen') await context.clock.setFixedTime(clock.startUnix * 1000);
  else if (clock) await context.clock.setSystemTime(clock.startUnix * 1000);
  return context;
}
