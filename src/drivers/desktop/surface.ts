import { flowSize } from '../../model/flow';
import { findDesktopPrograms } from '../../os/flow-programs';
import type { Surface, SurfaceSite } from '../flow/surface';
import { Display } from './display';
import { filmDisplay } from './film';
import { Xdotool } from './xdotool';

/** A program that has drawn something is ready for input once it has slept this long. */
const READY_MS = 30;

export async function openDesktop(site: SurfaceSite): Promise<Surface> {
  const { run, log, waiter } = site;
  const programs = findDesktopPrograms();
  if ('lack' in programs) throw new Error(programs.lack);
  const display = await Display.start(programs.xvfb, flowSize(run.fixture.metadata), waiter, run.context);
  const xdotool = new Xdotool(programs.xdotool, display.variables, site);
  const picture = () => {
    const { png } = display.read();
    log.addFrame(png);
    return Promise.resolve(png);
  };
  return {
    variables: display.variables,
    awaited: 'open a window',
    isReached: () => Promise.resolve(!display.read().isBlank),
    show: async () => void (await waiter.until(READY_MS, () => undefined)),
    perform: (action, patienceMs) => xdotool.perform(action, patienceMs),
    look: async () => ({ png: await picture() }),
    picture,
    isBusy: () => false,
    uncaught: [],
    film: () => filmDisplay(display.variables, site),
    leave: () => Promise.resolve(),
    close: () => display.close(),
  };
}
