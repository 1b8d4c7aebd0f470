import { cellsOf } from '../../base/cells';
import type { Row, Span } from '../model';
import { hexOf, PALETTE } from '../palette';
import { box, inline } from './dom';

const FLAGS = ['bold', 'dim', 'italic', 'underline', 'struck', 'marked'] as const;
const NOT_ASCII = /([^ -~]+)/;

/** On a `grid`, each character is held to its columns, whatever font draws it. */
export function drawRow(row: Row, grid: boolean): HTMLElement {
  const drawn = box('row', ...row.map((span) => drawSpan(span, grid)));
  drawn.classList.toggle(
    'differs',
    row.some(({ difference }) => difference !== undefined),
  );
  drawn.classList.toggle(
    'has-stderr',
    row.some(({ source }) => source === 'stderr'),
  );
  return drawn;
}

function drawSpan(span: Span, grid: boolean): HTMLElement {
  const classes = [span.source, ...FLAGS.filter((flag) => span[flag])].filter(Boolean).join(' ');
  const drawn = inline(classes, ...(grid ? inCells(span.text) : [span.text]));
  const [foreground, background] = coloursOf(span);
  drawn.style.color = span.inverse ? background || 'var(--screen)' : foreground;
  drawn.style.backgroundColor = span.inverse ? foreground || 'var(--ink)' : background;
  return drawn;
}

/** A program chose its colours for a dark terminal, and the theme may be light. */
function coloursOf({ foreground, background }: Span): [string, string] {
  if (background !== undefined) return [hexOf(foreground) ?? PALETTE.foreground, hexOf(background) ?? ''];
  if (foreground === undefined) return ['', ''];
  const colour = typeof foreground === 'number' ? `var(--ansi-${foreground})` : foreground;
  return [`oklch(from ${colour} clamp(var(--darkest), l, var(--lightest)) c h)`, ''];
}

function inCells(text: string): (Node | string)[] {
  return text
    .split(NOT_ASCII)
    .flatMap<Node | string>((piece, index) =>
      index % 2 === 0 || /^\p{M}/u.test(piece)
        ? piece
        : cellsOf(piece).map((cell) => inline(cell.width === 2 ? 'cell wide' : 'cell', cell.text)),
    );
}
