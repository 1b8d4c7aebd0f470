// What `import … from 'retake'` gives. Each export is a promise to users, so keep them few.
// Importing must stay quick: a file named here loads the engine only inside a function, with `await import()`.
export { fault, hold, text, thinking, toolCall } from './answers';
export type { Answer, Reply, Request } from '../engine/replies/reply';
export { bless, check, replay, testFixtures } from './fixtures/index';
export type { BlessOptions, ReplayOptions } from './fixtures/types';
export type { FixtureResult, Report } from '../engine/report/document';
export type { Flow, FlowAction, FlowOptions, FlowView } from './flow/types';
export { launch, launchFlow } from './launch';
export type { LaunchOptions, Session } from './session/types';
