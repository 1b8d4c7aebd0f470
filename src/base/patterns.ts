import { unlessThrown } from './unless-thrown';

/** Unicode mode when the pattern allows it: that mode rejects harmless escapes such as `\-`. */
export function compilePattern(source: string, flags: string): RegExp {
  return unlessThrown(() => new RegExp(source, `${flags}u`)) ?? new RegExp(source, flags);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
