import { remember } from '../../base/remember';
import { keyOf, MAX_SUBCOMMANDS, type Call } from './calls';

const WORD = /^\p{Ll}[\p{L}\p{N}_:-]{0,29}$/u;

/** Words that name an action. One shows that its siblings are subcommands, and that what follows it is a value. */
const VERBS: ReadonlySet<string> = new Set(
  `add apply create delete describe disable edit enable get help init inspect install list login logout ls new
  pull push remove rename rm search set show start status stop uninstall unset update view`.split(/\s+/),
);

/** The operands that follow one command, each with the distinct calls in which it does. */
type Followers = Map<string, Set<string>>;

/** Returns what names a call's command: its program and subcommand words. `required` calls hold only such words. */
export function commandNamer(calls: readonly Call[], required: readonly Call[]): (call: Call) => string[] {
  const declared = new Set(
    required.flatMap((call) => stepsOf(call).map(({ parent, word }) => keyOf([parent, word]))),
  );
  const declaredGroups = new Set(required.flatMap((call) => stepsOf(call).map(({ parent }) => parent)));
  const followers = new Map<string, Followers>();
  for (const call of calls) {
    const usage = JSON.stringify([call.operands, call.flags]);
    for (const { parent, word } of stepsOf(call)) {
      const siblings = remember(followers, parent, (): Followers => new Map());
      remember(siblings, word, () => new Set<string>()).add(usage);
    }
  }

  const groups = new Map<string, boolean>();
  const isGroup = (parent: string) =>
    remember(groups, parent, () => declaredGroups.has(parent) || lookLikeSubcommands(followers.get(parent)));
  return (call) => {
    const command = [...call.program];
    for (const [depth, { parent, word }] of stepsOf(call).entries()) {
      const mayFollow = depth === 0 || (!VERBS.has(command.at(-1) ?? '') && isGroup(parent));
      if (!WORD.test(word) || !(mayFollow || declared.has(keyOf([parent, word])))) break;
      command.push(word);
    }
    return command;
  };
}

function stepsOf({ program, operands }: Call): { parent: string; word: string }[] {
  return operands
    .slice(0, MAX_SUBCOMMANDS)
    .map((word, depth) => ({ parent: keyOf([...program, ...operands.slice(0, depth)]), word }));
}

/** A value seldom comes back with other arguments around it, and a subcommand does. */
function lookLikeSubcommands(followers: Followers | undefined): boolean {
  const entries = [...(followers ?? [])];
  if (!entries.every(([word]) => WORD.test(word))) return false;
  return entries.some(([word]) => VERBS.has(word)) || entries.filter(([, uses]) => uses.size > 1).length > 1;
}
