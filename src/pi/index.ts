// What `import … from 'retake/pi'` gives. Each export is a promise to users, so keep them few.
export { startPi } from './start';
export type { Pi, PiEvent, PiOptions } from './types';
