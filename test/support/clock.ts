import { TestProject } from './project';

/** 2020-02-29T12:00:00Z. */
export const LEAP_DAY = 1_582_977_600;

export const frozen = (clock_start_unix = LEAP_DAY) => ({ format: 2, clock: 'frozen', clock_start_unix });
export const running = (clock_start_unix = LEAP_DAY) => ({ ...frozen(clock_start_unix), clock: 'running' });

export const today = () => new Date().toISOString().slice(0, 10);

/** The environment in which Retake itself takes it to be that instant. A JSON or Markdown fixture's program does not get it. */
export function retakeAt(unix: number): NodeJS.ProcessEnv {
  const script = `const real = Date.now, shift = ${unix * 1000} - real(); Date.now = () => real() + shift;`;
  return { NODE_OPTIONS: `--require ${TestProject.create({ 'shift.cjs': script }).path('shift.cjs')}` };
}
