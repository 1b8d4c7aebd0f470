import assert from 'node:assert/strict';
import type { Problem, Source } from '../../src/base/source';
import { judge } from '../../src/compare/judge';
import { judgedResult } from '../../src/compare/result';
import type { Rules } from '../../src/compare/rules';
import { blessFixture } from '../../src/engine/bless/edit';
import { formatFor, readFixture } from '../../src/formats/formats';
import type { Fixture } from '../../src/model/fixture';
import { runWith, type Actual } from '../../src/model/run';
import { findWildcards } from '../../src/record/wildcards';

export const RULES: Rules = { masks: [], divergeOn: [], expect: {}, instants: false };

/** What a step prints, with its status if that is not 0. */
export type Outcome = string | [printed: string, code: number];

export interface Case {
  text: string;
  /** The files beside it. */
  files?: Record<string, string>;
  variables?: Record<string, string>;
  rules?: Partial<Rules>;
  /** One for each step. */
  run?: Outcome[];
  /** Without `blessed`, `refused` or `error`, the default is a pass. */
  verdict?: 'changed' | 'diverged';
  /** The file after a bless. */
  blessed?: string;
  refused?: RegExp;
  /** A second replay, and the file with wildcards for what differs. */
  varies?: [run: Outcome[], widened: string];
  /** These two are matched against "LINE: MESSAGE". */
  error?: RegExp;
  warning?: RegExp;
  scripts?: string[];
}

export function sourceWith(name: string, { text, files = {}, variables = {} }: Case): Source {
  const companions = Object.entries(files).map(([file, content]) => ({
    path: `/project/${file}`,
    text: content,
  }));
  return {
    path: `/project/${name}`,
    text,
    bom: false,
    companions: { files: companions, folders: [], variables },
  };
}

export function fixtureWith(name: string, text: string): Fixture {
  const parsed = readFixture({ path: `/project/${name}`, text, bom: false });
  return parsed.ok ? parsed.value : assert.fail(parsed.problems[0].message);
}

export function runOf(outcomes: readonly Outcome[]): Actual[] {
  return outcomes.map((outcome) => {
    const [stdout, code] = typeof outcome === 'string' ? [outcome, 0] : outcome;
    return { ...runWith({ stdout }), exit: { code } };
  });
}

/** Declares a test for each case, which is a file of this name. */
export function check(name: string, cases: Record<string, Case>): void {
  for (const [title, each] of Object.entries(cases)) it(title, () => checkOne(name, each));
}

function said({ range, message }: Pick<Problem, 'range' | 'message'>): string {
  return `${range.start.line + 1}: ${message}`;
}

function checkOne(name: string, each: Case): void {
  const { error, warning, scripts, blessed, refused, varies } = each;
  const parsed = readFixture(sourceWith(name, each));
  if (!parsed.ok) {
    assert.match(said(parsed.problems[0]), error ?? /^no error$/);
    return;
  }
  const fixture = parsed.value;
  const warnings = formatFor(fixture.source).warningsOf(fixture, () => undefined);
  assert.match(warnings.map(said).join('\n'), warning ?? /^$/);
  if (scripts)
    assert.deepEqual(
      fixture.steps.map(({ script }) => script),
      scripts,
    );
  if (!each.run) {
    assert.equal(error, undefined, 'it was read with no error');
    return;
  }

  const [actual, rules] = [runOf(each.run), { ...RULES, ...each.rules }];
  assert.equal(fixture.steps.length, actual.length);
  const { verdict, reason, place } = judgedResult(fixture, judge(fixture, actual, rules));
  assert.equal(
    verdict,
    error ? 'errored' : (each.verdict ?? ((blessed ?? refused ?? varies) ? 'changed' : 'passed')),
    reason,
  );
  if (error) assert.match(place ? said({ ...place, message: reason }) : reason, error);
  if (varies)
    assert.equal(
      findWildcards(fixture, { actual, second: runOf(varies[0]), rules })?.edited.source.text,
      varies[1],
    );
  if (!(blessed ?? refused)) return;
  const blessing = blessFixture(fixture, actual, rules);
  if (refused) assert.match(blessing.kind === 'refused' ? blessing.reason : '', refused);
  else assert.equal(blessing.kind === 'edited' ? blessing.source.text : JSON.stringify(blessing), blessed);
}
