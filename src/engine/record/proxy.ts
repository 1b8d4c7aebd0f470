import { findHarnessRefusal } from '../../drivers/check';
import { withSettings } from '../../formats/formats';
import type { Fixture } from '../../model/fixture';
import type { Setting } from '../../project/project';
import { usesProxy } from '../../project/proxy-config';

/** The new run may make no call, and then only its metadata can say that a replay must be behind the proxy. */
export function withProxyOfRenewal(
  fixture: Fixture,
  asked: boolean | undefined,
  setting: Setting,
): Fixture | string {
  const { project, driver } = setting;
  if (!driver.can.runsProgram) return findHarnessRefusal({ proxy: asked }, setting)?.message ?? fixture;
  const isSaid = fixture.metadata.browser ?? fixture.metadata.proxy ?? Boolean(project.config.proxy);
  const needsKey = asked ? !fixture.metadata.proxy : !isSaid && usesProxy(fixture, project.config);
  return needsKey ? withSettings(fixture, { proxy: true }) : fixture;
}
