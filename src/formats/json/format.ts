import { isDeepStrictEqual } from 'node:util';
import type { Source, Span } from '../../base/source';
import { printValue, type Value } from '../../base/values';
import { addToList } from '../../json/add-to-list';
import { nameOfProperty } from '../../json/document';
import { commentsIn } from '../../json/layout';
import { isPlainJson, valueOfNode } from '../../json/parse-value';
import type { Fixture } from '../../model/fixture';
import { entryOf } from '../../model/mask-schema';
import { withPictures } from '../../model/screenshots';
import type { Format } from '../format';
import { appendSteps, fillLastStep } from './append';
import { fixtureWarnings } from './contradictions';
import { gatherScreenshots, withBlessedPictures } from './flows';
import { withCopiesOf } from './input-files';
import { insertEvents } from './insert-events';
import { documentOf, eventNodes, treeOf } from './nodes';
import { printFixture } from './print';
import { parseFixture } from './read';
import { repeatEvent } from './repeat-event';
import { amendFixture } from './requests';
import { withRun, withSettings } from './run';
import { takeInHunks } from './text-edits';
import { ignoredKeyWarnings } from './unknown-keys';

/** Lightning Loop's session JSON, and Retake's additions to it. */
export const json: Format = {
  name: 'JSON',
  claims: () => true,
  gather: gatherScreenshots,
  read: parseFixture,
  warningsOf: (fixture, explain) => [...ignoredKeyWarnings(fixture, explain), ...fixtureWarnings(fixture)],
  withSteps: (source, draft) =>
    source.text === '' ? { ...source, text: printFixture(draft) } : appendSteps(source, draft),
  printRun: (fixture, { from, draft }) =>
    from === 0
      ? withPictures(
          { path: fixture.source.path, text: printFixture(draft), bom: false },
          draft.pictures ?? [],
        )
      : fillLastStep(fixture, draft),
  withText(fixture, hunks) {
    const text = takeInHunks(
      fixture,
      hunks.filter(({ pictures }) => !pictures),
    );
    return withBlessedPictures({ ...fixture.source, text }, fixture, hunks);
  },
  withSettings,
  findLoss,
  withCall: (fixture, { after, events }) => insertEvents(fixture, after, events),
  withRequests: amendFixture,
  withRun,
  offsetFinder,
  inline: {
    addMasks: (fixture, masks) => addToList(documentOf(fixture), ['metadata'], 'masks', masks.map(entryOf)),
    repeatEvent,
    withInputFiles: withCopiesOf,
    eventIndexAt: (fixture, at) =>
      eventNodes(fixture).findIndex(({ offset, length }) => offset <= at && at <= offset + length),
  },
};

function findLoss(before: Fixture, after: Fixture): string | undefined {
  if (aroundEvents(before) !== aroundEvents(after)) return 'would differ in more than its text';
  if (isPlainJson(before.source.text) && !isPlainJson(after.source.text))
    return 'would no longer be plain JSON';
  return isDeepStrictEqual(commentsIn(before.source.text), commentsIn(after.source.text))
    ? undefined
    : 'would lose a comment';
}

/** With unknown keys, and each number as it is spelt. */
function aroundEvents(fixture: Fixture): string {
  const tree = treeOf(fixture);
  const children = tree.children?.filter((property) => nameOfProperty(property) !== 'events');
  const top = valueOfNode(fixture.source.text, { ...tree, children }) as Map<string, Map<string, Value>>;
  top.get('metadata')?.delete('run_error');
  return printValue(top);
}

/** From an offset in a string's value to one in the source, past its escapes. Each call goes on from the last. */
function offsetFinder({ text: source }: Source): (string: Span, offset: number) => number {
  let [current, inValue, inSource]: [Span | undefined, number, number] = [undefined, 0, 0];
  return (string, offset) => {
    if (string !== current) [current, inValue, inSource] = [string, 0, string.offset + 1];
    for (; inValue < offset; inValue++) {
      if (source[inSource] === '\\') inSource += source[inSource + 1] === 'u' ? 6 : 2;
      else inSource++;
    }
    return inSource;
  };
}
