import { MarkupKind, type ClientCapabilities, type MarkupContent } from 'vscode-languageserver/node';
import { visible } from '../../base/display';
import { textOf } from '../../player/grid';
import type { Colour } from '../../player/model';
import type { Run } from './runs';

export type Markup = 'html' | 'markdown' | 'plain';

/** What a hover says. `title` and `note` are our own words: anything from the fixture belongs in `runs`. */
export interface Card {
  title: string;
  runs?: Run[];
  note?: string;
}

const HUES = ['Black', 'Red', 'Green', 'Yellow', 'Blue', 'Magenta', 'Cyan', 'White'];

export function markupFor(client: ClientCapabilities): Markup {
  if (!client.textDocument?.hover?.contentFormat?.includes(MarkupKind.Markdown)) return 'plain';
  const tags = client.general?.markdown?.allowedTags ?? [];
  return tags.includes('span') && tags.includes('pre') ? 'html' : 'markdown';
}

export function printCard({ title, runs = [], note }: Card, markup: Markup): MarkupContent {
  const block = runs.length === 0 ? '' : { html, markdown: fenced, plain }[markup](runs);
  return {
    kind: markup === 'plain' ? MarkupKind.PlainText : MarkupKind.Markdown,
    value: [title, block, note].filter(Boolean).join('\n\n'),
  };
}

function plain(runs: Run[]): string {
  return visible(textOf(runs)).replace(/\n$/, '');
}

function fenced(runs: Run[]): string {
  const text = plain(runs);
  const longest = (text.match(/`+/g) ?? []).reduce((most, ticks) => Math.max(most, ticks.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

/** All on one line and with all punctuation as entities, so that nothing can end the block or start markup. */
function html(runs: Run[]): string {
  const spans = runs.map(({ text, ...style }) => {
    let content = visible(text).replace(/[\n!-/:-@[-`{-~]/g, (character) => `&#${character.charCodeAt(0)};`);
    if (style.bold) content = `<b>${content}</b>`;
    if (style.italic) content = `<i>${content}</i>`;
    if (style.struck) content = `<del>${content}</del>`;
    // VS Code drops a style that is not spelt just so, in this order.
    const css = declaration('color', style.foreground) + declaration('background-color', style.background);
    return `<span${css && ` style="${css}"`}>${content}</span>`;
  });
  return `<pre>${spans.join('')}</pre>`;
}

function declaration(property: string, colour: Colour | undefined): string {
  if (colour === undefined) return '';
  if (typeof colour === 'string') return `${property}:${colour};`;
  return `${property}:var(--vscode-terminal-ansi${colour < 8 ? '' : 'Bright'}${HUES[colour % 8] ?? ''});`;
}
