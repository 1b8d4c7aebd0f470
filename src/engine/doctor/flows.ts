import type { Place } from '../../base/source';
import { placeInMetadata, type Fixture } from '../../model/fixture';
import type { ProcessContext } from '../../os/context';
import { probeFfmpeg } from '../../os/ffmpeg';
import { findBrowser, findDesktopPrograms } from '../../os/flow-programs';
import { isRequiredFlow, type FlowKind } from '../../project/require-config';
import type { Examination } from './examination';
import { configPlace } from './findings';

/** Looks for what the project's flows need, and those that it requires. It starts no browser and no display. */
export async function checkFlows(
  fixtures: readonly Fixture[],
  { project, findings }: Examination,
  context: ProcessContext,
): Promise<void> {
  const firstNeedOf = (kind: FlowKind): Place | undefined => {
    const fixture = fixtures.find(({ metadata }) => metadata[kind]);
    if (fixture) return placeInMetadata(fixture, [kind], 'name');
    const index = (project.config.require ?? []).findIndex(
      (entry) => isRequiredFlow(entry) && entry.kind === kind,
    );
    return index < 0 ? undefined : configPlace(project, 'require', index);
  };
  const [browser, desktop] = [firstNeedOf('browser'), firstNeedOf('desktop')];
  if (browser) {
    const found = findBrowser();
    if ('lack' in found) findings.error(browser, found.lack);
    else findings.fact('browser', found.executable);
  }
  if (desktop) {
    const found = findDesktopPrograms();
    if ('lack' in found) findings.error(desktop, found.lack);
    else findings.fact('desktop', `${found.xvfb} and ${found.xdotool}`);
  }
  const place = browser ?? desktop;
  if (!place) return;
  const ffmpeg = await probeFfmpeg(context);
  if ('lack' in ffmpeg) findings.warning(place, `flows get key frames but no video: ${ffmpeg.lack}`);
  else findings.fact('video of flows', ffmpeg.executable);
}
