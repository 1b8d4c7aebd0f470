import type { Colour, Look, Style } from './model';

/** A dark terminal, for where there is no theme to follow. */
export const PALETTE = {
  background: '#16181d',
  bar: '#22252c',
  foreground: '#d7dae0',
  muted: '#8b929e',
  ansi: [
    ...['#3b4048', '#f47067', '#6bc46d', '#daaa3f', '#6cb6ff', '#dcbdfb', '#56d4dd', '#d7dae0'],
    ...['#768390', '#ff938a', '#8ddb8c', '#eac55f', '#96d0ff', '#eedcff', '#b3f0ff', '#ffffff'],
  ],
};

const BY_SOURCE: Record<NonNullable<Look['source']>, Style> = {
  command: { bold: true },
  input: { foreground: 6 },
  stderr: { foreground: 1 },
};

/** The style of a span where only a colour can tell its source. The program's own colour comes first. */
export function styleOf(look: Look): Style {
  const usual = look.source ? BY_SOURCE[look.source] : {};
  return { ...look, bold: look.bold ?? usual.bold, foreground: look.foreground ?? usual.foreground };
}

export function hexOf(colour: Colour | undefined): string | undefined {
  return typeof colour === 'number' ? PALETTE.ansi[colour] : colour;
}
