import * as v from 'valibot';
import * as is from '../base/checks';
import type { Parsed, Source } from '../base/source';
import { parseJson } from '../json/document';
import { validate, valueAt } from '../json/validate';
import { clockMode } from '../model/clock';
import { platforms } from '../model/platforms';
import { environment, files, masks, setup } from '../model/schema';
import { peers } from './peer-config';
import { hosts, proxy } from './proxy-config';
import { requirement } from './require-config';

export const CONFIG_NAME = 'retake.jsonc';
export const DEFAULT_FIXTURES = ['**/*.session.json', '**/testdata/sessions/**/*.json'];
export const DEFAULT_TIMEOUT_MS = 30_000;
/** cram has none. */
export const TRANSCRIPT_TIMEOUT_MS = 600_000;
export const DEFAULT_STALL_MS = 10_000;

const goHarness = is.closed({
  package: v.optional(is.name),
  test: v.optional(
    v.pipe(
      is.name,
      v.regex(/^Test[\p{L}\p{N}_]*$/u, 'must name a Go test function, such as "TestSessions".'),
    ),
  ),
  updateEnv: v.optional(is.name),
  recordEnv: v.optional(is.name),
  tags: v.optional(
    v.union([v.string(), v.array(v.string())], 'must list build tags, such as ["integration"].'),
  ),
});

const harnessObject = v.pipe(
  is.closed({ command: v.optional(is.command), go: v.optional(goHarness) }),
  v.check(
    (harness) => 'command' in harness !== 'go' in harness,
    'must have either "command" or "go". Choose one.',
  ),
);

const harnessOff = v.literal(false, 'must be false, {"command": […]} or {"go": {…}}.');

export const configSchema = is.closed({
  $schema: v.optional(is.text),
  fixtures: v.optional(is.list(is.name)),
  watch: v.optional(is.list(is.name)),
  require: v.optional(is.list(requirement)),
  platforms,
  build: v.optional(
    v.lazy((value) => (Array.isArray(value) && Array.isArray(value[0]) ? setup : is.command)),
  ),
  programs: v.optional(is.map(is.name, is.command)),
  debug: v.optional(is.map(is.name, is.name)),
  path: v.optional(is.list(is.name)),
  cwd: v.optional(is.name),
  env: v.optional(environment),
  overrideEnv: v.optional(environment),
  passEnv: v.optional(is.list(is.variableName)),
  files: v.optional(files),
  setup: v.optional(setup),
  timeoutMs: v.optional(is.milliseconds),
  stallMs: v.optional(is.milliseconds),
  clock: clockMode,
  masks: v.optional(masks),
  divergeOn: v.optional(is.list(is.pattern)),
  secrets: v.optional(is.list(is.variableName)),
  allowCredentials: v.optional(is.list(is.pattern)),
  plainPrompts: v.optional(is.list(is.pattern)),
  peers: v.optional(peers),
  proxy: v.optional(proxy),
  hosts: v.optional(hosts),
  keepHeaders: v.optional(is.list(is.name)),
  network: v.optional(is.oneOf(['open', 'isolated'])),
  rewriteArgs: v.optional(is.list(is.closed({ pattern: is.pattern, to: is.argument }))),
  // A union would report one vague fault for the whole value, in place of the exact one inside it.
  harness: v.optional(v.lazy((value) => (is.isRecord(value) ? harnessObject : harnessOff))),
});

export type Config = v.InferOutput<typeof configSchema>;
export type GoConfig = v.InferOutput<typeof goHarness>;

/** `build` is one command, or a list of them. */
export function buildCommandsOf({ build = [] }: Config): string[][] {
  const words = build.filter((each) => typeof each === 'string');
  return words.length > 0 ? [words] : build.filter((each) => typeof each !== 'string');
}

export function parseConfig(source: Source): Parsed<Config> {
  const json = parseJson(source);
  return json.ok ? validate(json.value, [], configSchema, valueAt(json.value, [])) : json;
}
