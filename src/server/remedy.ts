import type { Parsed, Source } from '../base/source';
import type { Result } from '../compare/result';
import { readFixture } from '../formats/formats';
import { isFlow } from '../model/flow';
import type { Remedy } from './protocol';

export const WHY_LOCKED =
  'This fixture is a specification ("locked": true), so it is neither blessed nor recorded again. Fix the program, or edit the fixture by hand.';

/** Lenses, quick fixes, message buttons and the Changes view all offer this first. */
export function remedyOf(result: Result | undefined): Remedy | undefined {
  if (result?.verdict !== 'changed' && result?.verdict !== 'diverged') return undefined;
  if (result.locked) return 'locked';
  if (result.verdict === 'changed') return 'bless';
  return result.amendsTo ? 'amend' : 'recordAgain';
}

/** What rules out some of the usual lenses. */
export function traitsOf(source: Parsed<Source>): { locked: boolean; isFlow: boolean } {
  // Few fixtures are either, and a large one takes long to parse.
  const mayBe = source.ok && /"(?:locked|browser|desktop)"/.test(source.value.text);
  const fixture = mayBe ? readFixture(source.value) : undefined;
  return fixture?.ok
    ? { locked: fixture.value.metadata.locked === true, isFlow: isFlow(fixture.value) }
    : { locked: false, isFlow: false };
}
