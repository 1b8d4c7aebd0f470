import type { JSONPath } from 'jsonc-parser';
import type { Place, Source } from '../base/source';
import { parseJson, placeOfKey } from '../json/document';
import type { Config } from './config';
import type { GoHarness } from './go-detect';

export interface Project {
  root: string;
  config: Config;
  /** Absent where no config governs, and the defaults apply. */
  configSource: Source | undefined;
  /** Secrets that a person gave for one recording, by name. They outrank the environment's. */
  givenSecrets?: ReadonlyMap<string, string>;
}

export type Runner =
  { kind: 'process' } | { kind: 'command'; command: string[] } | { kind: 'go'; harness: GoHarness };

/** Everything outside a fixture that decides how it is replayed. Fixtures with one setting share one object. */
export interface Setting {
  project: Project;
  runner: Runner;
}

export function placeInConfig(project: Project, path: JSONPath): Place | undefined {
  const json = project.configSource && parseJson(project.configSource);
  return json?.ok ? placeOfKey(json.value, path) : undefined;
}

/** Equal for two settings exactly when a result from one holds under the other. */
export function settingKey({ project, runner }: Setting): string {
  return JSON.stringify([project.root, project.config, runner]);
}
