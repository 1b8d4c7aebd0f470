import type { StepCommand } from '../model/fixture';
import { seemsSecret } from './names';
import { replaceSpans, type Span } from './search';
import { SHORTEST_SECRET } from './spellings';

/** Arguments are joined by this, which none can hold. */
const GAP = '\0';
const NAME = String.raw`(?<name>[A-Za-z][\w.-]{0,63})`;
/** A whole argument, or else a word of a script, which may be in quotes. */
const VALUE = String.raw`["']?(?:(?:[Bb]earer|[Bb]asic|[Tt]oken) )?(?<value>(?<=\0(?:[\w.-]{1,66}=)?)[^\0]+|(?<=["'])[^\0"']+|[^\0\s"'&;]+)`;

const FORMS = [
  // --token X
  String.raw`(?<=[\0\s])--?${NAME}(?:\0| +)(?=${VALUE})`,
  // --token=X, TOKEN=X, ?token=X
  String.raw`(?<![\w.])${NAME}=(?=${VALUE})`,
  // A header, or JSON.
  String.raw`(?<![\w.])${NAME}"?: ?(?=${VALUE})`,
  // config set token X
  String.raw`\0set\0${NAME}\0${VALUE}`,
].map((source) => new RegExp(source, 'dg'));

const LOGINS = [
  String.raw`://[^\0\s/:@]*:(?<value>[^\0\s/]+)@`,
  // A token in place of the user.
  String.raw`://(?<value>(?=[^@]{0,200}\d)[\w-]{12,1000})(?::[\w-]{0,20})?@`,
  String.raw`[\0\s](?:-u|-U|--user|--proxy-user)[\0 =]?["']?[^\0\s:]+:(?!\d+(?:[\0\s]|$)|/)(?<value>[^\0\s"']+)`,
].map((source) => new RegExp(source, 'dg'));

export interface CommandSecret {
  /** The option, variable or header that it is given to. */
  name: string;
  value: string;
}

/** What a command or its variables say is a secret, before any traffic has shown it to be one. A placeholder is none. */
export function secretsInCommand({ args, env }: StepCommand): CommandSecret[] {
  const variables = Object.entries(env ?? {}).map(([name, value]) => `${name}=${value}`);
  const inVariables = spansIn(joined(variables)).filter(({ value }) => value.length >= SHORTEST_SECRET);
  return [...spansIn(joined(args)), ...inVariables];
}

/** For a title or a name. It is no longer fit to be run, or to be compared with another. */
export function hideInCommand(args: readonly string[], label = '‹hidden›'): string[] {
  const text = joined(args);
  const hidden = spansIn(text).map((span) => ({ ...span, text: label }));
  return replaceSpans(text, hidden).split(GAP).slice(1);
}

/** `args` with what `rewrite` gives in place of each secret, and of the value of each name that `isListed`. */
export function rewriteCommand(
  args: readonly string[],
  rewrite: (secret: CommandSecret) => string | undefined,
  isListed: (name: string) => boolean,
): string[] {
  const text = joined(args);
  const rewritten = spansIn(text, isListed).map((span) => ({ ...span, text: rewrite(span) ?? span.value }));
  return replaceSpans(text, rewritten).split(GAP).slice(1);
}

function joined(args: readonly string[]): string {
  return args.map((arg) => GAP + arg).join('');
}

function spansIn(text: string, isListed?: (name: string) => boolean): (Span & CommandSecret)[] {
  return [...FORMS, ...LOGINS].flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ groups: { name, value = '' } = {}, indices }) => {
      const [from = 0, to = 0] = indices?.groups?.value ?? [];
      const isSecret =
        name === undefined ? !value.startsWith('$') : isListed?.(name) || seemsSecret(name, value);
      return isSecret && !value.includes('${secret.') ? { name: name ?? 'login', value, from, to } : [];
    }),
  );
}
