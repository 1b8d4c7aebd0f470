import path from 'node:path';
import { excerpt } from '../../base/display';
import { inQuotes, needsQuotes } from '../../base/shell-words';
import type { Draft } from '../../model/draft';
import { isFlow } from '../../model/flow';
import { isBelow } from '../../model/file-names';

const PLACEHOLDER = /(\$\{(?:retake|secret|peer)\.[\w.#-]+\})/;

/**
 * The commands of a draft, as a shell takes them, or why it has none. A transcript holds no files, so commands that
 * copy them from the project come first. `root` is how a command names the project's root. A copy that is among the
 * `earlier` commands is not made again, which would undo what has been done to it since.
 */
export function scriptsOf(
  { metadata, steps }: Draft,
  root: string,
  earlier: readonly string[],
): string[] | string {
  if (isFlow({ metadata })) return 'cannot hold a flow. Record that as a .session.json file';
  if (metadata.terminal) return 'cannot hold a terminal session. Record that as a .session.json file';
  if (metadata.outputs)
    return 'cannot hold output files. Add a step that prints them, such as "cat", or record a .session.json file';
  const unknown: string[] = [];
  const variableOf = (placeholder: string) => {
    const [, secret] = /^\$\{secret\.(\w+)\}$/.exec(placeholder) ?? [];
    const variable =
      { '${retake.root}': root, '${retake.work}': '$PWD' }[placeholder] ?? (secret && `$${secret}`);
    if (!variable) unknown.push(placeholder);
    return `"${variable ?? ''}"`;
  };
  const quote = (word: string) =>
    word === ''
      ? "''"
      : word
          .split(PLACEHOLDER)
          .map((part, index) =>
            index % 2 === 1 ? variableOf(part) : part && needsQuotes(part) ? inQuotes(part) : part,
          )
          .join('');

  const { files = {}, copied = {} } = metadata;
  const origins = new Map([
    ...Object.entries(copied),
    ...Object.entries(files).flatMap(([name, { from }]) =>
      from === undefined ? [] : [[name, from] as const],
    ),
  ]);
  const stray = Object.keys(files).find(
    (name) =>
      ![...origins.keys()].some((each) => each === name || isBelow(each, name) || isBelow(name, each)),
  );
  if (stray !== undefined)
    return `cannot hold the file "${excerpt(stray)}". Put it in the project, or record a .session.json file`;
  const copies = Array.from(origins, ([name, from]) => {
    const [folder, target] = [path.posix.dirname(name), name.startsWith('-') ? `./${name}` : name];
    const copy = `cp -R ${quote(`\${retake.root}/${from}${name === '.' ? '/.' : ''}`)} ${quote(target)}`;
    return folder === '.' ? copy : `mkdir -p ${quote(`./${folder}`)} && ${copy}`;
  });
  const commands = steps.map(({ args, env = {} }) =>
    [...Object.entries(env).map(([name, value]) => `${name}=${quote(value)}`), ...args.map(quote)].join(' '),
  );
  return unknown[0] === undefined
    ? [...copies.filter((copy) => !earlier.includes(copy)), ...commands]
    : `cannot have ${unknown[0]} in a command. Set a variable to it under "env" in retake.jsonc, and use that`;
}
