import type { Config } from '../../src/project/config';
import type { Runner, Setting } from '../../src/project/project';

export function settingOf(config: Config, runner: Runner = { kind: 'process' }): Setting {
  return { project: { root: '/project', config, configSource: undefined }, runner };
}
