import { flowSize } from '../../model/flow';
import { findDesktopPrograms } from '../../os/flow-programs';
import type { Surface, SurfaceSite } from '../flow/surface';
import { Display } from './display';
import { filmDisplay } from './film';
import { Xdotool } from './xdotool';

/** A program that has drawn something is ready for input once it has slept this long. */
const READY_MS = 30;
/** Some programs never sleep. */
const LONGEST_REST_MS = 1000;

export async function openDesktop(site: SurfaceSite): Promise<Surface> {
  const { run, log, waiter } = site;
  const programs = findDesktopPrograms();
  if ('lack' in programs) throw new Error(programs.lack);
  const display = await Display.start(programs.xvfb, flowSize(run.fixture.metadata), waiter, run.context);
  const xdotool = new Xdotool(programs.xdotool, display.variables, site);
  const rest = async () => {
    const deadline = performance.now() + LONGEST_REST_MS;
    await waiter.holds(READY_MS, () => performance.now() > deadline);
  };
  const picture = () => {
    const { png } = display.read();
    log.addFrame(png);
    return Promise.resolve(png);
  };
  return {
    variables: display.variables,
    awaited: 'open a window',
    isReached: () => Promise.resolve(!display.read().isBlank),
    async show() {
      await waiter.holds(READY_MS, () => false);
    },
    async perform(action, patienceMs) {
      if (action.do === 'wait') return (await xdotool.wait(action, patienceMs)) ?? { kind: 'done' };
      const aim = await xdotool.aim(action, patienceMs);
      if ('kind' in aim) return aim;
      if (aim.start) await rest();
      if (action.do === 'hover') return { kind: 'done' };
      const aimed = { png: await picture() };
      await xdotool.give(action, aim);
      await rest();
      return { kind: 'done', aimed };
    },
    look: async () => ({ png: await picture() }),
    picture,
    isBusy: () => false,
    uncaught: [],
    film: () => filmDisplay(display.variables, site),
    leave: () => Promise.resolve(),
    close: () => display.close(),
  };
}
