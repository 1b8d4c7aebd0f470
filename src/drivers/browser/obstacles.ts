import { stripVTControlCharacters } from 'node:util';
import { excerpt } from '../../base/display';

/* What the error of an action says of the page. Playwright tells it only in words. */

const OBSTACLES: [RegExp, string][] = [
  [/element is not enabled|option being selected is not enabled/, 'is disabled'],
  [/element is not editable/, 'is read-only'],
  [/element is not visible|outside of the viewport/, 'is not visible'],
  [/element is not stable|element was detached/, 'does not stand still'],
  [/intercepts pointer events/, 'is covered by another element'],
  [/did not find some options/, 'has no such option'],
  [/did not change its state/, 'does not change when it is clicked'],
  [/waiting for event "filechooser"/, 'asks for no file'],
  [/strict mode violation/, 'is there more than once'],
  [
    /(?:Element|Node) is not an? |Not a checkbox|cannot be filled|Cannot type text|Non-multiple file/,
    'is another kind of element',
  ],
];

/** The action itself was done, and the page that it asked for is slow to come. */
export function isStillLoading(message: string): boolean {
  return message.includes('waiting for scheduled navigations to finish');
}

/** Completes a sentence about the target. Undefined if the page is not to blame. */
export function findObstacle(message: string): string | undefined {
  // The log has a line for each try, and the last tells how things stand.
  for (const line of message.split('\n').reverse()) {
    const found = OBSTACLES.find(([pattern]) => pattern.test(line));
    if (found) return found[1];
  }
  return undefined;
}

/** Without the name of Playwright's method, and its log. */
export function plainError(message: string): string {
  const [first = ''] = stripVTControlCharacters(message).split('\n');
  return excerpt(first.replace(/^\w+\.\w+: (?:Error: )?/, ''), 300);
}
