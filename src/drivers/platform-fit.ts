import { warningAt, type Problem } from '../base/source';
import { typedText } from '../model/channels';
import { eventsOf, placeInMetadata, type Fixture } from '../model/fixture';
import { PLATFORM_NAMES } from '../model/platforms';
import { formatOf } from '../model/schema';
import { canMakeLinks } from '../os/links';
import { HAS_SIGNALS, PLATFORM_NAME, RUNS_SHELL_SCRIPTS } from '../os/platform';
import type { Setting } from '../project/project';
import { additionsOf } from '../project/rules';

/** Why a fixture is not for this platform, if it is not. To run it would show a difference that is none of the program's. */
export function findPlatformMisfit(fixture: Fixture, setting: Setting, scratch: string): string | undefined {
  const { config } = setting.project;
  const named = additionsOf(fixture, setting).platforms ?? config.platforms;
  if (named && !named.some((name) => name === PLATFORM_NAME))
    return `it is only for ${named.map((name) => PLATFORM_NAMES[name]).join(' and ')}`;
  if (!setting.driver.can.runsProgram) return undefined;
  if (fixture.transcript && !RUNS_SHELL_SCRIPTS)
    return 'a transcript needs a POSIX shell, which Windows lacks. Run it under WSL';
  const ofSignals = HAS_SIGNALS ? undefined : findUseOfSignals(fixture);
  if (ofSignals) return `${ofSignals}, and Windows has no signals. Run it under WSL`;
  if (canMakeLinks(scratch)) return undefined;
  const files = [
    ...Object.values({ ...config.files, ...fixture.metadata.files }),
    ...eventsOf(fixture, 'file').map(({ data }) => data),
  ];
  return files.some(({ link }) => link !== undefined)
    ? 'it has a symbolic link, which this user may not make. Turn on Developer Mode in the settings of Windows'
    : undefined;
}

export function findIgnoredPlatforms(fixture: Fixture, { driver }: Setting): Problem[] {
  const isIgnored = formatOf(fixture.metadata) < 2 && fixture.metadataSpans.parts?.has('platforms');
  const message = '"platforms" has no effect in format 1. Put "format": 2 in "metadata", or remove it.';
  return isIgnored && driver.can.takesAdditions
    ? [warningAt(placeInMetadata(fixture, ['platforms'], 'name'), message)]
    : [];
}

function findUseOfSignals(fixture: Fixture): string | undefined {
  const [sent] = eventsOf(fixture, 'signal');
  if (sent) return `it sends the signal "${sent.data.signal}"`;
  const death = eventsOf(fixture, 'exit').find(({ data }) => data.signal !== undefined)?.data.signal;
  if (death) return `it ends by the signal "${death}"`;
  const typed = fixture.metadata.terminal ? eventsOf(fixture, 'stdin') : [];
  return typed.some(({ data }) => typedText(data, false).includes('\x03')) ? 'it presses Ctrl-C' : undefined;
}
