import { findNodeAtLocation, type JSONPath } from 'jsonc-parser';
import { errorAt, startOf, warningAt, type Problem } from '../../base/source';
import { documentOf, treeOf } from '../../formats/json/nodes';
import { keysIn, parseJson, placeOfKey } from '../../json/document';
import { eventsIn, type Fixture } from '../../model/fixture';
import { metadataEntries } from '../../model/schema';
import { placeInConfig, type Project } from '../../project/project';

const READ_BY_GO = ['args', 'env', 'version', 'run_error', 'duration', 'clock_start_unix'];
/** It is about what Retake may write, and no replay needs it. */
const FOR_RETAKE = ['locked'];
/** Go knows one spelling of each text. */
const TEXT_KEYS: Partial<Record<string, string>> = { stdout: 'lines', stderr: 'lines', stdin: 'text' };
const IGNORED_CONFIG = [
  'masks',
  'programs',
  'cwd',
  'env',
  'overrideEnv',
  'rewriteArgs',
  'files',
  'setup',
] as const;

/** What plain `go test` would reject is an error, and what it would ignore is a warning. */
export function findProblems(fixture: Fixture, project: Project): Problem[] {
  const problems: Problem[] = [];
  const ignored = (path: JSONPath) => {
    const message = `"go test" ignores "${String(path.at(-1))}", so under a Go harness Retake does too. Remove it.`;
    problems.push(warningAt(placeOfKey(documentOf(fixture), path), message));
  };

  if (fixture.source.bom) {
    problems.push(
      errorAt(
        startOf(fixture.source.path),
        '"go test" rejects a byte order mark. Save the file as UTF-8 without one.',
      ),
    );
  }
  const strict = parseJson(fixture.source, { disallowComments: true });
  if (!strict.ok) {
    problems.push(
      errorAt(strict.problems[0], '"go test" rejects comments and trailing commas. Remove this one.'),
    );
  }
  for (const key of keysIn(findNodeAtLocation(treeOf(fixture), ['metadata']))) {
    if (Object.hasOwn(metadataEntries, key) && ![...READ_BY_GO, ...FOR_RETAKE].includes(key))
      ignored(['metadata', key]);
  }
  for (const event of eventsIn(fixture)) {
    if (event.kind === 'other') continue;
    const data = ['events', event.index, 'data'];
    if (event.kind === 'exit')
      for (const key of ['code', 'signal']) if (key in event.data) ignored([...data, key]);
    if (event.kind === 'grpc' && 'peer' in event.data) ignored([...data, 'peer']);
    const read = TEXT_KEYS[event.kind];
    for (const key of read ? ['lines', 'text', 'base64'] : ['base64']) {
      if (key === read || !(key in event.data)) continue;
      const remedy = key === 'base64' ? 'Store the text itself.' : `Store it under "${read ?? ''}".`;
      problems.push(
        errorAt(
          placeOfKey(documentOf(fixture), [...data, key]),
          `"go test" reads "${key}" as no text at all. ${remedy}`,
        ),
      );
    }
  }
  // With a peer, they start the program itself for "retake amend".
  for (const key of project.config.peers ? (['masks'] as const) : IGNORED_CONFIG) {
    const place = project.config[key] && placeInConfig(project, [key]);
    const message = `"go test" knows nothing of "${key}", so it does not apply to fixtures under the Go harness. Set "harness": false to run the program itself.`;
    if (place) problems.push(warningAt(place, message));
  }
  return problems;
}
