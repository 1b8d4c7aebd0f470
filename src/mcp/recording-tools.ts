import path from 'node:path';
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod';
import { replay } from '../api/index';
import type { Recording } from './recording';
import type { Recordings } from './recordings';
import { describeResult } from './report-text';
import * as schemas from './schemas';
import { startRecording } from './start';
import { addTool, messageOf, type Answer } from './tool';

const { recording, screenshot } = schemas;

const ACT = `Do actions in a recording, in order, and get what is then in sight. It stops at the first that fails, which is not recorded, and the recording stays open.
pipes, terminal: type {value} (end a line with "\\n"), press {key}, wait {text}, close_stdin, signal {signal}, resize {cols, rows}.
browser: a target is {role, name}, {label}, {test_id} or {selector}. With a target: click, double_click, right_click, hover, check, uncheck, fill {value}, select {value}, upload {files}, drag {to}. With or without one: type {value}, press {key}, scroll {dx, dy}. Also navigate {url}, back, reload, dialog {answer}, and wait {a target, or url}. On a phone: tap, long_press, swipe {dx, dy}, pinch {scale}. What goes into a password field is never stored.
desktop: with {x, y} from the picture: click, double_click, right_click, hover, drag {to}, scroll {dx, dy}. Also type {value}, press {key}, wait {window}. What you type there is stored, so type a password only as "\${secret.NAME}".
Example: [{"do": "fill", "role": "textbox", "name": "Title", "value": "milk"}, {"do": "click", "role": "button", "name": "Add"}]`;

export function addRecordingTools(server: McpServer, recordings: Recordings): void {
  addTool(
    server,
    'start_recording',
    {
      title: 'Start a recording',
      description:
        "Start a program to record it, and get the recording's number and what is in sight: output, a screen, a page's accessibility tree, or a picture of a desktop. The program really runs. Go on with act, and end with save_recording or discard_recording.",
      inputSchema: schemas.start,
      annotations: { destructiveHint: true, openWorldHint: true },
    },
    async (input, signal) => {
      const number = await recordings.add(() => startRecording(input, signal));
      try {
        const shown = await recordings.use(number, signal, (each) => each.show(input));
        return { parts: [`Recording ${number} has started.`, ...shown] };
      } catch (error) {
        await recordings.end(number, 'has failed');
        throw error;
      }
    },
  );

  addTool(
    server,
    'act',
    {
      title: 'Act in a recording',
      description: ACT,
      inputSchema: z.strictObject({
        recording,
        actions: z.array(schemas.action).min(1).describe('Each has "do", and what that takes.'),
        screenshot,
      }),
      annotations: { destructiveHint: true, openWorldHint: true },
    },
    (input, signal) => recordings.use(input.recording, signal, (each) => act(each, input)),
  );

  addTool(
    server,
    'look',
    {
      title: 'Look at a recording',
      description: 'Get what is in sight in a recording now, without acting.',
      inputSchema: z.strictObject({ recording, screenshot }),
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    (input, signal) =>
      recordings.use(input.recording, signal, async (each) => ({
        parts: await each.show({ ...input, again: true }),
      })),
  );

  addTool(
    server,
    'save_recording',
    {
      title: 'Stop and save a recording',
      description:
        'Stop a recording, write it as a new fixture, and replay that to see whether it passes. It never replaces a file, and refuses a recording that shows nothing. A program on pipes gets the end of its input. One on a terminal must have quit, so press its quit key first.',
      inputSchema: z.strictObject({
        recording,
        file: z.string().min(1).describe('A new path in the project, such as "flows/sign-in.session.json".'),
      }),
      annotations: { destructiveHint: false, openWorldHint: false },
    },
    async ({ recording: number, file }, signal) => {
      const warnings: string[] = [];
      const onWarning = (warning: string) => warnings.push(`Warning: ${warning}`);
      // The library would start from the recording's own folder.
      const target = path.isAbsolute(file) ? file : path.join(process.cwd(), file);
      const saved = await recordings.use(number, signal, (each) =>
        each.save(target, { allowEmpty: false, onWarning }),
      );
      await recordings.end(number, 'has been saved');
      const { parts, isError } = await verify(saved, signal);
      return { parts: [`Saved ${path.relative('.', saved)}`, ...warnings, ...parts], isError };
    },
  );

  addTool(
    server,
    'discard_recording',
    {
      title: 'Discard a recording',
      description: 'End the program of a recording, and save nothing.',
      inputSchema: z.strictObject({ recording }),
      annotations: { destructiveHint: false, openWorldHint: false },
    },
    async ({ recording: number }) => {
      await recordings.discard(number);
      return { parts: [`Recording ${number} has been discarded.`] };
    },
  );
}

async function act(
  each: Recording,
  { actions, screenshot }: { actions: schemas.Action[]; screenshot?: boolean },
): Promise<Answer> {
  for (const [index, action] of actions.entries()) {
    try {
      await each.act(action);
    } catch (error) {
      const place = actions.length > 1 && `It stopped at action ${index + 1} of ${actions.length}.`;
      const shown = await each
        .show({ screenshot })
        .catch(() => ['Discard the recording, and start another.']);
      return { parts: [place, messageOf(error), ...shown], isError: true };
    }
  }
  return { parts: await each.show({ screenshot }) };
}

/** A fixture that fails its first replay proves nothing, and the agent has to hear so. */
async function verify(file: string, signal: AbortSignal): Promise<Answer> {
  const [result] = (await replay([file], { signal })).results;
  if (!result || result.verdict === 'passed') return { parts: ['Its first replay passed.'] };
  return {
    parts: [
      'It is saved, but its first replay did not pass:',
      describeResult(result, true),
      'If text varies, add a mask for it to "masks" in its metadata, and call replay. Otherwise delete the file, and record it anew.',
    ],
    isError: true,
  };
}
