import type { Page } from 'playwright-core';
import type { Action } from '../../model/action-schema';
import type { Tabs } from './tabs';

/** Tells of what a person does with the browser itself: its address bar, its buttons and its dialogs. */
export async function followBrowser(
  tabs: Tabs,
  page: Page,
  origin: string,
  onAction: (action: Action) => void,
): Promise<void> {
  const session = await tabs.session(page);
  await session.send('Page.enable');
  const { frameTree } = await session.send('Page.getFrameTree');
  let isAskedByPage = false;
  let previousUrl: string | undefined;
  const notePrevious = async () => {
    const { entries, currentIndex } = await session.send('Page.getNavigationHistory');
    previousUrl = entries[currentIndex - 1]?.url;
  };
  page.on('framenavigated', () => void notePrevious().catch(() => undefined));
  session.on(
    'Page.frameRequestedNavigation',
    ({ frameId }) => (isAskedByPage ||= frameId === frameTree.frame.id),
  );
  session.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
    if (frameId !== frameTree.frame.id) return;
    const isOwn = !isAskedByPage && page.url() !== 'about:blank' && /^https?:/.test(url);
    isAskedByPage = false;
    if (!isOwn) return;
    if (navigationType.startsWith('reload')) onAction({ do: 'reload' });
    else if (navigationType.startsWith('history') && url === previousUrl) onAction({ do: 'back' });
    else onAction({ do: 'navigate', url: url.startsWith(`${origin}/`) ? url.slice(origin.length) : url });
  });
  session.on('Page.javascriptDialogClosed', ({ result, userInput }) => {
    const isPrompt = tabs.dialog?.type() === 'prompt';
    onAction({
      do: 'dialog',
      answer: result ? 'accept' : 'dismiss',
      ...(result && isPrompt && { value: userInput }),
    });
    tabs.dialog = undefined;
  });
}
