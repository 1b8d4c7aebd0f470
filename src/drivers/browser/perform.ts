import type { Page } from 'playwright-core';
import { excerpt, messageOf } from '../../base/display';
import { hasElement, type Action, type Target } from '../../model/action-schema';
import { describeDoing } from '../../model/flow';
import type { Outcome } from '../flow/surface';
import type { Waiter } from '../flow/waiter';
import { doAction, type ActionSite } from './actions';
import { findObstacle, isStillLoading, plainError } from './obstacles';
import { passwordFieldOf } from './password-fields';
import { STOPPED, type Tabs } from './tabs';
import { describeElement, describeMiss, locatorOf } from './targets';

export interface PerformSite extends Omit<ActionSite, 'page' | 'session'> {
  tabs: Tabs;
  waiter: Waiter;
  tree(): Promise<string>;
}

const DONE: Outcome = { kind: 'done' };

/** It throws for an action that no page could take. */
export async function perform(action: Action, patienceMs: number, site: PerformSite): Promise<Outcome> {
  const { tabs } = site;
  if (action.do === 'dialog') return answerDialog(action, patienceMs, site);
  if (action.do === 'wait') return (await wait(action, patienceMs, site)) ?? DONE;
  for (const target of [action, action.to ?? {}].filter(hasElement)) {
    const miss = await findMiss(target, (count) => count === 1, patienceMs, site);
    if (miss) return miss;
  }
  const passwordField = await tabs.ask((page) => passwordFieldOf(action, page));
  if (passwordField === STOPPED) return unexpectedDialog(tabs);
  if (passwordField !== undefined && action.key?.replace(/^Shift\+/, '').length === 1)
    throw new Error('"press" would store a character of a password. Use "fill" or "type".');
  try {
    await tabs.ask((page) => doAction(action, { ...site, page, session: () => tabs.session(page) }));
  } catch (error) {
    const [message, obstacle] = [messageOf(error), findObstacle(messageOf(error))];
    if (isStillLoading(message) || message.includes('has been closed'))
      return { kind: 'done', passwordField };
    if (obstacle) return { kind: 'failed', reason: `cannot ${describeDoing(action)}: it ${obstacle}` };
    const reason = `cannot ${describeDoing(action)}: ${plainError(message)}`;
    if (message.includes('net::ERR_')) return { kind: 'failed', reason };
    throw new Error(reason, { cause: error });
  }
  return { kind: 'done', passwordField };
}

async function findMiss(
  target: Target,
  isRight: (count: number) => boolean,
  patienceMs: number,
  { tabs, waiter, ...site }: PerformSite,
  visible = false,
): Promise<Outcome | undefined> {
  const countIn = (page: Page) => {
    const all = locatorOf(page, target);
    return (visible ? all.filter({ visible }) : all).count().catch((error: unknown) => {
      if (page.isClosed()) return 0;
      throw new Error(`${describeElement(target)} is no valid target: ${plainError(messageOf(error))}`);
    });
  };
  const found = await waiter.until(patienceMs, async () => {
    const count = await tabs.ask(countIn);
    return count === STOPPED || isRight(count) ? count : undefined;
  });
  if (found === STOPPED) return unexpectedDialog(tabs);
  if (found !== undefined) return undefined;
  if (visible && (await countIn(tabs.page)) > 0)
    return { kind: 'failed', reason: `still shows ${describeElement(target)}` };
  if (visible && (await locatorOf(tabs.page, target).count()) > 0)
    return { kind: 'failed', reason: `never shows ${describeElement(target)}, which is hidden` };
  const tree = await site.tree();
  const miss = await tabs.ask((page) => describeMiss(page, target, tree));
  return miss === STOPPED ? unexpectedDialog(tabs) : { kind: 'failed', ...miss };
}

async function wait(action: Action, patienceMs: number, site: PerformSite): Promise<Outcome | undefined> {
  const { url, gone = false } = action;
  if (url === undefined) return findMiss(action, (count) => (count === 0) === gone, patienceMs, site, true);
  const { tabs, waiter, baseUrl } = site;
  const parts = new URL(url, baseUrl).href.split('*');
  if (await waiter.holds(patienceMs, () => matchesParts(tabs.page.url(), parts) !== gone)) return undefined;
  return {
    kind: 'failed',
    reason: `never ${gone ? 'leaves' : 'comes to'} ${excerpt(url)}`,
    detail: `It is at ${tabs.page.url()}`,
  };
}

/** Any characters may stand between the parts. */
function matchesParts(text: string, [first = '', ...rest]: readonly string[]): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  const end = rest.reduce(
    (from, part) => {
      const at = from < 0 ? -1 : text.indexOf(part, from);
      return at < 0 ? -1 : at + part.length;
    },
    text.startsWith(first) ? first.length : -1,
  );
  return end >= 0 && text.slice(end).endsWith(last);
}

async function answerDialog(
  { answer, value }: Action,
  patienceMs: number,
  { tabs, waiter }: PerformSite,
): Promise<Outcome> {
  const dialog = await waiter.until(patienceMs, () => tabs.dialog);
  if (!dialog) return { kind: 'failed', reason: 'no longer opens a dialog' };
  const passwordField = tabs.passwordPrompt;
  tabs.dialog = undefined;
  await (answer === 'accept' ? dialog.accept([value ?? dialog.defaultValue()].flat()[0]) : dialog.dismiss());
  return { kind: 'done', passwordField };
}

function unexpectedDialog({ dialog }: Tabs): Outcome {
  return {
    kind: 'failed',
    reason: `now opens a dialog that no action answers: ${dialog?.type() ?? ''} "${excerpt(dialog?.message() ?? '')}"`,
  };
}
