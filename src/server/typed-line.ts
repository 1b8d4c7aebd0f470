import { Command, CommanderError } from 'commander';
import * as v from 'valibot';
import { splitVariables } from '../base/shell-words';
import {
  addAgainOptions,
  addRecordOptions,
  clockOption,
  findMisplacedFlag,
  proxyOption,
  type AgainFlags,
  type RecordFlags,
} from '../engine/record/options';
import { browser } from '../model/flow-schema';
import { splitTypedCommand } from '../os/typed-command';
import type { LineOption, Purpose } from './protocol';

/* What is typed in the editor's box: the flags of `retake record`, then variables, then the command. */

export interface TypedLine {
  flags: RecordFlags & AgainFlags & { followPanel?: boolean };
  /** With the variables. */
  args: string[];
}

/** Or what is wrong with it. */
export function readTypedLine(line: string, purpose: Purpose): TypedLine | string {
  const words = splitTypedCommand(line);
  if (typeof words === 'string') return words;
  const parser = parserFor(purpose);
  try {
    parser.parse(purpose === 'terminal' ? ['--terminal', ...words] : words, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) return error.message.replace(/^error: /, '').replaceAll('\n', ' ');
    throw error;
  }
  const { args } = parser;
  const flags = parser.opts<TypedLine['flags']>();
  // With a word after it, a last variable is not taken for the program.
  if (!splitVariables([...args, '']).args[0]) return 'it names no program. Put the command last.';
  if (flags.followPanel && (!flags.terminal || flags.size))
    return '--follow-panel goes only with --terminal, and without --size.';
  const [issue] =
    flags.browser === undefined ? [] : (v.safeParse(browser, { url: flags.browser }).issues ?? []);
  if (issue) return `the URL ${issue.message}`;
  return findMisplacedFlag(flags) ?? { flags, args };
}

export function optionsFor(purpose: Purpose): LineOption[] {
  return parserFor(purpose)
    .options.filter(({ long }) => purpose !== 'terminal' || long !== '--terminal')
    .map(({ long = '', flags, description }) => ({
      flag: long,
      value: /<(.*)>/.exec(flags)?.[1],
      description,
    }));
}

function parserFor(purpose: Purpose): Command {
  const parser = new Command()
    .argument('[words...]')
    .helpOption(false)
    .passThroughOptions()
    .exitOverride()
    .configureOutput({ outputError: () => undefined });
  if (purpose === 'again') return addAgainOptions(parser).addOption(clockOption()).addOption(proxyOption());
  return addRecordOptions(parser).option(
    '--follow-panel',
    "with --terminal: use the panel's size, and record each resize",
  );
}
