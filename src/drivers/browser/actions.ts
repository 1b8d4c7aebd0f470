import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { CDPSession, Locator, Page } from 'playwright-core';
import { encodeBytes } from '../../base/bytes';
import { hasElement, type Action, type Target } from '../../model/action-schema';
import { contentOfFile } from '../../model/channels';
import { describeSystemError } from '../../os/disk';
import { locatorOf } from './targets';
import { longPress, pinch, swipe, type Point } from './touch';

/** What an action needs beside its page. */
export interface ActionSite {
  page: Page;
  session(): Promise<CDPSession>;
  /** What a relative URL starts from. */
  baseUrl: string;
  /** What the path of an upload starts from. */
  cwd: string;
  /** For loading a page. */
  loadMs: number;
}

const DRAG_MOVES = 5;

/** Does an action whose targets each have one element. Playwright waits until that can take it, and throws if it never can. */
export async function doAction(action: Action, site: ActionSite): Promise<unknown> {
  const { page } = site;
  const element = locatorOf(page, action);
  const within = hasElement(action) ? element : undefined;
  const { modifiers, dx = 0, dy = 0, key = '', to = {}, url = '' } = action;
  const pointer = { position: pointIn(action), modifiers };
  const [values, loading] = [[action.value ?? []].flat(), { timeout: site.loadMs }];
  const [value = ''] = values;
  switch (action.do) {
    case 'click':
      return element.click(pointer);
    case 'double_click':
      return element.dblclick(pointer);
    case 'right_click':
      return element.click({ ...pointer, button: 'right' });
    case 'hover':
      return element.hover(pointer);
    case 'drag':
      return element.dragTo(locatorOf(page, to), {
        sourcePosition: pointer.position,
        targetPosition: pointIn(to),
        steps: DRAG_MOVES,
      });
    case 'type':
      return within ? within.pressSequentially(value, loading) : page.keyboard.type(value);
    case 'press':
      return within ? within.press(key) : page.keyboard.press(key);
    case 'fill':
      return element.fill(value);
    case 'select':
      return element.selectOption(values);
    case 'check':
      return element.check();
    case 'uncheck':
      return element.uncheck();
    case 'upload':
      return upload(element, action, site);
    case 'navigate':
      return page.goto(new URL(url, site.baseUrl).href, loading);
    case 'back':
      return page.goBack(loading);
    case 'reload':
      return page.reload(loading);
    case 'scroll':
      if (dx === 0 && dy === 0) return element.scrollIntoViewIfNeeded();
      await within?.hover();
      return page.mouse.wheel(dx, dy);
    case 'tap':
      return element.tap(pointer);
    case 'swipe':
      return swipe(await site.session(), await touchedPoint(page, within, action), dx, dy);
    case 'long_press':
      return longPress(await site.session(), await touchedPoint(page, within, action));
    case 'pinch':
      return pinch(await site.session(), await touchedPoint(page, within, action), action.scale ?? 1);
    case 'dialog':
    case 'wait':
      throw new Error(`"${action.do}" does nothing to a page`);
  }
}

function pointIn({ x, y }: Target): Point | undefined {
  return x === undefined || y === undefined ? undefined : { x, y };
}

/** The action's point in its element or in the screen, or else the middle of that. */
async function touchedPoint(page: Page, element: Locator | undefined, action: Action): Promise<Point> {
  await element?.tap({ trial: true, position: pointIn(action) });
  const box = (await element?.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0, ...page.viewportSize() };
  const { x, y } = pointIn(action) ?? { x: box.width / 2, y: box.height / 2 };
  return { x: box.x + x, y: box.y + y };
}

/** The target is a file input, or something that opens one. */
async function upload(element: Locator, { files = [] }: Action, { page, cwd }: ActionSite): Promise<void> {
  const payloads = files.map((file) =>
    typeof file === 'string'
      ? { name: path.basename(file), mimeType: '', buffer: readUpload(file, cwd) }
      : { name: file.name, mimeType: file.type ?? '', buffer: encodeBytes(contentOfFile(file)) },
  );
  if (await element.and(page.locator('input, label')).count()) return element.setInputFiles(payloads);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), element.click()]);
  return chooser.setFiles(payloads);
}

function readUpload(file: string, cwd: string): Buffer {
  try {
    return readFileSync(path.resolve(cwd, file));
  } catch (error) {
    throw new Error(
      `cannot upload "${file}": ${describeSystemError(error)}. Name one of the fixture's "files", or start the path with \${retake.root}.`,
      { cause: error },
    );
  }
}
