import type { CodeAction, Range } from 'vscode-languageserver/node';
import { clockActions } from './clock';
import type { Context } from './context';
import { maskActions } from './masks';
import { codeActions, partialBlessActions, wantsMask } from './offers';
import { ignoreActions, trafficActions } from './traffic';
import { wildcardActions } from './wildcards';

/** The code actions at a place in a fixture, the best first. */
export function actionsAt(context: Context, file: string, at: Range): CodeAction[] {
  const { results } = context;
  const result = results.get(file)?.current;
  const usual = [
    ...codeActions(file, result, at),
    ...partialBlessActions(result, at, () => results.current()),
  ];
  const masks = [clockActions, ignoreActions, wildcardActions, maskActions].flatMap((actions) =>
    actions(context, file, at),
  );
  return [
    ...(wantsMask(result) ? [...masks, ...usual] : [...usual, ...masks]),
    ...trafficActions(context, file, at),
  ];
}
