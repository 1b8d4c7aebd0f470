import { chooseDriver } from '../../src/drivers/drivers';
import type { Config } from '../../src/project/config';
import type { Setting } from '../../src/project/project';

export function settingOf(config: Config): Setting {
  const project = { root: '/project', config, configSource: undefined };
  const driver = chooseDriver(project, '/project/a.session.json');
  if (!driver.ok) throw new Error(driver.problems[0].message);
  return { project, driver: driver.value };
}
