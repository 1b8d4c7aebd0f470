import { existsSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { LaunchOptions } from '../api/index';
import type { PiOptions } from './types';

/** It is behind the proxy, so that neither a session nor its fixture needs a config. No server has this name. */
export const MODEL_ORIGIN = 'http://model.test';

const AGENT_FOLDER = '.home/.pi/agent';
const BRIDGE = '.home/retake-bridge.ts';
const OFFLINE = { PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' };
const BASE_PATHS = new Map([
  ['anthropic', ''],
  ['google', '/v1beta'],
]);
const DEFAULT_SETTINGS = {
  quietStartup: true,
  // Each fault is one failed turn, which Pi retries at once.
  retry: { baseDelayMs: 1, provider: { maxRetries: 0 } },
};

/** One mask for them all, since `retake check` warns of a mask that matches nothing. */
const VARYING = [
  /(?<="timestamp":)\d+/,
  /(?<="(?:extension_ui_request","id|sessionId|prompt_cache_key)":")[\da-f-]{36}/,
  /(?<="sessionFile":")[^"]+/,
  // Pi makes up the id of a Gemini tool call from the time.
  /(?<=\w_)\d{13}(?=_\d+")/,
  /(?<=Current date: )\d{4}-\d\d-\d\d/,
  /(?<=- (?:Main documentation|Additional docs|Examples): ).*/,
  /(?<=^ (?:Took|Elapsed) )[\d.]+s$/,
];
/** These events hold as much of a stream as has come, and the events that end the stream hold all of it. */
const PROGRESS =
  /^(?:\{"type":"tool_execution_update".*\t)?\{(?:"type":"message_(?:update"|start","message":\{"role":"assistant").*)?/;

/** Without the replies. */
export function launchOptionsFor(options: PiOptions): LaunchOptions {
  const { extensions = [], model = 'anthropic/claude-sonnet-4-5', settings, ...others } = options;
  const { command = ['pi'], args = [], env, files, masks = [], ...rest } = others;
  for (const [name, list] of Object.entries({ extensions, command, args, masks }))
    if (!Array.isArray(list))
      throw new Error(`startPi: "${name}" must be a list. Put it in square brackets.`);
  const [, provider, id] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  if (provider === undefined || id === undefined)
    throw new Error('startPi: "model" must be a provider and an id, such as "openai/gpt-5".');
  const baseUrl = MODEL_ORIGIN + (BASE_PATHS.get(provider) ?? '/v1');
  const mode = rest.terminal ? [] : ['--mode', 'rpc'];
  return {
    ...rest,
    args: [...command, ...mode, '--provider', provider, '--model', id, '--extension', BRIDGE, ...args],
    env: { ...OFFLINE, ...env },
    proxy: true,
    masks: [
      { name: 'pi', pattern: VARYING.map(({ source }) => source).join('|') },
      ...(rest.terminal ? [] : [{ name: 'pi-progress', pattern: PROGRESS.source }]),
      ...masks,
    ],
    files: {
      [`${AGENT_FOLDER}/models.json`]: JSON.stringify({
        providers: { [provider]: { baseUrl, apiKey: 'made-up' } },
      }),
      // A recording would copy an extension that an argument names, and a replay must run the current code.
      [`${AGENT_FOLDER}/settings.json`]: JSON.stringify({
        ...DEFAULT_SETTINGS,
        ...settings,
        extensions: extensions.map((each) => findExtension(each, rest.cwd)),
      }),
      [BRIDGE]: readFileSync(path.join(__dirname, 'lib', 'pi-bridge.js'), 'utf8'),
      ...files,
    },
  };
}

function findExtension(given: string | URL, cwd = '.'): string {
  const file = String(given).startsWith('file:') ? fileURLToPath(given) : path.resolve(cwd, String(given));
  if (!existsSync(file))
    throw new Error(`startPi: there is no extension at ${file}. Give its path from ${path.resolve(cwd)}.`);
  return realpathSync(file);
}
