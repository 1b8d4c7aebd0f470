import { BASE64, LINES, TEXT, type Descriptions } from './descriptions';

const under = (prefix: string, descriptions: Descriptions): Descriptions =>
  Object.fromEntries(Object.entries(descriptions).map(([path, text]) => [`${prefix}.${path}`, text]));

const REGION: Descriptions = under('ignore[]', {
  x: 'Its left edge, in pixels from the left of the screen.',
  y: 'Its top edge, in pixels from the top of the screen.',
  width: 'Its width, in pixels.',
  height: 'Its height, in pixels.',
});

const TARGET: Descriptions = {
  role: 'The ARIA role of the element, such as "button".',
  name: 'With "role": the accessible name of the element.',
  label: 'The text of the label of a form field.',
  test_id: 'The "data-testid" of the element.',
  selector: 'A CSS selector for the element.',
  nth: 'Which of several matching elements, from 0. Without it, exactly one must match.',
  window: 'On a desktop: the whole title of a window. "x" and "y" then count from its corner.',
  x: 'A point, in pixels from the left of the element, the window or the desktop.',
  y: 'A point, in pixels from the top of the element, the window or the desktop.',
};

export const FLOW_METADATA: Descriptions = {
  browser: 'The command is a server. It is used through a browser, and pages are compared.',
  'browser.url': 'The first page, on this machine, such as "http://127.0.0.1:${retake.port}/".',
  'browser.width': "The viewport's width, in pixels. By default 1280, or 390 on a phone.",
  'browser.height': "The viewport's height, in pixels. By default 720, or 844 on a phone.",
  'browser.phone': "True: the browser has a phone's screen, with touch.",
  desktop: 'The program runs on an X display of its own, and screenshots are compared. Linux only.',
  ...under('desktop', {
    width: "The screen's width, in pixels. By default 800.",
    height: "The screen's height, in pixels. By default 600.",
    tolerance: 'How many pixels of each screenshot may differ. By default 0.',
    ignore: 'Regions of the screen that are not compared in any screenshot.',
    ...REGION,
  }),
};

export const FLOW_EVENTS: Record<string, Descriptions> = {
  action: {
    '': 'Something that the user did in a browser or on a desktop.',
    do: 'What was done. It decides which other keys apply.',
    ...TARGET,
    to: 'For "drag": where it ends.',
    ...under('to', TARGET),
    value: 'The text to type, to fill in or to answer a dialog with, or the options to select.',
    key: 'For "press": a key or a combination, such as "Enter" or "Control+A".',
    modifiers: 'Keys that are held during a click.',
    files: 'For "upload": the files, each as a path or with its content.',
    ...under('files[]', {
      name: "The file's name.",
      type: 'The media type of the file, such as "text/csv".',
      lines: LINES,
      text: TEXT,
      base64: BASE64,
    }),
    url: 'The address to navigate to, or to wait for.',
    dx: 'How far to scroll or swipe to the right, in pixels. Negative is to the left.',
    dy: 'How far to scroll or swipe down, in pixels. Negative is up.',
    scale: 'For "pinch": 2 zooms in to twice the size, and 0.5 zooms out to half.',
    answer: 'For "dialog": what to do with it.',
    gone: 'For "wait", true: wait until the target is no longer there.',
    redraws: "True: the action changes the page's pixels and not its tree, and must still do so.",
  },
  page: { '': 'What the browser shows, as its accessibility tree.', lines: LINES, text: TEXT },
  screenshot: {
    '': 'What the desktop shows.',
    file: 'The name of a PNG file in the folder NAME.screenshots, beside the fixture.',
    tolerance: 'How many of its pixels may differ, in place of the "tolerance" of "desktop".',
    ignore: 'Regions of it that are not compared, besides those of "desktop".',
    ...REGION,
  },
  uncaught: {
    '': 'An error that the page threw while it was recorded. Any other is "diverged".',
    message: 'The message of the error.',
  },
};
