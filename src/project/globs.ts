import picomatch from 'picomatch';

/** Matches what any of `globs` matches, less what any glob that starts with "!" does. */
export function globMatcher(
  globs: readonly string[],
  options: { dot: boolean; flags?: string },
): (name: string) => boolean {
  const excluded = globs.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1));
  const included = globs.filter((glob) => !glob.startsWith('!'));
  return picomatch(included.flatMap(withContents), { ...options, ignore: excluded.flatMap(withContents) });
}

/** The glob for just that file or folder. */
export function literalGlob(name: string): string {
  return name.replace(/[\\*?[\](){}!]/g, '\\$&');
}

/** A plain name may be a folder's, which would otherwise match no file and say nothing of it. */
function withContents(glob: string): string[] {
  return picomatch.scan(glob).isGlob ? [glob] : [glob, `${glob.replace(/\/+$/, '')}/**`];
}
