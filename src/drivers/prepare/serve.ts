import path from 'node:path';
import { eventsIn, firstStep, type Fixture } from '../../model/fixture';
import type { TrafficFault } from '../../model/run';
import { formatOf } from '../../model/schema';
import type { Serving } from '../../model/serving';
import { trafficOf } from '../../model/traffic';
import { withAdditions, type Additions } from '../../os/additions';
import { withScratchFolder } from '../../os/scratch';
import { CLOCK_PLACEHOLDER, instantOf } from '../../project/clock';
import { standsForProgram } from '../../project/peer-config';
import {
  placeholdersFor,
  placeholdersIn,
  secretsOf,
  secretsUsedBy,
  type Placeholders,
} from '../../project/placeholders';
import type { Project, Setting } from '../../project/project';
import { rulesFor } from '../../project/rules';
import type { RunContext, Stopped } from '../replay';
import { withNetwork } from './network';

const PARTS = ['url', 'address', 'port', 'cert'];

/**
 * Answers calls from the fixture, for a program that someone else starts in the folder `work`. `use` settles when that
 * program is done. Its signal aborts if the peers cannot go on.
 */
export function servePeers(
  whole: Fixture,
  setting: Setting,
  work: string,
  outer: RunContext,
  use: (serving: Serving, signal: AbortSignal) => Promise<void>,
): Promise<{ kind: 'served'; fault: TrafficFault | undefined } | Stopped> {
  // Nothing tells when a step ends. And the program is outside any network that Retake could isolate.
  const fixture: Fixture = { ...whole, steps: [{ ...firstStep(whole), events: eventsIn(whole) }] };
  const project = { ...setting.project, config: { ...setting.project.config, network: undefined } };
  // A test compares the links in a body with what it expects, so they stay as they are.
  const context = { ...outer, foreignLinks: { asRecorded: true } };
  return withScratchFolder(outer, (folder) => {
    const placeholders = placeholdersToServe(fixture, project, work, folder);
    const site = { project, placeholders, folder, masks: rulesFor(fixture, setting).masks };
    return withNetwork(
      fixture,
      { kind: 'replay', patient: true },
      site,
      context,
      async ({ traffic }, { signal }) => {
        traffic?.gaveInput(Number.MAX_SAFE_INTEGER);
        if (!signal.aborted)
          await use(describeServing(whole, project, placeholders, traffic?.additions ?? []), signal);
        await traffic?.drain();
        return { kind: 'served', fault: traffic?.fault ?? traffic?.conclusion()() } as const;
      },
    );
  });
}

/** Unlike a scratch folder, `work` may be the root, or a path as plain as "/app". So it counts only where it has to. */
function placeholdersToServe(fixture: Fixture, project: Project, work: string, unused: string): Placeholders {
  const named = placeholdersIn(trafficOf(fixture).map(({ data }) => data));
  const names = (folder: string) => named.some((name) => name.startsWith(folder));
  const needsWork = names('retake.work') || Object.values(project.config.peers ?? {}).some(standsForProgram);
  const secrets = { values: secretsOf(project), live: false };
  const placeholders = placeholdersFor(
    project,
    needsWork ? work : unused,
    secrets,
    formatOf(fixture.metadata),
  );
  // The config may still need the root, and spelt like this it is not taken for a path in a request.
  if (!names('retake.root')) placeholders.folders.add('retake.root', `${project.root}${path.sep}.`);
  const instant = instantOf(fixture, project);
  if (instant) placeholders.addConstant(CLOCK_PLACEHOLDER, instant);
  return placeholders;
}

function describeServing(
  fixture: Fixture,
  project: Project,
  placeholders: Placeholders,
  additions: readonly Additions[],
): Serving {
  const valueOf = (name: string) => (placeholders.has(name) ? placeholders.expand(`\${${name}}`) : undefined);
  const { peers = {}, env, overrideEnv } = project.config;
  const servers = Object.keys(peers).flatMap((name) => {
    const values = PARTS.flatMap((part) => {
      const value = valueOf(`peer.${name}.${part}`);
      return value === undefined ? [] : [[part, value] as const];
    });
    return values.length > 0 ? [[name, Object.fromEntries(values)] as const] : [];
  });

  const secrets = secretsUsedBy(fixture, project).map((name) => [name, `\${secret.${name}}`] as const);
  const chosen = Object.entries({
    ...Object.fromEntries(secrets),
    ...env,
    ...firstStep(fixture).env,
    ...overrideEnv,
  })
    .filter(([, value]) =>
      placeholdersIn(value).some((name) => /^(?:peer\.|secret\.|retake\.proxy)/.test(name)),
    )
    .map(([name, value]) => [name, placeholders.expand(value)] as const);
  const own = Object.fromEntries(chosen);
  const variables = Object.entries(withAdditions({ ...process.env, ...own }, additions))
    .filter(([name, value]) => Object.hasOwn(own, name) || value !== process.env[name])
    .map(([name, value]) => [name, value ?? null] as const)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    peers: Object.fromEntries(servers),
    proxy: valueOf('retake.proxy'),
    env: Object.fromEntries(variables),
  };
}
