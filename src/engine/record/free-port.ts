import { mapStrings } from '../../base/values';
import { PORT_PLACEHOLDER } from '../../model/flow';
import type { Command } from './draft';

/** A flow whose command or variables name the port of its URL gets a free one in its place, so that flows can run side by side. */
export function withFreePort(command: Command): Command {
  const { browser, args, env } = command;
  const [, port] = /^https?:\/\/[^/?#]+:(\d+)(?:[/?#]|$)/.exec(browser?.url ?? '') ?? [];
  if (!browser || port === undefined) return command;
  const free = `\${${PORT_PLACEHOLDER}}`;
  const inWord = new RegExp(String.raw`(?<=^|[=: ]|^-p)${port}(?=$|[ /])`, 'g');
  const given = { args, env };
  const freed = mapStrings(given, (text) => text.replace(inWord, () => free));
  if (JSON.stringify(freed) === JSON.stringify(given)) return command;
  return {
    ...command,
    ...freed,
    browser: { ...browser, url: browser.url.replace(`:${port}`, () => `:${free}`) },
  };
}
