import path from 'node:path';
import { excerpt } from '../../base/display';
import { remember } from '../../base/remember';
import { warningAt, type Problem } from '../../base/source';
import { placeOfCommand, type Fixture } from '../../model/fixture';
import { isGoProgram } from '../../os/executable';
import type { Command } from '../../os/launch';
import { GO_READS_CERTIFICATE_FILE } from '../../os/platform';
import type { Project } from '../../project/project';
import { usesProxy } from '../../project/proxy-config';

const isGoByFile = new Map<string, boolean>();

/** A program behind the proxy that asks the system whom to trust, and so will refuse the run's certificates. */
export function findSystemTrust(
  fixture: Fixture,
  { config }: Project,
  resolve: (args: readonly string[]) => Command | string,
): Problem | undefined {
  if (GO_READS_CERTIFICATE_FILE || !usesProxy(fixture, config)) return undefined;
  for (const step of fixture.steps) {
    const command = resolve(step.args);
    if (typeof command === 'string') continue;
    if (!remember(isGoByFile, command.executable, () => isGoProgram(command.executable))) continue;
    const message = `"${excerpt(path.basename(command.executable))}" is a Go program, and Go ignores SSL_CERT_FILE on macOS and Windows, so its HTTPS calls fail behind the proxy. Have it load that file, give it a peer's URL, or set "platforms": ["linux"].`;
    return warningAt(placeOfCommand(fixture, step), message);
  }
  return undefined;
}
