import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';

const outcomeSchema = v.variant('state', [
  v.object({ state: v.literal('passed'), title: v.string(), milliseconds: v.number() }),
  v.object({ state: v.literal('skipped'), title: v.string() }),
  v.object({ state: v.literal('failed'), title: v.string(), stack: v.string() }),
]);

const resultSchema = v.object({
  finished: v.boolean(),
  lastStarted: v.optional(v.string()),
  outcomes: v.array(outcomeSchema),
});

export type Outcome = v.InferOutput<typeof outcomeSchema>;
export type SuiteResult = v.InferOutput<typeof resultSchema>;

export function writeResult(file: string, result: SuiteResult): void {
  // The host may be killed halfway through a write.
  writeFileSync(`${file}.new`, JSON.stringify(result));
  renameSync(`${file}.new`, file);
}

export function readResult(file: string): SuiteResult | undefined {
  return existsSync(file) ? v.parse(resultSchema, JSON.parse(readFileSync(file, 'utf8'))) : undefined;
}
