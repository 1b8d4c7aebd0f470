import * as v from 'valibot';
import * as is from '../../base/checks';
import { actionEntries, findActionFault, type Action, type Face } from '../../model/action-schema';
import { browser, desktop } from '../../model/flow-schema';
import { CONFIG_NAME } from '../../project/config';
import { checked, recordingEntries, withWholeFiles } from '../session/options';
import type { FlowAction, FlowOptions } from './types';

const EXAMPLE =
  '{ args: ["node", "server.js", "${retake.port}"], browser: { url: "http://127.0.0.1:${retake.port}/" } }';

const flowOptions = is.closed({
  ...recordingEntries,
  browser: v.optional(browser),
  desktop: v.optional(desktop),
});

// Whether an action redraws is for the recording to find out.
const action = is.closed(v.omit(v.object(actionEntries), ['redraws']).entries);

/** With each short form spelt out. */
export function readFlowOptions(given: FlowOptions) {
  if (!is.isRecord(given)) throw new Error(`launchFlow: give it an object, such as ${EXAMPLE}.`);
  const { desktop } = given as FlowOptions;
  const options = checked('launchFlow', flowOptions, {
    ...withWholeFiles(given),
    desktop: desktop === true ? {} : desktop,
  });
  if ((options.browser === undefined) === (options.desktop === undefined))
    throw new Error(`launchFlow: give it either "browser" or "desktop", as in ${EXAMPLE}.`);
  return options;
}

/** A copy, since the action may have to wait for its turn. */
export function readAction(given: FlowAction, face: Face, secrets: readonly string[]): Action {
  const valid: Action = checked('act', action, given);
  const fault = findActionFault(valid, face);
  if (fault !== undefined) throw new Error(`act: ${fault}`);
  const named = JSON.stringify(valid).match(/(?<=\$\{secret\.)\w+(?=\})/g) ?? [];
  const unset = named.find((name) => !secrets.includes(name));
  if (unset !== undefined)
    throw new Error(
      `act: the secret ${unset} has no value. List it under "secrets" in ${CONFIG_NAME}, set it in the environment, and start a new recording.`,
    );
  return structuredClone(valid);
}
