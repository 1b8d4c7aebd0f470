import { stripVTControlCharacters } from 'node:util';

const SENSITIVE =
  /pass(?:word|wd|phrase|code)|pass phrase|secret|token|\bpin\b(?: code)?(?=\W*$| for )|\b(?:api|access|private)[ _-]?key\b/i;
/** Phrases in which such a word names something that is about a secret, or no secret at all. */
const NOT_THE_SECRET = new RegExp(
  [
    String.raw`(?:${SENSITIVE.source})s?['’]?s?[ _-](?:${[
      'name|label|description|title|hint|type|kind|format|scopes?|permissions?|owner',
      'length|size|count|limit|budget|usage|cost|price|symbol|policy|manager|provider|backend|question',
      'lifetime|ttl|expiry|expiration|duration|timeout|file(?:name)?|path|folder|directory|endpoint',
    ].join('|')})\b(?=\s*(?:$|[:?>›([]|(?:in|for)\b))`,
    String.raw`\b(?:(?:name|description|length|number|lifetime) (?:of|for)|path (?:of|to)|how many)(?: (?:the|a|an|your|this|new|api|access))* (?:${SENSITIVE.source})(?!\w*,? (?:and|or|then)\b)`,
    String.raw`\b(?:max|maximum|min|minimum)[ _-](?:(?:new|input|output|total|completion)[ _-])?token`,
    // A language model's come in numbers.
    String.raw`(?<!(?:api|access|auth|bearer|refresh|secret|your|paste|enter)[ _-]?)token(?=s\b)`,
    'tokeni[sz]|secretar|passwordless',
  ].join('|'),
  'gi',
);
/** Its name says nothing of what is asked for now. */
const PLACEHOLDER = /\$\{secret\.[\w#]+\}/g;
const REQUEST = /^(?:please )?(?:(?:re-?)?(?:enter|type)|paste|provide|repeat|confirm)\b/i;
/** Enter alone would give an empty answer to "Type your name and press Enter". */
const ASKS_FOR_TEXT = /\b(?:type|enter|paste|choose|select)\b.*\b(?:and|then) press\b/i;
const OFFERS_CHOICE = /\by(?:es)?\s*\/\s*no?\b/i;
const PRESS_A_KEY = /\bpress (?:the )?[<["']?(?:enter|return|any key)\b[\w ,'"’()<>[\]+/-]*[\s.:!…]*$/i;

/** All that the watchdog ever answers. Each must end the line, or it is a question that has been dealt with. */
const ANSWERS: readonly { asks: (line: string) => boolean; answer: string }[] = [
  { asks: (line) => /\[Y\/n\][\s:?>]*$/.test(line), answer: 'y' },
  { asks: (line) => /\(yes\/no\)[\s:?]*\[yes\][\s:?>]*$/.test(line), answer: 'yes' },
  { asks: (line) => onlyPauses(line), answer: '' },
  {
    asks: (line) =>
      /(?:\(END\)|\blines \d+-\d+(?:\/\d+)?(?: \d+%)?)\s*$/.test(line) &&
      !line.includes('?') &&
      !OFFERS_CHOICE.test(line),
    answer: 'q',
  },
];

function onlyPauses(line: string): boolean {
  return PRESS_A_KEY.test(line) && !OFFERS_CHOICE.test(line) && !ASKS_FOR_TEXT.test(line);
}

export interface Prompt {
  /** The last line that the program printed, as a person sees it. Empty if it has printed nothing since its last input. */
  line: string;
  /** Whether the cursor still stands on that line. */
  open: boolean;
}

export function promptIn(output: string): Prompt {
  const plain = stripVTControlCharacters(output);
  const [previous = '', last = ''] = [
    '',
    ...plain.split(/[\r\n]/).filter((line) => line.trim() !== ''),
  ].slice(-2);
  // A bare "[Y/n]" or ">" belongs to the question above it.
  const bare = !/\p{L}/u.test(last.replace(/\[[^\]]*\]|\([^)]*\)/g, '')) && !last.includes('(END)');
  // A pause has no such second line, so "(1-5):" under one is a new question.
  const continues = bare && !(PRESS_A_KEY.test(previous) && /\w/.test(last));
  return { line: (continues ? `${previous} ${last}` : last).trim(), open: /[^\s][^\S\r\n]*$/.test(plain) };
}

/** Without its newline. Undefined for a prompt that only a person may answer. */
export function safeAnswer({ line }: Prompt): string | undefined {
  return SENSITIVE.test(line) ? undefined : ANSWERS.find(({ asks }) => asks(line))?.answer;
}

/** Whether what is typed next is itself a secret, and not a choice about one. */
export function asksForSecret({ line, open }: Prompt): boolean {
  const words = line.replace(PLACEHOLDER, '').replace(NOT_THE_SECRET, '');
  if (!SENSITIVE.test(words) || OFFERS_CHOICE.test(words) || onlyPauses(words)) return false;
  const endsInName = open && SENSITIVE.test(words.split(' ').at(-1) ?? '');
  return /[:?>›]$/.test(words) || REQUEST.test(words) || endsInName || (open && /[\])]$/.test(words));
}

/** For a system that does not show what a process waits for. "Compiling…" must not pass for a question. */
export function looksLikeQuestion(prompt: Prompt): boolean {
  return safeAnswer(prompt) !== undefined || (prompt.open && /[:?>\])$#]$/.test(prompt.line));
}
