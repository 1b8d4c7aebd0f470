import type { Result } from '../compare/result';
import type { Project, Setting } from '../project/project';
import type { GoHarness } from '../project/go-detect';
import type { Source } from '../session/source';

/** A worker holds one job at a time. */
export type Job =
  | { kind: 'build'; project: Project }
  | { kind: 'build-go'; harness: GoHarness; timeoutMs: number }
  | { kind: 'replay'; setting: Setting; sources: Source[]; goBinary?: string };

export type ToWorker = { type: 'start'; job: Job } | { type: 'cancel' };

/** How a job ended. A replay job's results have come before. */
export type JobEnd =
  { ok: true; goBinary?: { file: string; fingerprint: string } } | { ok: false; why: string };

export type FromWorker =
  | { type: 'output'; text: string }
  | { type: 'result'; result: Result }
  | { type: 'group'; pid: number; running: boolean }
  | { type: 'end'; end: JobEnd };
