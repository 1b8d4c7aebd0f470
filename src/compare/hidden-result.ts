import { splitLines } from '../base/lines';
import { textsOfRun } from '../model/run';
import type { SecretValues } from '../secrets/redactor';
import { revealedSecrets } from '../secrets/revealed';
import { hidden, markOtherValues } from '../secrets/shown';
import { credentialsIn, hideWrapped, secretsIn, type Finder } from '../secrets/wrapped';
import { hideInHunk, lineHider } from './locate';
import type { Result } from './result';

/**
 * `result` with nothing left to show that a driver could not turn into a placeholder: a secret that is in the
 * fixture itself or that a harness prints, and the lines of a key that is new in each replay.
 */
export function withoutLeaks(result: Result, listed: SecretValues): Result {
  const { reason, detail, hunks, evidence } = result;
  const revealed = hunks.flatMap(({ removed, added }) => [...revealedSecrets(removed, added)]);
  const secrets = revealed.length > 0 ? new Map([...listed, ...revealed]) : listed;
  const hide = (text: string) => hidden(text, secrets);
  const hideKeys = lineHider(evidence?.second ? textsOfRun([...evidence.actual, ...evidence.second]) : []);
  // In the hunks of a single replay, wrapped credentials are hidden already.
  const find: Finder = (text) => [
    ...(evidence?.second ? credentialsIn(text) : []),
    ...secretsIn(text, secrets),
  ];
  const screens = [evidence?.actual ?? [], evidence?.second ?? []]
    .flat()
    .flatMap(({ output }) => output.screens ?? []);
  const hideRows = lineHider(hunks.length > 0 ? screens : [], (screen) =>
    hideWrapped(screen, undefined, find),
  );
  const hideLines = (lines: string[]) => {
    const shown = hideKeys(hideRows(lines));
    return secrets.size === 0 ? shown : splitLines(hide(shown.join('')));
  };
  return {
    ...result,
    reason: hide(reason),
    detail: detail && hide(detail),
    steps: result.steps?.map((step) =>
      step.reason ? { ...step, reason: hide(step.reason), detail: step.detail && hide(step.detail) } : step,
    ),
    hunks: hunks
      .map((hunk) => hideInHunk(hunk, hideLines))
      .map((hunk) => ({ ...hunk, added: markOtherValues(hunk.removed, hunk.added) })),
  };
}
