// The inputs of the tools, as an agent is told of them. The library decides what is valid.
import * as z from 'zod';

export const recording = z.number().int().describe('The number that start_recording gave.');

export const screenshot = z
  .boolean()
  .optional()
  .describe('browser: also return a picture of the page. A desktop always returns one.');

export const paths = z
  .array(z.string())
  .min(1)
  .optional()
  .describe('Fixtures, or folders to search for them. The default is the whole project.');

const pixels = z.number().int();
const text = (description: string) => z.string().optional().describe(description);

export const start = z.strictObject({
  kind: z
    .enum(['pipes', 'terminal', 'browser', 'desktop'])
    .describe(
      'pipes: a command that reads stdin and prints. terminal: one that needs a TTY, or draws a screen. browser: a web app, in a headless Chromium. desktop: an X program, on Linux.',
    ),
  args: z
    .array(z.string())
    .min(1)
    .describe(
      'The program and its arguments, with no shell. For a browser it is the app\'s server, which Retake starts and ends: give it "${retake.port}" as its port, here or in "env". It runs in an empty scratch folder, with the project\'s files that it names. "${retake.root}" is the project\'s folder.',
    ),
  url: text('browser: the first page, on this machine. The default is "http://127.0.0.1:${retake.port}/".'),
  phone: z.boolean().optional().describe("browser: a phone's viewport, with a touch screen."),
  width: pixels.optional().describe('Columns of a terminal, or pixels of a browser or a desktop.'),
  height: pixels.optional().describe('Rows of a terminal, or pixels of a browser or a desktop.'),
  cwd: text('The folder in which you would type the command. The nearest retake.jsonc applies.'),
  env: z
    .record(z.string(), z.string())
    .optional()
    .describe('More variables for the program. A value that looks like a secret is not stored.'),
  files: z
    .record(z.string(), z.string())
    .optional()
    .describe('Input files to put in the scratch folder: the text of each, by its name.'),
  outputs: z.array(z.string()).optional().describe('Globs of files that the program writes, to compare too.'),
  proxy: z
    .boolean()
    .optional()
    .describe("Record the program's calls to other hosts, so that a replay needs no network."),
  clock: z
    .enum(['frozen', 'running', 'real'])
    .optional()
    .describe('For a program that shows the date: "frozen" and "running" give a replay the recorded time.'),
  screenshot,
});

const target = {
  role: text('browser: a role in the page\'s tree, such as "button". The best kind of target, with "name".'),
  name: text('browser: the exact name that the tree has in quotes after that role.'),
  label: text("browser: the exact text of a field's label."),
  test_id: text('browser: a data-testid.'),
  selector: text('browser: a CSS selector.'),
  nth: pixels.optional().describe('browser: which of several matches, from 0.'),
  window: text('desktop: the title of a window. Then x and y count from its corner.'),
  x: pixels.optional().describe('Pixels from the left of the desktop, or of the target.'),
  y: pixels.optional().describe('Pixels from the top.'),
};

export const action = z.strictObject({
  do: z.enum([
    'click',
    'double_click',
    'right_click',
    'hover',
    'drag',
    'type',
    'press',
    'fill',
    'select',
    'check',
    'uncheck',
    'upload',
    'navigate',
    'back',
    'reload',
    'scroll',
    'tap',
    'swipe',
    'long_press',
    'pinch',
    'dialog',
    'wait',
    'close_stdin',
    'signal',
    'resize',
  ]),
  ...target,
  value: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe(
      'The text to type or fill in, the options to select, or the answer to a prompt dialog. In a browser or on a desktop, "${secret.NAME}" types a secret that retake.jsonc lists.',
    ),
  key: text('One key or combination, such as "Enter", "ArrowDown" or "Control+A".'),
  to: z.strictObject(target).optional().describe('Where a drag ends.'),
  modifiers: z
    .array(z.enum(['Alt', 'Control', 'Meta', 'Shift']))
    .optional()
    .describe('Keys to hold during a click.'),
  files: z
    .array(z.union([z.string(), z.strictObject({ name: z.string(), text: z.string() })]))
    .optional()
    .describe('To upload: names of input files, paths that start with ${retake.root}, or {name, text}.'),
  url: text('To navigate to, such as "/about". In a wait, * stands for any characters.'),
  dx: pixels.optional().describe('Pixels to scroll or swipe to the right.'),
  dy: pixels.optional().describe('Pixels to scroll or swipe down.'),
  scale: z.number().optional().describe('Of a pinch: 2 zooms in, and 0.5 out.'),
  answer: z.enum(['accept', 'dismiss']).optional().describe('To an alert, confirm or prompt dialog.'),
  gone: z.boolean().optional().describe('Wait for the target, URL or window to go.'),
  text: text('pipes, terminal: what a wait is for.'),
  signal: text('pipes, terminal: such as "SIGINT".'),
  cols: pixels.optional().describe('terminal: its new width.'),
  rows: pixels.optional().describe('terminal: its new height.'),
});

export type Start = z.infer<typeof start>;
export type Action = z.infer<typeof action>;
